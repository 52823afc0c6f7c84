"""Acts on each one-shot request once, by recording its value in the ledger."""

from cluster_model.contract.requests import Request
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.wire import digest

_MAX_REMEMBERED = 32


def value_of(ctx: PlanBuilder, request: Request) -> str:
    return str(getattr(ctx.spec, request.spec_field))


def is_pending(ctx: PlanBuilder, request: Request) -> bool:
    value = value_of(ctx, request)
    is_new = value not in ("", _last_value(ctx, request))
    return is_new and _digest(request, value) not in ctx.plan.ledger.earlier_requests


def consume(ctx: PlanBuilder, request: Request) -> None:
    """Records that the request has been acted on. Does nothing unless it is pending."""
    if not is_pending(ctx, request):
        return
    if (last := _last_value(ctx, request)) and not request.reusable:
        earlier = (*ctx.plan.ledger.earlier_requests, _digest(request, last))
        ctx.record_for_cluster(earlier_requests=earlier[-_MAX_REMEMBERED:])
    ctx.record_for_cluster(**{request.ledger_field: value_of(ctx, request)})


def forget_removed(ctx: PlanBuilder) -> None:
    """Lets a reusable request count again once its annotation has been removed."""
    for request in Request:
        if request.reusable and not value_of(ctx, request):
            ctx.record_for_cluster(**{request.ledger_field: ""})


def _last_value(ctx: PlanBuilder, request: Request) -> str:
    return str(getattr(ctx.plan.ledger, request.ledger_field))


def _digest(request: Request, value: str) -> str:
    return digest([request.spec_field, value], 8)
