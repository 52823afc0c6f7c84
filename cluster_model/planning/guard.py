"""The last stage of every plan: no write starts until Kubernetes has confirmed that it is wanted.

The workflow's copy of the desired state can be outdated: a signal may be late, or Temporal's
database may have been restored. So the bridge reads the cluster's objects live, and the write goes
only if they still add up to the state that it was planned from.

Azure is read first and Kubernetes second, and the write is conditional on the Azure reading. So
it cannot undo the effect of a later edit, however long it is delayed.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from cluster_model import calls, conditions, intent, live, names
from cluster_model.permits import Permit
from cluster_model.planning import bookkeeping
from cluster_model.planning.draft import Draft
from cluster_model.step_classes import StepClass, classify
from cluster_model.steps import Step
from cluster_model.verdicts import State, Verdict, busy, stalled, worst
from cluster_model.wire import digest

_VALID_SECONDS, _LEAST_VALID_SECONDS = 30, 10
_MOST_DOUBLINGS = 6


def admit(d: Draft, planned: Sequence[Step]) -> None:
    """Give the confirmed writes their permits, withhold the rest, and ask to have those confirmed.

    `planned` includes the writes that wait for the ledger, so that one call can serve both.
    """
    ready = {step.lane for step in d.plan.steps}
    save = next((step for step in d.plan.steps if step.signature is calls.SAVE_LEDGER), None)
    admitted = [step for step in d.plan.steps if classify(step, d.facts) is None]
    waiting: list[calls.PlannedWrite] = []
    for step in planned:
        if (step_class := classify(step, d.facts)) is None:
            continue
        if hold := _hold(d, step, step_class):
            _report(d, step, hold)
        elif step.lane in ready and (permit := _permit(d, step, step_class)):
            admitted.append(replace(step, call=step.call.model_copy(update={"permit": permit})))
        elif step.lane in ready or save:
            write_id = intent.write_id(step)
            waiting.append(
                calls.PlannedWrite(id=write_id, summary=step.summary, step_class=step_class)
            )
    d.plan.steps = admitted
    if waiting or (d.facts.ledger_doubted and d.facts.ledger is not None):
        _confirm(d, tuple(waiting))


def forget_restores_that_are_over(d: Draft) -> None:
    """Once a part is edited, or matches Azure, its later steps are no effect of the restore."""
    ledger, own_uid = d.plan.ledger, d.desired.key.uid
    if not ledger.restored or d.spec.cluster is None or not d.is_fresh(d.spec.cluster.ref):
        return
    verdicts = d.plan.pools | {own_uid: d.plan.overall or worst(d.plan.parts.values())}
    restored = {
        uid: mark
        for uid, mark in ledger.restored.items()
        if intent.is_restored(ledger, d.desired, uid)
        and not (uid in verdicts and verdicts[uid].is_done)
    }
    d.record_for_cluster(restored=restored)


def _permit(d: Draft, step: Step, step_class: StepClass) -> Permit | None:
    confirmation = d.facts.confirmation
    if confirmation is None or confirmation.digest != d.edition or d.facts.ledger_doubted:
        return None
    # One confirmation serves a whole creation. Any other write must have been named in it.
    named = intent.write_id(step) in confirmation.writes
    if not named and not (step_class is StepClass.CREATE and _is_additive(step)):
        return None
    # Doubled while writes keep missing it, so that an overloaded system still makes progress.
    doublings = min(max(d.facts.unused_confirmations - 1, 0), _MOST_DOUBLINGS)
    seconds = max(d.azure_time(_VALID_SECONDS), _LEAST_VALID_SECONDS) * 2**doublings
    expires_at = confirmation.at + timedelta(seconds=seconds)
    return Permit(step_class=step_class, expires_at=expires_at) if d.now < expires_at else None


def _is_additive(step: Step) -> bool:
    """Whether it leaves every resource that exists as it is."""
    return not isinstance(step.call, calls.Submit) or step.call.expect == live.fingerprint(None)


def _hold(d: Draft, step: Step, step_class: StepClass) -> Verdict | None:
    """Returns why a destructive step may not run, even though the objects ask for it."""
    uid = step.pool_uid or d.desired.key.uid
    if not step_class.is_destructive or not intent.is_restored(d.plan.ledger, d.desired, uid):
        return None
    keep = ", or edit the object to declare what you want now"
    if step_class is StepClass.DELETE and step.pool_uid:
        keep = f". To keep the pool, annotate it with {names.DELETION_POLICY_ANNOTATION}=Orphan"
    return stalled(
        "Restored",
        f"This object went back to an earlier version, as after a restore of etcd, so this step "
        f"is held: {step.summary} ({step_class}). To run it, annotate the control plane with "
        f"{names.RETRY_ANNOTATION}=<any new value>{keep}.",
    )


def _report(d: Draft, step: Step, verdict: Verdict) -> None:
    if step.pool_uid:
        d.plan.pools[step.pool_uid] = verdict
    elif d.plan.overall:
        d.plan.overall = verdict
    else:
        d.plan.parts[conditions.MANAGED_CLUSTER] = verdict


def _confirm(d: Draft, writes: tuple[calls.PlannedWrite, ...]) -> None:
    query = intent.query(d.facts, d.edition, writes)
    for index, step in enumerate(d.plan.steps):
        if isinstance(step.call, calls.SaveLedger):
            call = step.call.model_copy(update={"intent": query})
            d.plan.steps[index] = replace(step, call=call)
            return
    if bookkeeping.is_saving(d):
        return
    summary = "Read the cluster's objects"
    if writes:
        more = f" and {len(writes) - 1} more" if len(writes) > 1 else ""
        summary = f"Confirm in Kubernetes: {writes[0].summary}{more}"
    step = Step(intent.LANE, calls.READ_INTENT, query, summary, digest(d.spec.retry))
    verdict = d.take(step, busy("Confirming", summary), even_if_paused=True)
    if verdict.state is State.STALLED:
        d.plan.overall = verdict
