"""Resolves an object's spec.identityRef to a credential that its namespace may use."""

from cluster_model.api import kinds
from cluster_model.api.identity import IdentitySpec
from cluster_model.api.validation import read
from cluster_model.contract.credentials import Credential, CredentialType, SecretRef
from cluster_model.contract.desired import Problem
from cluster_model.frontends.capi import Link
from cluster_model.frontends.identity import (
    identity_of,
    may_use_secret,
    namespace_allowed,
    secret_of,
)
from cluster_model.frontends.metadata import namespace_of, secret_version
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.parts import invalid
from cluster_model.nested import dig

_TYPES = {
    "ServicePrincipal": CredentialType.SECRET,
    "ManualServicePrincipal": CredentialType.SECRET,
    "ServicePrincipalCertificate": CredentialType.CERTIFICATE,
    "WorkloadIdentity": CredentialType.WORKLOAD,
    "UserAssignedMSI": CredentialType.MANAGED,
}
_PLACEHOLDERS = {"type": "WorkloadIdentity", "tenantID": "unknown", "clientID": ""}


def credential_of(
    objects: ClusterObjects, policy: OperatorPolicy, cloud: str
) -> Credential | Problem:
    """The credential, or the first problem that keeps the cluster from using it."""
    namespace = namespace_of(objects.control_plane)
    link, identity = identity_of(objects.control_plane), objects.identity
    if link is None:
        omitted = dig(objects.control_plane, "spec", "identityRef") is None
        if omitted and policy.default_identity and policy.trusts(namespace):
            return Credential(type=CredentialType.WORKER, namespace=namespace, cloud=cloud)
        return Problem(
            reason="IdentityRequired",
            message="spec.identityRef names no identity, and the operator does not let namespace "
            f"{namespace} use the worker's credentials. Set it to an AzureClusterIdentity.",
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
    parsed = read(kinds.IDENTITY, IdentitySpec, identity, _PLACEHOLDERS)
    spec = parsed.spec
    if parsed.violations:
        return invalid(subject, parsed.violations)[0]
    if spec.type not in _TYPES:
        return Problem(
            reason="Unsupported",
            message=f"{subject}: spec.type {spec.type} is not supported. "
            "Use WorkloadIdentity, UserAssignedMSI or a service principal.",
        )
    kind, secret = _TYPES[spec.type], secret_of(identity)
    cert_path = spec.certPath if kind is CredentialType.CERTIFICATE and not secret else None
    if not may_use_secret(identity, policy) and not policy.trusts(link.namespace):
        return _not_trusted(link, spec, secret, cert_path)
    if secret and objects.secret is None:
        return Problem(
            reason="SecretNotFound",
            message=f"Secret {secret.namespace}/{secret.name}, named in spec.clientSecret of "
            f"{subject}, does not exist. Create it.",
            awaited=True,
        )
    version = secret_version(objects.secret)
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


def _not_trusted(
    identity: Link, spec: IdentitySpec, secret: Link | None, cert_path: str | None
) -> Problem:
    if secret:
        privilege = f"spec.clientSecret is in another namespace, {secret.namespace}"
    elif cert_path:
        privilege = "spec.certPath reads a file on the worker"
    else:
        privilege = f"spec.type {spec.type} uses the worker's own credentials"
    namespace = identity.namespace
    return Problem(
        reason="NamespaceNotTrusted",
        message=f"AzureClusterIdentity {namespace}/{identity.name}: {privilege}, and the operator "
        f"does not trust namespace {namespace} with that. Use a service principal whose Secret is "
        f"in {namespace}, or have the operator add it to the trusted namespaces.",
    )
