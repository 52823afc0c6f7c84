"""Runs a cluster's operations one at a time, oldest first."""

from cluster_model.contract import conditions
from cluster_model.contract.cluster_operations import (
    ClusterOperation,
    OperationType,
    Phase,
    Record,
    Target,
)
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Status, waiting, worst
from cluster_model.engine.steps import Action
from cluster_model.planning.aks import lifecycle
from cluster_model.planning.aks.cluster import updates
from cluster_model.planning.aks.cluster_operations import halts, node_images, records
from cluster_model.planning.aks.cluster_operations.certificates import CertificateRotation
from cluster_model.planning.aks.cluster_operations.procedure import Procedure
from cluster_model.resources import live
from cluster_model.resources.refs import Ref

_PROCEDURES: dict[OperationType, type[Procedure]] = {
    OperationType.UPGRADE_NODE_IMAGE: node_images.NodeImageUpgrade,
    OperationType.ROTATE_CERTIFICATES: CertificateRotation,
}
_PART = "ClusterOperation"
_LOOK_AHEAD = 5
"""So many operations are recorded, and shown to a change policy, before their turn."""


def run(ctx: PlanBuilder, cluster: Ref) -> None:
    """Plans the cluster's operations.

    Call it after the cluster and its pools have been planned, since their edits go first.
    """
    if not (ctx.spec.operations or ctx.plan.ledger.operations):
        return
    claim = ctx.state.operations.get(cluster.key)
    if claim and claim.action is Action.CLAIM:
        decline_on_adoption(ctx, cluster)
    if not lifecycle.has_been_usable(ctx, cluster):
        _settle_on_creation(ctx, cluster)
        return
    for record in records.cancelled(ctx):
        _finish_cancelled(ctx, _PROCEDURES[record.type](ctx, cluster, record))
    if live.is_stopped(ctx.body(cluster)):
        message = f"Cluster {ctx.spec.cluster_name} is stopped. The operation runs after its start"
        for operation in records.unfinished(ctx):
            _report(ctx, operation, Result(Status.SUSPENDED, updates.STOPPED, message))
    else:
        _run_in_order(ctx, cluster)
    records.trim(ctx)
    halts.report(ctx)


def decline_on_adoption(ctx: PlanBuilder, cluster: Ref) -> None:
    """Fails the operations that are older than an adoption, as those in Git are after a loss."""
    message = (
        "It existed before aksflow took the cluster on, so it may have run already. Nothing was "
        "changed. To run it, create it under another name."
    )
    for record in _unrecorded(ctx) if cluster.key in ctx.plan.ledger.entries else ():
        records.finish(ctx, record, Phase.FAILED, "PredatesAdoption", message)


def _settle_on_creation(ctx: PlanBuilder, cluster: Ref) -> None:
    message = "The cluster is newer than the operation, and so are its images and certificates."
    for record in _unrecorded(ctx) if ctx.entry(cluster).made else ():
        records.finish(ctx, record, Phase.SUCCEEDED, "NotNeeded", message)


def _unrecorded(ctx: PlanBuilder) -> list[Record]:
    ledger = ctx.plan.ledger
    return [records.new(each) for each in records.unfinished(ctx) if not ledger.record_of(each.id)]


def _finish_cancelled(ctx: PlanBuilder, procedure: Procedure) -> None:
    """Follows a deleted operation's requests. If its object comes back, it goes on from there."""
    procedure.follow()
    procedure.forget_unsent()
    records.store(ctx, procedure.record)


def _run_in_order(ctx: PlanBuilder, cluster: Ref) -> None:
    ahead: list[ClusterOperation] = []
    for operation in records.unfinished(ctx):
        if len(ahead) < _LOOK_AHEAD and not _advance(ctx, cluster, operation, is_first=not ahead):
            continue
        if ahead:
            message = f"Waiting for ClusterOperation {ahead[0].name}"
            _report(ctx, operation, waiting("WaitingForOperation", message))
        ahead.append(operation)


def _advance(
    ctx: PlanBuilder, cluster: Ref, operation: ClusterOperation, *, is_first: bool
) -> bool:
    """Returns whether the operation is still unfinished."""
    record = ctx.plan.ledger.record_of(operation.id) or records.new(operation)
    targets = record.targets or _targets_of(ctx, cluster, operation)
    if isinstance(targets, str):
        records.finish(ctx, record, Phase.FAILED, "PoolNotFound", targets)
        return False
    record = record.model_copy(update={"uid": operation.uid, "targets": targets})
    procedure = _PROCEDURES[operation.type](ctx, cluster, record)
    procedure.follow()
    procedure.ask_for_admission()
    if is_first and not ctx.spec.problems:
        procedure.send()
    procedure.conclude()
    if (stored := ctx.plan.ledger.record_of(operation.id)) and stored.phase.is_final:
        halts.record_outcome(ctx, stored)
        return False
    if is_first and procedure.waits:
        _report_progress(ctx, operation, procedure)
    return True


def _targets_of(
    ctx: PlanBuilder, cluster: Ref, operation: ClusterOperation
) -> tuple[Target, ...] | str:
    if operation.type is OperationType.UPGRADE_NODE_IMAGE:
        return node_images.targets_of(ctx, cluster, operation)
    return (Target(),)


def _report_progress(ctx: PlanBuilder, operation: ClusterOperation, procedure: Procedure) -> None:
    """Keeps each target's object from being Ready, which also delays a stop."""
    subjects = {}
    for pool, result in procedure.waits.items():
        uid = ctx.pool_uid(procedure.ref_of(pool))
        subject = subjects[result] = uid or _PART
        results = ctx.plan.pools if uid else ctx.plan.parts
        results[subject] = worst([results.get(subject, result), result])
    shown = worst([result for result in subjects if not result.is_waiting] or subjects)
    _report(ctx, operation, shown, subjects[shown])


def _report(
    ctx: PlanBuilder, operation: ClusterOperation, result: Result, subject: str = conditions.READY
) -> None:
    ctx.plan.operations[operation.id] = subject, result
