"""Asking Azure what it offers, only when a change depends on it."""

from functools import cached_property

from cluster_model.contract import calls
from cluster_model.contract.desired import Problem, Resource
from cluster_model.contract.region import Region
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, in_progress, stalled
from cluster_model.engine.state.cluster_state import CAPACITY_KEY, VERSIONS_KEY
from cluster_model.planning.aks import versions
from cluster_model.planning.aks.preflight.headroom import Demand, Headroom
from cluster_model.planning.aks.versions import AvailableVersions, NotOfferedError, Version
from cluster_model.resources.live import prop
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json, digest

_GOOD_FOR = 3600
_RECHECK_REFUSAL = 120


class Preflight:
    """One plan's view of the region. Capacity that it grants to one pool is gone for the next."""

    def __init__(
        self, ctx: PlanBuilder, cluster: Resource, body: Json, subnets: dict[str, Json]
    ) -> None:
        self._ctx = ctx
        self._ref = cluster.ref
        self._cluster = body
        self._subnets = subnets

    @cached_property
    def versions(self) -> AvailableVersions | Result | None:
        """None if Azure would not say, in which case it is left to refuse the write."""
        region = self._ask(VERSIONS_KEY)
        return region if isinstance(region, Result) else region.versions

    def route(
        self, who: str, have: Version, want: Version, also: Version | None = None
    ) -> list[Version] | Result:
        """`also` counts as offered: a control plane's own version stays open to its pools."""
        available = self.versions
        if isinstance(available, Result):
            return available
        if available and also:
            available = {str(also): (), **available}
        try:
            return versions.route(have, want, available)
        except NotOfferedError as error:
            fix = "to one of those"
            if have != want:  # An upgrade, for which apply refuses any older version.
                newer = versions.listed(versions.reachable(have, available or {}))
                fix = f"back to {have}" + (f", or to one in reach of it: {newer}" if newer else "")
            message = f"{who}: {error} in {self._ctx.spec.location}. Set `version` {fix}."
            return self._refuse(VERSIONS_KEY, Problem(reason="VersionNotOffered", message=message))

    def admit(self, demand: Demand, *, keep: bool = True) -> Result | None:
        """None if the nodes fit, as far as can be known."""
        if demand.nodes <= 0 and not demand.new_pool:
            return None
        if isinstance(self.headroom, Result):
            return self.headroom
        problem = self.headroom.admit(demand, keep=keep)
        return self._refuse(CAPACITY_KEY, problem) if problem else None

    @cached_property
    def headroom(self) -> Headroom | Result:
        ctx, region = self._ctx, self._ask(CAPACITY_KEY)
        if isinstance(region, Result):
            return region
        pools = list(ctx.state.pools_of(self._ref).values())
        headroom = Headroom(ctx.spec.location, region, self._cluster, self._subnets, pools)
        for call in (step.call for step in ctx.state.running_steps()):
            if isinstance(call, calls.Submit) and call.ref.kind is Kind.POOL and call.body:
                added = (prop(call.body, "count") or 0) - (prop(ctx.body(call.ref), "count") or 0)
                headroom.reserve(call.body, added)
        return headroom

    def _ask(self, step_key: str) -> Region | Result:
        ctx = self._ctx
        call, summary = self._question(step_key)
        doing = in_progress("Preflight", summary.replace("Check", "Checking", 1))
        input_hash = ctx.spec_hash
        if step_key == CAPACITY_KEY:
            # Our own pools use the quota, so the figures are stale once those have changed.
            pools = ctx.state.pools_of(self._ref).items()
            input_hash = digest(
                [input_hash, [[ref.name, prop(body, "count")] for ref, body in pools]]
            )
        return ctx.cached_result(
            calls.GET_REGION_CAPABILITIES,
            call,
            summary,
            doing,
            step_key=step_key,
            input_hash=input_hash,
            max_age=_GOOD_FOR,
        )

    def _refuse(self, step_key: str, problem: Problem) -> Result:
        after = self._ctx.azure_time(_RECHECK_REFUSAL)
        self._ctx.refresh_after(
            calls.GET_REGION_CAPABILITIES, *self._question(step_key), step_key=step_key, after=after
        )
        return stalled(problem.reason, problem.message)

    def _question(self, step_key: str) -> tuple[calls.GetRegionCapabilities, str]:
        ctx, subscription = self._ctx, self._ref.subscription
        if step_key == VERSIONS_KEY:
            call = calls.GetRegionCapabilities(
                access=ctx.access, subscription=subscription, versions=True
            )
            return call, f"Check the versions on offer in {ctx.spec.location}"
        declared = [pool.resource.body for pool in ctx.desired.pools.values() if pool.resource]
        pools = [*declared, *ctx.state.children(self._ref, Kind.POOL).values()]
        sizes = tuple(sorted({size for pool in pools if (size := prop(pool, "vmSize"))}))
        call = calls.GetRegionCapabilities(
            access=ctx.access, subscription=subscription, sizes=sizes
        )
        return call, f"Check VM sizes and quota in {ctx.spec.location}"
