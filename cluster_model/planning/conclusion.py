"""Finishes a plan's verdicts: dates them, keeps stalls through retries, and applies deadlines."""

from dataclasses import replace
from datetime import timedelta

from cluster_model import conditions, live, stalls
from cluster_model.planning import pools
from cluster_model.planning.draft import Draft
from cluster_model.steps import Action, subject
from cluster_model.verdicts import Stall, State, Verdict, stalled

_GRACE = timedelta(seconds=10)
"""How long something may be missing from Kubernetes before it counts as a stall."""
_DEADLINE_HOURS = 3
_LONG_DEADLINE_HOURS = 24
_MAY_ROLL_NODES = (Action.UPGRADE.reason, Action.RECOVER.reason, Action.UPDATE.reason)
"""These take a time that grows with the pool, and so does whatever waits for them."""
_NO_DEADLINE = ("Draining", "DrainUnfinished")
"""A drain that stops making progress fails by itself."""


def conclude(d: Draft) -> None:
    plan, own_uid = d.plan, d.desired.key.uid
    for uid, pool in d.desired.pools.items():
        verdict = plan.pools.get(uid) or pools.without_a_cluster(d, pool)
        plan.pools[uid] = _dated(d, uid, _keep_stalled(d, uid, {uid: verdict})[uid], uid)
    if plan.overall:
        plan.overall = _keep_stalled(d, own_uid, {conditions.READY: plan.overall})[conditions.READY]
    else:
        plan.parts = _keep_stalled(d, own_uid, plan.parts)
    for condition, verdict in plan.parts.items():
        plan.parts[condition] = _dated(d, condition, verdict)
    if plan.overall:
        plan.overall = _dated(d, conditions.READY, plan.overall)
    if not plan.since and d.spec.cluster and not live.is_stopped(d.body(d.spec.cluster.ref)):
        d.note("Ready", f"Cluster {d.spec.cluster_name} and its pools are Ready")
    for drift in plan.drift[:20]:
        d.note("Drift", str(drift))


def _keep_stalled(d: Draft, uid: str, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """Returns one part's verdicts, still stalled if all that has changed is that a retry runs."""
    for owner, verdict in verdicts.items():
        if verdict.state is State.STALLED and verdict.failed_lane:
            d.plan.stalls[uid] = Stall(
                reason=verdict.reason,
                message=verdict.message,
                basis=stalls.basis(d.desired, uid),
                lane=verdict.failed_lane,
                condition=owner,
            )
            return verdicts
    stall = stalls.current(d.facts, uid)
    busy = [owner for owner, verdict in verdicts.items() if verdict.state is State.BUSY]
    if not stall or not busy or any(verdict.state > State.BUSY for verdict in verdicts.values()):
        return verdicts
    d.plan.stalls[uid] = stall
    owner = stall.condition if stall.condition in busy else busy[0]
    message = f"{stall.message}{stalls.RETRYING}{verdicts[owner].message}"
    return verdicts | {owner: stalled(stall.reason, message)}


def _dated(d: Draft, owner: str, verdict: Verdict, pool_uid: str | None = None) -> Verdict:
    if verdict.is_done:
        return verdict
    key = subject(owner, verdict)
    since = d.plan.since[key] = d.facts.since.get(key, d.now)
    if verdict.state is State.AWAITED:
        if d.now < since + _GRACE:
            d.wake(since + _GRACE)
            return verdict
        verdict = replace(verdict, state=State.STALLED)
    elif verdict.state is State.BUSY and (hours := _deadline_hours(verdict.reason)):
        deadline = since + timedelta(hours=hours)
        if d.now >= deadline:
            message = (
                f"{verdict.message.rstrip('. ')}. This has lasted over {hours} hours. "
                "Check the resource's activity log in Azure, and the workflow's pending steps."
            )
            verdict = stalled(verdict.reason, message)
        elif not (d.plan.steps or d.facts.running):
            d.wake(deadline)  # A step that runs ends within minutes, and leads to a new plan.
    if verdict.state is State.STALLED:
        d.note(verdict.reason, verdict.message, warning=True, pool_uid=pool_uid)
    return verdict


def _deadline_hours(reason: str) -> int | None:
    """How long work that should end by itself may take. In real time, whatever Azure's speed."""
    if reason in _NO_DEADLINE:
        return None
    is_long = reason in _MAY_ROLL_NODES or reason.startswith("WaitingFor")
    return _LONG_DEADLINE_HOURS if is_long else _DEADLINE_HOURS
