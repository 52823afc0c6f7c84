"""Checks that a cluster's nodes are Ready, before a step that relies on them."""

from dataclasses import replace

from cluster_model.contract import calls
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.resources.refs import Kind, Ref

NODES_NOT_READY = "NodesNotReady"
_DEADLINE = 900
_MAX_AGE = 300
_RECHECK = 30
_FAILURES_BEFORE_THE_LAST_TRY = 7
"""About four minutes of backoff."""


def await_nodes(
    ctx: PlanBuilder, ref: Ref, summary: str, waiting: Result, step_key: str, input_hash: str
) -> Blocker:
    """Blocks until the cluster's or pool's nodes are Ready, unless its API cannot be reached."""
    cluster, pool = (ref.parent, ref.name) if ref.kind is Kind.POOL else (ref, None)
    backoff = ctx.state.backoffs.get(step_key)
    failures = backoff.count if backoff and backoff.input_hash == input_hash else 0
    last_try = failures >= _FAILURES_BEFORE_THE_LAST_TRY
    call = calls.CheckNodes(access=ctx.access, cluster=cluster, pool=pool, last_try=last_try)
    health = ctx.cached_result(
        calls.CHECK_NODES,
        call,
        summary,
        waiting,
        step_key=step_key,
        input_hash=input_hash,
        max_age=_MAX_AGE,
        about=ref,
    )
    if isinstance(health, Result):
        return _overdue(ctx, step_key, waiting) or health
    if not health.reachable:
        message = f"Skipped, as the cluster's API server cannot be reached from here: {summary}"
        ctx.emit(
            "HealthGateSkipped", message, pool_uid=ctx.pool_objects[ref.key][0] if pool else None
        )
    if not health.not_ready:
        return None
    after = ctx.azure_time(_RECHECK)
    stall = ctx.refresh_after(
        calls.CHECK_NODES, call, summary, step_key=step_key, after=after, about=ref
    )
    return (
        stall
        or _overdue(ctx, step_key, waiting)
        or replace(waiting, message=_with_names(waiting, health))
    )


def _overdue(ctx: PlanBuilder, step_key: str, waiting: Result) -> Blocker:
    """Stalls if every check has found nodes that are not Ready for longer than the deadline."""
    cached = ctx.state.cached_results.get(step_key)
    if cached is None or cached.unready_since is None:
        return None
    if (cached.at - cached.unready_since).total_seconds() < ctx.azure_time(_DEADLINE):
        return None
    health = calls.NodeHealth.model_validate(cached.result)
    return stalled(
        NODES_NOT_READY,
        f"{_with_names(waiting, health)}. Find the cause with "
        "`kubectl describe node`. The change continues once they are Ready.",
    )


def _with_names(waiting: Result, health: calls.NodeHealth) -> str:
    return f"{waiting.message}: {', '.join(health.not_ready[:10])}"
