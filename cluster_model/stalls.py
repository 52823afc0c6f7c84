"""Remembering that a part is stalled, so that it stays Stalled until a try succeeds."""

import re
from collections.abc import Mapping

from cluster_model.calls import ReportedStall
from cluster_model.desired import Desired
from cluster_model.facts import Facts
from cluster_model.verdicts import Stall
from cluster_model.wire import digest

RETRYING = " Trying again: "
_ADDED_BY_STATUS = re.compile(rf"({RETRYING}.*)? \(since [^()]*\)$", re.S)


def basis(desired: Desired, uid: str) -> str:
    """An edit to the part, or a request to retry, ends its stall."""
    return digest([desired.parts[uid].digest, desired.control_plane.retry])


def current(facts: Facts, uid: str) -> Stall | None:
    """The part's remembered stall, unless it has been edited or the failed step has succeeded."""
    stall = facts.stalls.get(uid)
    if stall is None or facts.desired is None or stall.basis != basis(facts.desired, uid):
        return None
    setback = facts.setbacks.get(stall.lane)
    return stall if not stall.lane or (setback and not setback.failure.progressed) else None


def inherit(facts: Facts, reported: Mapping[str, ReportedStall]) -> None:
    """Take over the stalls that an earlier workflow left in status."""
    assert facts.desired is not None
    for uid, part in facts.desired.parts.items():
        if (stall := reported.get(uid)) and stall.digest == part.digest:
            facts.stalls[uid] = Stall(
                reason=stall.reason,
                message=_ADDED_BY_STATUS.sub(".", stall.message),
                basis=basis(facts.desired, uid),
            )


def end_inherited(facts: Facts, pool_uid: str | None) -> None:
    """Status does not say which step failed, so any operation that succeeds ends the stall."""
    uid = pool_uid or facts.key.uid
    if (stall := facts.stalls.get(uid)) and not stall.lane:
        del facts.stalls[uid]
