"""Plans upgrades of the control plane.

An upgrade follows a route of hops, normally one minor version each. The pools follow each hop, as
`pool_versions` decides, unless Azure demands a `joint_upgrade`.
"""

from dataclasses import dataclass
from functools import cached_property, partial

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Pool
from cluster_model.contract.report import Upgrade
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, stalled, waiting
from cluster_model.nested import dig
from cluster_model.planning.aks import gated_work, health, support, versions
from cluster_model.planning.aks.cluster import support_plan
from cluster_model.planning.aks.cluster.joint_upgrade import JointUpgrade, gate
from cluster_model.planning.aks.cluster.support_plan import PlanChange, Timing
from cluster_model.planning.aks.preflight.headroom import Demand, surge
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.support import SupportPlan
from cluster_model.planning.aks.versions import MAX_SKEW, Version
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

CHANNEL = ("properties", "autoUpgradeProfile", "upgradeChannel")
CHANNELS_THAT_MOVE_POOLS = ("patch", "stable", "rapid")
_RAISE_POOL = "Raise that pool's `version`"
_VERSION_FIELDS = (
    "currentKubernetesVersion",
    "currentOrchestratorVersion",
    "kubernetesVersion",
    "orchestratorVersion",
)


def running(body: Json | None) -> Version | None:
    """Returns a cluster's or pool's version. Azure shows an upgrade's target before it ends."""
    found = (Version.parse(live.prop(body, name)) for name in _VERSION_FIELDS)
    return next(filter(None, found), None)


def has_channel(cluster: Json | None) -> bool:
    return str(dig(cluster, *CHANNEL)).lower() in CHANNELS_THAT_MOVE_POOLS


def target_of(ctx: PlanBuilder, pool: Pool) -> Version | None:
    """Returns a pool's target. One with no version follows edits to the control plane's.

    Adopting a cluster is not an edit.
    """
    if pool.resource and pool.resource.read_only:
        return None
    if pool.version:
        return Version.parse(pool.version)
    declared = _declared_version(ctx)
    return None if ctx.plan.ledger.adopted_at_version == str(declared) else declared


def _declared_version(ctx: PlanBuilder) -> Version | None:
    return None if ctx.spec.is_read_only else Version.parse(ctx.spec.version)


def too_new(name: str, pool: Version, control_plane: Version) -> Blocker:
    if control_plane.reaches(pool) or control_plane == pool.line:
        return None
    return waiting(
        "WaitingForControlPlaneVersion",
        f"Pool {name} asks for Kubernetes {pool}, and may not be newer than its control "
        f"plane ({control_plane}). Raise the control plane's `version`.",
        Status.MISSING_OBJECT,
    )


def too_old(name: str, pool: Version, control_plane: Version, fix: str = _RAISE_POOL) -> Blocker:
    if control_plane.minor - pool.minor <= MAX_SKEW:
        return None
    return stalled(
        "VersionSkew",
        f"Kubernetes {control_plane} on the control plane would leave pool {name} ({pool}) more "
        f"than {MAX_SKEW} minor versions behind. {fix}.",
    )


@dataclass(frozen=True)
class Hop:
    to: Version
    with_pools: bool
    """True if Azure will not upgrade the control plane alone."""


@dataclass(frozen=True)
class Delay:
    """Why a version that is due cannot be written now."""

    result: Result
    holds_edits: bool = False
    """Whether other edits wait, to share its write. False if the delay may last long."""


@dataclass(frozen=True)
class NoHop:
    """No version is due."""


def plan_upgrade(ctx: PlanBuilder, cluster: Resource, preflight: Preflight) -> "UpgradePlanner":
    """Finds the route of an idle cluster. It asks Azure for its versions only if one is due."""
    current, target = _endpoints(ctx, cluster.ref)
    is_due = not current.reaches(target)
    change = support_plan.plan_change(ctx, cluster, preflight, current, hop_due=is_due)
    route_in = partial(preflight.plan_route, "The control plane", current, target)
    route = route_in(plan=change.wanted) if is_due else []
    if is_due and change.for_next_hop is not change.wanted and not isinstance(route, Result):
        route = route_in(plan=change.for_next_hop)
    return UpgradePlanner(ctx, cluster, preflight, route, change)


