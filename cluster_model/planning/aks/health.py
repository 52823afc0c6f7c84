"""Checks that a cluster's nodes are Ready, before a step that relies on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from cluster_model.contract import calls
from cluster_model.contract.calls import NodeHealth
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.resources.refs import Kind, Ref

NODES_NOT_READY = "NodesNotReady"
DRAIN_NOT_POSSIBLE = "DrainNotPossible"
PODS_HAVE_NOT_MOVED = (NODES_NOT_READY, DRAIN_NOT_POSSIBLE)
"""The reasons of a stalled rotation whose pods may be on either pool."""
_DEADLINE = 900
_MAX_AGE = 300
_RECHECK = 30
_RECHECK_UNREACHABLE = 120
"""Longer, since each check fetches credentials, under a rate limit of the whole subscription."""
_FAILURES_BEFORE_THE_LAST_TRY = 7
"""About four minutes of backoff."""

IfUnreachable = Callable[[NodeHealth], Blocker]
"""Returns the stall for an API server that is out of reach, or None to go on without it."""


def _stall_if_unauthorized(health: NodeHealth) -> Blocker:
    """Stalls if the API server refuses the credentials.

    A private network or a missing role may be deliberate, so those only skip the check.
    """
    if not health.unauthorized:
        return None
    return stalled(
        "ClusterApiUnauthorized",
        f"The nodes cannot be checked through the cluster's API server: {health.cause}. The "
        "upgrade continues once it accepts them. To go on without the check, set `version` to the "
        "one that is running, and then raise it by one minor version at a time.",
    )


def await_nodes(
    ctx: PlanBuilder,
    ref: Ref,
    summary: str,
    waiting: Result,
    step_key: str,
    input_hash: str,
    if_unreachable: IfUnreachable = _stall_if_unauthorized,
) -> Blocker:
    """Blocks until the cluster's or pool's nodes are Ready, or the check is skipped."""
    check = NodeCheck(ctx, ref, summary, step_key, input_hash)
    health = check.fetch(waiting, if_unreachable)
    if isinstance(health, Result):
        return _overdue(ctx, step_key, waiting) or health
    if not health.reachable:
        ctx.emit(
            "HealthGateSkipped",
            f"Skipped: {summary}. The cluster's API server is out of reach: {health.cause}",
            warning=True,
            pool_uid=ctx.pool_uid(ref),
        )
    if not health.not_ready:
        return None
    return (
        check.repeat(_RECHECK)
        or _overdue(ctx, step_key, waiting)
        or replace(waiting, message=_with_names(waiting, health))
    )


@dataclass(frozen=True)
class NodeCheck:
    """One request to the API server about the nodes of a cluster or a pool."""

    ctx: PlanBuilder
    ref: Ref
    summary: str
    step_key: str
    input_hash: str

    def fetch(self, waiting: Result, if_unreachable: IfUnreachable) -> NodeHealth | Result:
        """Returns a recent answer, or a blocker. While that is a stall, the check is repeated."""
        health = self.ctx.cached_result(
            calls.CHECK_NODES,
            self._call(),
            self.summary,
            waiting,
            step_key=self.step_key,
            input_hash=self.input_hash,
            max_age=_MAX_AGE,
            about=self.ref,
        )
        if isinstance(health, Result) or health.reachable:
            return health
        if stall := if_unreachable(health):
            return self.repeat(_RECHECK_UNREACHABLE) or stall
        return health

    def repeat(self, seconds: float) -> Blocker:
        return self.ctx.refresh_after(
            calls.CHECK_NODES,
            self._call(),
            self.summary,
            step_key=self.step_key,
            after=self.ctx.azure_time(seconds),
            about=self.ref,
        )

    def _call(self) -> calls.CheckNodes:
        state, ref = self.ctx.state, self.ref
        cluster, pool = (ref.parent, ref.name) if ref.kind is Kind.POOL else (ref, None)
        backoff = state.backoffs.get(self.step_key)
        failures = backoff.count if backoff and backoff.input_hash == self.input_hash else 0
        last = state.last_result(self.step_key, calls.CHECK_NODES)
        last_try = failures >= _FAILURES_BEFORE_THE_LAST_TRY or bool(last and not last.reachable)
        return calls.CheckNodes(
            access=self.ctx.access, cluster=cluster, pool=pool, last_try=last_try
        )


def _overdue(ctx: PlanBuilder, step_key: str, waiting: Result) -> Blocker:
    """Stalls if every check has found nodes that are not Ready for longer than the deadline."""
    cached = ctx.state.cached_results.get(step_key)
    if cached is None or cached.unready_since is None:
        return None
    if (cached.at - cached.unready_since).total_seconds() < ctx.azure_time(_DEADLINE):
        return None
    health = NodeHealth.model_validate(cached.result)
    return stalled(
        NODES_NOT_READY,
        f"{_with_names(waiting, health)}. Find the cause with "
        "`kubectl describe node`. The change continues once they are Ready.",
    )


def _with_names(waiting: Result, health: NodeHealth) -> str:
    return f"{waiting.message}: {', '.join(health.not_ready[:10])}"
