"""Selects clusters, and creates a ClusterOperation for each."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus

import typer

from aksflow import terminal
from aksflow.inventory import cluster_name
from aksflow.management import FIELD_MANAGER, Management, resource_of, unlisted_clusters
from aksflow.selfmanaged.cluster import SelfManagedCluster
from cluster_model.api import kinds
from cluster_model.contract.cluster_operations import OperationType
from cluster_model.frontends import registry
from cluster_model.frontends.metadata import is_deleting, name_of, namespace_of, status_of, text
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json
from k8s_bridge.kinds import resource
from plumbing.errors import UserError
from plumbing.kube import KubeError

OPERATIONS = resource(kinds.CLUSTER_OPERATION)
_ID_PREFIXES = {
    OperationType.UPGRADE_NODE_IMAGE: "node-image",
    OperationType.ROTATE_CERTIFICATES: "certificates",
}
_MAX_ID = 63


@dataclass(frozen=True)
class Request:
    type: OperationType
    name: str | None = None
    selector: str | None = None
    every: bool = False
    all_namespaces: bool = False
    id: str | None = None
    pools: tuple[str, ...] = ()

    def check(self) -> None:
        """Raises if the flags do not go together."""
        if self.selector is not None and not self.selector.strip():
            # An unset variable in a script must not select the whole fleet.
            raise UserError("The selector is empty. To select every cluster, use --all.")
        if (self.name is not None) == bool(self.selector or self.every or self.all_namespaces):
            raise UserError("Give either a cluster's NAME, or -l, --all or -A.")
        if self.selector and self.every:
            raise UserError("Choose one of --selector and --all.")
        if self.id is not None and not _is_valid_id(self.id):
            raise UserError(
                f"--id must be 1 to {_MAX_ID} lower-case letters, digits, hyphens and dots, such "
                "as cve-2026-1234."
            )


@dataclass(frozen=True)
class Draft:
    object: Json
    cluster: ClusterObjects

    @property
    def title(self) -> str:
        return f"{namespace_of(self.object)}/{cluster_name(self.cluster)}"


async def draft(management: Management, request: Request) -> list[Draft]:
    """Returns an object for each selected cluster, and warns of those that it leaves out."""
    suffix = request.id or f"{_ID_PREFIXES[request.type]}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    drafts = []
    for cluster in await _select(management, request):
        pools = [pool for pool in request.pools if pool in _pool_names(cluster)]
        if not (why := _reason_to_leave_out(cluster, request, pools)):
            drafts.append(Draft(_object(cluster, request.type, suffix, pools), cluster))
            continue
        title = f"{namespace_of(cluster.control_plane)}/{cluster_name(cluster)}"
        if request.name:
            raise UserError(f"Cluster {title} {why}.")
        terminal.warn(f"Cluster {title} is left out: it {why}.")
    if not drafts:
        where = "any namespace" if request.all_namespaces else f"namespace {management.namespace}"
        raise UserError(f"No cluster in {where} is selected. Run `aksflow list -A` to list them.")
    used = {pool for each in drafts for pool in each.object["spec"].get("pools", ())}
    if unknown := [pool for pool in request.pools if pool not in used]:
        raise UserError(f"No selected cluster has pool {', '.join(unknown)}.")
    return drafts


async def create(management: Management, each: Draft, *, quiet: bool) -> Json:
    """Returns the stored object. One that exists with the same spec is left as it is."""
    obj, kube = each.object, management.kube
    namespace, name = namespace_of(obj), name_of(obj)
    request = kube.request(
        "POST", OPERATIONS.path(namespace), body=obj, query={"fieldManager": FIELD_MANAGER}
    )
    try:
        stored, outcome = await management.call(request), f"created{_note(each.cluster)}"
    except KubeError as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        existing = await management.call(kube.request("GET", OPERATIONS.path(namespace, name)))
        if existing["spec"] != obj["spec"]:
            message = f"ClusterOperation {namespace}/{name} exists with another spec."
            raise UserError(f"{message} Choose another --id.") from error
        stored, outcome = existing, f"exists already: {text(existing, 'status', 'phase') or 'new'}"
    typer.echo(f"ClusterOperation {namespace}/{name} {outcome}.", err=quiet)
    return stored


async def _select(management: Management, request: Request) -> list[ClusterObjects]:
    if request.name is not None:
        return [await management.find(request.name)]
    namespace = None if request.all_namespaces else management.namespace
    inventory = await management.inventory(namespace)
    if left_out := unlisted_clusters(inventory):
        terminal.warn(left_out)
    clusters = inventory.all_clusters()
    if not request.selector:
        return clusters
    sample = next(filter(None, (each.cluster for each in clusters)), None)
    if sample is None:
        return []
    listing = management.kube.list(resource_of(sample), namespace, label_selector=request.selector)
    matching = {(namespace_of(obj), name_of(obj)) for obj in (await management.call(listing))[0]}
    return [c for c in clusters if (namespace_of(c.cluster), name_of(c.cluster)) in matching]


def _reason_to_leave_out(cluster: ClusterObjects, request: Request, pools: list[str]) -> str:
    if isinstance(cluster, SelfManagedCluster):
        return (
            "is self-managed, and operations are only for AKS. To replace its nodes, change "
            "their version or image"
        )
    if cluster.cluster is None:
        return "has no Cluster object"
    if is_deleting(cluster.cluster) or is_deleting(cluster.control_plane):
        return "is being deleted"
    if request.pools and not pools:
        declared = ", ".join(sorted(_azure_name(pool) for pool in cluster.pools))
        return f"has no pool {' or '.join(request.pools)}, only {declared}"
    return ""


def _pool_names(cluster: ClusterObjects) -> set[str]:
    return {name for pool in cluster.pools for name in (_azure_name(pool), name_of(pool))}


def _azure_name(pool: Json) -> str:
    in_azure = text(pool, "status", "resourceID").rpartition("/")[2]
    return in_azure or registry.pool_outline_of(pool).name


def _object(cluster: ClusterObjects, kind: OperationType, suffix: str, pools: list[str]) -> Json:
    name = cluster_name(cluster)
    return {
        "apiVersion": f"{OPERATIONS.group}/{OPERATIONS.version}",
        "kind": OPERATIONS.kind,
        "metadata": {"name": f"{name}-{suffix}", "namespace": namespace_of(cluster.control_plane)},
        "spec": {"clusterName": name, "type": kind.value} | ({"pools": pools} if pools else {}),
    }


def _is_valid_id(text: str) -> bool:
    return len(text) <= _MAX_ID and bool(re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", text))


def _note(cluster: ClusterObjects) -> str:
    """Says why the operation may not start at once, or that nothing holds it."""
    status = status_of(cluster.control_plane)
    if (phase := status.get("phase")) in ("Stopped", "Paused"):
        return f". It waits while the cluster is {phase.lower()}"
    return ", under a change policy" if "change" in status else ". No change policy holds it"
