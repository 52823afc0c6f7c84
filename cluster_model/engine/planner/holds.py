"""Reports the steps that a change policy holds, and the parts that wait for them."""

from cluster_model.contract.gates import HELD, PendingChange
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Status, held
from cluster_model.engine.state import intent
from cluster_model.engine.steps import Step
from cluster_model.wording import abridged


def report(ctx: PlanBuilder) -> None:
    """Sets `Plan.change`, and gives each part with held work a result that says so."""
    if ctx.desired.gate is None:
        return
    plan, active = ctx.plan, [*ctx.plan.steps, *ctx.state.running_steps()]
    running = bool(ctx.state.operations) or any(s.is_wait or s.needs_permit for s in active)
    summaries: dict[str, list[str]] = {}
    for work, step in ctx.gated.values():
        if step.held:
            subject = ctx.pool_uid(work.ref) or plan.subjects.get(work.ref.key)
            subject = subject or work.ref.type.condition
            summaries.setdefault(subject, []).append(step.summary)
    everything = [summary for each in summaries.values() for summary in each]

    def shown(subject: str, result: Result) -> Result:
        if result.reason == HELD or (result.is_done and subject in summaries):
            return _held(summaries.get(subject, everything))
        # Such a wait has a deadline, which must not run while nothing may happen.
        is_blocked = result.status is Status.IN_PROGRESS and result.is_waiting
        return _held(everything) if is_blocked and everything and not running else result

    plan.overall = plan.overall and shown("", plan.overall)
    plan.parts = {subject: shown(subject, result) for subject, result in plan.parts.items()}
    plan.pools = {subject: shown(subject, result) for subject, result in plan.pools.items()}
    results = (*plan.parts.values(), *plan.pools.values())
    is_busy = running or any(map(_may_reveal_work, active))
    is_busy |= any(result.status is Status.IN_PROGRESS for result in results)
    is_invalid = any(pool.problems and not pool.deleting for pool in ctx.desired.pools.values())
    plan.change = PendingChange(
        steps=tuple(step for _, step in ctx.gated.values()),
        admitted=ctx.desired.gate.admitted,
        complete=not (is_busy or is_invalid) and (not plan.overall or plan.overall.reason == HELD),
        running=running,
    )


def _may_reveal_work(step: Step) -> bool:
    query = intent.query_of(step)
    return bool(query.writes) if query else not step.is_refresh


def _held(summaries: list[str]) -> Result:
    return held(f"Held by a change policy: {abridged(summaries, separator='; ')}")
