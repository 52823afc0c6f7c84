"""`plan --prune` and `plan --destroy`: which objects are deleted, and what that does in Azure."""

import pytest

from aksflow.inventory import Inventory
from aksflow.preview import deletions
from cluster_model.frontends.metadata import is_deleting, key_of
from tests.support.bridge.scene import AMC, AMMP, CL, CP, MP, Scene, manifest
from tests.support.manifests import merged

OBJECTS = [key_of(obj) for obj in manifest()]


def renamed(obj, name):
    return merged(obj, {"metadata": {"name": name}})


@pytest.mark.parametrize(
    ("deleted", "added"),
    [
        ([CL], []),
        ([CP], []),
        ([AMC], []),
        ([MP], []),
        ([AMMP], []),
        ([MP, AMMP], []),
        ([MP], [renamed(manifest().machine_pools["pool1"], "renamed")]),
    ],
)
def test_a_deletion_reaches_the_same_objects_as_in_the_bridge(deleted, added):
    scene = Scene().settle().publish()
    scene.add(*added)
    inventory = Inventory(scene[one] for one in [*OBJECTS, *map(key_of, added)])
    deletions.delete(inventory, deleted)
    for one in deleted:
        scene.delete(one)
    scene.settle()

    def state(obj):
        return "gone" if obj is None else "terminating" if is_deleting(obj) else "live"

    expected = {one: state(scene[one]) for one in OBJECTS}
    if CL in deleted:
        expected[AMC] = "terminating"  # The bridge deletes it last.
    assert {one: state(inventory.get(one)) for one in OBJECTS} == expected


def test_prune_leaves_a_cluster_that_the_files_do_not_touch():
    inventory = Inventory([*manifest(), *manifest("other")])
    demo, _ = inventory.clusters()
    deletions.prune(inventory, [demo], set(OBJECTS) - {MP, AMMP})
    assert {key_of(obj) for obj in inventory if is_deleting(obj)} == {MP, AMMP}


def test_prune_and_destroy_exclude_each_other(offline):
    error = offline("plan", "-f", "-", "--prune", "--destroy", stdin=manifest(), exits=1).stderr
    assert "Choose one of --destroy and --prune" in error
