"""Finishes a plan's results: adds timestamps and deadlines, and keeps stalls through retries."""

from dataclasses import replace
from datetime import timedelta

from cluster_model.contract import conditions, gates, kstatus
from cluster_model.contract.desired import Pool
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.results import Result, Stall, Status, from_problems, stalled, waiting
from cluster_model.engine.state import stalls
from cluster_model.engine.steps import Action, since_key
from cluster_model.resources import live

_DEADLINE_HOURS = 3
_LONG_DEADLINE_HOURS = 24
_MAY_ROLL_NODES = (
    *(Action.UPGRADE.reason, Action.RECOVER.reason, Action.UPDATE.reason),
    *(Action.UPGRADE_NODE_IMAGE.reason, Action.ROTATE_CERTIFICATES.reason),
)
"""Reasons with the long deadline: their duration grows with the pool, as does a wait for them."""
_NO_DEADLINE = ("Draining", "DrainUnfinished")
"""Reasons with no deadline, since a drain that stops making progress fails by itself."""


def conclude(ctx: PlanBuilder) -> None:
    plan, own_uid = ctx.plan, ctx.desired.key.uid
    for uid, pool in ctx.desired.pools.items():
        result = plan.pools.get(uid) or unplanned_pool(ctx, pool)
        plan.pools[uid] = _timestamped(ctx, uid, _keep_stalled(ctx, uid, {uid: result})[uid], uid)
    if plan.overall:
        (plan.overall,) = _keep_stalled(ctx, own_uid, {conditions.READY: plan.overall}).values()
    else:
        plan.parts = _keep_stalled(ctx, own_uid, plan.parts)
    for condition, result in plan.parts.items():
        plan.parts[condition] = _timestamped(ctx, condition, result)
    if plan.overall:
        plan.overall = _timestamped(ctx, conditions.READY, plan.overall)
    if not plan.since and ctx.spec.cluster and not live.is_stopped(ctx.body(ctx.spec.cluster.ref)):
        ctx.emit("Ready", f"Cluster {ctx.spec.cluster_name} and its pools are Ready")
    if not plan.since and ctx.spec.self_managed:
        ctx.emit("Ready", f"{ctx.desired.key.kind} {ctx.desired.key.name} is Ready")
    for drift in plan.drift[:20]:
        ctx.emit("Drift", str(drift))


def unplanned_pool(ctx: PlanBuilder, pool: Pool) -> Result:
    """Returns the result of a pool that the runbook did not reach."""
    if pool.problems and not ctx.spec.deleting:
        return from_problems(pool.problems)
    overall = ctx.plan.overall
    if overall and (overall is PAUSED or overall.reason == gates.HELD):
        return overall
    why = f": {overall.message}" if overall and overall.status > Status.IN_PROGRESS else ""
    message = f"Waiting for control plane {ctx.desired.key.name}{why}"
    return waiting("WaitingForControlPlane", message)


def _keep_stalled(ctx: PlanBuilder, uid: str, results: dict[str, Result]) -> dict[str, Result]:
    """Returns one part's results, still stalled if all that has changed is that a retry runs."""
    for subject, result in results.items():
        if result.status is Status.STALLED and result.failed_key:
            ctx.plan.stalls[uid] = Stall(
                reason=result.reason,
                message=result.message,
                input_hash=stalls.input_hash(ctx.desired, uid),
                key=result.failed_key,
                condition=subject,
            )
            return results
    stall = stalls.current(ctx.state, uid)
    busy = [subject for subject, result in results.items() if result.status is Status.IN_PROGRESS]
    if (
        not stall
        or not busy
        or any(result.status > Status.IN_PROGRESS for result in results.values())
    ):
        return results
    ctx.plan.stalls[uid] = stall
    subject = stall.condition if stall.condition in busy else busy[0]
    doing, retried = results[subject].message, results[subject].retried
    if retried and retried[0] == stall.reason:
        doing = retried[1]  # The stall's message quotes that failure already.
    message = f"{stall.message}{stalls.RETRYING}{doing}"
    return results | {subject: stalled(stall.reason, message)}


def _timestamped(
    ctx: PlanBuilder, subject: str, result: Result, pool_uid: str | None = None
) -> Result:
    if result.is_done:
        return result
    key = since_key(subject, result)
    since = ctx.plan.since[key] = ctx.state.since.get(key, ctx.now)
    if result.status is Status.MISSING_OBJECT:
        if ctx.now < since + kstatus.GRACE:
            ctx.wake(since + kstatus.GRACE)
            return result
        result = replace(result, status=Status.STALLED)
    elif result.status is Status.IN_PROGRESS and (hours := _deadline_hours(result)):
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


def _deadline_hours(result: Result) -> int | None:
    """Returns how long the work may take before it is Stalled, whatever a simulator's speed."""
    if result.reason in _NO_DEADLINE:
        return None
    is_long = result.reason in _MAY_ROLL_NODES or result.is_waiting
    return _LONG_DEADLINE_HOURS if is_long else _DEADLINE_HOURS
