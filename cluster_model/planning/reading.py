"""When to read Azure: at first, after an edit or a failure, and for the drift check."""

from collections.abc import Sequence
from datetime import timedelta

from cluster_model import calls
from cluster_model.planning.draft import Draft
from cluster_model.refs import Ref
from cluster_model.steps import Step
from cluster_model.verdicts import State, Verdict, busy
from cluster_model.wire import digest

MAIN_LANE = "read"
_JITTER = 0.2


def read(d: Draft, refs: Sequence[Ref], lane: str = MAIN_LANE) -> Verdict | None:
    """A verdict while there is nothing to plan from, or reading has stalled.

    Planning goes on from a doubted reading while the new one is fetched. That is safe, since
    every write first checks that its resource is still as the plan saw it.
    """
    known = all(ref.key in d.facts.bodies for ref in refs)
    if known and not any(ref.key in d.facts.doubted for ref in refs):
        return _trouble(d, lane, refs) if lane in d.facts.running else None
    step = _step(d, lane, calls.Observe(access=d.access, refs=tuple(refs)))
    verdict = d.take(step, busy("ReadingAzure", f"Reading {_subject(refs)} from Azure"))
    return verdict if not known or verdict.state is State.STALLED else None


def check(
    d: Draft,
    refs: Sequence[Ref],
    every: float,
    lane: str = MAIN_LANE,
    nodes: Sequence[calls.NodeQuery] = (),
) -> None:
    """Read again once the last reading is about this old. Zero means never."""
    if not every or d.spec.paused or lane in d.facts.running:
        return
    if last := d.facts.read_at.get(lane):
        spread = int(digest([d.facts.key.uid, last.isoformat()], 4), 16) / 0xFFFF
        due = last + timedelta(seconds=every * (1 + _JITTER * (2 * spread - 1)))
        if d.now < due:
            d.wake(due)
            return
    call = calls.Observe(access=d.background_access, refs=tuple(refs), nodes=tuple(nodes))
    d.take(_step(d, lane, call), busy("ReadingAzure", ""))


def _step(d: Draft, lane: str, call: calls.Observe) -> Step:
    subject = _subject(call.refs)
    summary = f"Check {subject} for drift" if call.access.background else f"Read {subject}"
    return Step(lane, calls.OBSERVE, call, summary, d.edition)


def _trouble(d: Draft, lane: str, refs: Sequence[Ref]) -> Verdict | None:
    """A stall stands while the read is tried again."""
    setback = d.facts.setbacks.get(lane)
    if setback and setback.is_stalled and setback.basis == d.edition:
        return setback.verdict(f"Read {_subject(refs)}")
    return None


def _subject(refs: Sequence[Ref]) -> str:
    return str(refs[-1]) + (" and what it rests on" if len(refs) > 1 else "")
