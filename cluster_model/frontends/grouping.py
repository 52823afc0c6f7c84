"""Decides which cluster each object belongs to, for both the bridge and the CLI.

References can dangle, be repointed, or name the same object twice. Even so, an object belongs to
at most one cluster. Objects may come from files, so no field's type is trusted.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from cluster_model.api import kinds
from cluster_model.frontends import links, registry
from cluster_model.frontends.capi import Role, target
from cluster_model.frontends.metadata import Key as Key
from cluster_model.frontends.metadata import (
    cluster_label,
    is_deleting,
    key_of,
    name_of,
    namespace_of,
    oldest_first,
    text,
)
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json

_CLUSTER, _MACHINE_POOL = kinds.CLUSTER.name, kinds.MACHINE_POOL.name
_OPERATION = kinds.CLUSTER_OPERATION.name


class Index(Protocol):
    """A set of objects, indexed by at least their `references`."""

    def get(self, key: Key | None) -> Json | None: ...

    def by_index(self, target: Key, kind: str | None = None) -> list[Json]:
        """The objects that refer to the target, sorted by key."""


@dataclass(frozen=True)
class Members:
    """The objects that belong to one cluster. Any of them may be missing."""

    cluster_name: str = ""
    cluster: Json | None = None
    control_plane: Json | None = None
    managed_cluster: Json | None = None
    machine_pools: Sequence[Json] = ()
    pools: Sequence[Json] = ()
    operations: Sequence[Json] = field(default=(), kw_only=True)

    @property
    def linked(self) -> bool:
        """Whether the Cluster still refers to the control plane."""
        own = self.control_plane
        return own is not None and control_plane_key(self.cluster) == key_of(own)

    def for_assembly(
        self, identity: Json | None, secret: Json | None, namespace_labels: Mapping[str, str]
    ) -> ClusterObjects:
        """The input of `assemble`. There must be a control plane."""
        assert self.control_plane is not None
        pool_kind = registry.frontend_of(self.control_plane).kinds[Role.POOL].name
        return ClusterObjects(
            control_plane=self.control_plane,
            cluster=self.cluster if self.linked else None,
            managed_cluster=self.managed_cluster,
            machine_pools=self.machine_pools,
            pools=[
                pool
                for pool in self.pools
                if pool["kind"] == pool_kind
                # A terminating pool without the finalizer was released, or was never managed.
                if not is_deleting(pool) or registry.has_pool_finalizer(pool)
            ],
            identity=identity,
            secret=secret,
            namespace_labels=namespace_labels,
            operations=self.operations,
        )


def control_plane_key(cluster: Json | None) -> Key | None:
    return target(links.control_plane_of(cluster)) if cluster else None


def managed_cluster_key(cluster: Json | None) -> Key | None:
    return target(links.managed_cluster_of(cluster)) if cluster else None


def pool_key(machine_pool: Json) -> Key | None:
    return target(links.pool_of(machine_pool))


def named_cluster(obj: Json) -> Key | None:
    """The Cluster that the object names: in spec.clusterName if it has that, else in its label."""
    in_spec = obj["kind"] in (kinds.MACHINE.name, _MACHINE_POOL, _OPERATION)
    name = text(obj, "spec", "clusterName") if in_spec else cluster_label(obj)
    return Key(_CLUSTER, namespace_of(obj), name) if name else None


def references(obj: Json) -> list[Key]:
    """The keys that an `Index` must find this object by."""
    keys: list[Key | None] = []
    if obj["kind"] == _CLUSTER:
        keys = [control_plane_key(obj), managed_cluster_key(obj)]
    elif obj["kind"] == _MACHINE_POOL:
        keys = [named_cluster(obj), pool_key(obj)]
    elif registry.role_of(obj["kind"]) in (Role.CONTROL_PLANE, Role.POOL) or (
        obj["kind"] == _OPERATION and text(obj, "apiVersion").startswith(f"{kinds.OWN_GROUP}/")
    ):
        keys = [named_cluster(obj)]
    return list(filter(None, keys))


def referring_to(store: Index, key: Key, role: Role) -> list[Json]:
    """The objects in this role that refer to the key."""
    return [obj for kind in registry.kind_names(role) for obj in store.by_index(key, kind)]


def claimant(referrers: Iterable[Json], label: str = "") -> Json | None:
    """The owner of an object, among several that refer to it.

    That is the one named in its cluster-name `label`, or else the oldest. One that is being deleted
    comes last, so that renaming an owner deletes nothing else.
    """

    def rank(obj: Json) -> tuple[object, ...]:
        return is_deleting(obj), name_of(obj) != label, oldest_first(obj)

    return min(referrers, key=rank, default=None)


def cluster_of(store: Index, obj: Json) -> Json | None:
    """The Cluster that owns this control plane or infrastructure object."""
    return claimant(store.by_index(key_of(obj), _CLUSTER), cluster_label(obj))


def pool_home(store: Index, pool: Json) -> Key | None:
    """The pool's Cluster. A pool with the finalizer may exist in Azure, so it cannot move."""
    labelled = named_cluster(pool)
    if labelled and registry.has_pool_finalizer(pool):
        return labelled
    machine_pool = claimant(store.by_index(key_of(pool), _MACHINE_POOL))
    return named_cluster(machine_pool) if machine_pool else labelled


def control_plane_for(store: Index, cluster: Key) -> Json | None:
    """The control plane that the Cluster owns, or else an unowned one that has its label."""
    obj = store.get(cluster)
    if (referred := store.get(control_plane_key(obj))) and cluster_of(store, referred) is obj:
        return referred
    return claimant(
        labelled
        for labelled in referring_to(store, cluster, Role.CONTROL_PLANE)
        if named_cluster(labelled) == cluster and cluster_of(store, labelled) is None
    )


def around_cluster(store: Index, home: Key) -> Members:
    """The members of a Cluster, except its control plane. The Cluster need not exist."""
    cluster = store.get(home)
    managed_cluster = store.get(managed_cluster_key(cluster))
    if managed_cluster and cluster_of(store, managed_cluster) is not cluster:
        managed_cluster = None
    machine_pools = [
        one for one in store.by_index(home, _MACHINE_POOL) if named_cluster(one) == home
    ]
    referred = filter(None, (store.get(pool_key(one)) for one in machine_pools))
    candidates = {key_of(pool): pool for pool in [*referring_to(store, home, Role.POOL), *referred]}
    return Members(
        cluster_name=home.name,
        cluster=cluster,
        managed_cluster=managed_cluster,
        machine_pools=machine_pools,
        pools=[pool for _, pool in sorted(candidates.items()) if pool_home(store, pool) == home],
        operations=store.by_index(home, _OPERATION),
    )


def around_control_plane(store: Index, control_plane: Json) -> Members:
    """The members of this control plane's cluster. It is alone if its Cluster has another."""
    cluster = cluster_of(store, control_plane)
    home = key_of(cluster) if cluster else named_cluster(control_plane)
    if home is None or control_plane_for(store, home) is not control_plane:
        return Members(control_plane=control_plane)
    return replace(around_cluster(store, home), control_plane=control_plane)
