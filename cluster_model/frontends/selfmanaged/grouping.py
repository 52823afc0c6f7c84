"""Finds the objects that each workflow of a self-managed cluster is built from, and the reverse.

As for AKS, references can dangle or name one object twice, and no field's type is trusted.
"""

from collections.abc import Iterable, Iterator

from cluster_model.api import kinds
from cluster_model.contract.self_managed import CLUSTER as AZURE_CLUSTER
from cluster_model.contract.self_managed import KINDS
from cluster_model.contract.self_managed import MACHINE as AZURE_MACHINE
from cluster_model.contract.self_managed import MACHINE_POOL as AZURE_MACHINE_POOL
from cluster_model.frontends import capi
from cluster_model.frontends.grouping import Index, claimant, cluster_of, named_cluster
from cluster_model.frontends.identity import identity_of, secret_of
from cluster_model.frontends.metadata import (
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    labels_of,
    namespace_of,
    owners_of,
    status_of,
    text,
)
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.names import (
    AZURE_CLUSTER_FINALIZER,
    AZURE_MACHINE_FINALIZER,
    AZURE_MACHINE_POOL_FINALIZER,
    AZURE_POOL_LABEL,
    CONTROL_PLANE_LABEL,
    POOL_MACHINE_FINALIZER,
)
from cluster_model.nested import dig
from cluster_model.wire import Json

MACHINE, POOL_MACHINE = kinds.MACHINE.name, kinds.POOL_MACHINE.name
TEMPLATE = kinds.AZURE_MACHINE_TEMPLATE.name
FINALIZERS = {
    AZURE_CLUSTER: AZURE_CLUSTER_FINALIZER,
    AZURE_MACHINE: AZURE_MACHINE_FINALIZER,
    AZURE_MACHINE_POOL: AZURE_MACHINE_POOL_FINALIZER,
    POOL_MACHINE: POOL_MACHINE_FINALIZER,
}

_CLUSTER, _MACHINE_POOL, _IDENTITY = (
    kind.name for kind in (kinds.CLUSTER, kinds.MACHINE_POOL, kinds.IDENTITY)
)
_SECRET, _NAMESPACE = "Secret", "Namespace"
_OWNER_KINDS = {AZURE_MACHINE: MACHINE, AZURE_MACHINE_POOL: _MACHINE_POOL, POOL_MACHINE: MACHINE}
_USERS = (AZURE_MACHINE, AZURE_MACHINE_POOL)
_SHARED_STATUS = ("ready", "infrastructureReady", "initialization", "failureDomains")


def has_finalizer(obj: Json) -> bool:
    return FINALIZERS.get(obj["kind"]) in finalizers_of(obj)


def infrastructure_key(obj: Json | None) -> Key | None:
    """The object of our kinds that a Cluster, a Machine or a MachinePool refers to."""
    ref = dig(capi.machine_spec(obj), "infrastructureRef")
    kind, name, namespace = text(ref, "kind"), text(ref, "name"), namespace_of(obj)
    group = text(ref, "apiGroup") or text(ref, "apiVersion").partition("/")[0]
    referrer = _CLUSTER if kind == AZURE_CLUSTER else _OWNER_KINDS.get(kind)
    is_ours = referrer == text(obj, "kind") and group in ("", kinds.PROVIDER_GROUP)
    is_near = text(ref, "namespace") in ("", namespace)
    return Key(kind, namespace, name) if name and is_ours and is_near else None


def bootstrap_key(owner: Json | None) -> Key | None:
    """The Secret with the bootstrap data of a Machine or a MachinePool."""
    name = text(capi.machine_spec(owner), "bootstrap", "dataSecretName")
    return Key(_SECRET, namespace_of(owner), name) if name else None


def pool_key(pool_machine: Json) -> Key | None:
    """The AzureMachinePool of an AzureMachinePoolMachine."""
    name = text(labels_of(pool_machine), AZURE_POOL_LABEL)
    labelled = Key(AZURE_MACHINE_POOL, namespace_of(pool_machine), name) if name else None
    return next(_owner_keys(pool_machine, AZURE_MACHINE_POOL), labelled)


