"""Who may use whose credentials."""

import pytest

from cluster_model.contract.credentials import CredentialType
from cluster_model.frontends import identity, links
from cluster_model.frontends.objects import OperatorPolicy
from tests.support.api.examples import desired, manifest, reasons

TEAM = OperatorPolicy(trusted_namespaces=frozenset({"team"}))


def _selector(operator, *values, key="env"):
    return {
        "selector": {"matchExpressions": [{"key": key, "operator": operator, "values": [*values]}]}
    }


@pytest.mark.parametrize(
    ("allowed", "expected"),
    [
        (None, False),
        ({}, True),
        ({"list": None, "selector": None}, True),
        ({"list": []}, False),
        ({"selector": {}}, False),
        ({"list": ["team"]}, True),
        ({"list": ["other"]}, False),
        ({"list": ["other"], "selector": {"matchLabels": {"env": "prod"}}}, True),
        ({"selector": {"matchLabels": {"env": "prod", "tier": "1"}}}, False),
        ({"selector": {"matchLabels": {"env": "prod", "tier": None}}}, True),
        ({"selector": {"matchLabels": {"tier": None}}}, False),
        (_selector("In", "prod"), True),
        (_selector("NotIn", "prod"), False),
        (_selector("NotIn", "prod", key="other"), True),
        (_selector("NotIn"), False),
        (_selector("Exists"), True),
        (_selector("Exists", "prod"), False),
        (_selector("DoesNotExist"), False),
        (_selector("Like", "prod"), False),
    ],
)
def test_allowed_namespaces(allowed, expected):
    m = manifest()
    m.identity["spec"]["allowedNamespaces"] = allowed
    part = desired(m, namespace_labels={"env": "prod"}).primary
    assert reasons(part) == ([] if expected else ["NamespaceNotAllowedByIdentity"])
    assert (part.credential is not None) == expected


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ({"type": "WorkloadIdentity"}, CredentialType.WORKLOAD),
        ({"type": "UserAssignedMSI"}, CredentialType.MANAGED),
        ({"type": "ServicePrincipalCertificate", "certPath": "/c"}, CredentialType.CERTIFICATE),
        ({"clientSecret": {"namespace": "other"}}, CredentialType.SECRET),
    ],
)
def test_privileged_credentials_need_trust_in_the_identitys_namespace(spec, kind):
    m = manifest(identity=spec)
    assert desired(m, TEAM).primary.credential.type is kind
    assert not identity.may_use_secret(m.identity, OperatorPolicy())

    m.identity["metadata"]["namespace"] = "elsewhere"
    m.control_plane["spec"]["identityRef"]["namespace"] = "elsewhere"
    part = desired(m, TEAM).primary
    assert (part.credential, reasons(part)) == (None, ["NamespaceNotTrusted"])


def test_a_secret_in_the_same_namespace_needs_no_trust_and_rotating_it_changes_the_digest():
    m = manifest(identity={"clientSecret": {"namespace": None}, "certPath": "/ignored"})
    before = desired(m).primary
    assert links.secret_of(m.identity).namespace == before.credential.secret.namespace == "team"
    assert before.credential.cert_path is None
    assert m.client_secret not in before.model_dump_json()
    m.secret["metadata"]["resourceVersion"] = "2"
    assert desired(m).primary.digest != before.digest


@pytest.mark.parametrize("trusted", ["team", "other"])
@pytest.mark.parametrize("opted_in", [True, False])
def test_the_workers_identity_needs_both_the_option_and_trust(trusted, opted_in):
    m = manifest(control_plane={"identityRef": None})
    policy = OperatorPolicy(frozenset({trusted}), default_identity=opted_in)
    part = desired(m, policy, identity=None, secret=None).primary
    if opted_in and trusted == "team":
        assert (part.credential.type, part.problems) == (CredentialType.WORKER, ())
    else:
        assert (part.credential, reasons(part)) == (None, ["IdentityRequired"])


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"type": "UserAssignedIdentityCredential"}, "Unsupported"),
        ({"tenantID": "../other"}, "InvalidSpec"),
    ],
)
def test_an_unusable_identity_gives_no_credential(spec, reason):
    part = desired(manifest(identity=spec), TEAM).primary
    assert (part.credential, reasons(part)) == (None, [reason])
