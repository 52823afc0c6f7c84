"""Answers the guard: reads a cluster's objects past the cache, and says what they ask for."""

from datetime import UTC, datetime

from cluster_model import ledger
from cluster_model.calls import Intent, IntentQuery
from cluster_model.desired import ClusterKey, Desired
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.step_classes import StepClass
from cluster_model.wire import Json
from k8s_bridge import edits, marks, relations, verification
from k8s_bridge.kinds import (
    CLUSTER,
    CONTROL_PLANE,
    MACHINE_POOL,
    NAMESPACE,
    POOL,
    Key,
    annotations_of,
    is_deleting,
    key_of,
)
from k8s_bridge.world import World


def stored_ledger(control_plane: Json, key: ClusterKey) -> ledger.Ledger:
    """One that cannot be read counts as none, so that a running workflow writes its own again."""
    try:
        return ledger.decode(annotations_of(control_plane).get(LEDGER_ANNOTATION), key)
    except ledger.UnreadableLedgerError:
        return ledger.Ledger()


async def answer(
    world: World, query: IntentQuery, other_ledger: ledger.Ledger | None, read_at: datetime
) -> Intent:
    """The control plane was read at `read_at`. `other_ledger` is its ledger, if that differs."""
    if not query.reads_objects and other_ledger is None:
        return Intent(exists=True)
    desired = await _read_desired(world, query)
    if desired is None:
        return Intent(exists=False)
    differs = desired.digest != query.digest
    key = Key(CONTROL_PLANE, query.namespace, query.name)
    if differs and (conversation := world.conversations.get(key)):
        conversation.sent = None  # The workflow no longer holds what was last signalled.
        world.queue.add(key)
    spec = desired.control_plane
    return Intent(
        exists=True,
        going=spec.going or spec.deleting,
        orphan=spec.orphan,
        paused=spec.paused,
        read_at=read_at,
        desired=desired if differs or other_ledger is not None else None,
        ledger=other_ledger,
    )


async def _read_desired(world: World, query: IntentQuery) -> Desired | None:
    namespace = query.namespace
    key = Key(CONTROL_PLANE, namespace, query.name)
    read = {key}
    deletes = any(write.step_class == StepClass.DELETE for write in query.writes)
    if deletes and not is_deleting(world.store.get(key)):
        # The object that renames or replaces a pool may be too new for the cache.
        for kind in (POOL, MACHINE_POOL):
            for obj in await world.gateway.read_all(kind, [namespace]):
                world.store.offer(kind, obj)
    wanted = {Key(NAMESPACE, "", namespace), *(Key(POOL, namespace, name) for name in query.pools)}
    # What is read can change which objects belong to the cluster.
    while unread := (wanted | _members(world, key)) - read:
        await world.gateway.read_each(unread)
        read |= unread
    if query.writes and marks.lacks_finalizer(world.family(key)):
        # The answer may be the first that the workflow hears of a pool.
        await world.gateway.settle(lambda: _finalizers(world, key))
    desired = world.family(key).desired
    if desired is None or desired.key.uid != query.uid:
        return None
    return desired.model_copy(update={"options": query.options})


def _finalizers(world: World, key: Key) -> list[edits.Patch]:
    family = world.family(key)
    verified = verification.needed(world.store, family.members, datetime.now(UTC))
    return edits.combined(marks.needed(family) + verified)


def _members(world: World, key: Key) -> set[Key]:
    family = world.family(key)
    clusters = map(key_of, world.store.mentioning(key, CLUSTER))
    named = relations.named_cluster(family.control_plane) if family.control_plane else None
    return {*map(key_of, family.members), *clusters, *filter(None, [named])}
