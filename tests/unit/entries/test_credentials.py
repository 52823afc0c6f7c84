"""Which Secret an entry signs in with, and which namespaces may use it."""

import base64

import pytest

from cluster_model.contract.credentials import CredentialType
from cluster_model.frontends.entries.inputs import public_part
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import CREDENTIAL_FROM_ANNOTATION
from tests.unit.entries.assembling import data_object, desired, embedded, manifest, messages

IDS = {"AZURE_SUBSCRIPTION_ID": "sub", "AZURE_TENANT_ID": "t", "AZURE_CLIENT_ID": "c"}
TRUSTED = OperatorPolicy(trusted_namespaces=frozenset({"team"}))


def of_namespace(**data):
    return data_object("Secret", "aso-credential", **IDS | data)


def of_operator(**data):
    return data_object("Secret", "aso-controller-settings", "capz-system", **IDS | data)


def unannotated():
    m = manifest(pools={"pool0": {}})
    for item in (m.cluster_entry, m.group_entry, m.pool_entries["pool0"]):
        del item["metadata"]["annotations"]
    return m


@pytest.mark.parametrize(
    ("secret", "kind", "needs_trust"),
    [
        (of_namespace(AZURE_CLIENT_SECRET="s", AUTH_MODE="podidentity"), "secret", False),
        (of_namespace(AZURE_CLIENT_CERTIFICATE="pem"), "certificate", False),
        (of_namespace(AUTH_MODE="podidentity"), "managed", True),
        (of_namespace(AZURE_CLIENT_SECRET=""), "workload", True),
        (of_operator(AZURE_CLIENT_SECRET="s"), "secret", True),
        (of_operator(AZURE_CLIENT_SECRET="s", USE_WORKLOAD_IDENTITY_AUTH="true"), "workload", True),
        (of_operator(AZURE_CLIENT_ID=""), "managed", True),
    ],
)
def test_the_keys_pick_the_method_and_the_method_may_need_trust(secret, kind, needs_trust):
    credential = desired(unannotated(), secret, policy=TRUSTED).primary.credential
    assert (credential.type, credential.namespace) == (CredentialType(kind), "team")
    assert credential.secret.name == secret["metadata"]["name"]

    untrusted = desired(unannotated(), secret)
    assert ("NamespaceNotTrusted" in messages(untrusted)) == needs_trust
    assert (untrusted.primary.credential is None) == needs_trust


def test_each_entry_is_resolved_by_itself():
    m = manifest()
    del m.group_entry["metadata"]["annotations"]
    state = desired(m, of_namespace(AZURE_CLIENT_SECRET="s"), of_operator(), policy=TRUSTED)
    assert state.primary.credential.secret.name == "demo-secret"
    assert embedded(state, "demo").resource.credential.secret.name == "aso-credential"
    assert state.pools["demo-pool0"].resource.credential is None


@pytest.mark.parametrize(
    ("name", "words"),
    [("missing", "Secret team/missing, which does not exist"), ("other/a", "in namespace team")],
)
def test_a_named_secret_has_no_fallback(name, words):
    m = manifest()
    m.cluster_entry["metadata"]["annotations"][CREDENTIAL_FROM_ANNOTATION] = name
    state = desired(m, of_namespace(AZURE_CLIENT_SECRET="s"))
    assert state.primary.credential is None
    assert words in messages(state)


def test_the_workers_own_credential_is_the_last_resort():
    empty = of_operator(**dict.fromkeys(IDS, ""))
    assert "SecretNotFound" in messages(desired(unannotated(), empty, policy=TRUSTED))
    policy = OperatorPolicy(frozenset("*"), default_identity=True, default_subscription="usual")
    spec = desired(unannotated(), empty, policy=policy).primary
    assert (spec.credential.type, spec.cluster.ref.subscription) == ("worker", "usual")


def test_only_the_operators_settings_pick_the_cloud():
    china = {"AZURE_RESOURCE_MANAGER_ENDPOINT": "https://management.chinacloudapi.cn/"}
    m = manifest()
    assert desired(m, of_operator(**china)).primary.credential.cloud == "AzureChinaCloud"
    m.secret["stringData"] |= china
    assert desired(m).primary.credential.cloud == "AzurePublicCloud"


def test_a_missing_id_is_named():
    m = manifest()
    del m.secret["stringData"]["AZURE_TENANT_ID"]
    assert "has no valid ID under the key AZURE_TENANT_ID" in messages(desired(m))


def test_the_public_part_of_a_secret_holds_no_secret():
    plain = {"AZURE_CLIENT_ID": "c\n", "AZURE_CLIENT_SECRET": "hunter2", "password": "hunter2"}
    secret = {
        "kind": "Secret",
        "metadata": {"name": "a", "annotations": {"last-applied": "hunter2"}},
        "data": {key: base64.b64encode(value.encode()).decode() for key, value in plain.items()},
    }
    assert public_part(secret) == {
        "kind": "Secret",
        "metadata": {"name": "a"},
        "data": {"AZURE_CLIENT_ID": "c", "AZURE_CLIENT_SECRET": "", "password": ""},
    }
