"""What `wait` and `list` conclude from objects, above all from status that is out of date."""

import pytest

from aksflow.fleet.state import standing
from aksflow.inventory import Inventory
from tests.support.manifests import Manifest


def cluster(*, stalled=False):
    manifest = Manifest("team", "sub")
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


def outcome(manifest):
    (objects,) = Inventory(manifest).clusters()
    now = standing(objects)
    return "reached" if now.reached else "failed" if now.failed else "waiting"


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
def test_an_unanswered_edit_of_any_object_outdates_ready_and_stalled(edited, stalled):
    manifest = cluster(stalled=stalled)
    assert outcome(manifest) == ("failed" if stalled else "reached")
    edited(manifest)["metadata"]["generation"] = 3
    assert outcome(manifest) == "waiting"


def test_a_pool_that_has_yet_to_follow_the_control_plane_is_waited_for():
    manifest = cluster()
    manifest.control_plane["status"]["phase"] = "Upgrading"
    assert outcome(manifest) == "waiting"


def test_a_pool_that_is_missing_or_going_is_waited_for():
    manifest = cluster()
    assert outcome(manifest.without(manifest.pools["pool1"])) == "waiting"
    manifest.machine_pools["pool1"]["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    assert outcome(manifest) == "waiting"


def test_a_workflow_that_has_not_answered_outdates_ready():
    manifest = cluster()
    silence = {"type": "Reconciling", "status": "True", "reason": "WaitingForWorker"}
    manifest.pools["pool1"]["status"]["conditions"].append(silence)
    assert outcome(manifest) == "waiting"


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
