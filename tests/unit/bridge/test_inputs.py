"""The Secrets and ConfigMaps that entries name: what is kept of them, and whom they wake."""

import json
from dataclasses import replace

import pytest

from cluster_model import names
from cluster_model.contract import ledger
from cluster_model.contract.desired import Holder
from cluster_model.engine.planner.access import to_remember
from cluster_model.frontends.metadata import Key
from cluster_model.resources.refs import Kind
from k8s_bridge.cluster import credential_finalizers, inputs, relations
from tests.support.bridge.scene import (
    ASO_CLUSTER,
    ASO_CP,
    ASO_POOL,
    CL,
    CREDENTIAL,
    NAMESPACE,
    POLICY,
    Scene,
    aso_manifest,
    aso_scene,
    key,
)
from tests.support.manifests import merged

ISSUER = key("ConfigMap", "issuer")
USUAL = key("Secret", "aso-credential")
GLOBAL = Key("Secret", POLICY.aso_namespace, "aso-controller-settings")
TRUSTING = replace(POLICY, trusted_namespaces=frozenset({NAMESPACE}))
HELD = [names.SECRET_FINALIZER]


def config_map(at=ISSUER):
    metadata = {"name": at.name, "namespace": at.namespace}
    return {"kind": "ConfigMap", "metadata": metadata, "data": {"url": "https://issuer.test"}}


def moved(secret, to):
    return merged(secret, {"metadata": {"name": to.name, "namespace": to.namespace}})


def reading_issuer(holder):
    objects = aso_manifest()
    holders = {"pool": objects.pools["pool1"], **vars(objects)}
    objects.add(holders[holder], "UserAssignedIdentity", "app", owner="demo")
    source = {"name": ISSUER.name, "key": "url"}
    objects.add(
        holders[holder], "FederatedIdentityCredential", "app", owner="app", issuerFromConfig=source
    )
    return objects


def naming_no_credential():
    objects = aso_manifest()
    for entry in (objects.cluster_entry, objects.group_entry, *objects.pool_entries.values()):
        del entry["metadata"]["annotations"]
    return objects


def problems(scene):
    spec = scene.scope().desired.primary
    return [problem.reason for part in (spec, *spec.embedded) for problem in part.problems]


def woken_by(scene, changed):
    return relations.touched(scene.store, scene[changed], scene[changed], scene.policy)


def test_no_secret_value_is_kept():
    objects = aso_manifest()
    objects.secret["metadata"]["annotations"] = {names.LAST_APPLIED_ANNOTATION: objects.yaml()}
    scene = aso_scene(objects).settle()
    kept = json.dumps([scene[CREDENTIAL], scene.store.content(CREDENTIAL)])
    assert objects.client_id in kept
    assert objects.client_secret not in kept + scene.scope().desired.model_dump_json()


@pytest.mark.parametrize("holder", ["control_plane", "managed_cluster", "pool"])
def test_a_config_map_wakes_the_cluster_that_names_it(holder):
    scene = aso_scene(reading_issuer(holder)).settle()
    assert problems(scene) == ["ConfigMapNotFound"]
    scene.add(config_map(), config_map(other := key("ConfigMap", "other")))
    assert problems(scene) == []
    assert ASO_CP in woken_by(scene, ISSUER)
    assert woken_by(scene, other) == set()


def test_the_global_settings_wake_only_clusters_of_the_api_that_reads_them():
    objects = naming_no_credential()
    scene = aso_scene([*objects, moved(objects.secret, GLOBAL)])
    assert woken_by(scene, GLOBAL) == {ASO_CP}
    other = Scene()
    other.add(moved(objects.secret, GLOBAL))
    assert woken_by(other, GLOBAL) == set()
    assert other.scope().inputs == set()


def test_a_changed_input_is_unread_and_keeps_its_last_content_meanwhile():
    scene = aso_scene().settle()
    before = scene.scope()
    assert before.unread == set()
    scene.reads_inputs = False
    scene.patch(CREDENTIAL, {"stringData": {"AZURE_CLIENT_SECRET": "rotated"}})
    assert scene.scope().unread == {CREDENTIAL}
    assert scene.scope().desired.digest == before.desired.digest


def test_content_that_was_overtaken_while_it_was_read_is_not_kept():
    scene = aso_scene(reading_issuer("control_plane"))
    scene.reads_inputs = False
    scene.add(config_map())
    outdated = config_map() | {"metadata": scene[ISSUER]["metadata"]}
    scene.patch(ISSUER, {"data": {"url": "https://newer.test"}})
    scene.store.keep_content("ConfigMap", outdated)
    assert (scene.scope().unread, scene.store.content(ISSUER)) == ({ISSUER}, None)


def test_a_credential_is_held_until_its_cluster_is_gone():
    scene = aso_scene().settle().publish()
    scene.delete(CREDENTIAL)
    scene.delete(CL)
    scene.settle()
    assert scene.scope().desired.primary.credential.secret.name == CREDENTIAL.name

    last = scene[ASO_CP]
    assert CREDENTIAL in relations.touched(scene.store, last, None)
    scene.release_deleted()
    assert [scene[each] for each in (CREDENTIAL, ASO_CP, ASO_CLUSTER, CL)] == [None] * 4


