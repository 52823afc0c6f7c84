"""Reconciles one AzureCluster, AzureMachine or AzureMachinePool, and a pool's machines."""

from datetime import UTC, datetime

from cluster_model.contract import self_managed
from cluster_model.frontends.metadata import Key, is_deleting, key_of, labels_of, name_of
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.names import AZURE_POOL_LABEL, CLUSTER_NAME_LABEL, POOL_NAME_LABEL
from k8s_bridge.cluster import relations
from k8s_bridge.controllers.cluster import ClusterReconciler
from k8s_bridge.kinds import CLUSTER, MACHINE, NAMESPACE, POOL_MACHINE
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.selfmanaged import changes, pool_machines
from k8s_bridge.selfmanaged.scope import SelfManagedScope
from plumbing.tasks import until_all_end


class SelfManagedReconciler(ClusterReconciler):
    _scope: SelfManagedScope

    @property
    def _stands_in_for_core(self) -> bool:
        return False

    def _object_patches(self, now: datetime) -> list[Patch]:
        return [*super()._object_patches(now), *pool_machines.metadata(self._scope)]

    async def _write_dependents(self) -> None:
        if pool_machines.additions_and_removals(self._scope):
            await read_objects(self._manager, self._key)
            self._scope = self._manager.self_managed_scope(self._key)
            await self._write(pool_machines.additions_and_removals(self._scope))
        await self._write(pool_machines.statuses(self._scope, datetime.now(UTC)))
        await self._write(changes.needed(self._manager.store, self._scope, datetime.now(UTC)))


async def read_objects(manager: Manager, key: Key) -> None:
    """Reads live what the object's desired state comes from. Of a Secret, that is its metadata."""
    client, fresh, listed = manager.client, set[Key](), set[tuple[str, str]]()

    async def list_labelled(kind: str, selector: str) -> None:
        fresh.update(await client.refresh_labelled(kind, key.namespace, selector))

    # What is read can change which objects belong to it.
    while True:
        scope = manager.self_managed_scope(key)
        lists = _selectors(key, scope) - listed
        # A list covers most of its kind. Any that it lacks are read in the next round.
        kinds = {kind for kind, _ in lists}
        unread = {one for one in _keys(key, scope) - fresh if one.kind not in kinds}
        if not (lists or unread):
            return
        await until_all_end(client.read_each(unread), *(list_labelled(*each) for each in lists))
        fresh |= unread
        listed |= lists


def _selectors(key: Key, scope: SelfManagedScope) -> set[tuple[str, str]]:
    """The kind and the label of the objects that may be too new for the cache."""
    if key.kind == self_managed.MACHINE_POOL:
        found = {(POOL_MACHINE, f"{AZURE_POOL_LABEL}={pool_machines.label_value(key.name)}")}
        names = {labels_of(obj).get(POOL_NAME_LABEL) for obj in scope.pool_machines}
        names |= {pool_machines.label_value(name_of(scope.owner))} if scope.owner else set()
        return found | {(MACHINE, f"{POOL_NAME_LABEL}={name}") for name in names if name}
    if key.kind == self_managed.CLUSTER and is_deleting(scope.control_plane) and scope.cluster_name:
        selector = f"{CLUSTER_NAME_LABEL}={pool_machines.label_value(scope.cluster_name)}"
        return {(kind, selector) for kind in (self_managed.MACHINE, self_managed.MACHINE_POOL)}
    return set()


def _keys(key: Key, scope: SelfManagedScope) -> set[Key]:
    keys: list[Key | None] = [key, *map(key_of, scope.pool_machines)]
    if objects := scope.objects:
        single = filter(None, (objects.cluster, objects.azure_cluster, objects.owner))
        keys += map(key_of, (*single, *objects.templates, *objects.users, *objects.machines))
        keys += map(key_of, objects.other_pools)
        keys += [
            Key(NAMESPACE, "", key.namespace),
            Key(CLUSTER, key.namespace, scope.cluster_name) if scope.cluster_name else None,
            grouping.infrastructure_key(objects.cluster),
            grouping.bootstrap_key(objects.owner),
            *relations.watched_owners(objects.own),
        ]
    return set(filter(None, keys))
