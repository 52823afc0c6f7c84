"""When to try again after a failure, and when to tell a person."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from cluster_model.failure import Failure, Remedy
from cluster_model.verdicts import Verdict, busy, stalled
from cluster_model.wire import Wire

_SHORTEST_DELAY = 0.25


@dataclass(frozen=True)
class _Backoff:
    first: float
    longest: float
    stalls_at: int | None
    """The number of failures in a row that makes it a person's business."""


_BACKOFF = {
    Remedy.REREAD: _Backoff(2, 60, None),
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
    retry_at: datetime

    @classmethod
    def after(
        cls, previous: Self | None, failure: Failure, basis: str, now: datetime, speed: float
    ) -> Self:
        if previous and previous.failure.remedy is Remedy.REREAD is not failure.remedy:
            previous = None  # Being overtaken was no try at all.
        if failure.progressed:
            previous = None
        count = previous.count + 1 if previous and previous.basis == basis else 1
        backoff = _BACKOFF[failure.remedy]
        delay = min(backoff.first * 2 ** min(count - 1, 16), backoff.longest) / speed
        delay = max(delay, failure.retry_after, _SHORTEST_DELAY)
        return cls(
            failure=failure, basis=basis, count=count, retry_at=now + timedelta(seconds=delay)
        )

    @property
    def is_stalled(self) -> bool:
        limit = _BACKOFF[self.failure.remedy].stalls_at
        return limit is not None and self.count >= limit

    def verdict(self, summary: str) -> Verdict:
        reason = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9]", "", self.failure.code) or "Failed"
        if self.is_stalled:
            return stalled(reason, f"{summary} failed. {self.failure}")
        return busy(reason, f"{summary} will be tried again. {self.failure}")
