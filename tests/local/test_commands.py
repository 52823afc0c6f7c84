"""`aksflow local`, run as a user runs it."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from aksflow.local.config import Config, Folder, Network, choose_ports
from aksflow.local.stack import Stack
from tests.support.run import stop_stack_on_exit


@pytest.fixture
def directory(tmp_path):
    watchdog = stop_stack_on_exit(path := tmp_path / "a stack's $home")
    yield path
    watchdog.communicate()


def local(directory, *arguments, **env):
    command = [sys.executable, "-m", "aksflow", "local", *arguments, "--dir", directory]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **env})


def test_help_imports_nothing_slow():
    program = "import sys, aksflow.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"aiohttp", "azure", "kubernetes", "pydantic", "rich", "temporalio"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["start", "worker"], "aksflow local up"),
        (["kill", "everything"], "Choose from"),
        (["up", "--speed", "0"], "above 0"),
        (["up", "--resync", "nan"], "0 for never"),
    ],
)
def test_bad_input_gets_advice_and_no_traceback(directory, arguments, advice):
    result = local(directory, *arguments)
    assert result.returncode != 0
    assert advice in result.stderr
    assert "Traceback" not in result.stderr


def test_up_overwrites_nothing_in_a_foreign_folder(tmp_path):
    (tmp_path / "kubeconfig").write_text("precious")
    assert "would overwrite kubeconfig" in local(tmp_path, "up", "--only", "etcd").stderr
    assert (tmp_path / "kubeconfig").read_text() == "precious"


def test_simulated_clusters_are_never_handed_to_real_azure(directory):
    Config(Folder(directory)).save()
    result = local(directory, "up", "--real-azure", "--only", "etcd")
    assert "manages simulated clusters" in result.stderr
    assert Stack(directory).process("etcd") is None


def test_a_failed_start_shows_the_log_and_leaves_nothing_running(directory):
    (directory / "data" / "temporal").mkdir(parents=True)
    (directory / "data" / "temporal" / "temporal.db").write_text("not a database" * 100)
    stack = Stack(directory)
    Config(stack.folder, Network(choose_ports({}))).save()

    result = local(directory, "up", "--only", "etcd,temporal")

    assert result.returncode == 1
    assert "temporal exited while starting" in result.stderr
    assert "not a database" in result.stderr
    assert [status.pid for status in stack.status()] == [None, None]


@pytest.mark.exclusive
def test_the_life_of_a_stack(directory):
    stack = Stack(directory)

    def pids():
        return {status.name: status.pid for status in stack.status()}

    def shell(script):
        command = ["sh", "-ec", f'. "$1/env"; {script}', "sh", directory]
        return subprocess.check_output(command, text=True)

    def succeed(*arguments, **env):
        result = local(directory, *arguments, **env)
        assert result.returncode == 0, result.stdout + result.stderr

    succeed("up", "--speed", "50", AZURE_CLIENT_SECRET="production")
    first, summary = pids(), json.loads((directory / "stack.json").read_text())
    promised = (
        "kubeconfig kubectl temporal_address temporal_cli ui_url azure_url ca_file azure_token"
    )
    assert all(summary[key] for key in promised.split())
    assert "AZURE_CLIENT_SECRET" not in psutil.Process(first["worker"]).environ()
    sockets = [c for pid in first.values() for c in psutil.Process(pid).net_connections("inet")]
    assert {end.ip for c in sockets for end in (c.laddr, c.raddr) if end} <= {"127.0.0.1", "::1"}
    shell("kubectl create configmap kept; temporal operator cluster health")
    assert shell("kubectl auth can-i create clusterroles --as aksflow-bridge || true") == "no\n"

    succeed("up")
    assert pids() == first

    succeed("kill", "worker")
    assert local(directory, "status").returncode == 1
    succeed("start", "worker")
    succeed("status")
    second = pids()
    assert [name for name in first if second[name] != first[name]] == ["worker"]

    succeed("up", "--resync", "0")
    third = pids()
    assert [name for name in third if third[name] != second[name]] == ["bridge"]

    succeed("down")
    assert set(pids().values()) == {None}
    succeed("up", "--only", "apiserver")
    assert "kept" in shell("kubectl get configmaps")


@pytest.mark.exclusive
def test_the_demo_builds_a_cluster_and_can_be_run_again(directory):
    first, second = (local(directory, "demo", "--speed", "100") for _ in range(2))
    for run in (first, second):
        assert run.returncode == 0, run.stdout + run.stderr
        assert len([line for line in run.stdout.splitlines() if line.startswith("aks-")]) == 3
        assert Stack(directory).config.network.url("ui") in run.stdout
        assert "local down" in run.stdout
    assert "managed cluster demo" in first.stdout
    assert "already Ready" in second.stdout
