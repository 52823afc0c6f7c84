"""Each kind of identity signs in, rotates with no restart, and is usable only where allowed."""

import base64
import copy

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from activities.settings import CLOUDS
from tests.support import outsider
from tests.support.edits import ONE_POOL
from tests.support.kube import RefusedError
from tests.support.outsider import written

CERTIFICATE = "ServicePrincipalCertificate"
NOT_ALLOWED = "NamespaceNotAllowedByIdentity"


def sign_ins(env, manifest):
    return env.azure.control("GET", f"tokens?client_id={manifest.client_id}")


def sign_in_only(env, name="demo", **overrides):
    """A manifest that signs in and reads Azure, but asks for a version that cannot be built."""
    return env.manifest(name, version="v1.99.0", pools=ONE_POOL, **overrides)


def wait_signed_in(env, name="demo"):
    __tracebackhide__ = True
    env.wait_condition("amcp", name, "Stalled", reason="VersionNotOffered")


def set_secret(manifest, **data):
    del manifest.secret["stringData"]
    manifest.secret["data"] = {k: base64.b64encode(v).decode() for k, v in data.items()}


def test_every_type_of_identity_and_every_cloud(env):
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    key, certificate = authority.private_key_pem.bytes(), authority.cert_pem.bytes()
    bundle = pkcs12.serialize_key_and_certificates(
        None,
        serialization.load_pem_private_key(key, None),
        x509.load_pem_x509_certificate(certificate),
        None,
        serialization.BestAvailableEncryption(b"open sesame"),
    )
    path = env.stack.folder.credentials / f"{env.namespace}.pem"
    path.write_bytes(key + certificate)
    by_path = {"type": CERTIFICATE, "certPath": str(path), "clientSecret": None}
    public, government, china = CLOUDS
    cases = {
        "secret": ({}, government, "secret"),
        "pem": ({"type": CERTIFICATE}, china, "certificate"),
        "pkcs": ({"type": CERTIFICATE}, public, "certificate"),
        "file": (by_path, public, "certificate"),
        "workload": ({"type": "WorkloadIdentity", "clientSecret": None}, china, "federated"),
        "managed": ({"type": "UserAssignedMSI", "clientSecret": None}, public, "managed"),
    }
    manifests = {
        name: sign_in_only(env, name, identity=identity, control_plane={"azureEnvironment": cloud})
        for name, (identity, cloud, _) in cases.items()
    }
    set_secret(manifests["pem"], clientSecret=key + certificate)
    set_secret(manifests["pkcs"], certificate=bundle, password=b"open sesame")
    env.apply(manifests.values())
    for name, (_, cloud, proof) in cases.items():
        wait_signed_in(env, name)
        resource = CLOUDS[cloud].scope.removesuffix("/.default")
        seen = {(t["proof"], t["scope"][: len(resource)]) for t in sign_ins(env, manifests[name])}
        assert seen == {(proof, resource)}, name
    assert {r.client_id for r in env.azure.requests()} == {m.client_id for m in manifests.values()}

    outside = env.stack.folder.secret("admin.token").name
    env.patch_spec("aci", "file-identity", certPath=f"{path.parent}/../{outside}")
    env.wait_condition("amcp", "file", "Stalled", reason="CertPathNotAllowed")


