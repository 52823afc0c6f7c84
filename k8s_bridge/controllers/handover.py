"""Replaces the runs of other revisions of the workflow, a few at a time.

Each revision has a task queue of its own, so no worker replays another's history. The new run has
the same workflow ID, and starts from the ledger and from Azure. See
docs/internals/changing-workflows.md.
"""

from collections.abc import Sequence

import structlog

from cluster_model.contract.desired import ClusterKey
from k8s_bridge.kinds import CONTROL_PLANE, Key, status_of
from k8s_bridge.manager import Manager
from k8s_bridge.temporal.workflow_client import Run
from workflows.interface import REVISION

log = structlog.get_logger()


async def take_over(manager: Manager, runs: Sequence[Run], most: int) -> None:
    """Replaces up to `most` of these runs. Clusters with work to do go first."""
    workflows = manager.workflows
    if not runs or not await workflows.has_workers(REVISION):
        return
    # A later revision is left alone, unless its workers have gone in a rollback.
    later = {run.revision for run in runs if run.revision > REVISION}
    served = {revision for revision in later if await workflows.has_workers(revision)}
    ours = [run for run in runs if run.revision not in served and _is_signalled(manager, run.key)]
    for run in sorted(ours, key=lambda run: _is_at_rest(manager, run.key))[:most]:
        await _replace(manager, run.key)


async def _replace(manager: Manager, cluster: ClusterKey) -> None:
    key, workflows = _key(cluster), manager.workflows
    async with manager.locks[key]:
        run_id = await workflows.replaceable_run(cluster)
        desired = manager.scope(key).desired
        if not run_id or not desired or desired.key != cluster:
            return
        desired = desired.model_copy(update={"options": workflows.options})
        await workflows.desire(desired, replaces=run_id)
        if signal_state := manager.signal_states.get(key):
            signal_state.note_sent(desired.digest)
    log.info("Took over a workflow", cluster=f"{key.namespace}/{key.name}", replaced_run=run_id)


def _is_signalled(manager: Manager, cluster: ClusterKey) -> bool:
    """Whether this bridge serves the cluster, and has its finalizers in place."""
    signal_state = manager.signal_states.get(_key(cluster))
    return signal_state is not None and signal_state.key == cluster and bool(signal_state.sent)


def _is_at_rest(manager: Manager, cluster: ClusterKey) -> bool:
    status = status_of(manager.store.get(_key(cluster)))
    waiting = manager.signal_states[_key(cluster)].unanswered_since
    return status.get("phase") in ("Ready", "Stopped", "Paused") and not waiting


def _key(cluster: ClusterKey) -> Key:
    return Key(CONTROL_PLANE, cluster.namespace, cluster.name)
