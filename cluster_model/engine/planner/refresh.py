"""Schedules reads from Azure: at the start, after an edit or a failure, and for drift checks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

from cluster_model.contract import calls
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, in_progress
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from cluster_model.engine.steps import PlannedCheck, Step
from cluster_model.resources.refs import Ref
from cluster_model.wire import digest

SLOW_PASSES = 12
"""What no list shows is read in one pass of this many."""
_JITTER = 0.2

Call = TypeVar("Call", bound=calls.AzureCall)


def read(ctx: PlanBuilder, refs: Sequence[Ref], step_key: str = MAIN_READ_KEY) -> Blocker:
    """Reads what is unread or stale. Blocks if there is no reading yet, or the read has stalled.

    Planning goes on from a stale reading while the new one is fetched. That is safe, since
    every write first checks that its resource is still as the plan saw it.
    """
    known = all(ref.key in ctx.state.bodies for ref in refs)
    if known and not any(ref.key in ctx.state.stale for ref in refs):
        return _stall(ctx, step_key, refs) if step_key in ctx.state.running else None
    step = _step(ctx, step_key, _observe(ctx, refs))
    result = ctx.schedule(step, in_progress("ReadingAzure", f"Reading {_subject(refs)} from Azure"))
    return result if not known or result.status is Status.STALLED else None


def reading(ref: Ref) -> Result:
    """Returns the result to report while the resource is being read."""
    return in_progress("ReadingAzure", f"Reading {ref} from Azure")


def check_for_drift(
    ctx: PlanBuilder,
    refs: Sequence[Ref],
    every: float,
    step_key: str = MAIN_READ_KEY,
    nodes: Sequence[calls.NodeQuery] = (),
    *,
    with_timer: bool = False,
) -> None:
    """Has the resources compared with their last reading every so many seconds. Zero means never.

    The sweep does it if that is frequent enough, unless `with_timer` asks for a plan each time.
    """
    if not every or ctx.spec.paused:
        return
    call = _observe(ctx, refs, nodes, background=True)
    if passes := 0 if with_timer else _passes_within(ctx, every):
        _delegate_read(ctx, step_key, call, passes)
        is_due = False
    else:
        is_due = step_key not in ctx.state.running and _is_old(ctx, step_key, every)
    if is_due or step_key in ctx.state.flagged:
        step = replace(_step(ctx, step_key, call), is_refresh=True)
        ctx.schedule(step, in_progress("ReadingAzure", ""))


def keep_current(
    ctx: PlanBuilder,
    signature: calls.Signature[Call, Any],
    call: Call,
    summary: str,
    *,
    step_key: str,
    within: float,
    check: Call | None = None,
    about: Ref | None = None,
) -> Blocker:
    """Repeats a call within so many seconds of a change in its result. Blocks if that has stalled.

    The sweep makes the call, or `check` if the call can change something. A timer stands in for a
    sweep that is off, or too slow.
    """
    if not (passes := _passes_within(ctx, within)):
        return ctx.refresh_after(
            signature, call, summary, step_key=step_key, after=within, about=about
        )
    if not ctx.is_paused(about):
        ctx.plan.checks.append(PlannedCheck(step_key, signature, check or call, passes))
    if step_key in ctx.state.flagged or ctx.is_refreshing(step_key):
        return ctx.refresh(signature, call, summary, step_key=step_key, about=about)
    return None


def _observe(
    ctx: PlanBuilder,
    refs: Sequence[Ref],
    nodes: Sequence[calls.NodeQuery] = (),
    *,
    background: bool = False,
) -> calls.Observe:
    each = {ref.key: ctx.access_for(ref, background=background) for ref in refs}
    main = each[refs[-1].key]
    others = {key: access for key, access in each.items() if access != main}
    return calls.Observe(access=main, refs=tuple(refs), nodes=tuple(nodes), other_access=others)


def _passes_within(ctx: PlanBuilder, seconds: float) -> int:
    interval = ctx.drift_check_seconds
    return int(round(seconds / interval, 6)) if interval else 0


def _delegate_read(ctx: PlanBuilder, step_key: str, call: calls.Observe, passes: int) -> None:
    """Asks the sweep to compare with Azure's lists, and less often to read what they omit."""
    if step_key in ctx.state.backoffs or any(ref.key not in ctx.state.bodies for ref in call.refs):
        return  # The workflow is reading them itself.
    bodies = call.model_copy(update={"nodes": ()})
    ctx.plan.checks.append(PlannedCheck(step_key, calls.OBSERVE, bodies, passes, from_lists=True))
    if call.nodes or any(ref.type.api.collection for ref in call.refs):
        # A list that is out of date hides a change, so everything is read by itself too.
        ctx.plan.checks.append(PlannedCheck(step_key, calls.OBSERVE, call, passes * SLOW_PASSES))


def _is_old(ctx: PlanBuilder, step_key: str, every: float) -> bool:
    """Whether the last reading is about `every` seconds old. If not, sets the timer for then."""
    if last := ctx.state.read_at.get(step_key):
        spread = int(digest([ctx.state.key.uid, last.isoformat()], 4), 16) / 0xFFFF
        due = last + timedelta(seconds=every * (1 + _JITTER * (2 * spread - 1)))
        if ctx.now < due:
            ctx.wake(due)
            return False
    return True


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
