"""`plan --prune` and `plan --destroy`: which objects are deleted, and what that does in Azure."""

import pytest

from aksflow.inventory import Inventory
from aksflow.preview.objects import deletions, pruning
from cluster_model.frontends.metadata import is_deleting, key_of
from tests.support.bridge.scene import AMC, AMMP, CL, CP, MP, Scene, manifest
from tests.support.manifests import Manifest, merged

FLUX = "kustomize.toolkit.fluxcd.io"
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


def test_all_needs_prune(offline):
    assert "Add --prune" in offline("plan", "-f", "-", "--all", stdin=manifest(), exits=1).stderr


def test_prune_follows_a_mark_into_other_namespaces_and_all_does_not():
    def applied(namespace, name, kustomization):
        labels = {f"{FLUX}/name": kustomization, f"{FLUX}/namespace": "flux-system"}
        # A Helm release that Flux has taken over leaves its annotations behind.
        stale = {"meta.helm.sh/release-name": "old", "meta.helm.sh/release-namespace": "old"}
        marks = {"metadata": {"labels": labels, "annotations": stale}}
        return [merged(obj, marks) for obj in Manifest(namespace, "sub", name)]

    files = applied("team", "demo", "a")
    others = [("team", "near", "b"), ("far", "same", "a"), ("far", "other", "b")]
    inventory = Inventory([*files, *(obj for each in others for obj in applied(*each))])

    def selected(everything):
        declared, touched = set(map(key_of, files)), [inventory.around(inventory.get(CP))]
        found = pruning.select(inventory, touched, declared, {"team"}, everything=everything)
        assert (found.kept, found.findings) == (set(), [])
        return {key_of(each.control_plane).name for each in found.clusters}

    assert selected(everything=False) == {"demo", "same"}
    assert selected(everything=True) == {"demo", "same", "near"}
