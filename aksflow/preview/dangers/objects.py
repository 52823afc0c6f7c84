"""Dangerous edits and deletions of Kubernetes objects."""

from collections.abc import Iterator

from aksflow.inventory import protection_of
from aksflow.selfmanaged.kinds import is_self_managed
from aksflow.terminal import listed
from cluster_model import names
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import annotation, is_deleting, text
from cluster_model.nested import dig
from cluster_model.wire import Json


def removes_protection(before: Json, after: Json) -> Iterator[str]:
    if (setting := protection_of(before)) and not protection_of(after):
        yield f"loses {setting}, so the cluster and its pools can be deleted"


def _is_orphaned(obj: Json) -> bool:
    if is_self_managed(obj):
        return annotation(obj, names.DELETION_POLICY_ANNOTATION) not in ("", "Delete")
    is_pool = registry.role_of(text(obj, "kind")) is Role.POOL
    return (registry.pool_outline_of(obj) if is_pool else registry.outline_of(obj)).is_orphaned


def stops_orphaning(before: Json, after: Json) -> Iterator[str]:
    if _is_orphaned(before) and not _is_orphaned(after):
        yield "loses the Orphan deletion policy, so deleting it deletes its resource in Azure"


def _is_deleted(before: Json, after: Json) -> bool:
    return is_deleting(after) and not is_deleting(before)


def deletes_the_cluster(before: Json, after: Json) -> Iterator[str]:
    if _is_deleted(before, after) and not _is_orphaned(after):
        yield "is deleted, which deletes the whole cluster in Azure"


def deletes_the_control_plane(before: Json, after: Json) -> Iterator[str]:
    if _is_deleted(before, after):
        yield "is deleted, with the control plane's machines and the data in their etcd"


def deletes_the_namespace(before: Json, after: Json) -> Iterator[str]:
    if _is_deleted(before, after):
        yield (
            "is deleted, with every cluster in it. A protected or orphaned one loses its objects, "
            "and stays in Azure"
        )


def skips_drains(before: Json, after: Json) -> Iterator[str]:
    old, new = (registry.pool_outline_of(each).drain_policy for each in (before, after))
    if old != new and (new == "BestEffort" or old == "Required"):
        yield "may have its nodes deleted undrained, if the API server is out of reach"
    was, now = (annotation(each, names.DELETE_NOW_ANNOTATION) for each in (before, after))
    if now == "true" and was != now:
        yield f"gets {names.DELETE_NOW_ANNOTATION}, so it is not drained when it is deleted"


def _allows_all(allowed: object) -> bool:
    return isinstance(allowed, dict) and all(each is None for each in allowed.values())


def shares_an_identity(before: Json, after: Json) -> Iterator[str]:
    old, new = (dig(each, "spec", "allowedNamespaces") for each in (before, after))
    if not isinstance(new, dict) or _allows_all(old):
        return
    if _allows_all(new):
        yield "may be used from every namespace"
        return
    if added := [name for name in new.get("list") or () if name not in (dig(old, "list") or ())]:
        yield f"may be used from more namespaces: {listed(added)}"
    if (selector := new.get("selector")) and selector != dig(old, "selector"):
        yield "may be used from the namespaces that a new selector matches"


def rotates_certificates(before: Json, after: Json) -> Iterator[str]:
    if dig(after, "spec", "type") == "RotateCertificates" and not before:
        yield "replaces the cluster's CA and every node, with downtime"


def deletes_a_policy(before: Json, after: Json) -> Iterator[str]:
    if _is_deleted(before, after):
        yield "is deleted, which releases every step that it holds"
