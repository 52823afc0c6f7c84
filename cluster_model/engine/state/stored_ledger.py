"""Keeps the workflow's ledger consistent with the one in its object's annotation."""

from dataclasses import replace
from datetime import datetime

from cluster_model.contract import bridge_calls, ledger
from cluster_model.contract.desired import Desired
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.contract.ledger import Ledger
from cluster_model.engine.state import intent, stalls
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.state.hooks import Hooks
from cluster_model.engine.steps import Step
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.wire import Wire


def on_ledger_loaded(
    state: ClusterState, loaded: bridge_calls.LoadedLedger, hooks: Hooks
) -> Failure | None:
    """Starts from the annotation. Returns a failure if that cannot be decoded."""
    try:
        state.saved = ledger.decode(loaded.annotation, state.key)
    except ledger.UnreadableLedgerError as error:
        return Failure(
            error_class=ErrorClass.NEEDS_OPERATOR,
            code="UnreadableLedger",
            message=f"The annotation {LEDGER_ANNOTATION} cannot be read: {error}",
            advice="Restore it from a backup, or remove it.",
        )
    _start_from(state, state.saved if state.saved.owner else _new_ledger(state, loaded.owner))
    stalls.inherit(state, loaded.stalls)
    hooks.on_ledger_loaded(state, loaded)
    return None


def on_live_read(state: ClusterState, step: Step, result: Wire, now: datetime) -> Desired | None:
    """Applies the reply to a save or a query. Returns the live desired state if it differs."""
    assert state.desired is not None and state.ledger is not None
    reply = result if isinstance(result, bridge_calls.Intent) else bridge_calls.Intent(exists=True)
    query, stored = intent.query_of(step), reply.ledger
    if stored is not None:
        state.older_ledger_found |= bool(stored.owner) and stored.serial < state.saved.serial
        state.saved = stored
        if _is_behind(state.ledger, stored):
            _start_from(state, stored)
            for key, running in state.running.items():
                state.running[key] = replace(running, outdated=True)
    elif isinstance(step.call, bridge_calls.SaveLedger):
        state.saved = step.call.ledger
        state.ledger = state.ledger.model_copy(update={"serial": state.saved.serial})
    if query is None:
        return None
    if reply.desired is None:
        if query.reads_objects:
            intent.mark_restored(state, state.desired)
            intent.confirm(state, query, reply.read_at or now)
        return None
    state.confirmation = None
    if query.digest != state.desired.digest:
        state.ledger_stale = True  # A signal came meanwhile, and either may be the newer.
        return None
    intent.mark_restored(state, reply.desired)
    return reply.desired


def _new_ledger(state: ClusterState, reported_owner: str) -> Ledger:
    """Returns a ledger for an object that has none.

    If status names an owner ID, the cluster was created or adopted under it, so it is kept.
    """
    if not reported_owner.startswith(ledger.owner_prefix(state.key)):
        return Ledger(format=ledger.FORMAT, owner=state.fresh_owner)
    cluster = state.desired.primary.cluster if state.desired else None
    return Ledger(
        format=ledger.FORMAT,
        owner=reported_owner,
        cluster_uid=ledger.UNKNOWN_CLUSTER,
        entries={cluster.ref.key: ledger.Entry(ref=cluster.ref)} if cluster else {},
    )


def _is_behind(own: Ledger, stored: Ledger) -> bool:
    never_saved = not own.serial and not own.entries
    return stored.serial > own.serial or (never_saved and bool(stored.owner))


def _start_from(state: ClusterState, stored: Ledger) -> None:
    """Replaces the ledger, and drops all state that was gathered with the older one."""
    state.ledger = stored
    state.unsent = {key: True for key, entry in stored.entries.items() if entry.unsent}
    for table in (
        state.bodies,
        state.touched,
        state.stale,
        state.operations,
        state.cached_results,
        state.backoffs,
        state.repeats,
        state.published,
    ):
        table.clear()
