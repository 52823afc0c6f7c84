"""Reconciles attachments: resources such as extensions, which are created after the cluster."""

from cluster_model.contract.declared import Resource
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, stalled, waiting, worst
from cluster_model.planning.aks import generic, ownership
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.resources.resource_type import Kind, OwnedBy, Role
from cluster_model.resources.types import TYPES, with_role


def converge(ctx: PlanBuilder, cluster: Ref) -> None:
    for kind in with_role(Role.ATTACHMENT):
        declared = {resource.ref.key: resource for resource in ctx.spec.of_kind(kind)}
        results = [_converge(ctx, resource, cluster) for resource in declared.values()]
        results += [
            remove(ctx, ref, cluster) for ref in ctx.recorded(kind) if ref.key not in declared
        ]
        ctx.plan.parts[TYPES[kind].condition] = worst(results, done("NoneDeclared"))


def remove_those_outside(ctx: PlanBuilder, cluster: Ref) -> Result:
    """Deletes the attachments that Azure would not delete along with the cluster."""
    refs: list[Ref] = []
    for kind in reversed(with_role(Role.ATTACHMENT)):
        if TYPES[kind].owned_by is OwnedBy.TAG:
            refs += ownership.known(ctx, kind)  # One that CAPZ created may not be in the ledger.
        elif TYPES[kind].owned_by is not OwnedBy.PARENT:
            refs += ctx.recorded(kind)
    return worst([remove(ctx, ref, cluster) for ref in refs])


def remove(ctx: PlanBuilder, ref: Ref, cluster: Ref) -> Result:
    """Deletes an attachment if Azure shows that we own it, and then drops its ledger entry."""
    return generic.remove(
        ctx,
        ref,
        is_ours=lambda: _owns(ctx, ref, cluster),
        delete=lambda: (
            _await_valid_entries(ctx, ref)
            or generic.await_idle_cluster(ctx, ref, cluster)
            or ctx.delete(ref)
        ),
    )


def _await_valid_entries(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks a removal while an invalid entry may be the attachment's new declaration."""
    if ctx.spec.deleting or not ctx.spec.has_unread_entries:
        return None
    message = f"The {ref} is no longer declared, but stays while an entry of spec.resources"
    return waiting("WaitingForResource", f"{message} is invalid")


def _converge(ctx: PlanBuilder, resource: Resource, cluster: Ref) -> Result:
    ref = resource.ref
    if blocker := generic.read(ctx, ref) or ctx.await_operation(ref):
        return blocker
    interval = ctx.drift_check_seconds * ref.type.drift_checks_per_read
    refresh.check_for_drift(ctx, [ref], interval, generic.read_key(ref))
    if ctx.body(ref) is not None and not _owns(ctx, ref, cluster) and not _may_adopt(ctx, ref):
        return _name_conflict(ctx, ref)
    resource = generic.as_written(ctx, resource)
    return generic.converge(ctx, resource, lambda _: generic.await_idle_cluster(ctx, ref, cluster))


def _owns(ctx: PlanBuilder, ref: Ref, cluster: Ref) -> bool:
    match ref.type.owned_by:
        case OwnedBy.CLUSTER_ID:
            return str(live.prop(ctx.body(ref), "clusterResourceId")).lower() == cluster.key
        case OwnedBy.PARENT:
            return ref.parent.key == cluster.key
        case OwnedBy.TAG | OwnedBy.LEDGER:
            return ownership.owns(ctx, ref)


def _may_adopt(ctx: PlanBuilder, ref: Ref) -> bool:
    unowned = ref.type.owned_by is OwnedBy.TAG and not live.owner(ref, ctx.body(ref))
    return unowned and ctx.spec.adopt_existing


def _name_conflict(ctx: PlanBuilder, ref: Ref) -> Result:
    fix = "Use another name in the manifest."
    if ref.kind is Kind.FLEET_MEMBER:  # Its name is immutable in the CRD.
        fix = f"Remove `{ctx.fields.fleet_member}`, then add it again with another `name`."
    return stalled(
        "OwnershipConflict",
        f"The {ref} in resource group {ref.group} exists and is not this cluster's, so it is "
        f"left alone. {fix}",
    )
