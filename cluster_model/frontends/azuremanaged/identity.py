"""Decides whose credentials a cluster may use. This is the wall between tenants."""

from collections.abc import Mapping
from typing import Any

from cluster_model.api import kinds
from cluster_model.api.identity import IdentitySpec
from cluster_model.api.validation import read
from cluster_model.contract.desired import Credential, CredentialType, Problem, SecretRef
from cluster_model.frontends.azuremanaged import links
from cluster_model.frontends.azuremanaged.plain import invalid, namespace_of, text
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.nested import dig
from cluster_model.wire import Json

_TYPES = {
    "ServicePrincipal": CredentialType.SECRET,
    "ManualServicePrincipal": CredentialType.SECRET,
    "ServicePrincipalCertificate": CredentialType.CERTIFICATE,
    "WorkloadIdentity": CredentialType.WORKLOAD,
    "UserAssignedMSI": CredentialType.MANAGED,
}
_PLACEHOLDERS = {"type": "WorkloadIdentity", "tenantID": "unknown", "clientID": ""}


def namespace_allowed(identity: Json, namespace: str, labels: Mapping[str, str]) -> bool:
    """`allowedNamespaces`, as CAPZ reads it."""
    allowed = dig(identity, "spec", "allowedNamespaces")
    if not isinstance(allowed, dict):
        return False
    if all(member is None for member in allowed.values()):
        return True
    listed = allowed.get("list")
    if isinstance(listed, list) and namespace in listed:
        return True
    return _selects(allowed.get("selector"), labels)


def may_use_secret(identity: Json, policy: OperatorPolicy) -> bool:
    """Whether the identity has a Secret, and one that it is entitled to."""
    secret, home = links.secret_of(identity), namespace_of(identity)
    return secret is not None and (secret.namespace == home or policy.trusts(home))


def credential_of(
    objects: ClusterObjects, policy: OperatorPolicy, cloud: str
) -> Credential | Problem:
    namespace = namespace_of(objects.control_plane)
    link, identity = links.identity_of(objects.control_plane), objects.identity
    if link is None:
        omitted = dig(objects.control_plane, "spec", "identityRef") is None
        if omitted and policy.default_identity and policy.trusts(namespace):
            return Credential(type=CredentialType.WORKER, namespace=namespace, cloud=cloud)
        return Problem(
            reason="IdentityRequired",
            message="spec.identityRef names no identity, and the operator does not let namespace "
            f"{namespace} use the worker's own. Name an AzureClusterIdentity there.",
        )
    subject = f"AzureClusterIdentity {link.namespace}/{link.name}"
    if identity is None:
        return Problem(
            reason="IdentityNotFound",
            message=f"{subject}, named in spec.identityRef, does not exist. Create it.",
            awaited=True,
        )
    if not namespace_allowed(identity, namespace, objects.namespace_labels):
        return Problem(
            reason="NamespaceNotAllowedByIdentity",
            message=f"{subject} does not allow namespace {namespace}. "
            "Add it to the identity's spec.allowedNamespaces.",
        )
    reading = read(kinds.IDENTITY, IdentitySpec, identity, _PLACEHOLDERS)
    spec = reading.spec
    if reading.violations:
        return invalid(subject, reading.violations)[0]
    if spec.type not in _TYPES:
        return Problem(
            reason="Unsupported",
            message=f"{subject}: spec.type {spec.type} is not supported. "
            "Use WorkloadIdentity, UserAssignedMSI or a service principal.",
        )
    kind, secret = _TYPES[spec.type], links.secret_of(identity)
    cert_path = spec.certPath if kind is CredentialType.CERTIFICATE and not secret else None
    if not may_use_secret(identity, policy) and not policy.trusts(link.namespace):
        if secret:
            borrowed = f"spec.clientSecret is in another namespace, {secret.namespace}"
        elif cert_path:
            borrowed = "spec.certPath reads a file of the worker's"
        else:
            borrowed = f"spec.type {spec.type} uses the worker's own credentials"
        return Problem(
            reason="NamespaceNotTrusted",
            message=f"{subject}: {borrowed}, and the operator does not trust namespace "
            f"{link.namespace} with that. Use a service principal whose Secret is in "
            f"{link.namespace}, or have the operator add it to the trusted namespaces.",
        )
    if secret and objects.secret is None:
        return Problem(
            reason="SecretNotFound",
            message=f"Secret {secret.namespace}/{secret.name}, named in spec.clientSecret of "
            f"{subject}, does not exist. Create it.",
            awaited=True,
        )
    version = "/".join(text(objects.secret, "metadata", f) for f in ("uid", "resourceVersion"))
    return Credential(
        type=kind,
        namespace=link.namespace,
        name=link.name,
        tenant_id=spec.tenantID,
        client_id=spec.clientID,
        secret=SecretRef(namespace=secret.namespace, name=secret.name, version=version)
        if secret
        else None,
        cert_path=cert_path,
        cloud=cloud,
    )


def _selects(selector: Any, labels: Mapping[str, str]) -> bool:
    """An empty or invalid selector matches nothing."""
    exact, expressions = dig(selector, "matchLabels") or {}, dig(selector, "matchExpressions") or []
    if not (isinstance(exact, dict) and isinstance(expressions, list) and (exact or expressions)):
        return False
    return all(key in labels and labels[key] == value for key, value in exact.items()) and all(
        _meets(expression, labels) for expression in expressions
    )


def _meets(expression: Any, labels: Mapping[str, str]) -> bool:
    key, operator = text(expression, "key"), text(expression, "operator")
    values = dig(expression, "values") or []
    if not key or not isinstance(values, list):
        return False
    if operator in ("In", "NotIn") and values:
        return (key in labels and labels[key] in values) == (operator == "In")
    if operator in ("Exists", "DoesNotExist") and not values:
        return (key in labels) == (operator == "Exists")
    return False