def references(obj: Json) -> list[Key]:
    """The keys that an `Index` must find this object by, beside `grouping.references`."""
    kind, keys = obj["kind"], list[Key | None]()
    if kind == AZURE_CLUSTER:
        identity = capi.target(identity_of(obj))
        keys = [named_cluster(obj), identity, Key(_NAMESPACE, "", namespace_of(obj))]
    elif kind in _USERS:
        keys = [named_cluster(obj)]
    elif kind == TEMPLATE:
        keys = [*_owner_keys(obj, _CLUSTER)]
    elif kind == POOL_MACHINE:
        keys = [pool_key(obj)]
    elif kind == _IDENTITY:
        keys = [capi.target(secret_of(obj))]
    elif target := infrastructure_key(obj):
        keys = [target]
        if target.kind in _USERS:
            keys += [named_cluster(obj), bootstrap_key(obj)]
        elif target.kind == POOL_MACHINE:
            keys += _owner_keys(obj, _MACHINE_POOL)
    return list(filter(None, keys))


def owner_of(store: Index, key: Key) -> Json | None:
    """The Machine or MachinePool whose infrastructureRef names the object."""
    referrers = store.by_index(key, _OWNER_KINDS[key.kind]) if key.kind in _OWNER_KINDS else ()
    return claimant(each for each in referrers if infrastructure_key(each) == key)


def home_of(store: Index, own: Json) -> Key | None:
    """The Cluster of an object with a workflow. One that may exist in Azure cannot move."""
    labelled = named_cluster(own)
    if own["kind"] == AZURE_CLUSTER:
        return key_of(cluster) if (cluster := cluster_of(store, own)) else labelled
    if labelled and has_finalizer(own):
        return labelled
    return named_cluster(owner) if (owner := owner_of(store, key_of(own))) else labelled


def azure_cluster_for(store: Index, home: Key | None) -> Json | None:
    """The AzureCluster that the Cluster owns, or else an unowned one that has its label."""
    cluster = store.get(home)
    if (obj := store.get(infrastructure_key(cluster))) and cluster_of(store, obj) is cluster:
        return obj
    labelled = store.by_index(home, AZURE_CLUSTER) if home else ()
    return claimant(each for each in labelled if cluster_of(store, each) is None)


def users_of(store: Index, home: Key | None) -> list[Json]:
    """The AzureMachines and AzureMachinePools of a Cluster, which need not exist."""
    referrers = store.by_index(home) if home else ()
    owned = (store.get(infrastructure_key(each)) for each in referrers)
    found = {key_of(obj): obj for obj in (*referrers, *owned) if obj and obj["kind"] in _USERS}
    return [obj for _, obj in sorted(found.items()) if home_of(store, obj) == home]


def _machines_of(store: Index, pool: Key) -> list[Json]:
    """The Machines of a pool's machines, and those of its MachinePool whose machine is missing."""
    targets = [*store.by_index(pool, POOL_MACHINE), owner_of(store, pool)]
    found = (each for obj in targets if obj for each in store.by_index(key_of(obj), MACHINE))
    return [obj for _, obj in sorted({key_of(each): each for each in found}.items())]


def gather(store: Index, own: Json) -> Objects:
    """The input of `assemble`. The caller sets `unverified` and `has_core`."""
    key, home = key_of(own), home_of(store, own)
    is_cluster, is_pool = key.kind == AZURE_CLUSTER, key.kind == AZURE_MACHINE_POOL
    azure_cluster = own if is_cluster else azure_cluster_for(store, home)
    cluster = cluster_of(store, own) if is_cluster else store.get(home)
    identity = store.get(capi.target(identity_of(azure_cluster))) if azure_cluster else None
    namespace, owner = store.get(Key(_NAMESPACE, "", key.namespace)), owner_of(store, key)
    awaits_users = is_cluster and is_deleting(own) and azure_cluster_for(store, home) is own
    return Objects(
        own=own,
        cluster=cluster,
        azure_cluster=azure_cluster,
        identity=identity,
        secret=store.get(capi.target(secret_of(identity))) if identity else None,
        namespace_labels=labels_of(namespace),
        namespace_deleting=is_deleting(namespace),
        templates=store.by_index(key_of(cluster), TEMPLATE) if is_cluster and cluster else (),
        # One without the finalizer has nothing in Azure.
        users=list(filter(has_finalizer, users_of(store, home))) if awaits_users else (),
        other_pools=_pools_of(store, home, deleting=False) if is_pool and is_deleting(own) else (),
        is_last_control_plane=is_deleting(own) and _is_last_control_plane(store, own, home),
        owner=owner,
        bootstrap_secret=store.get(bootstrap_key(owner)),
        pool_machines=[
            each
            for each in (store.by_index(key, POOL_MACHINE) if is_pool else ())
            if has_finalizer(each) or not is_deleting(each)
        ],
        machines=_machines_of(store, key) if is_pool else (),
    )


