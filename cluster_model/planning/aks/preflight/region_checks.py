"""Checks a change against the region's versions, VM sizes and quota, which it reads on demand."""

from cluster_model.contract import calls
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Problem
from cluster_model.contract.region import Region
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, in_progress
from cluster_model.planning.aks import support
from cluster_model.planning.aks.preflight.headroom import Demand, Headroom
from cluster_model.planning.aks.preflight.version_checks import Routes
from cluster_model.planning.aks.step_keys import CAPACITY_KEY, VERSIONS_KEY
from cluster_model.planning.aks.support import SupportPlan
from cluster_model.planning.aks.versions import AvailableVersions, Version
from cluster_model.planning.shared import capacity
from cluster_model.resources.live import prop
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json, digest

_MAX_AGE = 3600
_DECIDE_UPGRADES = ("currentKubernetesVersion", "supportPlan")


class Preflight:
    """One plan's view of the region. Capacity that it grants to one pool is gone for the next."""

    def __init__(
        self, ctx: PlanBuilder, cluster: Resource, body: Json, subnets: dict[str, Json]
    ) -> None:
        self._ctx = ctx
        self._ref = cluster.ref
        self._cluster = body
        self._subnets = subnets
        self._headroom: Headroom | Result | None = None

    def fetch_region(self) -> Region | Result:
        """Returns the region's versions, or a blocker until they are read."""
        return self._fetch(VERSIONS_KEY)

    def fetch_versions(self) -> AvailableVersions | Result | None:
        """Returns the versions of the cluster's support plan. None if Azure does not list them.

        In that case it is left to Azure to refuse a write.
        """
        region = self.fetch_region()
        if isinstance(region, Result):
            return region
        return support.offered(region, support.plan_of(self._cluster))

    def plan_route(
        self,
        who: str,
        have: Version,
        want: Version,
        also: Version | None = None,
        plan: SupportPlan | None = None,
    ) -> list[Version] | Result:
        """Returns the hops within `plan`, which is the cluster's own by default.

        For a pool, `also` is its control plane's version. For something new, `have` is `want`.
        """
        region, own = self.fetch_region(), support.plan_of(self._cluster)
        if isinstance(region, Result):
            return region
        plan, profile = plan or own, region.upgrade_profile
        # The profile describes the control plane as it is, on its version and under its plan.
        applies = profile and profile.version == str(have) and plan is own and also is None
        listed = profile.upgrades if profile and applies else ()
        routes = Routes(region, plan, None if have == want else have, also, listed)
        if hops := routes.to(want):
            return hops
        message = f"{who}: {routes.explain(want, self._ctx.spec.location, self._ctx.fields)}"
        return self.refuse_version(Problem(reason="VersionNotOffered", message=message))

    def refuse_version(self, problem: Problem) -> Result:
        """Returns the stall, and reads the versions again after a while."""
        return self._refuse(VERSIONS_KEY, problem)

    def admit(self, demand: Demand, *, keep: bool = True) -> Blocker:
        """Blocks unless the nodes fit, as far as that can be known."""
        if not demand.needs_room:
            return None
        headroom = self.fetch_headroom()
        if isinstance(headroom, Result):
            return headroom
        problem = headroom.admit(demand, keep=keep)
        return self._refuse(CAPACITY_KEY, problem) if problem else None

    def fetch_headroom(self) -> Headroom | Result:
        """Returns the capacity that this plan has left, or a blocker until it is read."""
        self._headroom = self._headroom or self._new_headroom()
        return self._headroom

    def _new_headroom(self) -> Headroom | Result:
        ctx, region = self._ctx, self._fetch(CAPACITY_KEY)
        if isinstance(region, Result):
            return region
        pools = list(ctx.state.children(self._ref, Kind.POOL).values())
        headroom = Headroom(
            ctx.spec.location, region, self._cluster, self._subnets, pools, fields=ctx.fields
        )
        for call in (step.call for step in ctx.state.running_steps()):
            if isinstance(call, calls.Submit) and call.ref.kind is Kind.POOL and call.body:
                before = ctx.body(call.ref)
                added = (prop(call.body, "count") or 0) - (prop(before, "count") or 0)
                headroom.reserve(call.body, added, before)
        return headroom

    def _fetch(self, step_key: str) -> Region | Result:
        ctx = self._ctx
        call, subject = self._call(step_key)
        summary, doing = f"Check {subject}", in_progress("Preflight", f"Checking {subject}")
        input_hash = ctx.spec_hash
        if call.upgrades_of:
            live = [prop(self._cluster, name) for name in _DECIDE_UPGRADES]
            input_hash = digest([input_hash, live])
        if step_key == CAPACITY_KEY:
            # Our own pools use the quota, so the figures are stale once those have changed.
            pools = ctx.state.children(self._ref, Kind.POOL).items()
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
            max_age=_MAX_AGE,
        )

    def _refuse(self, step_key: str, problem: Problem) -> Result:
        call, subject = self._call(step_key)
        return capacity.refuse(self._ctx, problem, call, f"Check {subject}", step_key)

    def _call(self, step_key: str) -> tuple[calls.GetRegionCapabilities, str]:
        ctx, subscription = self._ctx, self._ref.subscription
        if step_key == VERSIONS_KEY:
            running = Version.parse(prop(self._cluster, "currentKubernetesVersion"))
            target = Version.parse(ctx.spec.version)
            is_behind = running and target and not running.reaches(target)
            call = calls.GetRegionCapabilities(
                access=ctx.access,
                subscription=subscription,
                versions=True,
                upgrades_of=self._ref if is_behind else None,
            )
            return call, f"the versions available in {ctx.spec.location}"
        declared = [pool.resource.body for pool in ctx.desired.pools.values() if pool.resource]
        pools = [*declared, *ctx.state.children(self._ref, Kind.POOL).values()]
        sizes = tuple(sorted({size for pool in pools if (size := prop(pool, "vmSize"))}))
        call = calls.GetRegionCapabilities(
            access=ctx.access, subscription=subscription, sizes=sizes
        )
        return call, f"VM sizes and quota in {ctx.spec.location}"
