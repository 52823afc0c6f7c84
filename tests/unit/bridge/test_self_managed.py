"""Which workflows a change wakes, and what a report on a self-managed object writes."""

import itertools

import pytest

from cluster_model.contract.self_managed import Address, Capacity
from cluster_model.crds import PROTECTION_LABEL
from cluster_model.frontends.metadata import key_of
from cluster_model.names import DELETION_PROTECTION_ANNOTATION, SECRET_FINALIZER
from k8s_bridge.cluster import conditions, identity_finalizers, relations
from k8s_bridge.standalone import status as standalone_status
from tests.support.bridge.scene import ACI, CL, CREDENTIAL, NAMESPACE, NOW, POLICY, key
from tests.support.bridge.self_managed_scene import (
    AC,
    AM,
    AMP,
    MACHINE,
    MP,
    TEMPLATE,
    SelfManagedScene,
    instances,
    manifest,
    owner,
)

BOOTSTRAP = {"kind": "Secret", "metadata": {"name": "data", "namespace": NAMESPACE}}
NAMED = {"spec": {"bootstrap": {"dataSecretName": "data"}}}
ALL = {AC, AM, AMP}


@pytest.fixture
def scene():
    return SelfManagedScene().settle()


def own_template(scene):
    scene.patch(TEMPLATE, {"metadata": {"ownerReferences": [owner(scene[CL])]}})


def test_whichever_arrives_last_wakes_the_pool_with_all_that_it_needs():
    arrivals = (
        lambda scene: scene.add(BOOTSTRAP),
        lambda scene: scene.patch(MP, {"spec": {"template": NAMED}}),
        lambda scene: scene.patch(AC, {"status": {"ready": True}}),
    )

    def can_boot(scene):
        compute = scene.scope(AMP).desired.primary.self_managed.compute
        return compute.has_infrastructure and compute.has_bootstrap_data

    for *earlier, last in itertools.permutations(arrivals):
        scene = SelfManagedScene()
        for arrive in earlier:
            arrive(scene)
        assert not can_boot(scene)
        assert AMP in scene.woken_by(lambda scene=scene, last=last: last(scene))
        assert can_boot(scene)


@pytest.mark.parametrize(
    ("changed", "patch", "woken"),
    [
        (key("Secret", "data"), {"metadata": {"labels": {"token": "new"}}}, {AM}),
        (MACHINE, {"spec": {"failureDomain": "2"}}, {AM}),
        (MP, {"spec": {"replicas": 5}}, {AMP}),
        (CREDENTIAL, {"metadata": {"labels": {"rotated": "yes"}}}, ALL),
        (ACI, {"spec": {"clientID": "another"}}, ALL),
        (CL, {"spec": {"paused": True}}, ALL),
        (AC, {"spec": {"additionalTags": {"a": "b"}}}, ALL),
        (CL, {"status": {"phase": "Provisioned"}}, {AC}),
        (AC, {"status": {"phase": "Updating"}}, {AC}),
        (ACI, {"metadata": {"finalizers": ["another/cluster"]}}, set()),
    ],
)
def test_a_change_wakes_only_the_workflows_that_depend_on_it(scene, changed, patch, woken):
    scene.add(BOOTSTRAP)
    scene.patch(MACHINE, NAMED)
    assert scene.woken_by(lambda: scene.patch(changed, patch)) == woken


@pytest.mark.parametrize("writer", sorted(ALL), ids=lambda key: key.kind)
def test_a_deleted_azure_json_secret_wakes_the_object_that_wrote_it(scene, writer):
    output = key("Secret", "its-azure-json")
    scene.add({"kind": "Secret", "metadata": {"name": output.name, "namespace": NAMESPACE}})
    scene.publish(writer, {"secrets": [output.name]})
    assert output not in relations.lost_outputs(scene.store, writer)
    assert scene.woken_by(lambda: scene.delete(output)) == {writer}
    assert output in relations.lost_outputs(scene.store, writer)


