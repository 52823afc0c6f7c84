"""Builds the `Access` for a call. A resource can have its own credential and api-version."""

from collections.abc import Mapping

from cluster_model.contract.calls import Access
from cluster_model.contract.credentials import Credential
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired
from cluster_model.contract.ledger import Entry, Ledger
from cluster_model.resources.refs import Kind, Ref


def to_cluster(desired: Desired) -> Access:
    return _access(desired, None, desired.primary.cluster)


def to_resource(
    desired: Desired, declared: Mapping[str, Resource], ledger: Ledger, ref: Ref
) -> Access:
    """Returns the access to one resource. An undeclared one has the credential in the ledger."""
    if resource := declared.get(ref.key):
        return _access(desired, resource.credential, resource)
    if entry := ledger.entries.get(ref.key):
        return _access(desired, _remembered(desired, entry), None)
    # It may be read only because its body lists a child, as a network's does a subnet.
    known = [each.ref for each in declared.values()] + [e.ref for e in ledger.entries.values()]
    child = next((each for each in known if each.type.listing and each.parent.key == ref.key), None)
    if child:
        return to_resource(desired, declared, ledger, child)
    return _access(desired, None, None)


def to_remember(resource: Resource) -> Credential | None:
    """Returns `Entry.credential`. It has no Secret version, so a rotation causes no save."""
    credential = resource.credential
    if credential is None or credential.secret is None:
        return credential
    secret = credential.secret.model_copy(update={"version": ""})
    return credential.model_copy(update={"secret": secret})


def _remembered(desired: Desired, entry: Entry) -> Credential | None:
    """Returns the ledger's credential, without the fields that decide what it may be used for.

    Anyone who can edit the object can edit the ledger, so it is not trusted for those.
    """
    if entry.credential is None:
        return None
    own = {"namespace": desired.key.namespace, "name": "", "cert_path": None}
    return entry.credential.model_copy(update=own)


def _access(desired: Desired, own: Credential | None, resource: Resource | None) -> Access:
    spec = desired.primary
    credential = own or spec.credential
    assert credential is not None
    versioned, secrets = resource and resource.api_version, resource.secrets if resource else ()
    if resource and spec.cluster and resource.ref.type.parent is Kind.CLUSTER:
        secrets += spec.cluster.secrets  # A write to a child reads the cluster too.
    return Access(
        key=desired.key,
        credential=credential,
        location=spec.location,
        preview=spec.preview,
        own_version=(resource.ref.kind, resource.api_version) if resource and versioned else None,
        secrets=secrets,
    )
