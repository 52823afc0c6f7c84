"""One-shot requests by annotation. Each value is acted on once, even if it is set again later."""

from typing import Literal

from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.wire import digest

Request = Literal["abort", "rebuild"]
_REMEMBERED = 32


def is_pending(ctx: PlanBuilder, request: Request) -> bool:
    value, ledger = getattr(ctx.spec, request), ctx.plan.ledger
    is_last = value in ("", getattr(ledger, request))
    return not is_last and _digest(request, value) not in ledger.earlier_requests


def consume(ctx: PlanBuilder, request: Request) -> None:
    if not is_pending(ctx, request):
        return
    earlier = ctx.plan.ledger.earlier_requests
    if last := getattr(ctx.plan.ledger, request):
        earlier = (*earlier, _digest(request, last))[-_REMEMBERED:]
    ctx.record_for_cluster(earlier_requests=earlier, **{request: getattr(ctx.spec, request)})


def _digest(request: Request, value: str) -> str:
    return digest([request, value], 8)