def test_a_deleted_pool_is_woken_by_the_pool_that_it_waits_for():
    objects, new = manifest(), key("AzureMachinePool", "new")
    objects.add_pool("new")
    scene = SelfManagedScene(objects).settle()
    scene.delete(AMP)

    def awaited():
        return scene.scope(AMP).desired.primary.self_managed.scaling.new_pools

    assert awaited() == ("new",)
    assert AMP in scene.woken_by(lambda: scene.publish(new))
    assert awaited() == ()


def test_the_last_control_plane_machine_is_one_whose_peers_are_all_being_deleted():
    objects, peer = manifest(), key("Machine", "cp-1")
    objects.add_machine("cp-1", control_plane=True)
    objects.add_machine("worker")
    scene = SelfManagedScene(objects).settle()
    scene.patch(peer, {"metadata": {"finalizers": ["core"]}})
    scene.delete(AM)
    assert not scene.scope(AM).objects.is_last_control_plane

    scene.delete(peer)
    assert scene.scope(AM).objects.is_last_control_plane


def test_a_template_counts_once_the_cluster_owns_it(scene):
    assert not scene.scope(AC).objects.templates
    assert scene.woken_by(lambda: own_template(scene)) == {AC}

    uid = scene[TEMPLATE]["metadata"]["uid"]
    scene.publish(AC, capacities={uid: Capacity(vcpus=2, memory_gib=3.5, architecture="arm64")})
    assert scene[TEMPLATE]["status"] == {
        "capacity": {"cpu": "2", "memory": "3584Mi"},
        "nodeInfo": {"architecture": "arm64", "operatingSystem": "linux"},
    }


@pytest.mark.parametrize(
    ("version", "shown"),
    [
        ("v1beta1", {"1": {"controlPlane": False}}),
        ("v1beta2", [{"name": "1", "controlPlane": False}]),
    ],
)
def test_failure_domains_have_the_shape_that_core_reads(scene, version, shown):
    scene.publish(AC, failure_domains={"1": True, "2": True})
    scene.patch(CL, {"apiVersion": f"cluster.x-k8s.io/{version}"})
    scene.publish(AC, failure_domains={"1": False})
    assert scene[AC]["status"]["failureDomains"] == shown


@pytest.mark.parametrize(
    ("declared", "host"), [("", "azure.example"), ("my.example", "my.example")]
)
def test_the_endpoint_is_completed_and_never_replaced(scene, declared, host):
    scene.patch(AC, {"spec": {"controlPlaneEndpoint": {"host": declared}}})
    scene.publish(AC, {"host": "azure.example"}, port=6443)
    assert scene[AC]["spec"]["controlPlaneEndpoint"] == {"host": host, "port": 6443}
    assert scene[AC]["status"]["ready"] and scene[AC]["status"]["initialization"]["provisioned"]


def test_a_machine_keeps_what_a_later_report_does_not_know(scene):
    address = Address(type="InternalIP", address="10.0.0.4")
    scene.publish(
        AM, provider_id="azure:///vm", addresses=[address], provisioning_state="Succeeded"
    )
    gone = {"conditions": conditions.stalled("Gone", "The VM has gone."), "provisioned": False}
    scene.publish(AM, gone, failure_reason="UpdateError")

    status = scene[AM]["status"]
    assert scene[AM]["spec"]["providerID"] == "azure:///vm"
    assert status["addresses"] == [{"type": "InternalIP", "address": "10.0.0.4"}]
    assert (status["failureReason"], status["failureMessage"]) == (
        "UpdateError",
        "The VM has gone.",
    )


def test_an_autoscalers_count_is_copied_once(scene):
    scene.publish(AMP, instances=instances(0, 1, 2), follow_count=3)
    assert scene[MP]["spec"]["replicas"] == 3
    scene.patch(MP, {"spec": {"replicas": 2}})
    scene.publish(AMP, instances=instances(0, 1, 2), follow_count=3)
    assert scene[MP]["spec"]["replicas"] == 2


