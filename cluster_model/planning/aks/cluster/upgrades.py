"""The route of an upgrade, and when the control plane may take its next hop.

The pools follow each hop; `pool_versions` says where to.
"""

from dataclasses import dataclass
from functools import cached_property

from cluster_model.contract.desired import Pool, Resource
from cluster_model.contract.report import Upgrade
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Status, in_progress, stalled
from cluster_model.nested import dig
from cluster_model.planning.aks import health, versions
from cluster_model.planning.aks.preflight.headroom import Demand, surge
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.versions import MAX_SKEW, Version
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

CHANNEL = ("properties", "autoUpgradeProfile", "upgradeChannel")
_CHANNELS_THAT_MOVE_POOLS = ("patch", "stable", "rapid")
_VERSION_FIELDS = (
    "currentKubernetesVersion",
    "currentOrchestratorVersion",
    "kubernetesVersion",
    "orchestratorVersion",
)


def running(body: Json | None) -> Version | None:
    """Of a cluster or a pool. It shows the target before an upgrade ends, so check the state."""
    found = (Version.parse(live.prop(body, name)) for name in _VERSION_FIELDS)
    return next(filter(None, found), None)


def has_channel(cluster: Json | None) -> bool:
    return str(dig(cluster, *CHANNEL)).lower() in _CHANNELS_THAT_MOVE_POOLS


def target_of(ctx: PlanBuilder, pool: Pool) -> Version | None:
    """A pool with no version follows edits to the control plane's. Adoption is not an edit."""
    if pool.version:
        return Version.parse(pool.version)
    declared = Version.parse(ctx.spec.version)
    return None if ctx.plan.ledger.adopted_at_version == str(declared) else declared


def too_new(name: str, pool: Version, control_plane: Version) -> Result | None:
    if control_plane.reaches(pool) or control_plane == pool.line:
        return None
    return Result(
        Status.MISSING_OBJECT,
        "WaitingForControlPlaneVersion",
        f"Pool {name} asks for Kubernetes {pool}, and may not be newer than its control "
        f"plane ({control_plane}). Raise the control plane's `version`.",
    )


def too_old(
    name: str, pool: Version, control_plane: Version, *, declared: bool = True
) -> Result | None:
    if control_plane.minor - pool.minor <= MAX_SKEW:
        return None
    fix = (
        "Raise that pool's `version`" if declared else "No object declares it: upgrade it in Azure"
    )
    return stalled(
        "VersionSkew",
        f"Kubernetes {control_plane} on the control plane would leave pool {name} ({pool}) more "
        f"than {MAX_SKEW} minor versions behind. {fix}.",
    )


@dataclass(frozen=True)
class Hop:
    to: Version
    with_pools: bool
    """Under an auto-upgrade channel, Azure will not move the control plane alone."""


@dataclass(frozen=True)
class Delay:
    """Why a version that is due cannot be written now."""

    result: Result
    holds_edits: bool = False
    """Other edits wait too, to share its write. A hold that may last must not stop them."""


