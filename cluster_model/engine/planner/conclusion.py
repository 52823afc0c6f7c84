"""Finishes a plan's verdicts: dates them, keeps stalls through retries, and applies deadlines."""

from dataclasses import replace
from datetime import timedelta

from cluster_model.contract import conditions, kstatus
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Stall, Status, stalled
from cluster_model.engine.state import stalls
from cluster_model.engine.steps import Action, subject
from cluster_model.planning.aks.pools import pool_planner
from cluster_model.resources import live

_DEADLINE_HOURS = 3
_LONG_DEADLINE_HOURS = 24
_MAY_ROLL_NODES = (Action.UPGRADE.reason, Action.RECOVER.reason, Action.UPDATE.reason)
"""These take a time that grows with the pool, and so does whatever waits for them."""
_NO_DEADLINE = ("Draining", "DrainUnfinished")
"""A drain that stops making progress fails by itself."""


def conclude(ctx: PlanBuilder) -> None:
    plan, own_uid = ctx.plan, ctx.desired.key.uid
    for uid, pool in ctx.desired.pools.items():
        result = plan.pools.get(uid) or pool_planner.without_a_cluster(ctx, pool)
        plan.pools[uid] = _dated(ctx, uid, _keep_stalled(ctx, uid, {uid: result})[uid], uid)
    if plan.overall:
        plan.overall = _keep_stalled(ctx, own_uid, {conditions.READY: plan.overall})[
            conditions.READY
        ]
    else:
        plan.parts = _keep_stalled(ctx, own_uid, plan.parts)
    for condition, result in plan.parts.items():
        plan.parts[condition] = _dated(ctx, condition, result)
    if plan.overall:
        plan.overall = _dated(ctx, conditions.READY, plan.overall)
    if not plan.since and ctx.spec.cluster and not live.is_stopped(ctx.body(ctx.spec.cluster.ref)):
        ctx.emit("Ready", f"Cluster {ctx.spec.cluster_name} and its pools are Ready")
    for drift in plan.drift[:20]:
        ctx.emit("Drift", str(drift))


def _keep_stalled(ctx: PlanBuilder, uid: str, results: dict[str, Result]) -> dict[str, Result]:
    """Returns one part's verdicts, still stalled if all that has changed is that a retry runs."""
    for owner, result in results.items():
        if result.status is Status.STALLED and result.failed_key:
            ctx.plan.stalls[uid] = Stall(
                reason=result.reason,
                message=result.message,
                input_hash=stalls.input_hash(ctx.desired, uid),
                key=result.failed_key,
                condition=owner,
            )
            return results
    stall = stalls.current(ctx.state, uid)
    busy = [owner for owner, result in results.items() if result.status is Status.IN_PROGRESS]
    if (
        not stall
        or not busy
        or any(result.status > Status.IN_PROGRESS for result in results.values())
    ):
        return results
    ctx.plan.stalls[uid] = stall
    owner = stall.condition if stall.condition in busy else busy[0]
    message = f"{stall.message}{stalls.RETRYING}{results[owner].message}"
    return results | {owner: stalled(stall.reason, message)}


def _dated(ctx: PlanBuilder, owner: str, result: Result, pool_uid: str | None = None) -> Result:
    if result.is_done:
        return result
    key = subject(owner, result)
    since = ctx.plan.since[key] = ctx.state.since.get(key, ctx.now)
    if result.status is Status.MISSING_OBJECT:
        if ctx.now < since + kstatus.GRACE:
            ctx.wake(since + kstatus.GRACE)
            return result
        result = replace(result, status=Status.STALLED)
    elif result.status is Status.IN_PROGRESS and (hours := _deadline_hours(result.reason)):
        deadline = since + timedelta(hours=hours)
        if ctx.now >= deadline:
            message = (
                f"{result.message.rstrip('. ')}. This has lasted over {hours} hours. "
                "Check the resource's activity log in Azure, and the workflow's pending steps."
            )
            result = stalled(result.reason, message)
        elif not (ctx.plan.steps or ctx.state.running):
            ctx.wake(deadline)  # A step that runs ends within minutes, and leads to a new plan.
    if result.status is Status.STALLED:
        ctx.emit(result.reason, result.message, warning=True, pool_uid=pool_uid)
    return result


def _deadline_hours(reason: str) -> int | None:
    """How long work that should end by itself may take. In real time, whatever Azure's speed."""
    if reason in _NO_DEADLINE:
        return None
    is_long = reason in _MAY_ROLL_NODES or reason.startswith("WaitingFor")
    return _LONG_DEADLINE_HOURS if is_long else _DEADLINE_HOURS
