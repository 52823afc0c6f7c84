"""The conditions and fields that the status of every kind has."""

from collections.abc import Iterable
from typing import Literal

from cluster_model.contract import bridge_calls, conditions, kstatus
from cluster_model.contract.report import Activity, Condition
from cluster_model.engine.results import Result, Status
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan, since_key

MAX_DRIFT = 50
NOT_CHECKED = "Not checked. See the Ready condition for the reason"
_SEVERITY: dict[Status, Literal["Info", "Error"]] = {Status.STALLED: "Error"}


def severity(result: Result) -> tuple[Status, bool]:
    """A sort key. Of two results with the same status, one that only waits is the less severe."""
    return result.status, not result.is_waiting


def own_results(plan: Plan) -> list[tuple[str, Result]]:
    """Returns each result with its subject, other than those of the pools."""
    return [(conditions.READY, plan.overall)] if plan.overall else list(plan.parts.items())


def ready(plan: Plan, subject: str, result: Result) -> Iterable[Condition]:
    return kstatus.from_ready(
        condition(plan, conditions.READY, subject, result),
        reconciling=result.status in (Status.IN_PROGRESS, Status.MISSING_OBJECT),
        stalled=result.status is Status.STALLED,
    )


def condition(plan: Plan, name: str, subject: str, result: Result) -> Condition:
    if result.is_done:
        return Condition(type=name, status="True", reason=result.reason, message=result.message)
    since = plan.since[since_key(subject, result)]
    return Condition(
        type=name,
        status="False",
        reason=result.reason,
        message=f"{result.message.rstrip('. ')} (since {since:%Y-%m-%dT%H:%M:%SZ})",
        severity=_SEVERITY.get(result.status, "Info"),
    )


def not_checked(name: str) -> Condition:
    return Condition(type=name, status="Unknown", reason="Waiting", message=NOT_CHECKED)


def paused(state: ClusterState, is_paused: bool) -> Condition:
    """Returns the Paused condition. It is True once no write is being sent, so a move is safe."""
    if not is_paused:
        return Condition(type=conditions.PAUSED, status="False", reason="NotPaused")
    if any(
        step.is_write or step.signature is bridge_calls.SAVE_LEDGER
        for step in state.running_steps()
    ):
        return Condition(type=conditions.PAUSED, status="False", reason="Pausing")
    return Condition(type=conditions.PAUSED, status="True", reason="Paused")


def in_sync(plan: Plan) -> Condition:
    if not plan.drift:
        return Condition(type=conditions.IN_SYNC, status="True", reason="NoDrift")
    return Condition(
        type=conditions.IN_SYNC,
        status="False",
        reason="Drifted" if any(drift.field for drift in plan.drift) else "UndeclaredPool",
        severity="Warning",
        message="; ".join(map(str, plan.drift[:10])),
    )


def activities(plan: Plan, results: Iterable[tuple[str, Result]]) -> list[Activity]:
    open_ = {
        result.message: plan.since[since_key(subject, result)]
        for subject, result in results
        if not result.is_done
    }
    return [Activity(summary=message, since=since) for message, since in open_.items()]