def test_a_terminating_credential_serves_no_later_cluster():
    scene = aso_scene().settle()
    scene.delete(CREDENTIAL)
    assert problems(scene) == []
    scene.patch(ASO_CP, {"metadata": {"creationTimestamp": "2026-01-02T00:00:00Z"}})
    assert "SecretNotFound" in problems(scene)


@pytest.mark.parametrize(("policy", "expected"), [(POLICY, {}), (TRUSTING, HELD)])
def test_the_global_credential_is_held_only_for_a_trusted_namespace(policy, expected):
    objects = naming_no_credential()
    scene = aso_scene([*objects, moved(objects.secret, GLOBAL)], policy=policy).settle()
    assert scene.metadata(GLOBAL, "finalizers") == expected
    assert credential_finalizers.keeps(scene.scope(), GLOBAL, policy) is bool(expected)
    assert not scene.metadata(CREDENTIAL, "finalizers")


def test_a_credential_is_released_when_a_nearer_one_arrives():
    objects = naming_no_credential()
    scene = aso_scene([*objects, moved(objects.secret, GLOBAL)], policy=TRUSTING).settle()
    scene.add(moved(objects.secret, USUAL))
    assert GLOBAL in woken_by(scene, USUAL)
    scene.settle()
    assert [scene.metadata(each, "finalizers") for each in (USUAL, GLOBAL)] == [HELD, {}]


def test_an_entrys_own_credential_is_held_even_while_the_entry_is_invalid():
    objects, own = aso_manifest(), key("Secret", "network")
    objects.group_entry["metadata"]["annotations"][names.CREDENTIAL_FROM_ANNOTATION] = own.name
    scene = aso_scene([*objects, moved(objects.secret, own)]).settle()
    assert scene.metadata(own, "finalizers") == HELD

    scene.patch(ASO_CLUSTER, {"spec": {"resources": [objects.group_entry | {"spec": "typo"}]}})
    assert scene.settle().metadata(own, "finalizers") == HELD
    scene.patch(ASO_CLUSTER, {"spec": aso_manifest().managed_cluster["spec"]})
    assert not scene.settle().metadata(own, "finalizers")


def save_ledger(scene, *entries):
    """Returns the keys that the save wakes."""
    saved = ledger.Ledger(owner=f"{NAMESPACE}/demo/1", entries={e.ref.key: e for e in entries})
    old, annotations = scene[ASO_CP], {names.LEDGER_ANNOTATION: ledger.encode(saved)}
    scene.patch(ASO_CP, {"metadata": {"annotations": annotations}})
    return relations.touched(scene.store, old, scene[ASO_CP], scene.policy)


def with_own_credential(own):
    """A scene whose pool object has an entry that signs in with `own`, and its ledger entry."""
    objects = aso_manifest()
    app = objects.add(objects.pools["pool1"], "UserAssignedIdentity", "app", owner="demo")
    app["metadata"]["annotations"][names.CREDENTIAL_FROM_ANNOTATION] = own.name
    scene = aso_scene([*objects, moved(objects.secret, own)]).settle()
    (found,) = (r for r in scene.scope().desired.resources.values() if r.ref.kind is Kind.IDENTITY)
    origin = ledger.Origin(holder=Holder(role="pool", name=ASO_POOL.name))
    return scene, ledger.Entry(ref=found.ref, credential=to_remember(found), origin=origin)


@pytest.mark.parametrize("ends", ["deleted", "orphaned"])
def test_a_removed_entrys_credential_is_held_while_its_resource_is_to_be_deleted(ends):
    scene, entry = with_own_credential(own := key("Secret", "own"))
    save_ledger(scene, entry)
    scene.patch(ASO_POOL, {"spec": aso_manifest().pools["pool1"]["spec"]})
    scene.delete(own)
    assert scene.settle()[own]
    assert inputs.holders_naming(scene.store, own, POLICY) == [scene[ASO_CP]]

    orphan = entry.model_copy(update={"origin": entry.origin.model_copy(update={"orphan": True})})
    assert own in save_ledger(scene, *([orphan] if ends == "orphaned" else []))
    assert scene.settle()[own] is None


def test_a_ledger_holds_no_secret_that_its_namespace_may_not_use():
    scene, entry = with_own_credential(key("Secret", "own"))
    secret = entry.credential.secret.model_copy(update={"namespace": "other"})
    credential = entry.credential.model_copy(update={"secret": secret})
    save_ledger(scene, entry.model_copy(update={"credential": credential}))
    theirs = Key("Secret", "other", "own")
    assert not credential_finalizers.keeps(scene.scope(), theirs, POLICY)
    assert credential_finalizers.keeps(scene.scope(), theirs, TRUSTING)
