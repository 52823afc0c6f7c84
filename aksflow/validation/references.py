"""Checks the references between objects: each needs a target, and no target may be shared."""

import difflib
from collections.abc import Iterator, Sequence

from aksflow.inventory import KNOWN_KINDS, Inventory, key_of
from aksflow.manifests.reader import Document, ManifestError
from aksflow.selfmanaged.kinds import is_self_managed
from aksflow.validation import self_managed
from cluster_model.api import kinds
from cluster_model.frontends import links, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import name_of, namespace_of, text
from cluster_model.frontends.topology import has_topology
from cluster_model.nested import dig
from cluster_model.wire import Json


def dangling(documents: Sequence[Document], inventory: Inventory) -> Iterator[ManifestError]:
    """Errors for references to missing or other clusters' objects, and for unused objects."""
    has_clusters = bool(inventory.of_kind(kinds.CLUSTER))
    referrers = [*inventory.of_kind(kinds.CLUSTER), *inventory.of_kind(kinds.MACHINE_POOL)]
    named = {(k.kind, k.namespace, k.name) for obj in referrers for k in _links(obj).values() if k}
    for document in documents:
        obj = document.object
        for path, link in _links(obj).items():
            if link and not link.unsupported and inventory.follow(link) is None:
                # A file of pools alone belongs to a Cluster that is declared elsewhere.
                declared_elsewhere = link.kind == kinds.CLUSTER.name and not has_clusters
                yield document.error(path, _missing(link, inventory), warning=declared_elsewhere)
            elif link and (conflict := _ownership_conflict(obj, link, inventory)):
                yield document.error(path, conflict)
        if is_self_managed(obj):
            yield from self_managed.misplaced(document, inventory)
            continue
        if error := _operation_error(obj, inventory):
            yield document.error("spec.clusterName", error)
        has_control_plane = dig(obj, "spec", "controlPlaneRef") or has_topology(obj)
        if obj["kind"] == kinds.CLUSTER.name and not has_control_plane:
            expected = " or ".join(registry.kind_names(Role.CONTROL_PLANE))
            yield document.error("spec.controlPlaneRef", f"is required; name the {expected}")
        if (role := registry.role_of(obj["kind"])) and key_of(obj) not in named:
            owner = kinds.MACHINE_POOL if role is Role.POOL else kinds.CLUSTER
            message = f"no {owner.name} refers to it, so it does nothing; add one that does"
            yield document.error("metadata.name", message)


def _operation_error(obj: Json, inventory: Inventory) -> str:
    name = text(obj, "spec", "clusterName") if obj["kind"] == kinds.CLUSTER_OPERATION.name else ""
    cluster = inventory.get((kinds.CLUSTER.name, namespace_of(obj), name))
    if cluster is None or not is_self_managed(cluster):
        return ""
    return f"names the self-managed Cluster {name}, and operations are only for AKS; remove it"


def _links(obj: Json) -> dict[str, links.Link | None]:
    if is_self_managed(obj):
        return self_managed.links_of(obj)
    if obj["kind"] == kinds.CLUSTER.name:
        return {
            "spec.controlPlaneRef.name": links.control_plane_of(obj),
            "spec.infrastructureRef.name": links.managed_cluster_of(obj),
        }
    if obj["kind"] != kinds.MACHINE_POOL.name:
        return {}
    cluster = text(obj, "spec", "clusterName")
    return {
        "spec.clusterName": links.Link("Cluster", cluster, namespace_of(obj)) if cluster else None,
        "spec.template.spec.infrastructureRef.name": links.pool_of(obj),
    }


def _missing(link: links.Link, inventory: Inventory) -> str:
    others = inventory.of_kind(KNOWN_KINDS[link.kind])
    here = [name_of(obj) for obj in others if namespace_of(obj) == link.namespace]
    if elsewhere := [namespace_of(obj) for obj in others if name_of(obj) == link.name]:
        fix = f"it is in namespace {elsewhere[0]}, and must be in {link.namespace}"
    elif close := difflib.get_close_matches(link.name, here, n=1, cutoff=0.8):
        fix = f"add its file with -f, or did you mean {close[0]}?"
    else:
        fix = "add its file with -f, or correct the name"
    return f"names {link.kind} {link.name}, which is missing; {fix}"


def _ownership_conflict(referrer: Json, link: links.Link, inventory: Inventory) -> str:
    """An error message if the linked object belongs to another Cluster, or else empty."""
    is_cluster = referrer["kind"] == kinds.CLUSTER.name
    own = name_of(referrer) if is_cluster else text(referrer, "spec", "clusterName")
    owner = "" if link.kind == kinds.CLUSTER.name else inventory.home_of(inventory.follow(link))
    if not own or owner in ("", own):
        return ""
    return (
        f"names {link.kind} {link.name}, which belongs to Cluster {owner}; "
        f"give Cluster {own} its own {link.kind}, under another name"
    )