def _endpoints(ctx: PlanBuilder, cluster: Ref) -> tuple[Version, Version]:
    current = running(ctx.body(cluster)) or Version(0, 0)
    return current, _declared_version(ctx) or current


class UpgradePlanner:
    """Decides when the control plane takes the next hop of its route."""

    def __init__(
        self,
        ctx: PlanBuilder,
        cluster: Resource,
        preflight: Preflight,
        route: list[Version] | Result,
        plan_change: PlanChange,
    ) -> None:
        self._ctx, self._ref, self._preflight = ctx, cluster.ref, preflight
        self._body = ctx.body(cluster.ref)
        self._pools = ctx.state.children(cluster.ref, Kind.POOL)
        self.route = route
        """The remaining hops, or why they are not known."""
        self.plan_change = plan_change
        self.current, self.target = _endpoints(ctx, cluster.ref)
        self.together = has_channel(self._body)
        """Whether an auto-upgrade channel makes the pools upgrade in the control plane's write."""
        self._passed = versions.passed(ctx.plan.ledger.route, self.current)

    @property
    def is_being_planned(self) -> bool:
        return isinstance(self.route, Result) and self.route.status is Status.IN_PROGRESS

    @property
    def destination(self) -> Version:
        """Where the control plane ends up, as exactly as that is known."""
        if isinstance(self.route, Result):
            return self.target
        return self.route[-1] if self.route else self.current

    def plan_hop(self) -> Hop | Delay | NoHop:
        """Records the route, schedules the checks that gate its next hop, and returns that hop."""
        is_held = self._is_held()
        if not self.is_being_planned:
            remaining = [] if isinstance(self.route, Result) else self.route
            self._record_route([] if is_held and not self._passed else remaining)
        if isinstance(self.route, Result):
            return Delay(self.route, holds_edits=True)
        if not self.route and (blocker := self.plan_change.blocker):
            return Delay(blocker, holds_edits=blocker.status is Status.IN_PROGRESS)
        waits_for_plan = self.plan_change.timing is Timing.BEFORE_HOP
        if not self.route or is_held or waits_for_plan or not live.has_succeeded(self._body):
            return NoHop()
        # The last hop is sent as declared, so that `1.33` stays an alias in Azure.
        to = self.route[0] if len(self.route) > 1 else self.target
        if blocker := self._check_joint_upgrade() or self._check_pools(to) or self._check_nodes(to):
            return Delay(blocker)
        if refusal := self._check_surge():
            return Delay(refusal, holds_edits=refusal.status is Status.IN_PROGRESS)
        if self._is_recovery:
            self._ctx.emit(
                "RecoveryUpgrade",
                f"Kubernetes {self.current.line} is out of support, so the control plane and all "
                f"pools go to {self.route[0]} in one write. AKS allows that, with no guarantee",
            )
        return Hop(to, self._joint is not None)

    def goes_before(self, pool: Version) -> bool:
        """Whether a pool at this version has to let the control plane move first."""
        if not live.has_succeeded(self._body) or isinstance(self.route, Result):
            return True
        if self._is_recovery:
            return True
        if not self.route or self._passed:
            return False
        return self.route[0].minor - pool.minor <= MAX_SKEW

    def _is_held(self) -> bool:
        if not self.route:
            return False
        through = [] if isinstance(self.route, Result) else self.route[:-1]
        detail = f", from {self.current}" + "".join(f" through {hop}" for hop in through)
        joint = gated_work.joint_upgrade(self._ctx, self._ref) if self._joint else None
        return self._ctx.hold([gated_work.upgrade(self._ctx, self._ref, detail), joint]) is not None

    @property
    def _is_recovery(self) -> bool:
        return self._joint is not None and self._joint.is_recovery

    @cached_property
    def _joint(self) -> JointUpgrade | None:
        """The next hop, if all pools have to take it in the control plane's write."""
        if isinstance(self.route, Result) or not self.route:
            return None
        region, to, change = self._preflight.fetch_region(), self.route[0], self.plan_change
        assert not isinstance(region, Result)
        plan = change.wanted if change.timing is Timing.BEFORE_HOP else change.live
        is_recovery = support.needs_recovery(region, plan, self.current, to)
        if not (is_recovery or self.together):
            return None
        return JointUpgrade(
            self.current,
            to,
            self._ctx.fields,
            has_channel=self.together,
            is_recovery=is_recovery,
            lts_would_help=support.covers(region, SupportPlan.LONG_TERM, self.current),
        )

    def _check_joint_upgrade(self) -> Blocker:
        for ref, body in self._pools.items():
            pool = self._ctx.pool_of(ref)
            if self._joint and (blocker := self._joint.check(ref, body, pool)):
                return blocker
        return None

    def _check_pools(self, to: Version) -> Blocker:
        if self._is_recovery:
            return None  # No version in between is on offer, so no pool can catch up first.
        for ref, body in self._pools.items():
            have, goal = running(body), self._goal_of(ref)
            if have is None:
                continue
            pool = self._ctx.pool_of(ref)
            fix = _RAISE_POOL if pool else "No object declares it: upgrade it in Azure"
            if self._ctx.is_read_only(ref):
                fix = "Its reconcile policy is skip: upgrade it in Azure"
            skew = too_old(ref.name, have, to, fix)
            behind = self._passed and have.minor < self.current.minor
            if (skew or behind) and goal and goal.minor > have.minor:
                return gate(to, f"pool {ref.name} to catch up")
            if skew and pool and pool.deleting:
                return gate(to, f"the deletion of pool {ref.name}")
            if skew:
                return skew
            if self._passed and not self._is_ready(ref) and not (pool and pool.deleting):
                return gate(to, f"pool {ref.name}, which is {live.state(body)}")
        return None

    def _goal_of(self, ref: Ref) -> Version | None:
        """Returns the version that the pool will move to, if it will move."""
        pool = self._ctx.pool_of(ref)
        if pool is None or pool.problems or pool.paused or pool.deleting:
            return None
        goal = target_of(self._ctx, pool)
        return None if goal and too_new(ref.name, goal, self.destination) else goal

    def _is_ready(self, ref: Ref) -> bool:
        return live.has_succeeded(self._pools[ref]) and not self._ctx.is_changing(ref)

    def _check_nodes(self, to: Version) -> Blocker:
        if not self._passed:
            return None
        summary = f"Check that the nodes are Ready before moving to {to}"
        wait = gate(to, "the nodes to be Ready")
        return health.await_nodes(self._ctx, self._ref, summary, wait, "health", str(self.current))

    def _check_surge(self) -> Blocker:
        """Blocks unless each pool that will follow has capacity for its surge nodes.

        An upgrade cannot be undone, so this is checked first. Each pool only has to fit by itself.
        """
        for ref, body in self._pools.items():
            have, goal = running(body), self._goal_of(ref)
            follows = self._joint or (have and goal and not have.reaches(goal))
            demand = Demand(ref.name, body, surge(body))
            if follows and (refusal := self._preflight.admit(demand, keep=False)):
                return refusal
        return None

    def _record_route(self, remaining: list[Version]) -> None:
        """Records the route in the ledger, and keeps it until the pools take the last hop."""
        stuck = isinstance(self.route, Result) or not live.has_succeeded(self._body)
        unfinished = remaining or (self._passed and (stuck or self._pools_are_behind()))
        route = (*self._passed, self.current, *remaining) if unfinished else ()
        self._ctx.record_for_cluster(route=tuple(map(str, route)))

    def _pools_are_behind(self) -> bool:
        for ref, body in self._pools.items():
            have, goal = running(body), self._goal_of(ref)
            if have and goal and not (have.reaches(goal) and self._is_ready(ref)):
                return True
        return False


def report_progress(ctx: PlanBuilder, cluster: Ref) -> None:
    ctx.plan.upgrade = progress(ctx, cluster)


def progress(ctx: PlanBuilder, cluster: Ref) -> Upgrade | None:
    route, current = ctx.plan.ledger.route, running(ctx.body(cluster))
    if not route or current is None:
        return None
    position = min(len(versions.passed(route, current)), len(route) - 1)
    return Upgrade(route=route, position=max(1, position))
