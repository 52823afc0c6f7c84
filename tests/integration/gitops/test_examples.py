"""examples/gitops/, against the objects that the engine and the bridge write in virtual time."""

from collections import defaultdict
from functools import partial

import pytest

from cluster_model.api import with_defaults
from cluster_model.api.change_policy import DEFAULT_GATE
from cluster_model.contract.gates import Gate, HoldReason
from cluster_model.rollout.rollout import Hold
from tests.integration.scenarios.conftest import sim  # noqa: F401
from tests.support import gitops
from tests.support.cluster_operations import ROTATION, operation, wait_phase
from tests.support.manifests import merge_patch
from tests.support.virtual import bridge
from tests.support.virtual.runtime import Runtime
from tests.support.virtual.virtual_env import VirtualEnv

CLUSTER = [("Cluster", "demo"), ("amcp", "demo")]
POOL = [("mp", "demo-pool1"), ("ammp", "demo-pool1")]
OTHER_POOL = [("mp", "demo-pool0"), ("ammp", "demo-pool0")]
HEALTHY, BUSY = ("Current", "Healthy"), ("InProgress", "Progressing")
WAITING, FAILED = ("Current", "Suspended"), ("Failed", "Degraded")


@pytest.fixture
def env(sim):  # noqa: F811
    with Runtime(sim) as runtime:
        yield VirtualEnv(runtime)


def health(env, objects):
    return {gitops.health(env.get(*each)) for each in objects}


def gate(monkeypatch, reason):
    """As when a policy selects the cluster, and admits nothing."""
    assemble, gated = bridge.assemble, {"gate": Gate(classes=tuple(DEFAULT_GATE))}
    monkeypatch.setattr(bridge, "assemble", lambda *a: assemble(*a).model_copy(update=gated))
    hold = Hold(reason, "Why it waits")
    monkeypatch.setattr(bridge, "ClusterScope", partial(bridge.ClusterScope, hold=hold))


def test_a_cluster_is_healthy_only_once_it_is_ready(env):
    manifest, seen = env.manifest(), []
    env.apply(manifest)

    def record():
        seen.append((env.status("amcp", "demo").get("phase"), health(env, CLUSTER[:1])))
        return seen[-1][0] == "Ready"

    env.wait_for(record)
    assert len(seen) > 1
    assert all(found == {BUSY} for _, found in seen[:-1])
    env.wait_ready(manifest)
    assert health(env, CLUSTER + POOL) == {HEALTHY}

    env.patch_spec("amcp", "demo", version="v1.34.5")
    assert health(env, CLUSTER[1:]) == {BUSY}
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Upgrading")
    assert health(env, CLUSTER) == {BUSY}


@pytest.mark.parametrize("reason", HoldReason)
def test_a_held_upgrade_is_not_waited_for(env, monkeypatch, reason):
    gate(monkeypatch, reason)
    env.create()
    env.patch_spec("amcp", "demo", version="v1.34.5")
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Waiting")
    assert health(env, CLUSTER + POOL) == {WAITING}
    assert gitops.argo_health(env.get("amcp", "demo")) == ("Suspended", "Why it waits")


def test_a_held_pool_suspends_its_cluster_and_no_other_pool(env, monkeypatch):
    gate(monkeypatch, HoldReason.APPROVAL)
    env.create()
    env.patch_spec("ammp", "demo-pool1", replacementPolicy="Rotate", sku="Standard_D4s_v3")
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Waiting")
    assert health(env, CLUSTER + POOL) == {WAITING}
    assert health(env, OTHER_POOL) == {HEALTHY}


def test_a_stall_fails_with_its_message(env):
    env.create()
    env.patch_spec("amcp", "demo", version="v1.99.0")
    stall = env.wait_condition("amcp", "demo", "Stalled")
    assert health(env, CLUSTER) == {FAILED}
    assert gitops.argo_health(env.get("amcp", "demo"))[1] == stall["message"]


def test_a_paused_or_stopped_cluster_is_not_waited_for(env):
    env.create()
    env.patch_spec("Cluster", "demo", paused=True)
    env.wait_condition("amcp", "demo", "Paused")
    env.patch_spec("amcp", "demo", additionalTags={"a": "b"})
    env.wait_condition("amcp", "demo", "Ready", status=False, reason="Paused")
    assert health(env, CLUSTER) == {WAITING}

    env.patch_spec("Cluster", "demo", paused=False)
    env.patch_spec("amcp", "demo", powerState="Stopped")
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Stopped")
    assert {flux for flux, _ in health(env, CLUSTER + POOL)} == {"Current"}
    env.patch_spec("mp", "demo-pool1", replicas=3)
    env.wait_condition("ammp", "demo-pool1", "Ready", status=False, reason="Stopped")
    assert health(env, POOL) == {WAITING}


def test_an_operation_is_judged_by_its_outcome(env):
    env.create()
    env.apply(operation("runs", ROTATION))
    wait_phase(env, "runs", "Running")
    assert health(env, [("clop", "runs")]) == {BUSY}
    wait_phase(env, "runs", "Succeeded")
    assert health(env, [("clop", "runs")]) == {HEALTHY}
    env.apply(operation("fails", pools=["none"]))
    wait_phase(env, "fails", "Failed")
    assert health(env, [("clop", "fails")]) == {FAILED}


def test_a_held_operation_is_not_waited_for(env, monkeypatch):
    gate(monkeypatch, HoldReason.WINDOW)
    env.create()
    env.apply(operation(type=ROTATION))
    env.wait_condition("clop", "op", status=False, reason="WaitingForWindow")
    assert health(env, [("clop", "op")]) == {WAITING}


def test_the_aso_kinds_are_judged_by_their_entries(env):
    manifest = env.create_aso()
    holders = [("asocp", "demo"), ("asoc", "demo"), ("asomp", "demo-pool1")]
    assert health(env, holders) == {HEALTHY}
    manifest.add(
        manifest.managed_cluster, "UserAssignedIdentity", "app", owner="demo", location="?"
    )
    env.apply(manifest.managed_cluster)
    env.wait_condition("asoc", "demo", "Stalled")
    assert health(env, holders[1:2]) == {FAILED}


@pytest.mark.parametrize(
    ("create", "scaling"),
    [
        (VirtualEnv.create, {"scaling": {"minSize": 3, "maxSize": 5}}),
        (VirtualEnv.create_aso, {"enableAutoScaling": True, "minCount": 3, "maxCount": 5}),
    ],
)
def test_the_ignored_fields_are_those_that_aksflow_writes(env, create, scaling):
    manifest = create(env, pools={"pool0": {}, "apps": scaling})
    env.wait_for(lambda: env.get("mp", "demo-apps")["spec"]["replicas"] == 3)
    by_kind = defaultdict(set)
    for declared in manifest.without(manifest.secret):
        stored = env.get(declared["kind"], declared["metadata"]["name"])
        changed = merge_patch(with_defaults(declared).get("spec", {}), stored["spec"])
        written = {f"/spec/{field}" for field in changed}
        assert gitops.ignored_by_flux(stored) == written == gitops.ignored_by_argo(stored)
        by_kind[stored["kind"]] |= written

    assert by_kind == {kind: gitops.documented_fields(kind) for kind in by_kind}
