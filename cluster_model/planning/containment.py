"""The last resort against a bug in the planner: stall what it concerns, and carry on."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from cluster_model.planning.draft import Draft
from cluster_model.verdicts import Verdict, stalled

T = TypeVar("T")


def contained(d: Draft, subject: str, plan: Callable[[], T]) -> T | Verdict:
    """Runs `plan`. If it raises, its steps and its changes to the ledger are dropped."""
    steps, ledger, entries = len(d.plan.steps), d.plan.ledger, dict(d.plan.ledger.entries)
    try:
        return plan()
    except Exception as error:
        del d.plan.steps[steps:]
        d.plan.ledger = ledger.model_copy(update={"entries": entries})
        # Not the exception's text, which could quote anything.
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        place = f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"
        return stalled(
            "InternalError",
            f"Planning {subject} failed with {type(error).__name__} in {place}, so it is not "
            "being changed. Report this as a bug. Undoing the last edit may avoid it.",
        )
