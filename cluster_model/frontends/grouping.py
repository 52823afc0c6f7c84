"""Which cluster each object belongs to. The bridge and the command line both decide it here.

References can dangle, be repointed, or name the same object twice. Whatever they say, an object
belongs to at most one cluster. Objects may come from files, so no field's shape is trusted.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from cluster_model.api import kinds
from cluster_model.frontends.azuremanaged import links
from cluster_model.frontends.azuremanaged.plain import is_deleting, name_of, namespace_of, text
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.names import CLUSTER_NAME_LABEL, POOL_FINALIZER
from cluster_model.nested import dig
from cluster_model.wire import Json

_CLUSTER, _MACHINE_POOL = kinds.CLUSTER.name, kinds.MACHINE_POOL.name
_CONTROL_PLANE, _POOL = kinds.CONTROL_PLANE.name, kinds.POOL.name


class Key(NamedTuple):
    """Names an object, whether or not it exists."""

    kind: str
    namespace: str
    name: str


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

    def for_assembly(
        self, identity: Json | None, secret: Json | None, namespace_labels: Mapping[str, str]
    ) -> ClusterObjects:
        """The input of `assemble`. There must be a control plane."""
        assert self.control_plane is not None
        linked = control_plane_key(self.cluster) == _key(self.control_plane)
        return ClusterObjects(
            control_plane=self.control_plane,
            cluster=self.cluster if linked else None,
            managed_cluster=self.managed_cluster,
            machine_pools=self.machine_pools,
            # One that is terminating without our finalizer has been released, or was never ours.
            pools=[pool for pool in self.pools if not is_deleting(pool) or _has_finalizer(pool)],
            identity=identity,
            secret=secret,
            namespace_labels=namespace_labels,
        )


def control_plane_key(cluster: Json | None) -> Key | None:
    return _target(links.control_plane_of(cluster)) if cluster else None


def managed_cluster_key(cluster: Json | None) -> Key | None:
    return _target(links.managed_cluster_of(cluster)) if cluster else None


def pool_key(machine_pool: Json) -> Key | None:
    return _target(links.pool_of(machine_pool))


def named_cluster(obj: Json) -> Key | None:
    """The Cluster that the object names: in spec.clusterName, or else in its label."""
    name = text(obj, "spec", "clusterName") if obj["kind"] == _MACHINE_POOL else _label(obj)
    return Key(_CLUSTER, namespace_of(obj), name) if name else None


def references(obj: Json) -> list[Key]:
    """The keys that an `Index` must find this object by."""
    keys: list[Key | None] = []
    if obj["kind"] == _CLUSTER:
        keys = [control_plane_key(obj), managed_cluster_key(obj)]
    elif obj["kind"] == _MACHINE_POOL:
        keys = [named_cluster(obj), pool_key(obj)]
    elif obj["kind"] in (_CONTROL_PLANE, _POOL):
        keys = [named_cluster(obj)]
    return list(filter(None, keys))


def claimant(referrers: Iterable[Json], label: str = "") -> Json | None:
    """Of several objects that refer to the same one, its owner.

    That is the one named in its cluster-name `label`, or else the oldest. One that is being deleted
    comes last, so that renaming an owner deletes nothing else.
    """

    def rank(obj: Json) -> tuple[bool, bool, bool, str, str]:
        # An object with no timestamp has not been applied yet, so it is the newest.
        created = text(obj, "metadata", "creationTimestamp")
        return is_deleting(obj), name_of(obj) != label, not created, created, name_of(obj)

    return min(referrers, key=rank, default=None)


def cluster_of(store: Index, obj: Json) -> Json | None:
    """The Cluster that owns this control plane or AzureManagedCluster."""
    return claimant(store.by_index(_key(obj), _CLUSTER), _label(obj))


def pool_home(store: Index, pool: Json) -> Key | None:
    """The pool's Cluster. A pool with our finalizer may exist in Azure, so it cannot move."""
    labelled = named_cluster(pool)
    if labelled and _has_finalizer(pool):
        return labelled
    machine_pool = claimant(store.by_index(_key(pool), _MACHINE_POOL))
    return named_cluster(machine_pool) if machine_pool else labelled


def control_plane_for(store: Index, cluster: Key) -> Json | None:
    """The control plane that the Cluster owns, or else an unowned one that has its label."""
    obj = store.get(cluster)
    if (referred := store.get(control_plane_key(obj))) and cluster_of(store, referred) is obj:
        return referred
    return claimant(
        left
        for left in store.by_index(cluster, _CONTROL_PLANE)
        if named_cluster(left) == cluster and cluster_of(store, left) is None
    )


def around_cluster(store: Index, home: Key) -> Members:
    """The members of the Cluster with this key, which need not exist, but for its control plane."""
    cluster = store.get(home)
    managed_cluster = store.get(managed_cluster_key(cluster))
    if managed_cluster and cluster_of(store, managed_cluster) is not cluster:
        managed_cluster = None
    machine_pools = [
        one for one in store.by_index(home, _MACHINE_POOL) if named_cluster(one) == home
    ]
    referred = filter(None, (store.get(pool_key(one)) for one in machine_pools))
    candidates = {name_of(pool): pool for pool in [*store.by_index(home, _POOL), *referred]}
    return Members(
        cluster_name=home.name,
        cluster=cluster,
        managed_cluster=managed_cluster,
        machine_pools=machine_pools,
        pools=[pool for _, pool in sorted(candidates.items()) if pool_home(store, pool) == home],
    )


def around_control_plane(store: Index, control_plane: Json) -> Members:
    """The members of this control plane's cluster. It is alone if its Cluster has another."""
    cluster = cluster_of(store, control_plane)
    home = _key(cluster) if cluster else named_cluster(control_plane)
    if home is None or control_plane_for(store, home) is not control_plane:
        return Members(control_plane=control_plane)
    return replace(around_cluster(store, home), control_plane=control_plane)


def _key(obj: Json) -> Key:
    return Key(obj["kind"], namespace_of(obj), name_of(obj))


def _target(link: links.Link | None) -> Key | None:
    return Key(link.kind, link.namespace, link.name) if link and not link.unsupported else None


def _label(obj: Json) -> str:
    return text(obj, "metadata", "labels", CLUSTER_NAME_LABEL)


def _has_finalizer(pool: Json) -> bool:
    finalizers = dig(pool, "metadata", "finalizers")
    return isinstance(finalizers, list) and POOL_FINALIZER in finalizers
