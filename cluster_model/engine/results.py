"""What the planner concludes about one thing. Conditions are made from these and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from cluster_model.contract.desired import Problem
from cluster_model.wire import Wire


class Status(IntEnum):
    """In rising order of what a reader most needs to hear."""

    DONE = 0
    IN_PROGRESS = 1
    """Not finished. That includes having failed in a way that another try may cure."""
    MISSING_OBJECT = 2
    """Something is missing from Kubernetes. If it stays so, this becomes STALLED."""
    SUSPENDED = 3
    """Paused or stopped on purpose."""
    STALLED = 4
    """A person must act."""


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str
    message: str = ""
    failed_key: str = field(default="", compare=False)
    """The lane of the step whose failure this reports."""

    @property
    def is_done(self) -> bool:
        return self.status is Status.DONE


class Stall(Wire):
    """A part's stall, remembered so that it stands while the step is tried again."""

    reason: str
    message: str
    input_hash: str
    key: str = ""
    """Of the step that failed, if that is known."""
    condition: str = ""


def done(reason: str = "Succeeded", message: str = "") -> Result:
    return Result(Status.DONE, reason, message)


def in_progress(reason: str, message: str) -> Result:
    return Result(Status.IN_PROGRESS, reason, message)


def stalled(reason: str, message: str) -> Result:
    return Result(Status.STALLED, reason, message)


def from_problems(problems: Iterable[Problem]) -> Result:
    ordered = sorted(problems, key=lambda problem: problem.awaited)
    state = Status.MISSING_OBJECT if ordered[0].awaited else Status.STALLED
    return Result(state, ordered[0].reason, " ".join(problem.message for problem in ordered))


def worst(results: Iterable[Result], otherwise: Result | None = None) -> Result:
    """The first of the most pressing."""
    return max(results, key=lambda result: result.status, default=otherwise or done())
