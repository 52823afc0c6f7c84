"""Replaces the runs of other revisions of the workflow, a few at a time.

Each revision has a task queue of its own, so no worker replays another's history. The new run has
the same workflow ID, and starts from the ledger and from Azure. See docs/changing-workflows.md.
"""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime

import structlog

from cluster_model.desired import ClusterKey
from k8s_bridge.dispatch import Run
from k8s_bridge.kinds import CONTROL_PLANE, Key, status_of
from k8s_bridge.world import World
from workflows.interface import REVISION

log = structlog.get_logger()


async def take_over(world: World, runs: Sequence[Run], most: int) -> None:
    """Replaces up to `most` of these runs. Clusters with work to do go first."""
    dispatcher = world.dispatcher
    if not runs or not await dispatcher.has_workers(REVISION):
        return
    # A later revision is left alone, unless its workers have gone in a rollback.
    later = {run.revision for run in runs if run.revision > REVISION}
    served = {revision for revision in later if await dispatcher.has_workers(revision)}
    ours = [run for run in runs if run.revision not in served and _is_signalled(world, run.key)]
    for run in sorted(ours, key=lambda run: _is_at_rest(world, run.key))[:most]:
        await _replace(world, run.key, dispatcher.replaceable_run, "Took over a workflow")


async def restart_stuck(world: World, now: datetime, most: int) -> None:
    """Replaces runs that are idle although they have not answered. Checks up to `most`.

    After a restore of Temporal's database, a worker whose cached copy of a run is ahead of it
    ignores the run's new events.
    """
    suspects = [each for each in world.conversations.values() if each.may_be_stuck(now)]
    for each in suspects[:most]:
        each.checked_at = now
        if await _replace(world, each.key, world.dispatcher.idle_run, "Restarted a stuck workflow"):
            each.restarted_for = each.sent


async def _replace(
    world: World,
    cluster: ClusterKey,
    find_run: Callable[[ClusterKey], Awaitable[str | None]],
    event: str,
) -> bool:
    key, dispatcher = _key(cluster), world.dispatcher
    async with world.locks[key]:
        run_id = await find_run(cluster)
        desired = world.family(key).desired
        if not run_id or not desired or desired.key != cluster:
            return False
        desired = desired.model_copy(update={"options": dispatcher.options})
        await dispatcher.desire(desired, replaces=run_id)
        if conversation := world.conversations.get(key):
            conversation.note_sent(desired.digest)
    log.info(event, cluster=f"{key.namespace}/{key.name}", replaced_run=run_id)
    return True


def _is_signalled(world: World, cluster: ClusterKey) -> bool:
    """Whether this bridge serves the cluster, and has its finalizers in place."""
    conversation = world.conversations.get(_key(cluster))
    return conversation is not None and conversation.key == cluster and bool(conversation.sent)


def _is_at_rest(world: World, cluster: ClusterKey) -> bool:
    status = status_of(world.store.get(_key(cluster)))
    waiting = world.conversations[_key(cluster)].unanswered_since
    return status.get("phase") in ("Ready", "Stopped", "Paused") and not waiting


def _key(cluster: ClusterKey) -> Key:
    return Key(CONTROL_PLANE, cluster.namespace, cluster.name)
