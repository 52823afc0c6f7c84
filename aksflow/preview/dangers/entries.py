"""Dangerous edits of a cluster's entries, found by comparing the resources that they declare."""

from collections.abc import Iterator, Mapping

from aksflow.preview.dangers.aks import property_at
from cluster_model.contract.desired import Embedded
from cluster_model.resources.refs import Kind

Entries = Mapping[str, Embedded]
"""By `Ref.key`."""


def _is_deletable(entry: Embedded) -> bool:
    return not (entry.orphan or (entry.resource and entry.resource.read_only))


def removes_an_entry(before: Entries, after: Entries) -> Iterator[str]:
    for key, old in before.items():
        new = after.get(key)
        if not old.removed and (new is None or new.removed) and _is_deletable(new or old):
            yield f"loses the entry {old.name}, which deletes its resource in Azure"


def stops_detaching(before: Entries, after: Entries) -> Iterator[str]:
    for key, new in after.items():
        if key in before and _is_deletable(new) and not _is_deletable(before[key]):
            yield f"loses the reconcile-policy of {new.name}, so its resource can be deleted"


def _trusts_the_same(old: Embedded | None, new: Embedded) -> bool:
    """Whether the entry existed, and admits the same. A federated credential can be edited."""
    if not (old and old.resource and new.resource) or old.resource.read_only:
        return False
    was, now = old.resource.body, new.resource.body
    # A value is missing while its entry is invalid, or its ConfigMap is.
    return all(
        property_at(now, name) in (None, property_at(was, name)) for name in ("issuer", "subject")
    )


def grants_access(before: Entries, after: Entries) -> Iterator[str]:
    for key, new in after.items():
        if not new.resource or new.resource.read_only or _trusts_the_same(before.get(key), new):
            continue
        ref, body = new.resource.ref, new.resource.body
        if ref.kind is Kind.ROLE_ASSIGNMENT:
            role = new.role_name or str(property_at(body, "roleDefinitionId")).rpartition("/")[2]
            yield f"gets {new.name}, which grants the role {role} on {ref.scope}"
        elif ref.kind is Kind.FEDERATED_CREDENTIAL:
            subject = property_at(body, "subject")
            yield f"gets {new.name}, which lets {subject} sign in as {ref.parent}"
