"""Asking a cluster whether its nodes are Ready, before a step that relies on them."""

from cluster_model.contract import calls
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, in_progress, stalled
from cluster_model.resources.refs import Kind, Ref

NODES_NOT_READY = "NodesNotReady"
_DEADLINE = 900
_GOOD_FOR = 300
_RECHECK = 30
_FAILURES_BEFORE_THE_LAST_TRY = 7
"""About four minutes of back-off."""


def unready(
    ctx: PlanBuilder, ref: Ref, summary: str, waiting: Result, step_key: str, input_hash: str
) -> Result | None:
    """None once the nodes of this cluster or pool are Ready, or its API server is out of reach."""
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
        max_age=_GOOD_FOR,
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
    trouble = ctx.refresh_after(
        calls.CHECK_NODES, call, summary, step_key=step_key, after=after, about=ref
    )
    return (
        trouble
        or _overdue(ctx, step_key, waiting)
        or in_progress(waiting.reason, _naming(waiting, health))
    )


def _overdue(ctx: PlanBuilder, step_key: str, waiting: Result) -> Result | None:
    """A stall, if every check has found nodes that are not Ready for longer than the deadline."""
    answer = ctx.state.cached_results.get(step_key)
    if answer is None or answer.unready_since is None:
        return None
    if (answer.at - answer.unready_since).total_seconds() < ctx.azure_time(_DEADLINE):
        return None
    return stalled(
        NODES_NOT_READY,
        f"{_naming(waiting, calls.NodeHealth.model_validate(answer.result))}. Find the cause with "
        "`kubectl describe node`. This goes on by itself once they are Ready.",
    )


def _naming(waiting: Result, health: calls.NodeHealth) -> str:
    return f"{waiting.message}: {', '.join(health.not_ready[:10])}"
