"""The finalizers and the status of the objects that hold entries."""

import pytest

from cluster_model import names
from cluster_model.contract.conditions import PAUSED
from cluster_model.contract.desired import Holder
from cluster_model.contract.report import Cause, EmbeddedReport, TakenStep
from cluster_model.crds import PROTECTION_LABEL
from cluster_model.frontends.metadata import key_of
from cluster_model.status import entry_conditions
from k8s_bridge.cluster import authors, conditions, metadata_patches, reports
from tests.support.bridge.scene import (
    AMMP,
    ASO_CLUSTER,
    ASO_CP,
    ASO_POOL,
    CL,
    MP,
    NOW,
    Scene,
    aso_manifest,
    aso_scene,
    manifest,
)
from tests.support.manifests import reference_to
from tests.support.messages import assert_mentions

INFRASTRUCTURE = Holder(role="infrastructure", name="demo")
GROUP = {"holder": INFRASTRUCTURE, "name": "ResourceGroup demo"}
STALL = {"stalled": True, "reason": "AdoptionRequired", "message": "It exists"}
BUSY = {"reason": "Creating", "message": "Creating it"}


@pytest.fixture
def scene():
    return aso_scene().settle().publish()


def states(scene, holder):
    listed = scene[holder]["status"]["resources"]
    return [(each["resource"]["kind"], each["ready"], each.get("reason")) for each in listed]


def truths(scene, obj):
    """The true conditions that are about the object's current generation."""
    current = ("True", scene[obj]["metadata"]["generation"])
    stored = conditions.stored(scene[obj]).values()
    return {
        each["type"] for each in stored if (each["status"], each["observedGeneration"]) == current
    }


def add_identity(scene, holder):
    objects = aso_manifest()
    entry = objects.add(objects.control_plane, "UserAssignedIdentity", "app", owner="demo")
    scene.patch(holder, {"spec": {"resources": [*scene[holder]["spec"]["resources"], entry]}})
    return scene.settle()


def test_every_entry_is_listed_and_every_object_is_ready(scene):
    assert scene[ASO_CLUSTER]["status"]["resources"][0]["resource"] == {
        "group": "resources.azure.com",
        "version": "v1api20200601",
        "kind": "ResourceGroup",
        "name": "demo",
    }
    assert [states(scene, each)[0][:2] for each in (ASO_CLUSTER, ASO_CP, ASO_POOL)] == [
        ("ResourceGroup", True),
        ("ManagedCluster", True),
        ("ManagedClustersAgentPool", True),
    ]
    assert all("Ready" in truths(scene, each) for each in (CL, ASO_CLUSTER, ASO_CP, MP, ASO_POOL))
    assert reports.statuses(scene.scope(), scene.report(), NOW) == []


def test_the_endpoint_goes_with_the_control_planes_status():
    scene = aso_scene().settle()
    written = [key_of(each.target) for each in reports.outputs(scene.scope(), scene.report())]
    assert ASO_CP not in written
    scene.publish()
    endpoints = [scene[ASO_CP]["status"], scene[ASO_CLUSTER]["spec"], scene[CL]["spec"]]
    assert [each["controlPlaneEndpoint"]["host"] for each in endpoints] == ["demo.example"] * 3


def test_the_azuremanaged_kinds_without_entries_get_no_new_field():
    scene = Scene().settle().publish()
    assert not any("resources" in each.get("status", {}) for each in scene.scope().members)
    assert not scene.scope().managed_cluster["metadata"].get("finalizers")


@pytest.mark.parametrize(("entry", "shown"), [(STALL, "Stalled"), (BUSY, "Reconciling")])
def test_an_entry_that_is_not_ready_shows_but_does_not_keep_core_waiting(entry, shown):
    scene = aso_scene().settle()
    scene.publish(scene.report({"embedded": [EmbeddedReport(**GROUP, **entry)]}))
    assert truths(scene, ASO_CLUSTER) == {shown}
    assert states(scene, ASO_CLUSTER) == [("ResourceGroup", False, entry["reason"])]
    assert scene[ASO_CLUSTER]["status"]["initialization"] == {"provisioned": True}
    assert shown in truths(scene, CL)
    assert truths(scene.publish(), ASO_CLUSTER) == {"Ready"}


