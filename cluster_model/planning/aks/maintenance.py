"""The start date of a maintenance window, which Azure treats unlike any other field."""

from datetime import timedelta

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract.desired import Resource
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.resources import live
from cluster_model.resources.field_rules import START_DATE
from cluster_model.resources.paths import to_id
from cluster_model.wire import Json


def without_a_past_date(ctx: PlanBuilder, window: Resource) -> Resource:
    """Drops a start date that is not in the future. Azure refuses a past one, and assumes today."""
    if _starts_later(ctx, window.body):
        return window
    return window.model_copy(update={"body": diff.put(window.body, START_DATE, None)})


def record_diff(ctx: PlanBuilder, resource: Resource, body: Json) -> list[Change]:
    """Like `convergence.record_diff`, but reverts a removed start date only if it is in the future.

    Azure always shows a start date, whether or not one was sent.
    """
    ref, field = resource.ref, to_id(START_DATE)
    applied = dict(ctx.entry(ref).applied)
    if diff.lookup(resource.body, START_DATE) or applied.pop(field, None) is None:
        return convergence.record_diff(ctx, resource, body)
    ctx.record(ref, applied=applied)
    changes = convergence.record_diff(ctx, resource, body)
    if not _starts_later(ctx, body):
        return changes
    ctx.record(ref, applied={**ctx.entry(ref).applied, field: PENDING})
    return [*changes, Change(START_DATE, None, diff.lookup(body, START_DATE))]


def _starts_later(ctx: PlanBuilder, window: Json) -> bool:
    """Whether the start date is in the future, in the window's own time zone."""
    offset = str(live.prop(window, "maintenanceWindow", "utcOffset") or "+00:00")
    hours, _, minutes = offset[1:].partition(":")
    shift = timedelta(hours=int(hours), minutes=int(minutes))
    today = (ctx.now - shift if offset.startswith("-") else ctx.now + shift).date()
    return str(diff.lookup(window, START_DATE) or "") > today.isoformat()
