"""A second front end needs only a registry entry: the bridge and the inventory then serve it."""

import copy
import json
from dataclasses import replace

import pytest

from aksflow.inventory import Inventory
from cluster_model.crds import PROTECTION_LABEL
from cluster_model.frontends import registry
from cluster_model.frontends.azuremanaged.frontend import AzureManaged
from cluster_model.frontends.metadata import key_of
from cluster_model.names import REPLICAS_MANAGED_BY_ANNOTATION
from cluster_model.nested import dig
from k8s_bridge import kinds
from tests.support.bridge.scene import ACI, CL, CP, CREDENTIAL, MP, Scene, key, manifest

OTHER_CP = key("OtherControlPlane")
OTHER_CLUSTER = key("OtherCluster")
OTHER_POOL = key("OtherMachinePool", "demo-pool1")


def renamed(value, old, new):
    return json.loads(json.dumps(value).replace(old, new))


class Other(AzureManaged):
    """Has its own kinds and finalizers, and keeps three settings in other fields."""

    control_plane_finalizers = ("example.com/control-plane",)
    pool_finalizer = "example.com/pool"

    def __init__(self):
        self.kinds = {
            role: replace(kind, name=kind.name.replace("AzureManaged", "Other"))
            for role, kind in AzureManaged.kinds.items()
        }

    def assemble(self, objects, policy):
        fields = {
            name: renamed(getattr(objects, name), "Other", "AzureManaged")
            for name in ("control_plane", "cluster", "managed_cluster", "machine_pools", "pools")
        }
        return super().assemble(replace(objects, **fields), policy)

    def is_protected(self, control_plane):
        return "locked" in control_plane["metadata"]["annotations"]

    def is_autoscaled(self, pool):
        return "elastic" in pool["metadata"]["annotations"]

    def endpoint_of(self, control_plane):
        return dig(control_plane, "status", "endpoint")

    def endpoint_patch(self, endpoint):
        return {"status": {"endpoint": endpoint}}


@pytest.fixture
def scene(monkeypatch):
    monkeypatch.setattr(registry, "FRONTENDS", (*registry.FRONTENDS, Other()))
    return Scene(renamed(list(manifest()), "AzureManaged", "Other"), OTHER_CP).settle()


def objects_of(scene):
    return [obj for kind in kinds.resources("v1beta2") for obj in scene.store.all(kind)]


def test_its_cluster_becomes_ready(scene):
    assert scene.scope().desired.primary.problems == ()
    scene.publish()
    members = (CL, OTHER_CP, OTHER_CLUSTER, MP, OTHER_POOL)
    assert {scene.condition(one)["status"] for one in members} == {"True"}
    assert "controlPlaneEndpoint" not in scene[OTHER_CP]["spec"]
    assert scene[CL]["spec"]["controlPlaneEndpoint"]["host"] == "demo.example"


def test_its_finalizers_are_added_and_removed(scene):
    assert scene.metadata(OTHER_CP, "finalizers") == ["example.com/control-plane"]
    assert scene.metadata(OTHER_POOL, "finalizers") == ["example.com/pool"]
    assert scene.metadata(ACI, "finalizers")[0].startswith("example.com/control-plane/")
    assert scene.metadata(CREDENTIAL, "finalizers")

    scene.publish().delete(CL)
    scene.settle().release_deleted()

    assert set(map(key_of, objects_of(scene))) == {ACI, CREDENTIAL}
    assert not scene.metadata(ACI, "finalizers")


def test_it_decides_on_protection_and_autoscaling(scene):
    scene.patch(OTHER_CP, {"metadata": {"annotations": {"locked": "true"}}})
    scene.patch(OTHER_POOL, {"metadata": {"annotations": {"elastic": "true"}}})
    scene.settle()
    assert scene.metadata(CL, "labels")[PROTECTION_LABEL] == "true"
    assert scene.metadata(MP, "annotations")[REPLICAS_MANAGED_BY_ANNOTATION] == "aksflow"


def test_the_inventory_groups_its_objects(scene):
    inventory = Inventory(objects_of(scene))
    (objects,) = inventory.clusters()
    assert key_of(objects.control_plane) == OTHER_CP
    assert scene[OTHER_POOL] in objects.pools
    assert inventory.dangling_clusters() == []


def test_a_workflow_key_finds_a_control_plane_of_either_kind(scene):
    assert {CP, OTHER_CP} <= set(kinds.control_plane_keys(kinds.cluster_key(scene[OTHER_CP])))


def test_a_pool_of_another_front_end_is_left_out_of_the_desired_state(scene):
    pool = copy.deepcopy(manifest().pools["pool1"])
    pool["metadata"] |= {"name": "mixed", "labels": scene.metadata(OTHER_POOL, "labels")}
    scene.add(pool)
    assert "mixed" in [key_of(one).name for one in scene.scope().pools]
    assert "mixed" not in [one.object_name for one in scene.scope().desired.pools.values()]