@pytest.mark.parametrize("holder", [ASO_CLUSTER, ASO_CP, ASO_POOL], ids=lambda key: key.kind)
def test_a_holder_is_not_ready_for_an_edit_that_has_not_been_reported_on(scene, holder):
    earlier = scene.report()
    assert "Ready" not in truths(add_identity(scene, holder), holder)
    assert "Ready" not in truths(scene.publish(earlier), holder)
    assert states(scene, holder)[1][:2] == ("UserAssignedIdentity", False)

    assert "Ready" in truths(scene.publish(), holder)
    assert states(scene, holder)[1][:2] == ("UserAssignedIdentity", True)


def test_a_pools_list_is_updated_by_either_part_of_a_report(scene):
    add_identity(scene, ASO_POOL).publish()
    busy = scene.report(state=conditions.waiting("Scaling", "Scaling it"))
    scene.publish(busy.model_copy(update={"primary": None}))
    assert [state[1] for state in states(scene, ASO_POOL)] == [False, True]

    holder = Holder(role="pool", name=ASO_POOL.name)
    stalled = EmbeddedReport(holder=holder, name="UserAssignedIdentity app", **STALL)
    scene.publish(scene.report({"embedded": [stalled]}).model_copy(update={"pools": {}}))
    assert [state[2] for state in states(scene, ASO_POOL)] == ["Scaling", "AdoptionRequired"]


@pytest.mark.parametrize("entry", ["text", {}, {"kind": 1, "metadata": {"name": "\ud800" * 300}}])
def test_an_entry_of_any_shape_is_listed(scene, entry):
    scene.patch(ASO_CLUSTER, {"spec": {"resources": [entry]}})
    (listed,) = scene.publish()[ASO_CLUSTER]["status"]["resources"]
    assert all(len(text.encode()) <= 253 for text in listed["resource"].values())


@pytest.mark.parametrize(
    ("own", "entries", "reason"),
    [
        (conditions.ready(), [{"ready": True}], "Ready"),
        (conditions.ready(), [BUSY], "Creating"),
        (conditions.ready(), [BUSY, STALL], "AdoptionRequired"),
        (conditions.waiting("Own", ""), [BUSY], "Own"),
        (conditions.waiting("Own", ""), [STALL], "AdoptionRequired"),
        (conditions.stalled("Own", ""), [STALL], "Own"),
    ],
)
def test_the_worst_state_shows_and_the_objects_own_wins_a_tie(own, entries, reason):
    found = entry_conditions.with_entries(
        own, [EmbeddedReport(**GROUP, **each) for each in entries]
    )
    assert {each.reason for each in found} == {reason}


def test_nothing_is_signalled_before_the_infrastructure_has_its_finalizer(scene):
    scene.patch(ASO_CLUSTER, {"metadata": {"finalizers": None}})
    assert metadata_patches.lacks_finalizer(scene.scope())
    assert not metadata_patches.lacks_finalizer(scene.settle().scope())


def test_infrastructure_that_is_deleted_alone_stays_in_force_and_says_so(scene):
    before = scene.scope().desired.digest
    scene.delete(ASO_CLUSTER)
    scene.settle().publish()
    assert scene.scope().desired.digest == before
    assert truths(scene, ASO_CLUSTER) == {"Stalled"}
    assert_mentions(scene.condition(ASO_CLUSTER)["message"], "Delete Cluster demo", "finalizer")

    scene.delete(CL)
    assert scene.settle().condition(ASO_CLUSTER)["reason"] == "Deleting"
    assert scene.release_deleted()[ASO_CLUSTER] is None


@pytest.mark.parametrize("with_cluster", [True, False])
def test_infrastructure_that_capz_left_with_no_control_plane_is_released(with_cluster):
    objects = aso_manifest()
    objects.managed_cluster["metadata"]["finalizers"] = [names.CLUSTER_FINALIZER]
    scene = aso_scene([objects.managed_cluster, *[objects.cluster] * with_cluster])
    scene.delete(ASO_CLUSTER)
    assert scene.settle()[ASO_CLUSTER] is None


def test_externally_managed_infrastructure_is_only_read():
    objects = aso_manifest()
    objects.managed_cluster["metadata"]["annotations"] = {names.EXTERNALLY_MANAGED_ANNOTATION: ""}
    scene = aso_scene(objects).settle().publish()
    (group,) = scene.scope().desired.primary.embedded
    assert group.resource.read_only
    assert scene[ASO_CLUSTER]["spec"] == objects.managed_cluster["spec"]
    assert "status" not in scene[ASO_CLUSTER]
    assert "Ready" in truths(scene, CL)


