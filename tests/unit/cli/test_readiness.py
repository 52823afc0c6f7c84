"""Whether a cluster has reached its spec, in particular when status is out of date."""

import pytest

from aksflow.inventory import Inventory
from cluster_model.names import RECONCILE_POLICY_ANNOTATION
from cluster_model.status import readiness
from k8s_bridge.cluster.conditions import Reason
from plumbing.kube import FIELD_MANAGER
from tests.support.aso import AsoManifest
from tests.support.manifests import Manifest


def cluster(*, stalled=False, api=Manifest):
    manifest = api("team", "sub")
    for item in manifest:
        item["metadata"]["generation"] = 2
        item["status"] = {
            "observedGeneration": 2,
            "phase": "Stalled" if stalled else "Ready",
            "conditions": [
                {"type": "Ready", "status": str(not stalled), "reason": "Quota"},
                {"type": "Stalled", "status": str(stalled), "reason": "Quota"},
            ],
        }
    return manifest


def evaluate(manifest):
    (objects,) = Inventory(manifest).clusters()
    return readiness.evaluate(objects)


def outcome(manifest):
    result = evaluate(manifest)
    return "reached" if result.reached else "failed" if result.failed else "waiting"


@pytest.mark.parametrize("stalled", [False, True])
@pytest.mark.parametrize(
    "edited",
    [
        lambda m: m.cluster,
        lambda m: m.control_plane,
        lambda m: m.pools["pool1"],
        lambda m: m.machine_pools["pool1"],
    ],
)
def test_an_unobserved_edit_of_any_object_outdates_ready_and_stalled(edited, stalled):
    manifest = cluster(stalled=stalled)
    assert outcome(manifest) == ("failed" if stalled else "reached")
    edited(manifest)["metadata"]["generation"] = 3
    assert outcome(manifest) == "waiting"


@pytest.mark.parametrize(
    ("finalizers", "reason"), [([], "StatusPending"), (["a.example/b"], "WaitingForWorkflow")]
)
def test_a_new_cluster_is_starting_once_the_bridge_has_seen_it(finalizers, reason):
    manifest = cluster()
    manifest.control_plane["status"] = {"observedGeneration": -1}
    manifest.control_plane["metadata"]["finalizers"] = finalizers
    assert evaluate(manifest).reason == reason


def test_a_pool_that_has_yet_to_follow_the_control_plane_is_waited_for():
    manifest = cluster()
    manifest.control_plane["status"]["phase"] = "Upgrading"
    assert outcome(manifest) == "waiting"


def test_a_pool_that_is_missing_or_terminating_is_waited_for():
    manifest = cluster()
    assert outcome(manifest.without(manifest.pools["pool1"])) == "waiting"
    manifest.machine_pools["pool1"]["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    assert outcome(manifest) == "waiting"


@pytest.mark.parametrize(
    "reason",
    [
        Reason.QUEUED,
        Reason.WAITING_FOR_WORKFLOW,
        Reason.WAITING_FOR_WORKER,
        Reason.TEMPORAL_UNREACHABLE,
    ],
)
def test_a_workflow_that_has_not_reported_outdates_ready(reason):
    manifest = cluster()
    pending = {"type": "Reconciling", "status": "True", "reason": reason}
    manifest.pools["pool1"]["status"]["conditions"].append(pending)
    assert outcome(manifest) == "waiting"
    assert evaluate(manifest).reason == reason


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        (Reason.PAUSED_BEFORE_START, "PausedBeforeStart"),
        (Reason.FINALIZER_REFUSED, "FinalizerRefused"),
        ("Paused", "Paused"),
        ("Scaling", "StatusPending"),
    ],
)
def test_an_outdated_reason_is_shown_only_if_it_explains_the_delay(reason, expected):
    manifest = cluster()
    manifest.control_plane["metadata"]["generation"] = 3
    outdated = {"type": "Reconciling", "status": "True", "reason": reason}
    manifest.control_plane["status"]["conditions"].append(outdated)
    assert evaluate(manifest).reason == expected


def test_the_cause_is_shown_rather_than_what_waits_for_it():
    manifest = cluster()
    for obj, reason in (
        (manifest.control_plane, "WaitingForPools"),
        (manifest.pools["pool1"], "Scaling"),
    ):
        obj["status"]["conditions"] = [{"type": "Ready", "status": "False", "reason": reason}]
    assert evaluate(manifest).reason == "Scaling"


@pytest.mark.parametrize(
    ("manager", "expected"), [(FIELD_MANAGER, "reached"), ("manager", "waiting")]
)
def test_replicas_are_compared_only_if_core_wrote_the_status(manager, expected):
    manifest = cluster()
    writer = {"manager": manager, "subresource": "status"}
    manifest.machine_pools["pool1"]["metadata"]["managedFields"] = [writer]
    manifest.pools["pool1"]["status"]["replicas"] = 1
    assert outcome(manifest) == expected


@pytest.mark.parametrize(
    ("replicas", "version", "pool_spec", "expected"),
    [
        (2, "v1.33", {}, "reached"),
        (2, "v1.33.1", {}, "reached"),
        (3, "v1.33", {}, "waiting"),
        (2, "v1.34", {}, "waiting"),
        (3, None, {"scaling": {"minSize": 1, "maxSize": 5}}, "reached"),
    ],
)
def test_core_seeing_an_edit_does_not_mean_that_the_pool_has_it(
    replicas, version, pool_spec, expected
):
    manifest = cluster()
    machine_pool, pool = manifest.machine_pools["pool1"], manifest.pools["pool1"]
    machine_pool["metadata"]["managedFields"] = [{"manager": "manager", "subresource": "status"}]
    machine_pool["spec"]["replicas"] = replicas
    machine_pool["spec"]["template"]["spec"]["version"] = version
    pool["spec"].update(pool_spec)
    pool["status"].update(replicas=2, version="v1.33.5")
    assert outcome(manifest) == expected


@pytest.mark.parametrize(("policy", "expected"), [("manage", "waiting"), ("skip", "reached")])
def test_a_read_only_pool_need_not_match_its_machine_pool(policy, expected):
    manifest = cluster(api=AsoManifest)
    entry, machine_pool = manifest.pool_entries["pool1"], manifest.machine_pools["pool1"]
    entry["metadata"].setdefault("annotations", {})[RECONCILE_POLICY_ANNOTATION] = policy
    machine_pool["metadata"]["managedFields"] = [{"manager": "manager", "subresource": "status"}]
    machine_pool["spec"]["template"]["spec"]["version"] = "v1.34"
    manifest.pools["pool1"]["status"].update(replicas=7, version="v1.33.5")
    assert outcome(manifest) == expected
