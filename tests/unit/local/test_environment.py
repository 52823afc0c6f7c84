"""What the stack's processes may see of the caller's environment."""

import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from aksflow.local import components, containers, environment
from aksflow.local.config import Config, Folder, Network
from plumbing.errors import UserError

FOLDER = Folder(Path("/stack"))
PRODUCTION_SHELL = dict.fromkeys(
    [
        "AKSFLOW_ARM_ENDPOINT",
        "AKSFLOW_AZURE_CA_FILE",
        "AKSFLOW_HEALTH_ADDRESS",
        "AKSFLOW_WORKER_CREDENTIAL",
        "aksflow_arm_endpoint",
        "AZURE_AUTHORITY_HOST",
        "AZURE_CLIENT_SECRET",
        "AZURE_POD_IDENTITY_AUTHORITY_HOST",
        "AZURE_SUBSCRIPTION_ID",
        "ETCD_DATA_DIR",
        "HTTPS_PROXY",
        "all_proxy",
        "IDENTITY_ENDPOINT",
        "IMDS_ENDPOINT",
        "KUBECONFIG",
        "MSI_ENDPOINT",
        "TEMPORAL_ADDRESS",
        "TEMPORAL_API_KEY",
    ],
    "production",
)
LOGGED_IN = {"AZURE_SUBSCRIPTION_ID": "sub", "HTTPS_PROXY": "http://proxy.invalid"}
PRINCIPAL = {
    **LOGGED_IN,
    "AZURE_TENANT_ID": "tenant",
    "AZURE_CLIENT_ID": "client",
    "AZURE_CLIENT_SECRET": "hunter2",
}


def seen_by(name, shell, **options):
    config = Config(FOLDER, tuning=environment.tuning(shell), **options)
    return {**environment.inherited(shell), **components.describe(name, config, shell).env}


@pytest.mark.parametrize("name", components.NEEDS)
def test_nothing_of_a_production_shell_reaches_a_process(name):
    seen = seen_by(name, {**PRODUCTION_SHELL, "HOME": "/home/me"})
    assert "production" not in seen.values()
    assert seen["HOME"] == "/home/me"


def test_every_token_and_arm_endpoint_points_at_the_simulator():
    seen = seen_by("worker", PRODUCTION_SHELL)
    endpoints = ("AKSFLOW_ARM_ENDPOINT", "AZURE_AUTHORITY_HOST", "IDENTITY_ENDPOINT")
    assert {urlsplit(seen[name]).netloc for name in endpoints} == {Network().address("simulator")}


@pytest.mark.parametrize("name", components.NEEDS)
def test_sourcing_the_stack_s_own_env_file_changes_no_process(name):
    shell = environment.for_shell(Config(FOLDER))
    assert seen_by(name, shell) == seen_by(name, {})


def test_tuning_passes_through_and_can_narrow_trust():
    shell = {
        "AKSFLOW_TRUSTED_NAMESPACES": "a",
        "AKSFLOW_ENCRYPTION_KEYS_DIR": "keys",
        "AKSFLOW_AZURE_SPEED": "1",
    }
    seen = seen_by("bridge", shell, speed=50)
    assert seen["AKSFLOW_TRUSTED_NAMESPACES"] == "a"
    assert seen["AKSFLOW_ENCRYPTION_KEYS_DIR"] == str(Path.cwd() / "keys")
    assert seen["AKSFLOW_AZURE_SPEED"] == "50"


def test_containers_reach_each_other_by_name_and_probe_themselves_on_loopback():
    hosts = {name: name for name in components.NEEDS}
    network = Network(hosts=hosts, bind="0.0.0.0")
    assert seen_by("worker", {}, network=network)["TEMPORAL_ADDRESS"] == "temporal:7233"
    assert components.ready_url("worker", network) == "http://127.0.0.1:8081/readyz"


@pytest.mark.parametrize(
    ("shell", "credential"),
    [(LOGGED_IN, "cli"), (PRINCIPAL, "environment")],
)
def test_real_azure_gives_the_worker_the_users_credentials_and_no_simulator(shell, credential):
    seen = seen_by("worker", shell, real_azure=True)
    assert shell.items() <= seen.items()
    assert seen["AKSFLOW_WORKER_CREDENTIAL"] == credential
    assert "127.0.0.1" in seen["no_proxy"]
    assert not {"AKSFLOW_ARM_ENDPOINT", "AZURE_AUTHORITY_HOST", "IDENTITY_ENDPOINT"} & seen.keys()
    assert "simulator" not in components.select(None, real_azure=True)


def test_the_bridge_gets_the_real_subscription_and_no_secret():
    seen = seen_by("bridge", PRINCIPAL, real_azure=True)
    assert seen["AZURE_SUBSCRIPTION_ID"] == "sub"
    assert "hunter2" not in seen.values()


@pytest.mark.parametrize(
    ("shell", "advice"),
    [
        ({}, "AZURE_SUBSCRIPTION_ID"),
        ({**PRINCIPAL, "AZURE_TENANT_ID": ""}, "also needs AZURE_TENANT_ID"),
        (environment.for_shell(Config(FOLDER)), "points at a simulator"),
    ],
)
def test_real_azure_refuses_a_shell_that_is_not_set_up_for_it(shell, advice):
    with pytest.raises(UserError, match=advice):
        seen_by("worker", shell, real_azure=True)


def test_real_azure_in_containers_reaches_the_other_services_without_the_proxy():
    seen = seen_by("worker", LOGGED_IN, real_azure=True, network=containers.NETWORK)
    assert {"apiserver", "temporal"} <= set(seen["NO_PROXY"].split(","))


def sourced(*configs, **shell):
    lines = [line for config in configs for line in environment.shell_script(config)]
    printed = subprocess.check_output(["/bin/sh", "-euc", "\n".join([*lines, "env"])], env=shell)
    return dict(line.split("=", 1) for line in printed.decode().splitlines())


def test_a_real_stacks_env_file_undoes_a_simulated_ones_and_keeps_the_users_login():
    real = Config(FOLDER, real_azure=True)
    assert sourced(Config(FOLDER), real, TEMPORAL_API_KEY="key") == sourced(real)
    assert PRINCIPAL.items() <= sourced(real, **PRINCIPAL).items()
