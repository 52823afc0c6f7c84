"""What the planner concludes about one thing. Conditions are made from these and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from cluster_model.desired import Problem
from cluster_model.wire import Wire


class State(IntEnum):
    """In rising order of what a reader most needs to hear."""

    DONE = 0
    BUSY = 1
    """Not finished. That includes having failed in a way that another try may cure."""
    AWAITED = 2
    """Something is missing from Kubernetes. If it stays so, this becomes STALLED."""
    HELD = 3
    """Paused or stopped on purpose."""
    STALLED = 4
    """A person must act."""


@dataclass(frozen=True)
class Verdict:
    state: State
    reason: str
    message: str = ""
    failed_lane: str = field(default="", compare=False)
    """The lane of the step whose failure this reports."""

    @property
    def is_done(self) -> bool:
        return self.state is State.DONE


class Stall(Wire):
    """A part's stall, remembered so that it stands while the step is tried again."""

    reason: str
    message: str
    basis: str
    lane: str = ""
    """Of the step that failed, if that is known."""
    condition: str = ""


def done(reason: str = "Succeeded", message: str = "") -> Verdict:
    return Verdict(State.DONE, reason, message)


def busy(reason: str, message: str) -> Verdict:
    return Verdict(State.BUSY, reason, message)


def stalled(reason: str, message: str) -> Verdict:
    return Verdict(State.STALLED, reason, message)


def of_problems(problems: Iterable[Problem]) -> Verdict:
    ordered = sorted(problems, key=lambda problem: problem.awaited)
    state = State.AWAITED if ordered[0].awaited else State.STALLED
    return Verdict(state, ordered[0].reason, " ".join(problem.message for problem in ordered))


def worst(verdicts: Iterable[Verdict], otherwise: Verdict | None = None) -> Verdict:
    """The first of the most pressing."""
    return max(verdicts, key=lambda verdict: verdict.state, default=otherwise or done())
