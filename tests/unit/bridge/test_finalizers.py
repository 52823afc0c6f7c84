"""The finalizers, labels and annotations that the bridge adds and removes."""

import hashlib

import pytest

from cluster_model import names
from cluster_model.contract.conditions import PAUSED
from cluster_model.crds import PROTECTION_LABEL
from k8s_bridge.cluster import conditions, identity_finalizers, metadata_patches, relations
from tests.support.bridge.scene import (
    ACI,
    AMC,
    AMMP,
    CL,
    CONTROL_PLANE,
    CP,
    CREDENTIAL,
    MP,
    POLICY,
    Scene,
    key,
    manifest,
)

IDENTITY_FINALIZER = f"{names.CONTROL_PLANE_FINALIZER}/{hashlib.sha224(b'team-demo').hexdigest()}"
MANAGED_BY = names.REPLICAS_MANAGED_BY_ANNOTATION


def second_cluster():
    return manifest("next", control_plane={"identityRef": {"name": ACI.name}})


def test_nothing_may_be_signalled_until_all_finalizers_are_added():
    scene = Scene()
    assert metadata_patches.lacks_finalizer(scene.scope())
    assert identity_finalizers.lacks_finalizer(scene.store, scene[CP], POLICY)
    scene.settle()
    assert not metadata_patches.lacks_finalizer(scene.scope())
    assert not identity_finalizers.lacks_finalizer(scene.store, scene[CP], POLICY)
    assert [scene.metadata(one, "finalizers") for one in (CP, AMMP, ACI, CREDENTIAL)] == [
        [names.CONTROL_PLANE_FINALIZER],
        [names.POOL_FINALIZER],
        [IDENTITY_FINALIZER],
        [names.SECRET_FINALIZER],
    ]


def test_legacy_capz_finalizers_are_replaced_and_others_kept():
    scene = Scene()
    scene.patch(CP, {"metadata": {"finalizers": [names.POOL_FINALIZER, "other.io/x"]}})
    scene.patch(ACI, {"metadata": {"finalizers": [f"{names.CONTROL_PLANE_FINALIZER}/team-demo"]}})
    scene.settle()
    assert scene.metadata(CP, "finalizers") == ["other.io/x", names.CONTROL_PLANE_FINALIZER]
    assert scene.metadata(ACI, "finalizers") == [IDENTITY_FINALIZER]


@pytest.mark.parametrize(
    ("identity", "expected"),
    [
        ({"allowedNamespaces": None}, []),
        ({"allowedNamespaces": {"list": ["other"]}}, []),
        ({"allowedNamespaces": {"list": ["team"]}}, [ACI, CREDENTIAL]),
        ({"type": "WorkloadIdentity", "clientSecret": None}, [ACI]),
    ],
)
def test_only_credentials_that_the_namespace_may_use_get_a_finalizer(identity, expected):
    scene = Scene(manifest(identity=identity)).settle()
    assert [one for one in (ACI, CREDENTIAL) if scene.metadata(one, "finalizers")] == expected


def test_an_untrusted_identity_adds_no_finalizer_to_a_secret_in_another_namespace():
    objects = manifest(identity={"clientSecret": {"namespace": "other"}})
    objects.secret["metadata"]["namespace"] = "other"
    scene = Scene(objects).settle()
    assert not scene.metadata(CREDENTIAL._replace(namespace="other"), "finalizers")


@pytest.mark.parametrize("deleted", [ACI, CREDENTIAL])
def test_terminating_credentials_serve_their_clusters_and_no_new_one(deleted):
    scene = Scene().settle()
    scene.delete(deleted)
    scene.add(*second_cluster())
    scene.settle()
    assert not scene.scope().desired.primary.problems
    assert scene.scope(key(CONTROL_PLANE, "next")).desired.primary.credential is None


def test_credentials_keep_finalizers_until_their_last_cluster_stops_using_them():
    scene = Scene([*manifest(), *second_cluster()]).settle()
    scene.delete(CP)
    scene.release_deleted()
    assert len(scene.metadata(ACI, "finalizers")) == 1
    assert scene.metadata(CREDENTIAL, "finalizers")
    scene.patch(key(CONTROL_PLANE, "next"), {"spec": {"identityRef": {"name": "next-identity"}}})
    scene.settle()
    assert not scene.metadata(ACI, "finalizers")
    assert not scene.metadata(CREDENTIAL, "finalizers")


@pytest.mark.parametrize(
    ("change", "requeues"),
    [({"metadata": {"finalizers": ["x.io/y"]}}, False), ({"spec": {"clientID": "new"}}, True)],
)
def test_an_identity_requeues_its_clusters_only_when_its_spec_changes(change, requeues):
    scene = Scene().settle()
    before = scene[ACI]
    scene.patch(ACI, change)
    assert (CP in relations.touched(scene.store, before, scene[ACI])) is requeues


def test_a_paused_cluster_gets_no_finalizer():
    scene = Scene()
    scene.patch(CL, {"spec": {"paused": True}})
    scene.settle()
    assert not any(scene.metadata(one, "finalizers") for one in (CL, CP, MP, AMMP))


def test_a_move_is_blocked_until_the_workflow_has_paused():
    scene = Scene().settle().publish()
    scene.patch(CL, {"spec": {"paused": True}})

    def blocked():
        return [
            metadata_patches.BLOCK_MOVE_ANNOTATION in scene.metadata(k, "annotations")
            for k in (CP, AMMP)
        ]

    scene.settle()
    assert blocked() == [True, True]
    scene.publish(scene.report(state=[conditions.true(PAUSED)]))
    assert blocked() == [False, False]


def test_the_protection_label_follows_the_control_plane():
    scene = Scene(manifest(control_plane={"deletionProtection": True})).settle()

    def labels():
        return {scene.metadata(k, "labels").get(PROTECTION_LABEL) for k in (CL, AMC, MP, AMMP)}

    assert labels() == {"true"}
    scene.patch(CP, {"spec": {"deletionProtection": False}})
    scene.settle()
    assert labels() == {None}


@pytest.mark.parametrize(
    ("before", "during", "after"), [(None, "aksflow", None), ("keda", "keda", "keda")]
)
def test_replicas_managed_by_follows_autoscaling_unless_another_controller_set_it(
    before, during, after
):
    scene = Scene()
    scene.patch(MP, {"metadata": {"annotations": {MANAGED_BY: before}}})
    for scaling, expected in (({"minSize": 1, "maxSize": 5}, during), (None, after)):
        scene.patch(AMMP, {"spec": {"scaling": scaling}})
        assert scene.settle().metadata(MP, "annotations").get(MANAGED_BY) == expected
