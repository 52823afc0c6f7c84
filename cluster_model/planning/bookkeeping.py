"""Loading the ledger, and saving it before any write that it has to cover."""

from cluster_model import calls
from cluster_model.ledger import MAX_BYTES, PENDING, Entry, Ledger, encode
from cluster_model.planning.draft import Draft
from cluster_model.steps import Step
from cluster_model.verdicts import State, Verdict, busy, stalled

_LANE = "ledger"
_TOO_LARGE = stalled(
    "SpecTooLarge",
    f"The record of the fields that this cluster and its pools declare is over {MAX_BYTES // 1024} "
    "KiB, and would not fit in an annotation. Declare fewer labels, tags or overlay fields.",
)


def load(d: Draft) -> Verdict | None:
    """A verdict until it is loaded. Reading it live also shows that the object still exists."""
    if d.facts.ledger is not None and not d.facts.ledger_doubted:
        return None
    step = Step(_LANE, calls.LOAD_LEDGER, d.desired.key, "Read what was made before")
    verdict = d.take(step, busy("Starting", "Reading what was made before"), even_if_paused=True)
    return verdict if d.facts.ledger is None else None


def save(d: Draft) -> None:
    """Hold back the writes that the saved ledger does not cover, and save it if anything needs to.

    Other updates wait for a quiet moment, so a Kubernetes outage holds up as little as it can.
    """
    plan, saved = d.plan, d.facts.saved
    if plan.ledger == saved or plan.released or not (plan.ledger.entries or saved.entries):
        return
    # A deletion makes and applies nothing, so an edit that was never saved must not hold it up.
    covered = [s for s in plan.steps if d.spec.deleting or _covers(saved, plan.ledger, s.claims)]
    urgent = len(covered) < len(plan.steps) or plan.ledger.abort != saved.abort
    plan.steps = covered
    under_way = [*covered, *d.facts.running_steps()]
    if urgent or not any(step.is_write or step.is_wait for step in under_way):
        verdict = save_now(d)
        if verdict.state is State.STALLED and (urgent or plan.overall is None):
            plan.overall = verdict


def save_now(d: Draft) -> Verdict:
    if _LANE not in d.facts.running and len(encode(d.plan.ledger)) > MAX_BYTES:
        return _TOO_LARGE
    call = calls.SaveLedger(key=d.desired.key, ledger=d.plan.ledger)
    step = Step(_LANE, calls.SAVE_LEDGER, call, "Record what is made and applied", d.edition)
    return d.take(step, busy("Recording", step.summary), even_if_paused=True)


def _covers(saved: Ledger, ledger: Ledger, keys: tuple[str, ...]) -> bool:
    if not keys:
        return True
    header = ("owner", "former_owners", "rebuild", "route", "adopted_at_version")
    return all(getattr(saved, name) == getattr(ledger, name) for name in header) and all(
        _entry_covers(saved.entries.get(key), ledger.entries[key])
        for key in keys
        if key in ledger.entries
    )


def _entry_covers(saved: Entry | None, entry: Entry) -> bool:
    return (
        saved is not None
        and (saved.made, saved.count_yielded_at) == (entry.made, entry.count_yielded_at)
        and all(saved.applied.get(f) in (mark, PENDING) for f, mark in entry.applied.items())
    )
