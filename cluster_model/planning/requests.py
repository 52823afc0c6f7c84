"""One-shot requests by annotation. Each value is acted on once, even if it is set again later."""

from typing import Literal

from cluster_model.planning.draft import Draft
from cluster_model.wire import digest

Request = Literal["abort", "rebuild"]
_REMEMBERED = 32


def is_pending(d: Draft, request: Request) -> bool:
    value, ledger = getattr(d.spec, request), d.plan.ledger
    is_last = value in ("", getattr(ledger, request))
    return not is_last and _digest(request, value) not in ledger.earlier_requests


def consume(d: Draft, request: Request) -> None:
    if not is_pending(d, request):
        return
    earlier = d.plan.ledger.earlier_requests
    if last := getattr(d.plan.ledger, request):
        earlier = (*earlier, _digest(request, last))[-_REMEMBERED:]
    d.record_for_cluster(earlier_requests=earlier, **{request: getattr(d.spec, request)})


def _digest(request: Request, value: str) -> str:
    return digest([request, value], 8)
