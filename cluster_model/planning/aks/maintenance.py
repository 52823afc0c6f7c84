"""The start date of a maintenance window, which Azure treats unlike any other field."""

import re
from datetime import timedelta

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, stalled
from cluster_model.resources import live
from cluster_model.resources.field_rules import START_DATE
from cluster_model.resources.paths import to_id
from cluster_model.wire import Json

_OFFSET = re.compile(r"([-+])([0-9]{2}):([0-9]{2})")


def check_offset(window: Resource) -> Blocker:
    """Stalls on a malformed time zone, which no CRD refuses in an entry of `spec.resources`."""
    if _offset(window.body) is not None:
        return None
    message = f'The `utcOffset` of the {window.ref} is invalid. Write it as in "+01:00".'
    return stalled("InvalidSpec", message)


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
    today = (ctx.now + (_offset(window) or timedelta())).date()
    return str(diff.lookup(window, START_DATE) or "") > today.isoformat()


def _offset(window: Json) -> timedelta | None:
    """Returns the window's offset from UTC, or None if that is malformed."""
    found = _OFFSET.fullmatch(str(live.prop(window, "maintenanceWindow", "utcOffset") or "+00:00"))
    if found is None:
        return None
    shift = timedelta(hours=int(found[2]), minutes=int(found[3]))
    return -shift if found[1] == "-" else shift
