"""The steps that attachments and embedded resources share. Each is read by a step of its own."""

from collections.abc import Callable, Sequence

from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner import convergence, refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, waiting
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from cluster_model.planning.aks import maintenance, ownership
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import OwnedBy, Role


def read(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks until there is a reading of the resource."""
    source = ref.source
    if not is_read_with_cluster(ctx, source):
        return refresh.read(ctx, [source], read_key(source))
    return None if source.key in ctx.state.bodies else refresh.reading(ref)


def is_read_with_cluster(ctx: PlanBuilder, source: Ref) -> bool:
    is_dependency = source.type.role is Role.DEPENDENCY
    return is_dependency and any(each.ref.key == source.key for each in ctx.spec.resources)


def read_key(source: Ref) -> str:
    return f"{MAIN_READ_KEY}:{source.key}"


def as_written(ctx: PlanBuilder, resource: Resource) -> Resource:
    """Returns the resource with what we add to its declaration, or leave out of it."""
    if resource.ref.type.owned_by is OwnedBy.TAG:
        return ownership.with_owner_tag(ctx, resource)
    if resource.ref.kind is Kind.MAINTENANCE:
        return maintenance.without_a_past_date(ctx, resource)
    return resource


def converge(
    ctx: PlanBuilder, resource: Resource, before_write: Callable[[Sequence[Change]], Blocker]
) -> Result:
    """Creates or updates an idle resource that is absent or ours, once `before_write` allows."""
    ref = resource.ref
    if (body := ctx.body(ref)) is None:
        return (
            before_write(())
            or convergence.report_missing(ctx, ref)
            or convergence.create(ctx, resource)
        )
    record_diff = (maintenance if ref.kind is Kind.MAINTENANCE else convergence).record_diff
    changes = record_diff(ctx, resource, body)
    return (
        convergence.finish_without_write(ctx, ref, changes)
        or before_write(changes)
        or convergence.update(ctx, resource, changes)
    )


def remove(
    ctx: PlanBuilder, ref: Ref, is_ours: Callable[[], bool], delete: Callable[[], Result]
) -> Result:
    """Calls `delete` while Azure shows that we own the resource, and then drops its entry."""
    if blocker := read(ctx, ref) or ctx.await_operation(ref):
        return blocker
    if ctx.body(ref) is not None and is_ours():
        return delete()
    if not ctx.is_fresh(ref):
        return refresh.reading(ref)
    ctx.forget(ref)
    return done()


def await_idle_cluster(ctx: PlanBuilder, ref: Ref, cluster: Ref) -> Blocker:
    """Blocks a write to `ref` until the cluster is running and idle."""
    body = ctx.body(cluster)
    is_ready = live.has_succeeded(body) and not (ctx.is_changing(cluster) or live.is_stopped(body))
    return None if is_ready or ctx.spec.deleting else waiting_for_cluster(ref, cluster)


def waiting_for_cluster(ref: Ref, cluster: Ref) -> Result:
    return waiting("WaitingForControlPlane", f"The {ref} waits for {cluster}")
