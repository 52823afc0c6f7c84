"""Decides whether a self-managed cluster has reached its spec, from its objects alone."""

from collections.abc import Iterator

from aksflow.selfmanaged.cluster import SelfManagedCluster, control_plane_key
from aksflow.selfmanaged.groups import MachineGroup
from aksflow.terminal import count
from cluster_model.frontends import capi
from cluster_model.frontends.metadata import (
    generation_of,
    is_deleting,
    key_of,
    status_of,
    text,
    title,
)
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.selfmanaged.grouping import infrastructure_key
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.nested import dig, merged
from cluster_model.status import readiness
from cluster_model.status.readiness import Readiness
from cluster_model.wire import Json


def evaluate(cluster: SelfManagedCluster) -> Readiness:
    """The cluster's readiness, by aksflow's objects and Cluster API's.

    Between two machines of an update, aksflow's objects are all Ready.
    """
    own, *parts = cluster.provider_objects
    whole = merged(own, {"status": {"phase": _phase_of_workflows(cluster)}})
    found = readiness.evaluate(ClusterObjects(whole, cluster.cluster, pools=parts))
    is_paused = _phase(own) == "Paused"
    return next(_unfinished(cluster), found) if found.reached and not is_paused else found


def phase(cluster: SelfManagedCluster) -> str:
    """One phase for all of the cluster's objects."""
    found = _phase_of_workflows(cluster)
    return _busy_phase(cluster) if found == "Ready" and any(_unfinished(cluster)) else found


def _phase_of_workflows(cluster: SelfManagedCluster) -> str:
    own, phases = _phase(cluster.control_plane), set(map(_phase, cluster.provider_objects))
    if own != "Paused" and "Stalled" in phases:
        return "Stalled"
    if own not in ("Ready", "Waiting"):
        return own
    if phases <= {"Ready", "Waiting", "Paused"}:
        return "Waiting" if "Waiting" in phases else "Ready"
    return _busy_phase(cluster)


def _busy_phase(cluster: SelfManagedCluster) -> str:
    """A cluster is still being created while one of its groups or pools has no ready node."""
    is_new = (
        not cluster.machines
        or any(group.replicas and not group.ready for group in cluster.groups)
        or not all(status_of(pool).get("ready") for pool in cluster.pools)
    )
    return "Provisioning" if is_new else "Updating"


def _unfinished(cluster: SelfManagedCluster) -> Iterator[Readiness]:
    found = {key_of(obj) for obj in (*cluster.pools, *(group.object for group in cluster.groups))}
    wanted = [(obj, infrastructure_key(obj)) for obj in cluster.machine_pools]
    wanted += [(cluster.cluster, control_plane_key(cluster.cluster))] if cluster.cluster else []
    wanted += [(g.object, g.template_key) for g in cluster.groups if g.template is None]
    for obj, key in wanted:
        if key and key not in found:
            message = f"{title(obj)} refers to {key.kind} {key.name}, which cannot be found"
            yield Readiness(reason="DanglingReference", message=message)
    for obj in (*(group.object for group in cluster.groups), *cluster.machine_pools):
        if is_deleting(obj):
            yield Readiness(reason="Deleting", message=f"{title(obj)} is being deleted")
        elif not _is_reported(obj):
            message = f"Waiting for Cluster API to report on the latest spec of {title(obj)}"
            yield Readiness(reason="StatusPending", message=message)
    yield from filter(None, map(of_group, cluster.groups))
    for pool in filter(_is_behind_its_owner, cluster.pool_objects):
        message = f"Waiting for {title(pool.own)} to reach its replicas and version"
        yield Readiness(reason="StatusPending", message=message)


def of_group(group: MachineGroup) -> Readiness | None:
    """Why the group is not ready. None once it has all of its machines, and no other."""
    settled = group.settled_replicas
    if settled == len(group.members) == group.replicas:
        return None
    message = (
        f"{title(group.object)} has {count(len(group.members), 'machine')} and wants "
        f"{group.replicas}. Ready and up to date: {settled}"
    )
    if group.members and not group.ready:
        message += ". A Node is Ready once the cluster has a network plugin and a cloud provider"
    return Readiness(reason="WaitingForMachines", message=message)


def _is_reported(obj: Json) -> bool:
    """Whether Cluster API has reported on the latest spec.

    A control plane's own observedGeneration lags for as long as any part of its work fails.
    """
    seen = readiness.find_condition(obj, "MachinesUpToDate").get("observedGeneration")
    return readiness.is_current(obj) or seen == generation_of(obj)


def _is_behind_its_owner(pool: Objects) -> bool:
    """Whether the pool has yet to reach its MachinePool's replicas or version.

    Core updates a MachinePool's observedGeneration before the workflow sees the edit.
    """
    if pool.owner is None or capi.replicas_managed_externally(pool.owner, "false"):
        return False
    if dig(pool.owner, "spec", "replicas") not in (None, status_of(pool.own).get("replicas") or 0):
        return True
    # Only the default image follows the version.
    version = text(pool.owner, "spec", "template", "spec", "version").removeprefix("v")
    running = {text(each, "status", "version").removeprefix("v") for each in pool.pool_machines}
    return not dig(pool.own, "spec", "template", "image") and not running <= {"", version}


def _phase(obj: Json) -> str:
    return text(obj, "status", "phase") or "Pending"
