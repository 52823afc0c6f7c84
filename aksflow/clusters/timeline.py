"""Finds the last operation in a workflow's activities, and attributes its time to owners."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from cluster_model.contract import bridge_calls, calls
from cluster_model.wire import Json

SIGNAL = "signal"
AZURE, AKSFLOW, WORKLOADS = "azure", "aksflow", "workloads"

_IDLE_PHASES = ("Ready", "Stopped", "Paused", "Stalled")
_OWNERS = {calls.WAIT.name: AZURE, calls.DRAIN.name: WORKLOADS}
_BOOKKEEPING = (
    SIGNAL,
    *(
        step.name
        for step in (
            bridge_calls.PUBLISH,
            bridge_calls.LOAD_LEDGER,
            bridge_calls.SAVE_LEDGER,
            bridge_calls.READ_INTENT,
        )
    ),
)
_MAX_GAP = timedelta(seconds=2)
"""Activities that are closer together than this count as continuous."""


@dataclass(frozen=True)
class Span:
    activity: str
    summary: str
    start: datetime
    end: datetime
    outcome: str
    phase: str = ""
    """The cluster's phase, for a status report. Empty if the report leaves it unchanged."""
    is_drift_check: bool = False


def covers_last_operation(spans: Sequence[Span]) -> bool:
    """Whether the spans go back to a time when the cluster was idle before its last write."""
    writes = _writes(spans)
    return bool(writes) and any(index < writes[-1] for index in _idle_reports(spans))


def last_operation(spans: Sequence[Span]) -> Json | None:
    """The last operation as `timeline -o json` prints it, or None if there was no write.

    It lasts from the edit or the read that led to the writes until the cluster was idle again.
    """
    if not (writes := _writes(spans)):
        return None
    idle = _idle_reports(spans)
    floor = max((index for index in idle if index < writes[-1]), default=-1)
    last = min((index for index in idle if index > writes[-1]), default=None)
    first = _first_index(spans, floor + 1, min(index for index in writes if index > floor))
    chosen = spans[first : None if last is None else last + 1]
    start = chosen[0].start
    end = max(span.end for span in chosen) if last is None else spans[last].end
    rows = _merged(
        replace(s, end=min(s.end, end)) for s in chosen if s.activity not in _BOOKKEEPING
    )
    result = "Running" if last is None else _phases(spans)[last]
    rows += [] if last is None else [replace(spans[last], summary=f"Write status: {result}")]
    total = (end - start).total_seconds()
    azure = _covered(row for row in rows if row.activity == calls.WAIT.name)
    external = _covered(row for row in rows if row.activity in _OWNERS)
    return {
        "start": start,
        "result": result,
        "seconds": round(total, 3),
        "secondsBy": {
            AZURE: round(azure, 3),
            WORKLOADS: round(external - azure, 3),
            AKSFLOW: round(total - external, 3),
        },
        "steps": [
            {
                "summary": row.summary,
                "owner": _OWNERS.get(row.activity, AKSFLOW),
                "offset": round((row.start - start).total_seconds(), 3),
                "seconds": round((row.end - row.start).total_seconds(), 3),
                "outcome": row.outcome,
            }
            for row in rows
        ],
    }


def _first_index(spans: Sequence[Span], earliest: int, first_write: int) -> int:
    """The first signal since the last drift check, or else the first step leading to the write."""
    before = range(earliest, first_write)
    checked = max((i for i in before if spans[i].is_drift_check), default=-1)
    first = min((i for i in before if i > checked and spans[i].activity == SIGNAL), default=None)
    if first is None:
        first = first_write
        while first > earliest and spans[first].start - spans[first - 1].end < _MAX_GAP:
            first -= 1
    return first


def _writes(spans: Sequence[Span]) -> list[int]:
    return [index for index, span in enumerate(spans) if span.activity == calls.SUBMIT.name]


def _phases(spans: Sequence[Span]) -> dict[int, str]:
    """The cluster's phase after each status report, by the report's index."""
    phases, phase = {}, ""
    for index, span in enumerate(spans):
        if span.activity == bridge_calls.PUBLISH.name:
            phase = phases[index] = span.phase or phase
    return phases


def _idle_reports(spans: Sequence[Span]) -> list[int]:
    """The indexes of the reports of an idle phase that were sent while no operation ran.

    The phase alone is not enough: one pool may be Stalled while Azure still works on another.
    """
    phases = _phases(spans)
    idle, busy_until = [], None
    for index, span in enumerate(spans):
        if span.activity in (calls.WAIT.name, calls.SUBMIT.name):
            busy_until = max(span.end, busy_until or span.end)
        elif phases.get(index) in _IDLE_PHASES and (busy_until is None or busy_until <= span.start):
            idle.append(index)
    return idle


def _merged(spans: Iterable[Span]) -> list[Span]:
    """One span for each step. A long wait or a retried step consists of several activities."""
    rows: list[Span] = []
    latest: dict[str, int] = {}
    for span in spans:
        index = latest.get(span.summary)
        if span.activity == calls.SUBMIT.name:
            latest.clear()
        elif index is not None and span.start - rows[index].end < _MAX_GAP:
            rows[index] = replace(span, start=rows[index].start)
            continue
        latest[span.summary] = len(rows)
        rows.append(span)
    return rows


def _covered(spans: Iterable[Span]) -> float:
    """The seconds during which at least one of the spans was running."""
    total, reached = timedelta(), None
    for span in sorted(spans, key=lambda span: span.start):
        start = max(span.start, reached or span.start)
        reached = max(span.end, start)
        total += reached - start
    return total.total_seconds()
