"""The command line and the bridge put every object in the same cluster."""

import pytest

from aksflow.clusters import summaries
from aksflow.inventory import Inventory, members
from cluster_model.frontends.metadata import key_of
from cluster_model.frontends.registry import assemble
from k8s_bridge.kinds import CLUSTER, MACHINE_POOL
from tests.support.bridge.scene import (
    AMMP,
    CL,
    CONTROL_PLANE,
    CP,
    MP,
    POLICY,
    POOL,
    Scene,
    key,
    manifest,
)
from tests.support.manifests import merged

KINDS = {obj["kind"] for obj in manifest()}
LABEL = "cluster.x-k8s.io/cluster-name"


def naming_pool(name):
    return {"spec": {"template": {"spec": {"infrastructureRef": {"name": name}}}}}


def two_clusters():
    """`demo` is the older, and `alpha` sorts before it."""
    return Scene([*manifest(), *manifest("alpha")]).settle()


def inventory_of(scene):
    return Inventory(obj for kind in KINDS for obj in scene.store.all(kind))


@pytest.mark.parametrize(
    ("edited", "change", "shared", "owner"),
    [
        (key(MACHINE_POOL, "alpha-pool1"), naming_pool("demo-pool1"), AMMP, "demo"),
        (MP, naming_pool("alpha-pool1"), key(POOL, "alpha-pool1"), "alpha"),
        (MP, naming_pool("typo"), AMMP, "demo"),
        (AMMP, {"metadata": {"labels": {LABEL: "alpha"}}}, AMMP, "alpha"),
        (AMMP, {"metadata": {"labels": {LABEL: "alpha"}, "finalizers": None}}, AMMP, "demo"),
        (key(CLUSTER, "alpha"), {"spec": {"controlPlaneRef": {"name": "demo"}}}, CL, "demo"),
        (
            key(CLUSTER, "alpha"),
            {"spec": {"infrastructureRef": {"name": "demo"}}},
            key("AzureManagedCluster"),
            "demo",
        ),
        (CL, {"spec": {"controlPlaneRef": {"name": "typo"}}}, AMMP, "demo"),
    ],
)
def test_the_command_line_and_the_bridge_agree_on_the_cluster_of_an_object(
    edited, change, shared, owner
):
    scene = two_clusters()
    scene.patch(edited, change)
    clusters = {c.control_plane["metadata"]["name"]: c for c in inventory_of(scene).clusters()}
    assert [name for name, c in clusters.items() if scene[shared] in members(c)] == [owner]
    for name, objects in clusters.items():
        in_the_bridge = scene.scope(key(CONTROL_PLANE, name)).desired
        assert assemble(objects, POLICY).digest == in_the_bridge.digest


def test_a_pool_that_was_released_is_in_neither_desired_state():
    scene = Scene().settle()
    scene.patch(AMMP, {"metadata": {"finalizers": ["example.com/backup"]}})
    scene.delete(AMMP)
    (objects,) = inventory_of(scene).clusters()
    assert [key_of(pool).name for pool in objects.pools] == ["demo-pool0"]
    assert assemble(objects, POLICY).digest == scene.scope(CP).desired.digest


def test_an_object_that_is_not_applied_yet_takes_nothing_from_a_live_one():
    inventory = inventory_of(Scene())
    inventory.add(merged(manifest().cluster, {"metadata": {"name": "alpha"}}))
    (objects,) = inventory.clusters()
    assert objects.cluster["metadata"]["name"] == "demo"


def test_replacing_an_object_drops_its_old_references():
    scene = Scene()
    inventory = inventory_of(scene)
    inventory.add(merged(scene[MP], naming_pool("typo")))
    (objects,) = inventory.clusters()
    assert scene[AMMP] not in objects.pools
    assert inventory.by_index(AMMP) == []


def test_list_shows_a_cluster_whose_control_plane_belongs_to_another():
    scene = Scene().settle()
    scene.add(merged(manifest().cluster, {"metadata": {"name": "alpha"}}))
    alpha, demo = summaries.all_clusters(inventory_of(scene))
    assert (alpha["name"], alpha["reason"], demo["name"]) == ("alpha", "DanglingReference", "demo")


@pytest.mark.parametrize(
    ("referrer", "change", "field"),
    [
        (lambda m: m.machine_pools["pool1"], naming_pool("demo-pool1"), "spec.template"),
        (lambda m: m.cluster, {"spec": {"controlPlaneRef": {"name": "demo"}}}, "spec.controlPlane"),
        (lambda m: m.cluster, {"spec": {"infrastructureRef": {"name": "demo"}}}, "spec.infra"),
    ],
)
def test_validate_refuses_a_reference_to_an_object_of_another_cluster(
    offline, referrer, change, field
):
    other = manifest("next")
    files = [manifest(), other.without(referrer(other)), merged(referrer(other), change)]
    errors = offline.data("validate", "-f", "-", stdin=files, exits=1)["faults"]
    (error,) = [error for error in errors if "belongs to Cluster demo" in error["message"]]
    assert "next" in error["object"]
    assert error["field"].startswith(field)
