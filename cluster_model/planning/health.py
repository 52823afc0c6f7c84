"""Asking a cluster whether its nodes are Ready, before a step that relies on them."""

from cluster_model import calls
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind, Ref
from cluster_model.verdicts import Verdict, busy

_GOOD_FOR = 300
_RECHECK = 30


def unready(
    d: Draft, ref: Ref, summary: str, waiting: Verdict, lane: str, basis: str
) -> Verdict | None:
    """None once the nodes of this cluster or pool are Ready, or its API server is out of reach."""
    if ref.kind is Kind.POOL:
        call = calls.CheckNodes(access=d.access, cluster=ref.parent, pool=ref.name)
    else:
        call = calls.CheckNodes(access=d.access, cluster=ref)
    health = d.ask(
        calls.CHECK_NODES,
        call,
        summary,
        waiting,
        lane=lane,
        basis=basis,
        max_age=_GOOD_FOR,
        about=ref,
    )
    if isinstance(health, Verdict):
        return health
    if not health.not_ready:
        return None
    after = d.azure_time(_RECHECK)
    trouble = d.ask_again(calls.CHECK_NODES, call, summary, lane=lane, after=after, about=ref)
    return trouble or busy(waiting.reason, f"{waiting.message}: {', '.join(health.not_ready[:10])}")
