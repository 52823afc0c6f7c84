"""Asking Kubernetes what is wanted now, and correcting the workflow's state from the answer.

Either side can have been restored from a backup. The ledger's serial number shows when the
workflow is behind, and a generation that has gone down shows when an object is.
"""

from datetime import datetime

from cluster_model.contract import calls, ledger
from cluster_model.contract.desired import Desired, Part
from cluster_model.contract.ledger import Ledger
from cluster_model.engine.state.cluster_state import ClusterState, Confirmation
from cluster_model.engine.steps import Step
from cluster_model.wire import digest

STEP_KEY = "intent"
_NOT_EDITS = {"sources", "paused", "credential", "problems", "missing_pools", "unverified"}
"""The fields of a part that change when other objects are restored, or when it is paused."""


def write_id(step: Step) -> str:
    """Identifies a write together with the Azure reading that it was planned from."""
    expect = step.call.expect if isinstance(step.call, calls.Submit) else step.input_hash
    return digest([step.key, step.summary, expect], 8)


def query(
    state: ClusterState, desired_digest: str, writes: tuple[calls.PlannedWrite, ...] = ()
) -> calls.IntentQuery:
    assert state.desired is not None
    return calls.IntentQuery(
        **state.key.model_dump(),
        digest=desired_digest,
        options=state.desired.options,
        pools=tuple(pool.object_name for pool in state.desired.pools.values()),
        ledger_digest=ledger.fingerprint(state.saved),
        writes=writes,
        recheck=state.ledger_stale,
    )


def confirm(state: ClusterState, asked: calls.IntentQuery, read_at: datetime) -> None:
    writes = tuple(write.id for write in asked.writes)
    state.confirmation = Confirmation(digest=asked.digest, at=read_at, writes=writes)
    state.unused_confirmations += bool(writes)


def use(state: ClusterState, step: Step) -> None:
    """A confirmation covers each named write once, so a retry is confirmed again."""
    if confirmation := state.confirmation:
        used = write_id(step)
        writes = tuple(write for write in confirmation.writes if write != used)
        state.confirmation = confirmation.model_copy(update={"writes": writes})


def start_from(state: ClusterState, stored: Ledger) -> None:
    """Take the ledger as the truth, and forget all that was learned beside an older one."""
    state.ledger = stored
    state.unsent = {key: True for key, entry in stored.entries.items() if entry.unsent}
    for learned in (
        state.bodies,
        state.touched,
        state.stale,
        state.operations,
        state.cached_results,
        state.backoffs,
        state.repeats,
        state.published,
    ):
        learned.clear()


def is_behind(ours: Ledger, stored: Ledger) -> bool:
    never_saved = not ours.serial and not ours.entries
    return stored.serial > ours.serial or (never_saved and bool(stored.owner))


def mark_restored(state: ClusterState, live: Desired, *, older_ledger: bool) -> None:
    """Record the parts whose objects have gone back, so that the guard can hold their steps."""
    assert state.desired is not None and state.ledger is not None
    held, marks = state.desired.parts, {}
    for uid, part in live.parts.items():
        if older_ledger or (uid in held and _went_back(held[uid], part)):
            marks[uid] = _mark(live, part)
    if marks:
        state.ledger = state.ledger.model_copy(update={"restored": state.ledger.restored | marks})


def is_restored(record: Ledger, desired: Desired, uid: str) -> bool:
    """Whether the part is as a restore left it: not edited since, and with no retry requested."""
    if uid not in record.restored:
        return False
    part = desired.parts.get(uid)
    return part is not None and record.restored[uid] == _mark(desired, part)


def _went_back(held: Part, live: Part) -> bool:
    known = {source.uid: source.generation for source in held.sources}
    older = any(source.generation < known.get(source.uid, 0) for source in live.sources)
    return older and held.digest != live.digest


def _mark(desired: Desired, part: Part) -> str:
    declared = part.model_dump(mode="json", exclude=_NOT_EDITS, exclude_defaults=True)
    return digest([declared, desired.control_plane.retry], 8)
