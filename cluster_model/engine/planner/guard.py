"""The last stage of every plan: no write starts until Kubernetes has confirmed that it is wanted.

The workflow's copy of the desired state can be outdated: a signal may be late, or Temporal's
database may have been restored. So the bridge reads the cluster's objects live, and the write goes
only if they still match the desired state that it was planned from.

Azure is read first and Kubernetes second, and the write is conditional on the Azure reading. So
it cannot undo the effect of a later edit, however long it is delayed.

The desired state includes what change policies have admitted, so that is confirmed live too.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from cluster_model import names
from cluster_model.contract import bridge_calls, calls, conditions
from cluster_model.contract.permits import Permit
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.planner import persistence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, in_progress, stalled, worst
from cluster_model.engine.state import intent
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Step
from cluster_model.resources import live
from cluster_model.wire import digest
from cluster_model.wording import abridged

Classifier = Callable[[Step, ClusterState], StepClass | None]
"""Returns a step's class, or None if it changes neither Azure nor the cluster's nodes."""

_VALID_SECONDS, _MIN_VALID_SECONDS = 30, 10
_MAX_DOUBLINGS = 6


def admit(ctx: PlanBuilder, planned: Sequence[Step], classify: Classifier) -> None:
    """Gives permits to the confirmed writes, withholds the rest, and asks to confirm those.

    `planned` includes the writes that wait for the ledger, so that one call can serve both.
    """
    ready = {step.key for step in ctx.plan.steps}
    save = next(
        (step for step in ctx.plan.steps if step.signature is bridge_calls.SAVE_LEDGER), None
    )
    admitted = [step for step in ctx.plan.steps if classify(step, ctx.state) is None]
    waiting: list[bridge_calls.PlannedWrite] = []
    for step in planned:
        if (step_class := classify(step, ctx.state)) is None:
            continue
        if hold := ctx.hold_step(step) or _hold(ctx, step, step_class):
            _report(ctx, step, hold)
        elif step.key in ready and (permit := _permit(ctx, step, step_class)):
            admitted.append(replace(step, call=step.call.model_copy(update={"permit": permit})))
        elif step.key in ready or save:
            write_id = intent.write_id(step)
            waiting.append(
                bridge_calls.PlannedWrite(id=write_id, summary=step.summary, step_class=step_class)
            )
    ctx.plan.steps = admitted
    if waiting or (ctx.state.ledger_stale and ctx.state.ledger is not None):
        _confirm(ctx, tuple(waiting))


def forget_finished_restores(ctx: PlanBuilder) -> None:
    """Clears a part's restored flag once it has been edited, or matches Azure."""
    ledger, own_uid = ctx.plan.ledger, ctx.desired.key.uid
    main = ctx.spec.main
    if not ledger.restored or main is None or not ctx.is_fresh(main.ref):
        return
    results = ctx.plan.pools | {own_uid: ctx.plan.overall or worst(ctx.plan.parts.values())}
    restored = {
        uid: edit
        for uid, edit in ledger.restored.items()
        if intent.is_restored(ledger, ctx.desired, uid)
        and not (uid in results and results[uid].is_done)
    }
    ctx.record_for_cluster(restored=restored)


def _permit(ctx: PlanBuilder, step: Step, step_class: StepClass) -> Permit | None:
    confirmation = ctx.state.confirmation
    if confirmation is None or confirmation.digest != ctx.spec_hash or ctx.state.ledger_stale:
        return None
    # One confirmation covers every create. Any other write must have been listed in it.
    named = intent.write_id(step) in confirmation.writes
    if not named and not (step_class is StepClass.CREATE and _is_additive(step)):
        return None
    # The validity doubles while writes keep arriving late, so that an overloaded system still makes
    # progress.
    doublings = min(max(ctx.state.unused_confirmations - 1, 0), _MAX_DOUBLINGS)
    seconds = max(ctx.azure_time(_VALID_SECONDS), _MIN_VALID_SECONDS) * 2**doublings
    expires_at = confirmation.at + timedelta(seconds=seconds)
    return Permit(step_class=step_class, expires_at=expires_at) if ctx.now < expires_at else None


def _is_additive(step: Step) -> bool:
    """Whether it leaves every resource that exists as it is."""
    return not isinstance(step.call, calls.Submit) or step.call.expect == live.fingerprint(None)


def _hold(ctx: PlanBuilder, step: Step, step_class: StepClass) -> Blocker:
    """Returns why a destructive step may not run, even though the objects ask for it."""
    uid = step.pool_uid or ctx.desired.key.uid
    if not step_class.is_destructive or not intent.is_restored(ctx.plan.ledger, ctx.desired, uid):
        return None
    keep = ", or edit the object to declare what you want now"
    if step_class is StepClass.DELETE and step.pool_uid:
        keep = f". To keep the pool, annotate it with {names.DELETION_POLICY_ANNOTATION}=Orphan"
    kind = ctx.desired.key.kind or "control plane"
    return stalled(
        "Restored",
        f"This object went back to an earlier version, as after a restore of etcd, so this step "
        f"is held: {step.summary} ({step_class}). To run it, annotate the {kind} with "
        f"{names.RETRY_ANNOTATION}=<any new value>{keep}.",
    )


def _report(ctx: PlanBuilder, step: Step, result: Result) -> None:
    if step.input_hash in ctx.plan.operations:
        ctx.plan.operations[step.input_hash] = conditions.READY, result
    if step.pool_uid:
        ctx.plan.pools[step.pool_uid] = result
    elif ctx.plan.overall:
        ctx.plan.overall = result
    else:
        usual = conditions.READY if ctx.spec.self_managed else conditions.MANAGED_CLUSTER
        ctx.plan.parts[ctx.plan.subjects.get(step.key, usual)] = result


def _confirm(ctx: PlanBuilder, writes: tuple[bridge_calls.PlannedWrite, ...]) -> None:
    query = intent.query(ctx.state, ctx.spec_hash, writes)
    for index, step in enumerate(ctx.plan.steps):
        if isinstance(step.call, bridge_calls.SaveLedger):
            call = step.call.model_copy(update={"intent": query})
            ctx.plan.steps[index] = replace(step, call=call)
            return
    if persistence.is_saving(ctx):
        return
    summary = "Read the cluster's objects"
    if writes:
        summary = f"Confirm in Kubernetes: {abridged([each.summary for each in writes], most=1)}"
    step = Step(intent.STEP_KEY, bridge_calls.READ_INTENT, query, summary, digest(ctx.spec.retry))
    result = ctx.schedule(step, in_progress("Confirming", summary), even_if_paused=True)
    if result.status is Status.STALLED:
        ctx.plan.overall = result