@pytest.mark.long
def test_allowed_namespaces_mean_what_they_mean_to_capz(env):
    env.patch("Namespace", env.namespace, {"metadata": {"labels": {"team": "a"}}})
    manifest = sign_in_only(env, identity={"allowedNamespaces": None})
    env.apply(manifest)
    env.wait_condition("amcp", "demo", "NetworkInfrastructureReady", "False", NOT_ALLOWED)
    assert sign_ins(env, manifest) == []

    team_a = {"matchLabels": {"team": "a"}}
    not_a = {"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["a"]}]}
    # Allowed and refused alternate, so that each edit changes the status.
    for allowed, refused in [
        ({}, {"list": []}),
        ({"list": [env.namespace]}, {"selector": {}}),
        ({"list": [env.namespace], "selector": not_a}, {"list": ["other"], "selector": not_a}),
        ({"list": ["other"], "selector": team_a}, None),
    ]:
        edit = {"op": "add", "path": "/spec/allowedNamespaces"}
        env.patch("aci", "demo-identity", [{**edit, "value": allowed}])
        wait_signed_in(env)
        if refused:
            env.patch("aci", "demo-identity", [{**edit, "value": refused}])
        else:
            env.patch("Namespace", env.namespace, {"metadata": {"labels": {"team": "b"}}})
        env.wait_condition("amcp", "demo", "Stalled", reason=NOT_ALLOWED)


@pytest.mark.long
def test_credentials_change_during_an_upgrade(env):
    manifest = env.create(pools=ONE_POOL)
    client, cluster = f"clients/{manifest.client_id}", env.azure.cluster_id()
    before = len(outsider.operation_kinds(env))
    env.azure.fault("PUT", "/managedClusters/demo$", hold=True)
    env.patch_spec("amcp", "demo", version="v1.34.1")
    env.wait_provisioned(cluster, "Upgrading")

    def wait_watching_with(proof, since):
        # Not the last sign-in: a wait that began with the old credential may fail after it.
        def accepted():
            return [t["proof"] for t in sign_ins(env, manifest)[since:] if t["status"] == 200]

        env.wait_for(lambda: proof in accepted(), f"a sign-in with the {proof} proof")
        env.wait_condition("amcp", "demo", status="False", reason="Upgrading")

    env.azure.control("PUT", client, {"secrets": ["rotated"], "revoke_tokens": True})
    stalled = env.wait_condition("amcp", "demo", "Stalled", reason="AADSTS7000215")
    assert manifest.client_secret not in stalled["message"]
    since = len(sign_ins(env, manifest))
    env.patch("Secret", "demo-secret", {"stringData": {"clientSecret": "rotated"}})
    wait_watching_with("secret", since)

    env.patch_spec("aci", "demo-identity", type="WorkloadIdentity")
    env.azure.control("PUT", client, {"proofs": ["federated"], "revoke_tokens": True})
    wait_watching_with("federated", since)
    env.azure.clear_faults()
    env.wait_for(lambda: env.status("amcp", "demo")["version"] == "v1.34.1", "the upgrade")
    env.wait_ready(manifest)
    started = outsider.operation_kinds(env)[before:]
    assert started in (["cluster_upgrade"], ["control_plane_upgrade", "pool_upgrade"])
    env.assert_quiet()


def test_no_field_redirects_a_request_or_changes_an_owner(env):
    manifest = env.manifest(pools=ONE_POOL)
    env.apply(manifest.without(manifest.control_plane))
    owner = {"AKSFLOW-Owner": "somebody/else/1"}
    for edit in [
        {"additionalTags": owner},
        {"additionalTags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_other": "owned"}},
        {"armOverlay": {"tags": owner}},
        {"armOverlay": {"id": env.azure.cluster_id("other")}},
        {"asoManagedClusterPatches": ['{"spec": {"tags": {"aksflow-owner": "somebody/else/1"}}}']},
        {"asoManagedClusterPatches": ['{"spec": {"azureName": "other"}}']},
        {"resourceGroupName": "demo/../other"},
        {"subscriptionID": f"{env.subscription}/resourceGroups/other?"},
        {"virtualNetwork": {"name": "../other"}},
        {"location": "westeurope/../other"},
    ]:
        control_plane = copy.deepcopy(manifest.control_plane)
        control_plane["spec"] |= edit
        try:
            env.apply(control_plane)
        except RefusedError as refusal:
            message = refusal.message
        else:
            message = env.wait_condition("amcp", "demo", "Stalled")["message"]
        assert next(iter(edit)) in message
    assert env.azure.requests() == []


@pytest.mark.long
def test_an_untrusted_namespace_has_only_its_own_credentials(env, disrupt):
    trusted = env.neighbour()
    for service in ("worker", "bridge"):
        disrupt.restart(service, AKSFLOW_TRUSTED_NAMESPACES=trusted.namespace)
    theirs = sign_in_only(trusted, identity={"allowedNamespaces": {"list": [trusted.namespace]}})
    env.azure.control("PUT", f"clients/{theirs.client_id}", {"secrets": [theirs.client_secret]})
    trusted.apply(theirs)
    wait_signed_in(trusted)

    as_them, no_secret = {"clientID": theirs.client_id}, {"clientSecret": None}
    their_secret = {"clientSecret": {"name": "demo-secret", "namespace": trusted.namespace}}
    their_identity = {"identityRef": {"name": "demo-identity", "namespace": trusted.namespace}}
    by_path = {"type": CERTIFICATE, "certPath": f"{env.stack.folder.credentials}/any.pem"}
    cases = {
        "secret": ("NamespaceNotTrusted", as_them | their_secret, {}),
        "workload": ("NamespaceNotTrusted", {"type": "WorkloadIdentity"} | no_secret, {}),
        "managed": ("NamespaceNotTrusted", {"type": "UserAssignedMSI"} | no_secret, {}),
        "file": ("NamespaceNotTrusted", by_path | no_secret, {}),
        "default": ("IdentityRequired", {}, {"identityRef": None}),
        "identity": (NOT_ALLOWED, {}, their_identity),
        "demo": ("AADSTS7000215", as_them, {}),  # Same names and IDs, for their cached token.
    }
    for name, (_, identity, control_plane) in cases.items():
        env.apply(sign_in_only(env, name, identity=identity, control_plane=control_plane))
    for name, (reason, *_) in cases.items():
        env.wait_condition("amcp", name, "Stalled", reason=reason)
    assert env.azure.requests() == []

    env.apply(sign_in_only(env, "own"))
    wait_signed_in(env, "own")
    assert written(env) == []
