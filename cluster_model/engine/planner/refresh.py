"""Schedules reads from Azure: at the start, after an edit or a failure, and for drift checks."""

from collections.abc import Sequence
from datetime import timedelta

from cluster_model.contract import calls
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Status, in_progress
from cluster_model.engine.steps import Step
from cluster_model.resources.refs import Ref
from cluster_model.wire import digest

MAIN_KEY = "read"
_JITTER = 0.2


def read(ctx: PlanBuilder, refs: Sequence[Ref], step_key: str = MAIN_KEY) -> Blocker:
    """Reads what is unread or stale. Blocks if there is no reading yet, or the read has stalled.

    Planning goes on from a stale reading while the new one is fetched. That is safe, since
    every write first checks that its resource is still as the plan saw it.
    """
    known = all(ref.key in ctx.state.bodies for ref in refs)
    if known and not any(ref.key in ctx.state.stale for ref in refs):
        return _stall(ctx, step_key, refs) if step_key in ctx.state.running else None
    step = _step(ctx, step_key, calls.Observe(access=ctx.access, refs=tuple(refs)))
    result = ctx.schedule(step, in_progress("ReadingAzure", f"Reading {_subject(refs)} from Azure"))
    return result if not known or result.status is Status.STALLED else None


def check_for_drift(
    ctx: PlanBuilder,
    refs: Sequence[Ref],
    every: float,
    step_key: str = MAIN_KEY,
    nodes: Sequence[calls.NodeQuery] = (),
) -> None:
    """Checks for drift once the last reading is about `every` seconds old. Zero means never."""
    if not every or ctx.spec.paused or step_key in ctx.state.running:
        return
    if last := ctx.state.read_at.get(step_key):
        spread = int(digest([ctx.state.key.uid, last.isoformat()], 4), 16) / 0xFFFF
        due = last + timedelta(seconds=every * (1 + _JITTER * (2 * spread - 1)))
        if ctx.now < due:
            ctx.wake(due)
            return
    call = calls.Observe(access=ctx.background_access, refs=tuple(refs), nodes=tuple(nodes))
    ctx.schedule(_step(ctx, step_key, call), in_progress("ReadingAzure", ""))


def _step(ctx: PlanBuilder, step_key: str, call: calls.Observe) -> Step:
    subject = _subject(call.refs)
    summary = f"Check {subject} for drift" if call.access.background else f"Read {subject}"
    return Step(step_key, calls.OBSERVE, call, summary, ctx.spec_hash)


def _stall(ctx: PlanBuilder, step_key: str, refs: Sequence[Ref]) -> Blocker:
    """Keeps a stalled read Stalled while it is retried."""
    backoff = ctx.state.backoffs.get(step_key)
    if backoff and backoff.is_stalled and backoff.input_hash == ctx.spec_hash:
        return backoff.result(f"Read {_subject(refs)}")
    return None


def _subject(refs: Sequence[Ref]) -> str:
    return str(refs[-1]) + (" and its dependencies" if len(refs) > 1 else "")
