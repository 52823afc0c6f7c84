"""Finding the last operation among a workflow's activities, and whose time each moment was."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from cluster_model.contract import calls
from cluster_model.wire import Json

SIGNAL = "signal"
AZURE, OURS, WORKLOADS = "azure", "aksflow", "workloads"

_AT_REST = ("Ready", "Stopped", "Paused", "Stalled")
_OWNERS = {calls.WAIT.name: AZURE, calls.DRAIN.name: WORKLOADS}
_BOOKKEEPING = (
    SIGNAL,
    *(
        step.name
        for step in (calls.PUBLISH, calls.LOAD_LEDGER, calls.SAVE_LEDGER, calls.READ_INTENT)
    ),
)
_NO_BREAK = timedelta(seconds=2)


@dataclass(frozen=True)
class Span:
    activity: str
    summary: str
    start: datetime
    end: datetime
    outcome: str


def reaches_back_far_enough(spans: Sequence[Span]) -> bool:
    writes = _writes(spans)
    return bool(writes) and any(index < writes[-1] for index in _rests(spans))


def last_operation(spans: Sequence[Span]) -> Json | None:
    """From the edit or the reading that led to writes, until status next showed rest."""
    if not (writes := _writes(spans)):
        return None
    rests = _rests(spans)
    floor = max((index for index in rests if index < writes[-1]), default=-1)
    last = min((index for index in rests if index > writes[-1]), default=None)
    first = _beginning(spans, floor + 1, min(index for index in writes if index > floor))
    chosen = spans[first : None if last is None else last + 1]
    start = chosen[0].start
    end = max(span.end for span in chosen) if last is None else spans[last].end
    rows = _joined(
        replace(s, end=min(s.end, end)) for s in chosen if s.activity not in _BOOKKEEPING
    )
    rows += [] if last is None else [spans[last]]
    total = (end - start).total_seconds()
    azure = _covered(row for row in rows if row.activity == calls.WAIT.name)
    not_ours = _covered(row for row in rows if row.activity in _OWNERS)
    return {
        "start": start,
        "result": "Running" if last is None else _phase(spans[last]),
        "seconds": round(total, 3),
        "secondsBy": {
            AZURE: round(azure, 3),
            WORKLOADS: round(not_ours - azure, 3),
            OURS: round(total - not_ours, 3),
        },
        "steps": [
            {
                "summary": row.summary,
                "owner": _OWNERS.get(row.activity, OURS),
                "offset": round((row.start - start).total_seconds(), 3),
                "seconds": round((row.end - row.start).total_seconds(), 3),
                "outcome": row.outcome,
            }
            for row in rows
        ],
    }


def _beginning(spans: Sequence[Span], earliest: int, first_write: int) -> int:
    """The first signal since the last drift check, or else whatever led up to the write."""
    before = range(earliest, first_write)
    checked = max((i for i in before if spans[i].summary.endswith(" for drift")), default=-1)
    first = min((i for i in before if i > checked and spans[i].activity == SIGNAL), default=None)
    if first is None:
        first = first_write
        while first > earliest and spans[first].start - spans[first - 1].end < _NO_BREAK:
            first -= 1
    return first


def _writes(spans: Sequence[Span]) -> list[int]:
    return [index for index, span in enumerate(spans) if span.activity == calls.SUBMIT.name]


def _phase(span: Span) -> str:
    return span.summary.rpartition(" ")[2] if span.activity == calls.PUBLISH.name else ""


def _rests(spans: Sequence[Span]) -> list[int]:
    """One pool may be Stalled while Azure still works on another."""
    rests, busy_until = [], None
    for index, span in enumerate(spans):
        if span.activity in (calls.WAIT.name, calls.SUBMIT.name):
            busy_until = max(span.end, busy_until or span.end)
        elif _phase(span) in _AT_REST and (busy_until is None or busy_until <= span.start):
            rests.append(index)
    return rests


def _joined(spans: Iterable[Span]) -> list[Span]:
    """A long wait is several activities, and so is a step that was tried again."""
    rows: list[Span] = []
    latest: dict[str, int] = {}
    for span in spans:
        index = latest.get(span.summary)
        if span.activity == calls.SUBMIT.name:
            latest.clear()
        elif index is not None and span.start - rows[index].end < _NO_BREAK:
            rows[index] = replace(span, start=rows[index].start)
            continue
        latest[span.summary] = len(rows)
        rows.append(span)
    return rows


def _covered(spans: Iterable[Span]) -> float:
    """Seconds during which at least one of them ran."""
    total, reached = timedelta(), None
    for span in sorted(spans, key=lambda span: span.start):
        start = max(span.start, reached or span.start)
        reached = max(span.end, start)
        total += reached - start
    return total.total_seconds()
