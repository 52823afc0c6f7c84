"""Catches exceptions in a planner: the affected part is Stalled, and the others continue."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, stalled

T = TypeVar("T")


def contained(ctx: PlanBuilder, subject: str, plan: Callable[[], T]) -> T | Result:
    """Runs `plan`. If it raises, its steps and its changes to the ledger are dropped."""
    steps, ledger, entries = len(ctx.plan.steps), ctx.plan.ledger, dict(ctx.plan.ledger.entries)
    try:
        return plan()
    except Exception as error:
        del ctx.plan.steps[steps:]
        ctx.plan.ledger = ledger.model_copy(update={"entries": entries})
        # The exception's text is left out of status, since it could contain any value.
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        place = f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"
        return stalled(
            "InternalError",
            f"Planning {subject} failed with {type(error).__name__} in {place}, so it is not "
            "being changed. Report this as a bug. Undoing the last edit may avoid it.",
        )
