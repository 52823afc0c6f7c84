"""Schedules drift checks, which are more frequent for a resource that is stalled or suspended."""

from collections.abc import Iterable, Sequence

from cluster_model.contract import calls
from cluster_model.contract.gates import HELD
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Status
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from cluster_model.resources.refs import Ref

_RECHECK_SECONDS_WHEN_STALLED = 300


def statuses_of(results: Iterable[Result | None]) -> set[Status]:
    """Returns their statuses. A change policy's hold is left out, since no read can end it."""
    return {result.status for result in results if result and result.reason != HELD}


def check(
    ctx: PlanBuilder,
    refs: Sequence[Ref],
    statuses: set[Status],
    *,
    step_key: str = MAIN_READ_KEY,
    checks_per_read: float = 1,
    nodes: Sequence[calls.NodeQuery] = (),
    with_timer: bool = False,
) -> None:
    """Schedules the next drift check of resources whose results have these statuses.

    What is stalled or suspended is read again even with drift checks off, to detect a fix. A stall
    keeps a timer, since its fix may be one that no reading shows, such as more quota.
    """
    every = ctx.drift_check_seconds * checks_per_read
    if statuses & {Status.SUSPENDED, Status.STALLED}:
        every = min(every or float("inf"), ctx.azure_time(_RECHECK_SECONDS_WHEN_STALLED))
    with_timer |= Status.STALLED in statuses
    refresh.check_for_drift(ctx, refs, every, step_key, nodes, with_timer=with_timer)
