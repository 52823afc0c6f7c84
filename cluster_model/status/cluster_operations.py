"""Derives the status of each ClusterOperation from the ledger and the plan."""

from cluster_model.contract import conditions, kstatus
from cluster_model.contract.cluster_operations import ClusterOperation, Phase, Record
from cluster_model.contract.report import Condition, OperationReport
from cluster_model.engine.planner.builder import PAUSED
from cluster_model.engine.results import Result, Status, done, in_progress, stalled, waiting, worst
from cluster_model.engine.state.backoff import reason_for
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan

_AGAIN = "It is not run again. To repeat it, create it under another name."


def reports(state: ClusterState, plan: Plan) -> tuple[OperationReport, ...]:
    assert state.desired is not None
    operations = state.desired.primary.operations
    return tuple(_report(state, plan, each) for each in operations if not each.failed)


def _report(state: ClusterState, plan: Plan, operation: ClusterOperation) -> OperationReport:
    # A final phase cannot be taken back, so it is shown only once the ledger has been saved.
    phase, record = state.saved.phase_of(operation.id), plan.ledger.record_of(operation.id)
    if phase.is_final:
        record = state.saved.record_of(operation.id)
        result = _outcome(operation, phase, record)
    else:
        result = _progress(state, plan, operation)
    ready = Condition(
        type=conditions.READY,
        status="True" if result.is_done else "False",
        reason=result.reason,
        message=result.message,
        severity="" if result.is_done else "Error" if result.status is Status.STALLED else "Info",
    )
    is_stalled = result.status is Status.STALLED
    state_ = kstatus.from_ready(
        ready, reconciling=not (result.is_done or is_stalled), stalled=is_stalled
    )
    return OperationReport(
        uid=operation.uid,
        name=operation.name,
        phase=phase,
        conditions=tuple(state_),
        pools=tuple(target for target in record.targets if target.pool) if record else (),
        started_at=record.started_at if record else None,
        finished_at=record.finished_at if record and phase.is_final else None,
    )


def _outcome(operation: ClusterOperation, phase: Phase, record: Record | None) -> Result:
    make = done if phase is Phase.SUCCEEDED else stalled
    if record is None:
        return make("AlreadyEnded", f"The cluster's ledger shows that it ended earlier. {_AGAIN}")
    message = record.message if record.uid == operation.uid else f"{record.message} {_AGAIN}"
    return make(reason_for(record.reason), message)


def _progress(state: ClusterState, plan: Plan, operation: ClusterOperation) -> Result:
    assert state.desired is not None
    spec = state.desired.primary
    if operation.id in plan.operations and not plan.overall:
        subject, result = plan.operations[operation.id]
        # Its part shows why a wait lasts, and when a deadline has passed.
        part = plan.pools.get(subject) or plan.parts.get(subject)
        applies = part and (result.is_waiting or part.reason == result.reason)
        return part if part and applies and part.status > Status.IN_PROGRESS else result
    if plan.ledger.phase_of(operation.id).is_final and not plan.overall:
        return in_progress("Recording", "Saving the outcome in the cluster's ledger")
    if spec.paused:
        return PAUSED
    cause = plan.overall or worst(plan.parts.values())
    message = f"Waiting for cluster {spec.cluster_name}: {cause.message or cause.reason}"
    status = Status.STALLED if cause.status is Status.STALLED else Status.IN_PROGRESS
    return waiting("WaitingForControlPlane", message, status)
