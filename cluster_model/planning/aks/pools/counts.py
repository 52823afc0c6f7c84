"""Decides who sets how many nodes a pool has: the manifest, or an autoscaler."""

from cluster_model.arm import diff
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.resources import field_rules, live
from cluster_model.wire import Json


def yield_count(ctx: PlanBuilder, uid: str, resource: Resource, body: Json | None) -> Resource:
    """Returns the pool without its count while Azure's count takes precedence, and records that.

    That continues after an autoscaler is turned off, since the declared count is stale. It applies
    again once it has changed, which it does when the bridge copies Azure's count into it.
    """
    ref = resource.ref
    if body is None:
        return resource
    declared, actual = live.prop(resource.body, "count"), live.prop(body, "count") or 0
    yielded = ctx.entry(ref).count_yielded_at
    autoscaled = bool(live.prop(body, "enableAutoScaling"))
    if declared is None:
        ctx.plan.followed_counts[uid] = actual
        # Recorded to distinguish the removal of an outside autoscaler from a new count.
        yielded = None if autoscaled else live.prop(resource.initial, "count")
    elif autoscaled and _spec_disables_autoscaler(ctx, resource, body):
        yielded = declared
    elif declared != yielded or (declared == actual and ctx.is_fresh(ref)):
        yielded = None
    else:
        ctx.plan.followed_counts[uid] = actual
    ctx.record(ref, count_yielded_at=yielded)
    if yielded is None:
        return resource
    return resource.model_copy(update={"body": diff.put(resource.body, field_rules.COUNT, None)})


def is_copied(resource: Resource, request: Json) -> bool:
    """Whether a write repeats a count that another tool owns. Its ETag does not cover the count."""
    return live.prop(resource.body, "count") is None and live.prop(request, "count") is not None


def _spec_disables_autoscaler(ctx: PlanBuilder, resource: Resource, body: Json) -> bool:
    """Whether an edit turns the autoscaler off, as opposed to drift that has turned it on."""
    changes = diff.compare(resource, ctx.entry(resource.ref), body, settled=False).changes
    return any(change.path == field_rules.AUTOSCALING and not change.drift for change in changes)
