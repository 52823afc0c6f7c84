"""What follows the cluster: private endpoints, the fleet member, extensions, maintenance."""

from datetime import timedelta

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract import conditions
from cluster_model.contract.desired import Resource
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import convergence, refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, in_progress, stalled, worst
from cluster_model.planning.aks import ownership
from cluster_model.resources import field_rules, live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_SCARCE_READS = (Kind.MAINTENANCE, Kind.FLEET_MEMBER)
"""Reading these draws on a budget that the whole subscription shares."""
_CHECKS_PER_SCARCE_READ = 288


def converge(ctx: PlanBuilder, cluster: Ref) -> None:
    for kind, condition in conditions.OF_EXTRAS.items():
        declared = {resource.ref.key: resource for resource in ctx.spec.of_kind(kind)}
        results = [_converge(ctx, resource, cluster) for resource in declared.values()]
        results += [
            remove(ctx, ref, cluster) for ref in ctx.recorded(kind) if ref.key not in declared
        ]
        ctx.plan.parts[condition] = worst(results, done("NoneDeclared"))


def remove(ctx: PlanBuilder, ref: Ref, cluster: Ref) -> Result:
    """Delete one that the ledger lists, if Azure agrees that it is ours."""
    if waiting := refresh.read(ctx, [ref], _step_key(ref)) or ctx.await_operation(ref):
        return waiting
    if ctx.body(ref) is not None and _is_ours(ctx, ref, cluster):
        return _held(ctx, ref, cluster) or ctx.delete(ref)
    if not ctx.is_fresh(ref):
        return in_progress("ReadingAzure", f"Reading {ref} from Azure")
    ctx.forget(ref)
    return done()


def _converge(ctx: PlanBuilder, resource: Resource, cluster: Ref) -> Result:
    ref = resource.ref
    if waiting := refresh.read(ctx, [ref], _step_key(ref)) or ctx.await_operation(ref):
        return waiting
    slower = _CHECKS_PER_SCARCE_READ if ref.kind in _SCARCE_READS else 1
    refresh.check(ctx, [ref], ctx.drift_check_seconds * slower, _step_key(ref))
    body = ctx.body(ref)
    if ref.kind is Kind.PRIVATE_ENDPOINT:
        resource = ownership.with_owner_tag(ctx, resource)
    if ref.kind is Kind.MAINTENANCE and not _is_ahead(ctx, resource.body):
        undated = diff.put(resource.body, field_rules.START_DATE, None)
        resource = resource.model_copy(update={"body": undated})
    if body is None:
        return (
            _held(ctx, ref, cluster)
            or convergence.missing(ctx, ref)
            or convergence.create(ctx, resource)
        )
    if not _is_ours(ctx, ref, cluster) and not _may_adopt(ctx, ref):
        fix = "Give ours another name."
        if ref.kind is Kind.FLEET_MEMBER:  # Apply refuses a change of its name.
            fix = "Remove `fleetsMember`, then add it again with another `name`."
        return stalled(
            "OwnershipConflict",
            f"The {ref} in resource group {ref.group} exists and is not this cluster's, so it is "
            f"left alone. {fix}",
        )
    compare = _window_differences if ref.kind is Kind.MAINTENANCE else convergence.differences
    changes = compare(ctx, resource, body)
    return (
        convergence.result_without_write(ctx, ref, changes)
        or _held(ctx, ref, cluster)
        or convergence.update(ctx, resource, changes)
    )


def _is_ahead(ctx: PlanBuilder, window: Json) -> bool:
    """Whether the start date has yet to come, in the window's own time zone.

    Azure refuses a date that has passed, and takes no date to mean today.
    """
    offset = str(live.prop(window, "maintenanceWindow", "utcOffset") or "+00:00")
    hours, _, minutes = offset[1:].partition(":")
    shift = timedelta(hours=int(hours), minutes=int(minutes))
    today = (ctx.now - shift if offset.startswith("-") else ctx.now + shift).date()
    return str(diff.lookup(window, field_rules.START_DATE) or "") > today.isoformat()


def _window_differences(ctx: PlanBuilder, window: Resource, body: Json) -> list[Change]:
    """Azure always shows a start date, so one of ours needs taking back only while it is ahead."""
    ref, field = window.ref, to_id(field_rules.START_DATE)
    applied = dict(ctx.entry(ref).applied)
    if diff.lookup(window.body, field_rules.START_DATE) or applied.pop(field, None) is None:
        return convergence.differences(ctx, window, body)
    ctx.record(ref, applied=applied)
    changes = convergence.differences(ctx, window, body)
    if not _is_ahead(ctx, body):
        return changes
    ctx.record(ref, applied={**ctx.entry(ref).applied, field: PENDING})
    return [
        *changes,
        Change(field_rules.START_DATE, None, diff.lookup(body, field_rules.START_DATE)),
    ]


def _is_ours(ctx: PlanBuilder, ref: Ref, cluster: Ref) -> bool:
    if ref.kind is Kind.PRIVATE_ENDPOINT:
        return ownership.is_ours(ctx, ref)
    if ref.kind is Kind.FLEET_MEMBER:
        return str(live.prop(ctx.body(ref), "clusterResourceId")).lower() == cluster.key
    return ref.parent.key == cluster.key


def _may_adopt(ctx: PlanBuilder, ref: Ref) -> bool:
    unowned = ref.kind is Kind.PRIVATE_ENDPOINT and not live.owner(ref, ctx.body(ref))
    return unowned and ctx.spec.adopt_existing


def _held(ctx: PlanBuilder, ref: Ref, cluster: Ref) -> Result | None:
    if ctx.spec.deleting:
        return None
    body = ctx.body(cluster)
    if ctx.is_changing(cluster) or live.is_stopped(body) or not live.has_succeeded(body):
        return in_progress("WaitingForControlPlane", f"The {ref} waits for {cluster}")
    return None


def _step_key(ref: Ref) -> str:
    return f"{refresh.MAIN_KEY}:{ref.key}"