def affected(store: Index, old: Json | None, new: Json | None) -> set[Key]:
    """The objects with a workflow whose `Objects` this change may alter. Not all need exist."""
    versions = [obj for obj in (old, new) if obj]
    key = key_of(versions[0])
    if key.kind == _SECRET:
        owners = (each for each in store.by_index(key) if bootstrap_key(each) == key)
        identities = map(key_of, store.by_index(key, _IDENTITY))
        return _keys(map(infrastructure_key, owners)) | _using(store, identities)
    if key.kind in (_IDENTITY, _NAMESPACE):
        fields = ("uid", "generation", "deletionTimestamp", "labels")
        is_same = all(dig(old, "metadata", f) == dig(new, "metadata", f) for f in fields)
        return set() if is_same else _using(store, [key])
    affects_all = key.kind in (_CLUSTER, AZURE_CLUSTER) and _read_by_machines(
        old
    ) != _read_by_machines(new)
    found = {each for obj in versions for each in _direct_readers(store, obj)}
    if affects_all:
        homes = [key] if key.kind == _CLUSTER else [home_of(store, obj) for obj in versions]
        found |= {each for home in homes for each in _workflows_of(store, home)}
    return found


def _direct_readers(store: Index, obj: Json) -> set[Key]:
    """The workflows that read the object itself, and not only through their cluster."""
    kind = obj["kind"]
    if kind in KINDS:
        home = home_of(store, obj)
        # A deleted pool waits for a new one.
        leaving = _pools_of(store, home, deleting=True) if kind == AZURE_MACHINE_POOL else ()
        # An AzureCluster waits for the last machine, and shows what change policies hold.
        return {*map(key_of, (obj, *leaving))} | _azure_cluster_keys(store, [home])
    if kind == TEMPLATE:
        return _azure_cluster_keys(store, _owner_keys(obj, _CLUSTER))
    if kind == POOL_MACHINE:
        return _keys([pool_key(obj)])
    if (target := infrastructure_key(obj)) is None or target.kind != POOL_MACHINE:
        return _keys([target])
    pools = [infrastructure_key(store.get(each)) for each in _owner_keys(obj, _MACHINE_POOL)]
    return _keys([*pools, pool_key(each) if (each := store.get(target)) else None])


def _pools_of(store: Index, home: Key | None, *, deleting: bool) -> list[Json]:
    pools = (obj for obj in users_of(store, home) if obj["kind"] == AZURE_MACHINE_POOL)
    return [obj for obj in pools if is_deleting(obj) == deleting]


def _is_last_control_plane(store: Index, own: Json, home: Key | None) -> bool:
    def with_owner(obj: Json) -> tuple[Json, Json | None]:
        return obj, owner_of(store, key_of(obj))

    def is_control_plane(objects: Iterable[Json | None]) -> bool:
        return any(CONTROL_PLANE_LABEL in labels_of(each) for each in objects)

    if not is_control_plane(with_owner(own)):
        return False
    peers = filter(is_control_plane, map(with_owner, users_of(store, home)))
    return all(any(map(is_deleting, peer)) for peer in peers)


def _using(store: Index, keys: Iterable[Key]) -> set[Key]:
    """The workflows of each cluster whose AzureCluster has one of these keys as a reference."""
    clusters = [obj for key in keys for obj in store.by_index(key, AZURE_CLUSTER)]
    homes = (home_of(store, obj) for obj in clusters)
    return {*map(key_of, clusters), *(key for home in homes for key in _workflows_of(store, home))}


def _workflows_of(store: Index, home: Key | None) -> set[Key]:
    return set(map(key_of, users_of(store, home))) | _azure_cluster_keys(store, [home])


def _azure_cluster_keys(store: Index, homes: Iterable[Key | None]) -> set[Key]:
    return {key_of(obj) for home in homes if (obj := azure_cluster_for(store, home))}


def _read_by_machines(obj: Json | None) -> object:
    """The parts of a Cluster or an AzureCluster that machines depend on, for comparison."""
    if obj is None:
        return None
    status = status_of(obj)
    return obj["metadata"] | {"resourceVersion": None}, [status.get(f) for f in _SHARED_STATUS]


def _owner_keys(obj: Json, kind: str) -> Iterator[Key]:
    owners = (owner for owner in owners_of(obj) if text(owner, "kind") == kind)
    return (Key(kind, namespace_of(obj), text(owner, "name")) for owner in owners)


def _keys(keys: Iterable[Key | None]) -> set[Key]:
    return set(filter(None, keys))