def test_pausing_the_infrastructure_pauses_the_cluster(scene):
    scene.patch(ASO_CLUSTER, {"metadata": {"annotations": {names.PAUSED_ANNOTATION: ""}}})
    assert scene.scope().desired.primary.paused


def test_a_move_is_blocked_until_the_workflow_has_paused(scene):
    def blocked():
        annotations = (scene.metadata(k, "annotations") for k in (ASO_CLUSTER, ASO_CP, ASO_POOL))
        return {metadata_patches.BLOCK_MOVE_ANNOTATION in each for each in annotations}

    scene.patch(CL, {"spec": {"paused": True}})
    scene.settle()
    assert blocked() == {True}
    scene.publish(scene.report(state=[conditions.true(PAUSED)]))
    assert blocked() == {False}


def test_the_annotation_protects_every_object(scene):
    annotation = names.DELETION_PROTECTION_ANNOTATION
    scene.patch(ASO_CP, {"metadata": {"annotations": {annotation: "true"}}})
    scene.settle()
    others = (CL, ASO_CLUSTER, MP, ASO_POOL)
    assert {scene.metadata(each, "labels")[PROTECTION_LABEL] for each in others} == {"true"}
    scene.delete(CL)
    assert f"the annotation {annotation}" in scene.settle().condition(CL)["message"]


def test_the_autoscaler_is_named_as_capz_names_it(scene):
    for scales, expected in ((True, "aks"), (False, None)):
        pool = aso_manifest(pools={"pool0": {}, "pool1": {"enableAutoScaling": scales}}).pools
        scene.patch(ASO_POOL, {"spec": pool["pool1"]["spec"]})
        found = scene.settle().metadata(MP, "annotations")
        assert found.get(names.REPLICAS_MANAGED_BY_ANNOTATION) == expected


def test_a_pool_of_the_other_api_stalls_alone_and_can_be_deleted():
    objects, other = aso_manifest(), manifest().pools["pool1"]
    other["metadata"]["finalizers"] = [names.POOL_FINALIZER]
    objects.pools["pool1"] = other
    template = objects.machine_pools["pool1"]["spec"]["template"]["spec"]
    template["infrastructureRef"] = reference_to(other)
    scene = aso_scene(objects).settle().publish()
    for each in (AMMP, MP):
        assert "Stalled" in truths(scene, each)
        assert "use AzureASOManagedMachinePool" in scene.condition(each)["message"]
    assert "Ready" in truths(scene, ASO_CP)
    scene.delete(MP)
    assert scene.settle()[AMMP] is None


def test_infrastructure_of_the_other_api_stalls_the_cluster():
    objects, other = manifest(), aso_manifest().managed_cluster
    objects.managed_cluster = other
    objects.cluster["spec"]["infrastructureRef"] = reference_to(other)
    scene = Scene(objects).settle()
    assert "use AzureManagedCluster" in scene.condition(ASO_CLUSTER, "Stalled")["message"]
    assert [each.reason for each in scene.scope().desired.primary.problems] == ["Unsupported"]


def test_references_to_v1alpha1_are_followed():
    scene = aso_scene()
    old = {"apiVersion": "infrastructure.cluster.x-k8s.io/v1alpha1"}
    scene.patch(CL, {"spec": {"controlPlaneRef": old, "infrastructureRef": old}})
    scene.patch(MP, {"spec": {"template": {"spec": {"infrastructureRef": old}}}})
    scene.settle().publish()
    assert all("Ready" in truths(scene, each) for each in (CL, MP))


@pytest.mark.parametrize(("cause", "author"), [(Cause.SPEC, "flux"), (Cause.POWER, "kubectl")])
def test_a_step_is_credited_to_the_last_edit_that_could_have_asked_for_it(scene, cause, author):
    def edited(manager, time, fields):
        return {"manager": manager, "time": time, "fieldsV1": fields}

    scene.patch(ASO_CP, {"metadata": {"annotations": {names.POWER_STATE_ANNOTATION: "Stopped"}}})
    power = {"f:metadata": {"f:annotations": {f"f:{names.POWER_STATE_ANNOTATION}": {}}}}
    managed = {
        ASO_CP: [edited("argo", "1", {"f:spec": {}}), edited("kubectl", "3", power)],
        ASO_CLUSTER: [edited("flux", "2", {"f:spec": {}})],
    }
    live = {each: {"metadata": {"managedFields": fields}} for each, fields in managed.items()}
    step = TakenStep(summary="A step", time=NOW, cause=cause)
    assert authors.find(scene.scope(), [step], live, []).managers[step] == [author]