class Sequencer:
    """The control plane's way to its version. Built for a cluster that is ours and at rest."""

    def __init__(self, ctx: PlanBuilder, cluster: Resource, preflight: Preflight) -> None:
        self._ctx, self._ref, self._preflight = ctx, cluster.ref, preflight
        self._body = ctx.body(cluster.ref)
        self._pools = ctx.state.pools_of(cluster.ref)
        self.current = running(self._body) or Version(0, 0)
        self.target = Version.parse(ctx.spec.version) or self.current
        self.together = has_channel(self._body)
        self._passed = versions.passed(ctx.plan.ledger.route, self.current)

    @cached_property
    def route(self) -> list[Version] | Result:
        """The remaining hops."""
        if self.current.reaches(self.target):
            return []
        return self._preflight.route("The control plane", self.current, self.target)

    @property
    def is_being_planned(self) -> bool:
        return isinstance(self.route, Result) and self.route.status is Status.IN_PROGRESS

    @property
    def destination(self) -> Version:
        """Where the control plane ends up, as exactly as that is known."""
        if isinstance(self.route, Result):
            return self.target
        return self.route[-1] if self.route else self.current

    def next_hop(self) -> Hop | Delay | None:
        if not self.is_being_planned:
            self._record_route([] if isinstance(self.route, Result) else self.route)
        if isinstance(self.route, Result):
            return Delay(self.route, holds_edits=True)
        if not self.route or not live.has_succeeded(self._body):
            return None
        # The last hop goes as declared, so that `1.33` stays an alias in Azure.
        to = self.route[0] if len(self.route) > 1 else self.target
        if gate := self._pools_in_the_way(to) or self._unhealthy_nodes(to):
            return Delay(gate)
        if refusal := self._lack_of_surge():
            return Delay(refusal, holds_edits=refusal.status is Status.IN_PROGRESS)
        return Hop(to, self.together)

    def goes_before(self, pool: Version) -> bool:
        """Whether a pool at this version has to let the control plane move first."""
        if not live.has_succeeded(self._body) or isinstance(self.route, Result):
            return True
        if not self.route or self._passed:
            return False
        return self.route[0].minor - pool.minor <= MAX_SKEW

    def _pools_in_the_way(self, to: Version) -> Result | None:
        for ref, body in self._pools.items():
            have, goal = running(body), self._goal_of(ref)
            if have is None:
                continue
            _, pool = self._ctx.pool_objects.get(ref.key, ("", None))
            if self.together and pool and pool.paused:
                return _gate(to, f"pool {ref.name}, which is paused and would have to move with it")
            skew = too_old(ref.name, have, to, declared=pool is not None)
            behind = self._passed and have.minor < self.current.minor
            if (skew or behind) and goal and goal.minor > have.minor:
                return _gate(to, f"pool {ref.name} to catch up")
            if skew and pool and pool.deleting:
                return _gate(to, f"the deletion of pool {ref.name}")
            if skew:
                return skew
            if self._passed and not self._is_sound(ref) and not (pool and pool.deleting):
                return _gate(to, f"pool {ref.name}, which is {live.state(body)}")
        return None

    def _goal_of(self, ref: Ref) -> Version | None:
        """None for a pool that stays where it is."""
        _, pool = self._ctx.pool_objects.get(ref.key, ("", None))
        if pool is None or pool.problems or pool.paused or pool.deleting:
            return None
        goal = target_of(self._ctx, pool)
        return None if goal and too_new(ref.name, goal, self.destination) else goal

    def _is_sound(self, ref: Ref) -> bool:
        return live.has_succeeded(self._pools[ref]) and not self._ctx.is_changing(ref)

    def _unhealthy_nodes(self, to: Version) -> Result | None:
        if not self._passed:
            return None
        summary = f"Check that the nodes are Ready before moving to {to}"
        waiting = _gate(to, "the nodes to be Ready")
        return health.unready(self._ctx, self._ref, summary, waiting, "health", str(self.current))

    def _lack_of_surge(self) -> Result | None:
        """A hop cannot be undone, so each pool must be able to follow, if only one at a time."""
        for ref, body in self._pools.items():
            have, goal = running(body), self._goal_of(ref)
            follows = self.together or (have and goal and not have.reaches(goal))
            demand = Demand(ref.name, body, surge(body))
            if follows and (refusal := self._preflight.admit(demand, keep=False)):
                return refusal
        return None

    def _record_route(self, remaining: list[Version]) -> None:
        """It stands until the pools have followed the last hop."""
        stuck = isinstance(self.route, Result) or not live.has_succeeded(self._body)
        unfinished = remaining or (self._passed and (stuck or self._pools_are_behind()))
        route = (*self._passed, self.current, *remaining) if unfinished else ()
        self._ctx.record_for_cluster(route=tuple(map(str, route)))

    def _pools_are_behind(self) -> bool:
        for ref, body in self._pools.items():
            have, goal = running(body), self._goal_of(ref)
            if have and goal and not (have.reaches(goal) and self._is_sound(ref)):
                return True
        return False


def _gate(to: Version, what: str) -> Result:
    return in_progress("WaitingForHealthGate", f"The upgrade to Kubernetes {to} waits for {what}")


def progress(ctx: PlanBuilder, cluster: Ref) -> Upgrade | None:
    route, current = ctx.plan.ledger.route, running(ctx.body(cluster))
    if not route or current is None:
        return None
    position = min(len(versions.passed(route, current)), len(route) - 1)
    return Upgrade(route=route, position=max(1, position))
