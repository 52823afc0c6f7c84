import dataclasses
import json
import socket
import time

import pytest

from aksflow.local import binaries, processes
from aksflow.local.config import USUAL_PORTS, choose_ports
from aksflow.local.processes import Process


@pytest.fixture
def stubborn(tmp_path):
    """A process that ignores SIGTERM."""
    command, log = ["/bin/sh", "-c", "trap '' TERM; echo set; exec sleep 60"], tmp_path / "log"
    process = Process.spawn(command, {"PATH": "/usr/bin:/bin"}, log=log, record=tmp_path / "record")
    while not log.read_text():
        time.sleep(0.01)
    yield process
    processes.stop([process], grace=0)


def test_a_process_that_ignores_sigterm_is_killed(stubborn, tmp_path):
    assert Process.running(tmp_path / "record") == stubborn
    processes.stop([stubborn], grace=0.05)
    assert Process.running(tmp_path / "record") is None


def test_a_reused_process_id_is_left_alone(stubborn, tmp_path):
    earlier_owner = dataclasses.replace(stubborn, started=stubborn.started - 1)
    (tmp_path / "record").write_text(json.dumps(dataclasses.asdict(earlier_owner)))
    assert Process.running(tmp_path / "record") is None
    processes.stop([earlier_owner], grace=0)
    assert stubborn.alive()


def test_a_taken_port_is_replaced_unless_its_own_server_is_running():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ports = choose_ports({"ui": port})
        assert port not in ports.values()
        assert len(set(ports.values())) == len(USUAL_PORTS)
        assert choose_ports({"ui": port}, running=["ui"])["ui"] == port


@pytest.mark.parametrize(
    ("name", "output", "usable"),
    [
        ("kubectl", "Client Version: v1.34.1\nKustomize Version: v5.7.1", True),
        ("kubectl", "Client Version: v1.32.4-dispatcher", False),
        ("kubectl", "command not found", False),
        ("kube-apiserver", "Kubernetes v1.29.0", False),
        ("etcd", "etcd Version: 3.5.21\nGo Version: go1.23.7", True),
        ("etcd", "etcd Version: 3.3.25", False),
        ("temporal", "temporal version 0.0.0-DEV (Server 1.31.0, UI 2.49.1)", True),
        ("temporal", "temporal version 1.1.0 (Server 1.25.0, UI 2.30.3)", False),
    ],
)
def test_a_binary_on_path_is_used_only_at_a_usable_version(
    tmp_path, monkeypatch, name, output, usable
):
    monkeypatch.setenv("AKSFLOW_CACHE_DIR", str(tmp_path / "empty"))
    (script := tmp_path / name).write_text(f"#!/bin/sh\necho '{output}'\n")
    script.chmod(0o755)
    assert binaries.find(name, {"PATH": str(tmp_path)}) == (script if usable else None)
