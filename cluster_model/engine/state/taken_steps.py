"""Notes the steps that belong in a cluster's history, until a report carries them."""

from cluster_model.contract import calls
from cluster_model.contract.desired import Desired
from cluster_model.contract.failure import Failure
from cluster_model.contract.machine_calls import DeleteMachines
from cluster_model.contract.report import Cause, TakenStep
from cluster_model.engine.state.cluster_state import ClusterState, Running
from cluster_model.engine.steps import Action, Plan, Step
from cluster_model.wire import Wire, digest
from cluster_model.wording import abridged

_MAX_UNPUBLISHED = 100
_CAUSES: dict[Action | None, Cause] = {
    Action.CREATE: Cause.SPEC,
    Action.CLAIM: Cause.SPEC,
    Action.UPDATE: Cause.SPEC,
    Action.SCALE: Cause.COUNT,
    Action.UPGRADE: Cause.VERSION,
    Action.START: Cause.POWER,
    Action.STOP: Cause.POWER,
    Action.UPGRADE_NODE_IMAGE: Cause.OPERATION,
    Action.ROTATE_CERTIFICATES: Cause.OPERATION,
}


def note_missing(state: ClusterState, plan: Plan) -> None:
    """Records the resources that were deleted in Azure, until the cluster has converged.

    Only the first plan after a resource has vanished can tell its re-creation from an edit.
    """
    if not plan.since:
        state.found_missing.clear()
    state.found_missing.update({each.resource: True for each in plan.drift if each.is_gone})


def record(state: ClusterState, running: Running, outcome: Wire) -> None:
    """Adds a finished step to the history, if it changed something or has stalled.

    Call it once the outcome has been applied to the state.
    """
    step = running.step
    if not isinstance(step.call, calls.Submit | calls.Drain | DeleteMachines) or not state.desired:
        return
    backoff = state.backoffs.get(step.key) if isinstance(outcome, Failure) else None
    stall = backoff.reason if backoff and backoff.is_stalled else ""
    # A failed write counts once it stalls, since until then it is only a delay.
    is_sent = isinstance(outcome, calls.Submitted) and (outcome.sent or outcome.repeated)
    if not (is_sent or stall if step.is_write else step.needs_permit):
        return
    is_repair = _repairs_drift(state, step)
    taken = TakenStep(
        summary=_summary(step) + (" (drift)" if is_repair else ""),
        time=running.since,
        step_class=step.call.permit.step_class if step.call.permit else None,
        pool_uid=step.pool_uid,
        cause=None if is_repair else _CAUSES.get(step.action),
        edit=edit_digest(state.desired),
        stall=stall,
    )
    others = [each for each in state.taken_steps if each.summary != taken.summary]
    state.taken_steps = [*others, taken][-_MAX_UNPUBLISHED:]


def edit_digest(desired: Desired) -> str:
    """Identifies what is declared. A retry, a pause, a credential or an admission is no edit."""
    bodies = {resource.ref.key: resource.body for resource in desired.resources.values()}
    parts = {uid: [part.version, part.deleting] for uid, part in desired.parts.items()}
    return digest([bodies, parts, desired.primary.power], 8)


def _summary(step: Step) -> str:
    """Returns the step's summary with its fields. Values are left out, as one may be a password."""
    fields = [change.field for change in step.changes]
    if step.action in (Action.SCALE, Action.UPGRADE) and len(fields) == 1:
        fields = []  # The summary says it already.
    return f"{step.summary}: {abridged(fields)}" if fields else step.summary


def _repairs_drift(state: ClusterState, step: Step) -> bool:
    if step.action is Action.CREATE and isinstance(step.call, calls.Submit):
        return str(step.call.ref) in state.found_missing
    return bool(step.changes) and all(change.drift for change in step.changes)
