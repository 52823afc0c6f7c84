"""Remembers that a part is stalled, so that it stays Stalled until a try succeeds."""

import re
from collections.abc import Mapping

from cluster_model.contract.bridge_calls import ReportedStall
from cluster_model.contract.desired import Desired
from cluster_model.engine.results import Stall
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.wire import digest

RETRYING = " Trying again: "
_ADDED_BY_STATUS = re.compile(rf"({RETRYING}.*)? \(since [^()]*\)$", re.S)


def input_hash(desired: Desired, uid: str) -> str:
    """Returns a digest that changes with an edit to the part, or with a retry request."""
    return digest([desired.parts[uid].digest, desired.primary.retry])


def current(state: ClusterState, uid: str) -> Stall | None:
    """Returns the part's stall, unless it has been edited or the failed step has succeeded."""
    stall = state.stalls.get(uid)
    if stall is None or state.desired is None or stall.input_hash != input_hash(state.desired, uid):
        return None
    backoff = state.backoffs.get(stall.key)
    return stall if not stall.key or (backoff and not backoff.failure.progressed) else None


def inherit(state: ClusterState, reported: Mapping[str, ReportedStall]) -> None:
    """Restores the stalls that an earlier workflow left in status."""
    assert state.desired is not None
    for uid, part in state.desired.parts.items():
        if (stall := reported.get(uid)) and stall.digest == part.digest:
            state.stalls[uid] = Stall(
                reason=stall.reason,
                message=_ADDED_BY_STATUS.sub(".", stall.message),
                input_hash=input_hash(state.desired, uid),
            )


def end_inherited(state: ClusterState, pool_uid: str | None) -> None:
    """Clears a stall that was restored from status, once an operation on its part succeeds.

    Status does not say which step failed, so any operation counts.
    """
    uid = pool_uid or state.key.uid
    if (stall := state.stalls.get(uid)) and not stall.key:
        del state.stalls[uid]
