"""Applies signals, plans and the outcomes of steps to the workflow's state."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.desired import Desired
from cluster_model.contract.failure import CONFIRMATION_EXPIRED, ErrorClass, Failure
from cluster_model.engine.state import intent, operations, ordering, pruning, readings, taken_steps
from cluster_model.engine.state.cluster_state import (
    CLOUD_CONFIG_PREFIX,
    EXPORT_PREFIX,
    OUTPUTS_KEY,
    CachedResult,
    ClusterState,
    Running,
)
from cluster_model.engine.state.hooks import Hooks
from cluster_model.engine.state.stored_ledger import on_ledger_loaded, on_live_read
from cluster_model.engine.steps import Plan, Step
from cluster_model.resources import live
from cluster_model.wire import Wire, digest

_OUTPUT_PREFIXES = (EXPORT_PREFIX, CLOUD_CONFIG_PREFIX)


def on_desired_state(state: ClusterState, incoming: Desired, hooks: Hooks) -> None:
    before, merged = state.desired, ordering.merge(state.desired, incoming)
    if before is None:
        state.desired = merged
        return
    # An outdated or repeated signal may follow a restore of etcd, so the objects are read again.
    state.ledger_stale |= merged.digest != incoming.digest or merged.digest == before.digest
    _set_desired(state, merged, hooks)


def on_recheck(state: ClusterState, *, outputs_lost: bool) -> None:
    """Makes the next plan read the objects again and, if asked, write the outputs again."""
    state.ledger_stale = True
    if outputs_lost:
        state.cached_results.pop(OUTPUTS_KEY, None)
        state.outputs_stale = True
        for key in [key for key in state.cached_results if key.startswith(_OUTPUT_PREFIXES)]:
            del state.cached_results[key]
        for key, running in state.running.items():
            if key.startswith(_OUTPUT_PREFIXES):
                state.running[key] = replace(running, outdated=True)


def on_drift(state: ClusterState, step_keys: Iterable[str]) -> None:
    """Makes the next plan run these checks itself."""
    state.flagged.update(dict.fromkeys(step_keys, True))


def apply_plan(state: ClusterState, plan: Plan, now: datetime, hooks: Hooks) -> None:
    """Stores the plan's ledger, timestamps and Events. It does not start the steps."""
    if state.ledger is not None:
        state.ledger = plan.ledger
    state.since, state.stalls = plan.since, plan.stalls
    taken_steps.note_missing(state, plan)
    converged = not plan.since
    if not (plan.steps or state.running):
        pruning.prune(state, hooks.transient_keys, converged=converged)
    if converged:
        state.has_been_ready = True
        hooks.on_converged(state)
    state.unsent.update(dict.fromkeys(sorted(plan.claimed), True))
    for key in plan.converged:
        state.backoffs.pop(key, None)
        state.repeats.pop(key, None)
        state.started.pop(key, None)
    # Warnings are deduplicated without their text, whose request IDs change with each try.
    events = {digest([e.reason, e.pool_uid, e.warning or e.message]): e for e in plan.events}
    for event_digest, event in events.items():
        if event_digest not in state.emitted:
            state.emit(event, now)
    state.emitted = tuple(events)


def on_step_started(state: ClusterState, step: Step, now: datetime) -> None:
    state.tick += 1
    first_sends = tuple(
        key for key in step.claims if state.unsent.pop(key, False) or _was_never_created(state, key)
    )
    was_flagged = step.is_refresh and state.flagged.pop(step.key, False)
    state.running[step.key] = Running(step, now, state.tick, first_sends, was_flagged=was_flagged)
    if isinstance(step.call, calls.Observe):
        for ref in step.call.refs:
            state.stale.pop(ref.key, None)
    elif intent.is_recheck(step):
        state.ledger_stale = False
    elif isinstance(step.call, calls.Guarded):
        intent.use_confirmation(state, step)
        _remember_class(state, step)
    elif step.key == OUTPUTS_KEY:
        state.outputs_stale = False


def on_step_finished(
    state: ClusterState, step: Step, outcome: Wire | None, now: datetime, hooks: Hooks
) -> None:
    """Applies a step's outcome. None means cancelled: it is planned again if still needed."""
    running = state.running.pop(step.key)
    if step.needs_permit:
        late = isinstance(outcome, Failure) and outcome.code == CONFIRMATION_EXPIRED
        state.unused_confirmations = state.unused_confirmations if late else 0
    if isinstance(outcome, bridge_calls.LoadedLedger):
        outcome = on_ledger_loaded(state, outcome, hooks) or outcome
    if outcome is None or running.outdated:
        _undo_start(state, running)
    elif isinstance(outcome, Failure):
        _on_failure(state, running, outcome, now, hooks)
    else:
        _on_success(state, running, outcome, now, hooks)
    if outcome is not None:
        taken_steps.record(state, running, outcome)