@pytest.mark.parametrize("first", [CL, AC, ACI, CREDENTIAL], ids=lambda key: key.kind)
def test_the_azure_cluster_and_its_credentials_outlast_the_machines(scene, first):
    """No finalizer holds core's objects here, so they go at once."""
    for each in (first, *map(key_of, manifest())):
        scene.delete(each)
    scene.settle()

    def users():
        return scene.scope(AC).desired.primary.self_managed.infrastructure.users

    assert users() == ("AzureMachine cp-0", "AzureMachinePool pool")
    for each in (AM, AMP):
        spec = scene.scope(each).desired.primary
        assert spec.credential and spec.deleting and not spec.unverified
        assert AC in scene.woken_by(lambda each=each: scene.publish(each, {"released": True}))
    assert users() == () and scene.scope(AC).desired.primary.credential

    scene.publish(AC, {"released": True})
    assert not any(scene[key_of(obj)] for obj in manifest())


def test_capzs_finalizer_on_an_identity_stays_while_its_kinds_are_not_served():
    objects = manifest()
    scene = SelfManagedScene([objects.secret, objects.identity])
    capzs = ["azurecluster.infrastructure.cluster.x-k8s.io/0123"]
    scene.patch(ACI, {"metadata": {"finalizers": capzs}})
    assert identity_finalizers.identity_edits(scene.store, scene[ACI], [], [], POLICY)

    unwatched = scene.store.unwatched = {AC.kind}
    assert not identity_finalizers.identity_edits(scene.store, scene[ACI], [], [], POLICY)
    for held in ([], [SECRET_FINALIZER]):
        scene.patch(CREDENTIAL, {"metadata": {"finalizers": held}})
        secret = scene[CREDENTIAL]
        assert not identity_finalizers.secret_edits(
            secret, [scene[ACI]], POLICY, unwatched=unwatched
        )


def test_a_restored_machine_is_unverified_however_long_its_node_drains(scene):
    metadata = {field: scene.metadata(AM, field) for field in ("annotations", "finalizers")}
    scene.patch(MACHINE, {"metadata": {"finalizers": ["core"]}})
    scene.delete(MACHINE)
    restored = {"uid": "copy", "ownerReferences": [owner(scene[MACHINE])]}
    scene.patch(AM, {"metadata": metadata | restored})
    scene.now = scene.now.replace(hour=1)
    scene.settle().delete(AM)
    assert scene.scope(AM).desired.primary.unverified


def test_without_core_each_object_says_that_it_is_needed(scene):
    scene.store.unwatched.add("Machine")
    for each in ALL:
        problems = scene.scope(each).desired.primary.problems
        assert "needs core Cluster API" in problems[0].message
    scene.apply(standalone_status.needed(scene.scope(CL), NOW))
    for each in (CL, MP):
        assert "need core Cluster API" in scene.condition(each, "Stalled")["message"]


def test_protection_covers_the_cluster_and_its_pools_but_no_machine(scene):
    def protected():
        keys = map(key_of, manifest())
        return {each for each in keys if PROTECTION_LABEL in scene.metadata(each, "labels")}

    scene.patch(AC, {"metadata": {"annotations": {DELETION_PROTECTION_ANNOTATION: "true"}}})
    scene.settle()
    assert protected() == {CL, MP, AMP}
    scene.patch(AC, {"metadata": {"annotations": {DELETION_PROTECTION_ANNOTATION: None}}})
    scene.settle()
    assert protected() == set()


def test_of_another_providers_machine_only_the_metadata_is_cached(scene):
    scene.patch(MACHINE, {"spec": {"infrastructureRef": {"kind": "AWSMachine"}}})
    assert set(scene[MACHINE]) == {"kind", "metadata"}
