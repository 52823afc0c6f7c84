"""Asking a cluster whether its nodes are Ready, before a step that relies on them."""

from cluster_model import calls
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind, Ref
from cluster_model.verdicts import Verdict, busy, stalled

NODES_NOT_READY = "NodesNotReady"
_DEADLINE = 900
_GOOD_FOR = 300
_RECHECK = 30
_FAILURES_BEFORE_THE_LAST_TRY = 7
"""About four minutes of back-off."""


def unready(
    d: Draft, ref: Ref, summary: str, waiting: Verdict, lane: str, basis: str
) -> Verdict | None:
    """None once the nodes of this cluster or pool are Ready, or its API server is out of reach."""
    cluster, pool = (ref.parent, ref.name) if ref.kind is Kind.POOL else (ref, None)
    setback = d.facts.setbacks.get(lane)
    failures = setback.count if setback and setback.basis == basis else 0
    last_try = failures >= _FAILURES_BEFORE_THE_LAST_TRY
    call = calls.CheckNodes(access=d.access, cluster=cluster, pool=pool, last_try=last_try)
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
        return _overdue(d, lane, waiting) or health
    if not health.reachable:
        message = f"Skipped, as the cluster's API server cannot be reached from here: {summary}"
        d.note("HealthGateSkipped", message, pool_uid=d.pool_objects[ref.key][0] if pool else None)
    if not health.not_ready:
        return None
    after = d.azure_time(_RECHECK)
    trouble = d.ask_again(calls.CHECK_NODES, call, summary, lane=lane, after=after, about=ref)
    return trouble or _overdue(d, lane, waiting) or busy(waiting.reason, _naming(waiting, health))


def _overdue(d: Draft, lane: str, waiting: Verdict) -> Verdict | None:
    """A stall, if every check has found nodes that are not Ready for longer than the deadline."""
    answer = d.facts.answers.get(lane)
    if answer is None or answer.unready_since is None:
        return None
    if (answer.at - answer.unready_since).total_seconds() < d.azure_time(_DEADLINE):
        return None
    return stalled(
        NODES_NOT_READY,
        f"{_naming(waiting, calls.NodeHealth.model_validate(answer.result))}. Find the cause with "
        "`kubectl describe node`. This goes on by itself once they are Ready.",
    )


def _naming(waiting: Verdict, health: calls.NodeHealth) -> str:
    return f"{waiting.message}: {', '.join(health.not_ready[:10])}"
