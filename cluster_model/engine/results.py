"""The planner's result for one resource or phase. Status conditions are derived from these."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from cluster_model.contract.desired import AWAITING_EXPORT, Problem
from cluster_model.contract.gates import HELD
from cluster_model.wire import Wire


class Status(IntEnum):
    """In rising order of severity."""

    DONE = 0
    IN_PROGRESS = 1
    """Not finished. That includes a failure that will be retried."""
    MISSING_OBJECT = 2
    """Waiting for an object, or an edit, that may be about to be applied.

    After a grace period, this becomes STALLED.
    """
    SUSPENDED = 3
    """Not being reconciled: paused, stopped, held by a change policy, or deleted in Azure while
    drift is only reported."""
    STALLED = 4
    """A person must act."""


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str
    message: str = ""
    failed_key: str = field(default="", compare=False)
    """The key of the step whose failure this reports."""
    is_waiting: bool = field(default=False, compare=False)
    """It only waits for other work, which has a result of its own."""
    retried: tuple[str, str] | None = field(default=None, compare=False)
    """If the message quotes a failure that is retried: its reason, and the message without it."""

    @property
    def is_done(self) -> bool:
        return self.status is Status.DONE


Blocker = Result | None
"""A result to stop at and report, or None to continue."""


class Stall(Wire):
    """A part's stall, remembered so that it stays Stalled while the step is retried."""

    reason: str
    message: str
    input_hash: str
    key: str = ""
    """The key of the step that failed, if that is known."""
    condition: str = ""


def done(reason: str = "Succeeded", message: str = "") -> Result:
    return Result(Status.DONE, reason, message)


def in_progress(reason: str, message: str) -> Result:
    return Result(Status.IN_PROGRESS, reason, message)


def waiting(reason: str, message: str, status: Status = Status.IN_PROGRESS) -> Result:
    return Result(status, reason, message, is_waiting=True)


def waiting_for(cause: Result, reason: str, message: str) -> Result:
    """Returns a wait for other work. If that cannot end by itself, the wait has its status."""
    if cause.status <= Status.IN_PROGRESS or cause.reason == HELD:
        return waiting(reason, message)
    return waiting(reason, f"{message}: {cause.message}", cause.status)


def stalled(reason: str, message: str) -> Result:
    return Result(Status.STALLED, reason, message)


def held(message: str = "") -> Result:
    return Result(Status.SUSPENDED, HELD, message)


def from_problems(problems: Iterable[Problem]) -> Result:
    ordered = sorted(problems, key=lambda each: (each.awaited, each.reason == AWAITING_EXPORT))
    reason, message = ordered[0].reason, " ".join(problem.message for problem in ordered)
    if reason == AWAITING_EXPORT:
        return in_progress(reason, message)
    return Result(Status.MISSING_OBJECT if ordered[0].awaited else Status.STALLED, reason, message)


def worst(results: Iterable[Result], otherwise: Result | None = None) -> Result:
    """Returns the first result with the most severe status. Work in progress outranks a hold."""

    def severity(result: Result) -> float:
        return Status.IN_PROGRESS - 0.5 if result.reason == HELD else result.status

    return max(results, key=severity, default=otherwise or done())


def worst_cause(results: Iterable[Result]) -> Result:
    """Like `worst`, but prefers a result to one of the same status that only waits for it."""
    return worst(sorted(results, key=lambda result: result.is_waiting))


def unless_done(*results: Result | None) -> Blocker:
    """Blocks with the `worst` of the results, unless that is DONE."""
    result = worst(filter(None, results))
    return None if result.is_done else result


def in_order(*phases: Callable[[], Blocker]) -> Blocker:
    """Plans the phases one after another, and stops at the first that blocks."""
    return next(filter(None, (phase() for phase in phases)), None)
