"""Only an object that was seen with its owners in place may delete anything in Azure."""

from datetime import timedelta

import pytest

from cluster_model.names import CONTROL_PLANE_FINALIZER, LEDGER_ANNOTATION, VERIFIED_ANNOTATION
from k8s_bridge.cluster import verification
from tests.support.bridge.scene import AMMP, CL, CP, MP, NOW, Scene, key, manifest

DANGLING = {"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "name": "demo", "uid": "x"}
FOREIGN = {"apiVersion": "example.com/v1", "kind": "Fleet", "name": "all", "uid": "y"}
COPIED = {"annotations": {VERIFIED_ANNOTATION: "another-uid"}}


def verify(scene, seconds=0):
    now = NOW + timedelta(seconds=seconds)
    scene.apply(verification.needed(scene.store, scene.scope().members, now))


def unverified(**metadata):
    """A control plane with this metadata. `owned=True` gives it its own Cluster as its owner."""
    scene = Scene()
    if metadata.pop("owned", False):
        metadata["ownerReferences"] = [DANGLING | {"uid": scene[CL]["metadata"]["uid"]}]
    scene.patch(CP, {"metadata": {"creationTimestamp": NOW.isoformat(), **metadata}})
    return scene


@pytest.mark.parametrize(
    ("metadata", "verified_after"),
    [
        ({}, 0),
        ({"owned": True}, 0),
        ({"ownerReferences": [FOREIGN]}, 0),
        (COPIED, 0),
        ({"annotations": {LEDGER_ANNOTATION: "{}"}}, 0),
        ({"owned": True, **COPIED}, 10),
        ({"owned": True, "finalizers": [CONTROL_PLANE_FINALIZER]}, 10),
        ({"ownerReferences": [FOREIGN], **COPIED}, 120),
        ({"ownerReferences": [DANGLING]}, None),
    ],
)
def test_an_object_is_verified_once_the_garbage_collector_would_not_delete_it(
    metadata, verified_after
):
    scene, verified_at = unverified(**metadata), []
    for seconds in (0, 9, 10, 119, 120, 3600):
        verify(scene, seconds)
        if verification.is_verified(scene.store, scene[CP]):
            verified_at.append(seconds)

    assert next(iter(verified_at), None) == verified_after


@pytest.mark.parametrize("seen_alive", [True, False])
def test_a_restored_object_that_is_collected_stays_unverified(seen_alive):
    scene = unverified(ownerReferences=[DANGLING], finalizers=[CONTROL_PLANE_FINALIZER])
    if seen_alive:
        verify(scene)
    scene.delete(CP)
    assert scene.scope().desired.primary.unverified

    verify(scene, 3600)
    scene.settle().publish()
    verify(scene, 3600)

    assert scene.scope().desired.primary.unverified


def test_a_pool_is_unverified_if_the_machine_pool_that_it_is_deleted_with_is():
    scene = Scene()
    scene.patch(MP, {"metadata": {"ownerReferences": [DANGLING]}})
    verify(scene)
    scene.settle()

    scene.delete(MP)
    scene.settle()

    pool = scene.scope().part(scene[AMMP])
    assert (pool.deleting, pool.unverified) == (True, True)


def test_an_object_that_an_earlier_release_reconciled_may_be_deleted_at_once():
    scene = Scene().settle().publish()
    assert VERIFIED_ANNOTATION not in scene.metadata(CP, "annotations")

    scene.delete(CL)
    scene.settle()

    part = scene.scope().desired.primary
    assert (part.deleting, part.unverified) == (True, False)


def test_old_owner_references_that_are_applied_over_a_verified_object_destroy_nothing():
    scene = Scene()
    verify(scene)
    scene.settle().publish()

    scene.patch(CP, {"metadata": {"ownerReferences": [DANGLING]}})
    scene.delete(CP)

    assert scene.scope().desired.primary.unverified


@pytest.mark.parametrize(("created", "kept"), [("2025-12-31", False), ("2026-01-02", True)])
def test_a_machine_pool_that_is_renamed_by_pruning_first_keeps_its_pool(created, kept):
    scene = Scene()
    verify(scene)
    scene.settle().publish()
    scene.delete(MP)
    scene.settle()

    renamed = manifest().machine_pools["pool1"]
    renamed["metadata"]["name"] = "renamed"
    scene.add(renamed)
    scene.patch(key(MP.kind, "renamed"), {"metadata": {"creationTimestamp": created}})

    pool = scene.scope().part(scene[AMMP])
    assert (pool.deleting, pool.orphan) == (True, kept)
