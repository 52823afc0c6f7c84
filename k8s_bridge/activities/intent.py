"""Reads a cluster's live objects, bypassing the cache, for the check before an Azure write."""

from datetime import UTC, datetime

from cluster_model.contract import ledger
from cluster_model.contract.bridge_calls import Intent, IntentQuery
from cluster_model.contract.desired import ClusterKey, Desired
from cluster_model.contract.step_class import StepClass
from cluster_model.frontends import grouping, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, annotations_of, is_deleting, key_of
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.wire import Json
from k8s_bridge.cluster import credential_finalizers, metadata_patches, verification
from k8s_bridge.controllers.identity import add_credential_finalizers
from k8s_bridge.controllers.self_managed import read_objects
from k8s_bridge.kinds import CLUSTER, MACHINE_POOL, NAMESPACE, OPERATION
from k8s_bridge.manager import Manager
from k8s_bridge.rollouts import listing
from k8s_bridge.runtime import edits
from plumbing.tasks import until_all_end


def stored_ledger(control_plane: Json, key: ClusterKey) -> ledger.Ledger:
    """The ledger in the annotation. An unreadable one is empty, so the workflow rewrites it."""
    try:
        return ledger.decode(annotations_of(control_plane).get(LEDGER_ANNOTATION), key)
    except ledger.UnreadableLedgerError:
        return ledger.Ledger()


async def read(
    manager: Manager,
    key: Key,
    query: IntentQuery,
    other_ledger: ledger.Ledger | None,
    read_at: datetime,
) -> Intent:
    """What the objects of the control plane with this key ask for now.

    The control plane was read at `read_at`. `other_ledger` is its ledger, if that has changed.
    """
    if not query.reads_objects and other_ledger is None:
        return Intent(exists=True)
    desired = await _read_desired(manager, key, query)
    if desired is None:
        return Intent(exists=False)
    differs = desired.digest != query.digest
    if differs and (signal_state := manager.signal_states.get(key)):
        signal_state.sent = None  # The workflow will not have what was last signalled.
        manager.queue.add(key)
    spec = desired.primary
    return Intent(
        exists=True,
        going=spec.going or spec.deleting,
        orphan=spec.orphan,
        paused=spec.paused,
        read_at=read_at,
        desired=desired if differs or other_ledger is not None else None,
        ledger=other_ledger,
    )


async def _read_desired(manager: Manager, key: Key, query: IntentQuery) -> Desired | None:
    policies = [listing.read_policies(manager)] if query.writes else []
    members = read_objects(manager, key) if query.kind else _read_members(manager, key, query)
    await until_all_end(members, *policies)
    if query.writes and metadata_patches.lacks_finalizer(manager.scope(key)):
        # The workflow may learn of a pool from this result, and create it at once.
        await manager.client.retry_on_conflict(lambda: _finalizers(manager, key))
    scope = await manager.read_scope(key)
    if query.writes and credential_finalizers.needed(manager.store, scope):
        await add_credential_finalizers(manager, key)
        scope = await manager.read_scope(key)
    desired = scope.desired
    if desired is None or desired.key.uid != query.uid:
        return None
    return desired.model_copy(update={"options": query.options})


async def _read_members(manager: Manager, key: Key, query: IntentQuery) -> None:
    namespace = query.namespace
    pool_kind = registry.for_kind(key.kind).kinds[Role.POOL].name
    deletes = any(write.step_class == StepClass.DELETE for write in query.writes)
    if deletes and not is_deleting(manager.store.get(key)):
        # The object that renames or replaces a pool may be too new for the cache.
        await manager.client.refresh((pool_kind, MACHINE_POOL), [namespace])
    wanted = {Key(NAMESPACE, "", namespace)}
    wanted |= {Key(pool_kind, namespace, name) for name in query.pools}
    fresh = {key}
    # What is read can change which objects belong to the cluster.
    while unread := (wanted | _members(manager, key)) - fresh:
        await manager.client.read_each(unread, content=True)
        fresh |= unread


def _finalizers(manager: Manager, key: Key) -> list[edits.Patch]:
    scope = manager.scope(key)
    verified = verification.needed(manager.store, scope.members, datetime.now(UTC))
    return edits.combined(metadata_patches.needed(scope) + verified)


def _members(manager: Manager, key: Key) -> set[Key]:
    scope = manager.scope(key)
    clusters = map(key_of, manager.store.by_index(key, CLUSTER))
    named = grouping.named_cluster(scope.control_plane) if scope.control_plane else None
    operations = scope.desired.primary.operations if scope.desired else ()
    unfinished = (Key(OPERATION, key.namespace, o.name) for o in operations if not o.failed)
    referred = filter(None, [named, grouping.managed_cluster_key(scope.cluster)])
    inputs = (each for each in scope.inputs if manager.settings.watches(each.namespace))
    return {*map(key_of, scope.members), *clusters, *referred, *unfinished, *inputs}