def _set_desired(state: ClusterState, desired: Desired, hooks: Hooks) -> None:
    before, state.desired = state.desired, desired
    assert before is not None
    if before.digest == desired.digest:
        state.published.clear()
        return
    if before.machines != desired.machines and (
        before.model_copy(update={"machines": desired.machines}).digest == desired.digest
    ):
        return  # Nodes become Ready all the time, and Compute allows few reads.
    state.invalidate_bodies()
    hooks.on_spec_changed(state)
    old, new = before.primary, desired.primary
    if (old.retry, old.credential) != (new.retry, new.credential):
        state.backoffs.clear()
    if old.retry != new.retry:
        state.repeats.clear()
        state.read_at.clear()
        for step_key in state.cached_results:
            state.expire_result(step_key)


def _remember_class(state: ClusterState, step: Step) -> None:
    call = step.call
    if isinstance(call, calls.Submit) and call.permit and not live.has_failed(state.body(call.ref)):
        state.started.update(dict.fromkeys(step.claims, call.permit.step_class))


def _was_never_created(state: ClusterState, key: str) -> bool:
    """Whether a listed child that the ledger claims has never succeeded, and is absent now.

    Then no earlier write took effect, whatever a lost workflow may have sent.
    """
    entry = state.ledger.entries.get(key) if state.ledger else None
    if entry is None or not entry.made or entry.ref.type.listing is None:
        return False
    return entry.is_pending and state.body(entry.ref) is None and state.is_fresh(entry.ref)


def _undo_start(state: ClusterState, running: Running) -> None:
    """Marks as stale again what the step was going to refresh."""
    step = running.step
    if running.was_flagged:
        state.flagged[step.key] = True
    if isinstance(step.call, calls.Observe):
        state.stale.update({ref.key: True for ref in step.call.refs})
    elif intent.is_recheck(step):
        state.ledger_stale = True


def _on_failure(
    state: ClusterState, running: Running, failure: Failure, now: datetime, hooks: Hooks
) -> None:
    step = running.step
    _undo_start(state, running)
    if step.is_write or failure.error_class is ErrorClass.CONFLICT:
        state.invalidate_bodies()
    if step.is_write and failure.refused:
        state.unsent.update(dict.fromkeys(running.first_sends, True))
    if not hooks.handle_failure(state, step, failure, now):
        state.back_off(step.key, failure, step.input_hash, now)


def _on_success(
    state: ClusterState, running: Running, result: Wire, now: datetime, hooks: Hooks
) -> None:
    step = running.step
    if step.action is None:
        state.backoffs.pop(step.key, None)
    if isinstance(result, bridge_calls.Presence) and not result.exists:
        state.gone = True
    hooks.on_result(state, running, result, now)

    match step.call, result:
        case calls.Observe(), calls.Observation(readings=observed):
            state.read_at[step.key] = now
            readings.store(state, observed, running.tick)
        case calls.Submit() as call, calls.Submitted():
            operations.on_submitted(state, running, call, result, now, hooks)
            if step.action is None:
                _cache(state, step, result, now, hooks)
        case calls.Wait() as call, calls.Waited():
            operations.on_waited(state, step, call, result, now, hooks)
        case bridge_calls.SaveLedger() | bridge_calls.IntentQuery(), _:
            if corrected := on_live_read(state, step, result, now):
                _set_desired(state, corrected, hooks)
        case _, bridge_calls.LoadedLedger():
            pass
        case _:
            _cache(state, step, result, now, hooks)


def _cache(state: ClusterState, step: Step, result: Wire, now: datetime, hooks: Hooks) -> None:
    if step.key == OUTPUTS_KEY and state.outputs_stale:
        return
    previous = state.cached_results.get(step.key)
    unready_since = (previous and previous.unready_since) or now
    state.cached_results[step.key] = CachedResult(
        input_hash=step.input_hash,
        at=now,
        result=result.model_dump(mode="json", exclude_defaults=True),
        unready_since=unready_since if hooks.is_unready(result) else None,
    )
