"""Confirms planned writes against the live objects, and detects objects that were restored.

Either side can have been restored from a backup. The ledger's serial number shows when the
workflow is behind, and a generation that has gone down shows when an object is.
"""

from datetime import datetime

from cluster_model.contract import bridge_calls, calls, ledger
from cluster_model.contract.desired import Desired, Holder, Part, Pool
from cluster_model.contract.ledger import Ledger
from cluster_model.engine.state.cluster_state import ClusterState, Confirmation
from cluster_model.engine.steps import Step
from cluster_model.wire import Json, digest

STEP_KEY = "intent"
_OF_RESOURCE: Json = {
    **dict.fromkeys(("credential", "depends_on"), True),
    "secrets": {"__all__": {"secret": {"version"}}},
}
_NOT_EDITS: Json = {
    **dict.fromkeys(("sources", "paused", "credential", "problems", "missing_pools"), True),
    **dict.fromkeys(("unverified", "operations", "has_unread_entries", "entries_digest"), True),
    "resource": _OF_RESOURCE,
    "resources": {"__all__": _OF_RESOURCE},
    "embedded": {"__all__": {"problems", "resource", "role_name", "adopt"}},
}
"""The fields of a part that change when other objects are restored, or when it is paused."""


def write_id(step: Step) -> str:
    """Identifies a write together with the Azure reading that it was planned from."""
    expect = step.call.expect if isinstance(step.call, calls.Submit) else step.input_hash
    return digest([step.key, step.summary, expect], 8)


def query(
    state: ClusterState, desired_digest: str, writes: tuple[bridge_calls.PlannedWrite, ...] = ()
) -> bridge_calls.IntentQuery:
    assert state.desired is not None
    return bridge_calls.IntentQuery(
        **state.key.model_dump(),
        digest=desired_digest,
        options=state.desired.options,
        pools=tuple(pool.object_name for pool in state.desired.pools.values()),
        ledger_digest=ledger.fingerprint(state.saved),
        writes=writes,
        recheck=state.ledger_stale,
    )


def confirm(state: ClusterState, sent: bridge_calls.IntentQuery, read_at: datetime) -> None:
    writes = tuple(write.id for write in sent.writes)
    state.confirmation = Confirmation(digest=sent.digest, at=read_at, writes=writes)
    state.unused_confirmations += bool(writes)


def use_confirmation(state: ClusterState, step: Step) -> None:
    """Removes the write from the confirmation, so that a retry is confirmed again."""
    if confirmation := state.confirmation:
        used = write_id(step)
        writes = tuple(write for write in confirmation.writes if write != used)
        state.confirmation = confirmation.model_copy(update={"writes": writes})


def query_of(step: Step) -> bridge_calls.IntentQuery | None:
    """Returns the query that the step carries, by itself or with a save of the ledger."""
    call = step.call.intent if isinstance(step.call, bridge_calls.SaveLedger) else step.call
    return call if isinstance(call, bridge_calls.IntentQuery) else None


def is_recheck(step: Step) -> bool:
    """Whether the step's result clears `ledger_stale`."""
    carried = query_of(step)
    return step.signature is bridge_calls.LOAD_LEDGER or (carried is not None and carried.recheck)


def mark_restored(state: ClusterState, live: Desired) -> None:
    """Flags the parts whose objects were rolled back, so the guard blocks destructive steps."""
    assert state.desired is not None and state.ledger is not None
    known = state.desired.parts
    restored = {
        uid: _edit_digest(live, part)
        for uid, part in live.parts.items()
        if state.older_ledger_found or (uid in known and _was_rolled_back(known[uid], part))
    }
    if restored:
        update = {"restored": state.ledger.restored | restored}
        state.ledger = state.ledger.model_copy(update=update)
    state.older_ledger_found = False


def is_restored(record: Ledger, desired: Desired, uid: str) -> bool:
    """Whether the part is as a restore left it: not edited since, and with no retry requested."""
    if uid not in record.restored:
        return False
    part = desired.parts.get(uid)
    return part is not None and record.restored[uid] == _edit_digest(desired, part)


def _was_rolled_back(known: Part, live: Part) -> bool:
    generations = {source.uid: source.generation for source in known.sources}
    older = any(source.generation < generations.get(source.uid, 0) for source in live.sources)
    return older and known.digest != live.digest


def _edit_digest(desired: Desired, part: Part) -> str:
    declared = part.model_dump(mode="json", exclude=_NOT_EDITS, exclude_defaults=True)
    if declared.pop("power_until", None):
        del declared["power"]  # It follows the clock.
    if "cluster_entry_digest" in declared:
        declared.pop("resources", None)  # The body may have values from ConfigMaps.
    if isinstance(part, Pool) and part.entries_digest:  # That digest covers the entries' inputs.
        holder, entries = Holder(role="pool", name=part.object_name), desired.primary.embedded
        declared["embedded"] = [each.entry_digest for each in entries if each.holder == holder]
    return digest([declared, desired.primary.retry], 8)
