"""Loads the ledger, and saves it before any write that depends on it, like a write-ahead log."""

from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.ledger import MAX_BYTES, PENDING, Entry, Ledger, encode
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, in_progress, stalled
from cluster_model.engine.state import intent
from cluster_model.engine.steps import Step

_STEP_KEY = "ledger"
_SAVED_AT_ONCE = ("owner", "serial", "abort", "restored", "operations")
"""Ledger fields whose change is saved without waiting for writes to end.

The first two differ when the annotation has been lost or replaced by an older one.
"""
_DELAYING = (
    calls.SUBMIT,
    calls.WAIT,
    calls.GET_REGION_CAPABILITIES,
    calls.CHECK_NODES,
)
"""The steps that a save waits for, unless it is urgent."""
_TOO_LARGE = stalled(
    "SpecTooLarge",
    f"The record of the fields that this cluster and its pools declare is over {MAX_BYTES // 1024} "
    "KiB, and would not fit in an annotation. Declare fewer labels, tags or overlay fields.",
)


def load(ctx: PlanBuilder) -> Blocker:
    """Blocks until the ledger is loaded."""
    if ctx.state.ledger is not None:
        return None
    step = Step(_STEP_KEY, bridge_calls.LOAD_LEDGER, ctx.desired.key, "Read the ledger")
    return ctx.schedule(step, in_progress("Starting", "Reading the ledger"), even_if_paused=True)


def save(ctx: PlanBuilder) -> None:
    """Withholds the writes that the saved ledger does not cover, and saves it if they need that.

    Other updates wait until no write is running, so that a Kubernetes outage delays little. They
    also wait for the checks that precede a write, whose own save or confirmation comes next.
    """
    newly_unsent = _record_unsent(ctx)
    plan, saved = ctx.plan, ctx.state.saved
    if withheld := _being_saved_as_unsent(ctx):
        plan.steps = [step for step in plan.steps if withheld.isdisjoint(step.claims)]
    is_used = any(each.entries or each.exported for each in (plan.ledger, saved))
    # The bridge expects one for every cluster that has come up.
    is_used |= ctx.spec.is_read_only
    if plan.ledger == saved or plan.released or not is_used:
        return
    # A deletion creates and applies nothing, so an unsaved edit must not delay it.
    covered = [s for s in plan.steps if ctx.spec.deleting or _covers(saved, plan.ledger, s.claims)]
    urgent = len(covered) < len(plan.steps) or newly_unsent
    urgent |= any(getattr(plan.ledger, name) != getattr(saved, name) for name in _SAVED_AT_ONCE)
    urgent |= _replacements(plan.ledger) != _replacements(saved)
    urgent |= _orphans(plan.ledger) != _orphans(saved)
    plan.steps = covered
    active = [*covered, *ctx.state.running_steps()]
    if urgent or not any(step.signature in _DELAYING for step in active):
        result = save_now(ctx)
        if result.status is Status.STALLED and (urgent or plan.overall is None):
            plan.overall = result


def save_now(ctx: PlanBuilder) -> Result:
    if _STEP_KEY not in ctx.state.running and len(encode(ctx.plan.ledger)) > MAX_BYTES:
        return _TOO_LARGE
    doing = in_progress("Recording", "Save the ledger")
    if intent.STEP_KEY in ctx.state.running:
        # That step compares the stored ledger with the workflow's, so neither may change.
        return doing
    ledger = ctx.plan.ledger.model_copy(update={"serial": ctx.plan.ledger.serial + 1})
    query = intent.query(ctx.state, ctx.spec_hash)
    call = bridge_calls.SaveLedger(key=ctx.desired.key, ledger=ledger, intent=query)
    step = Step(_STEP_KEY, bridge_calls.SAVE_LEDGER, call, doing.message, ctx.spec_hash)
    return ctx.schedule(step, doing, even_if_paused=True)


def is_saving(ctx: PlanBuilder) -> bool:
    return _STEP_KEY in ctx.state.running


def _replacements(ledger: Ledger) -> dict[str, tuple[str, ...]]:
    return {key: entry.replacements for key, entry in ledger.entries.items() if entry.replacements}


def _orphans(ledger: Ledger) -> set[str]:
    return {key for key, entry in ledger.entries.items() if entry.origin and entry.origin.orphan}


def _record_unsent(ctx: PlanBuilder) -> bool:
    """While work is interrupted, records what we claimed and never created.

    Otherwise a subnet or pool that someone else creates meanwhile would count as owned, once
    the workflow's own state is lost. Returns whether the saved ledger lacks such a record.
    """
    state = ctx.state
    sending = {key for step in (*ctx.plan.steps, *state.running_steps()) for key in step.claims}
    interrupted = bool(state.backoffs) or ctx.spec.paused or ctx.has_held_work
    unsaved = False
    for key, entry in list(ctx.plan.ledger.entries.items()):
        uncreated = entry.made and key in state.unsent and key not in sending
        unsent = uncreated and (entry.unsent or interrupted)
        if unsent != entry.unsent:
            ctx.record(entry.ref, unsent=unsent)
        saved = state.saved.entries.get(key)
        unsaved |= unsent and saved is not None and not saved.unsent
    return unsaved


def _being_saved_as_unsent(ctx: PlanBuilder) -> set[str]:
    """Returns the keys that a running save records as unsent. Their writes wait for the next."""
    running = ctx.state.running.get(_STEP_KEY)
    if ctx.spec.deleting or not (
        running and isinstance(running.step.call, bridge_calls.SaveLedger)
    ):
        return set()
    return {key for key, entry in running.step.call.ledger.entries.items() if entry.unsent}


def _covers(saved: Ledger, ledger: Ledger, keys: tuple[str, ...]) -> bool:
    """Whether the saved ledger already records what a step that claims `keys` depends on."""
    if not keys:
        return True
    header = (
        *("owner", "former_owners", "rebuild", "route", "operations"),
        *("adopted_at_version", "adopted_model"),
    )
    if not set(ledger.inheritable) <= set(saved.inheritable):
        return False
    return all(getattr(saved, name) == getattr(ledger, name) for name in header) and all(
        _entry_covers(saved.entries.get(key), ledger.entries[key])
        for key in keys
        if key in ledger.entries
    )


def _entry_covers(saved: Entry | None, entry: Entry) -> bool:
    return (
        saved is not None
        and not saved.unsent
        and saved.cordoned >= entry.cordoned
        and saved.secrets == entry.secrets
        and (saved.made, saved.count_yielded_at) == (entry.made, entry.count_yielded_at)
        and all(saved.applied.get(f) in (value, PENDING) for f, value in entry.applied.items())
    )
