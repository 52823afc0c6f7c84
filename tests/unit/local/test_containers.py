"""The configuration of each compose container. `make compose-test` runs them."""

from pathlib import Path

import pytest
import yaml

from aksflow.local import components, containers
from aksflow.local.config import Folder
from plumbing.errors import UserError

COMPOSE = yaml.safe_load((Path(__file__).parents[3] / "docker-compose.yml").read_text())
PRINCIPAL = {
    f"AZURE_{name}": "x" for name in ("SUBSCRIPTION_ID", "TENANT_ID", "CLIENT_ID", "CLIENT_SECRET")
}
REAL = {"AKSFLOW_LOCAL_AZURE": "real", **PRINCIPAL}


def worker_env(environ):
    return components.describe("worker", containers.configure(environ), environ).env


def test_every_component_is_a_service_that_probes_itself_and_publishes_on_loopback_only():
    for name in components.NEEDS:
        service = COMPOSE["services"][name]
        assert service["command"] == ["run", name]
        assert service["healthcheck"]["test"][-2:] == ["probe", name]
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))


def test_credentials_alone_do_not_turn_real_azure_on():
    env = worker_env(PRINCIPAL)
    assert env["AKSFLOW_ARM_ENDPOINT"] == env["AZURE_AUTHORITY_HOST"] == "https://simulator:8443"
    assert "AZURE_CLIENT_SECRET" not in env


def test_real_azure_runs_in_real_time_as_the_service_principal():
    env = worker_env({**REAL, "AKSFLOW_AZURE_SPEED": "30"})
    assert "AKSFLOW_ARM_ENDPOINT" not in env
    assert (env["AKSFLOW_AZURE_SPEED"], env["AZURE_CLIENT_SECRET"]) == ("1", "x")


def test_volumes_with_simulated_clusters_never_switch_to_real_azure(tmp_path):
    containers.prepare(containers.configure({}, Folder(tmp_path)))
    with pytest.raises(UserError, match="manage simulated clusters"):
        containers.prepare(containers.configure(REAL, Folder(tmp_path)))


@pytest.mark.parametrize("speed", ["fast", "0", "nan", "inf"])
def test_a_bad_speed_is_named(speed):
    with pytest.raises(UserError, match="AKSFLOW_AZURE_SPEED must be a number"):
        containers.configure({"AKSFLOW_AZURE_SPEED": speed})
