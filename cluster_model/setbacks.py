"""When to try again after a failure, and when to tell a person."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from pydantic import Field

from cluster_model.failure import Failure, Remedy
from cluster_model.verdicts import Verdict, busy, stalled
from cluster_model.wire import Wire

_SHORTEST_DELAY = 0.25


@dataclass(frozen=True)
class _Backoff:
    first: float
    longest: float
    stalls_at: int
    """The number of failures in a row that makes it a person's business."""


_BACKOFF = {
    Remedy.REREAD: _Backoff(2, 60, 180),
    Remedy.RETRY: _Backoff(2, 120, 15),
    Remedy.PATIENCE: _Backoff(20, 300, 5),
    Remedy.PERSON: _Backoff(60, 600, 1),
    Remedy.SPEC: _Backoff(600, 1800, 1),
}


class Setback(Wire):
    failure: Failure
    basis: str
    """What the failed step was planned from. Once that changes, the next try is a first try."""
    count: int
    """Of failures in a row."""
    retry_at: datetime
    counts: dict[Remedy, int] = Field(default_factory=dict)
    """Each class of error has its own back-off and its own limit."""
    first_at: datetime | None = None

    @classmethod
    def after(
        cls, previous: Self | None, failure: Failure, basis: str, now: datetime, speed: float
    ) -> Self:
        if previous and (previous.basis != basis or failure.progressed):
            previous = None
        counts = dict(previous.counts) if previous else {}
        count = counts[failure.remedy] = counts.get(failure.remedy, 0) + 1
        backoff = _BACKOFF[failure.remedy]
        delay = min(backoff.first * 2 ** min(count - 1, 16), backoff.longest) / speed
        delay = max(delay, failure.retry_after, _SHORTEST_DELAY)
        if previous and previous.is_stalled and not _stalls(failure.remedy, count):
            failure = previous.failure  # That is still what a person has to fix.
        return cls(
            failure=failure,
            basis=basis,
            count=sum(counts.values()),
            counts=counts,
            first_at=previous.first_at if previous else now,
            retry_at=now + timedelta(seconds=delay),
        )

    @property
    def is_stalled(self) -> bool:
        return _stalls(self.failure.remedy, self.counts.get(self.failure.remedy, self.count))

    def verdict(self, summary: str) -> Verdict:
        reason = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9]", "", self.failure.code) or "Failed"
        if self.is_stalled:
            return stalled(reason, f"{summary} failed{self._how_often()}. {self.failure}")
        return busy(reason, f"{summary} will be tried again. {self.failure}")

    def _how_often(self) -> str:
        conflicts = 0 if self.failure.remedy is Remedy.REREAD else self.counts.get(Remedy.REREAD, 0)
        failures = self.count - conflicts
        if failures < 2 or self.first_at is None:
            return ""
        return f" {failures} times since {self.first_at:%Y-%m-%dT%H:%M:%SZ}"


def _stalls(remedy: Remedy, count: int) -> bool:
    return count >= _BACKOFF[remedy].stalls_at
