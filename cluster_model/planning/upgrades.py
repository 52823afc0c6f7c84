"""The order of an upgrade: the control plane, the System pools, the User pools; hop by hop."""

from dataclasses import dataclass
from functools import cached_property

from cluster_model import calls, live, preflight, versions
from cluster_model.desired import Pool, Resource
from cluster_model.planning.creation import misfit
from cluster_model.planning.draft import Draft
from cluster_model.planning.offers import Market
from cluster_model.refs import Ref
from cluster_model.report import Upgrade
from cluster_model.verdicts import State, Verdict, busy, stalled
from cluster_model.versions import MAX_SKEW, NotOfferedError, Version
from cluster_model.wire import Json

_CHANNELS_THAT_MOVE_POOLS = ("patch", "stable", "rapid")
_VERSION_FIELDS = (
    "currentKubernetesVersion",
    "currentOrchestratorVersion",
    "kubernetesVersion",
    "orchestratorVersion",
)
_HEALTH_LANE = "health"
_RECHECK_HEALTH = 30


def running(body: Json | None) -> Version | None:
    """Of a cluster or a pool. It shows the target before an upgrade ends, so check the state."""
    found = (Version.parse(live.prop(body, name)) for name in _VERSION_FIELDS)
    return next(filter(None, found), None)


def has_channel(cluster: Json | None) -> bool:
    channel = live.prop(cluster, "autoUpgradeProfile", "upgradeChannel")
    return str(channel).lower() in _CHANNELS_THAT_MOVE_POOLS


def target_of(d: Draft, pool: Pool) -> Version | None:
    """A pool with no version follows edits to the control plane's. Adoption is not an edit."""
    if pool.version:
        return Version.parse(pool.version)
    declared = Version.parse(d.spec.version)
    return None if d.plan.ledger.adopted_at_version == str(declared) else declared


@dataclass(frozen=True)
class Hop:
    to: Version
    with_pools: bool
    """Under an auto-upgrade channel, Azure will not move the control plane alone."""


class Sequencer:
    """Who may move to which version now. Built for a cluster that is ours and at rest."""

    def __init__(self, d: Draft, cluster: Resource, market: Market) -> None:
        self._d, self._ref, self._market = d, cluster.ref, market
        self._body = d.body(cluster.ref)
        self._pools = d.facts.pools_of(cluster.ref)
        self.current = running(self._body) or Version(0, 0)
        self.target = Version.parse(d.spec.version) or self.current
        self.together = has_channel(self._body)

    @cached_property
    def route(self) -> list[Version] | Verdict:
        """The control plane's remaining hops."""
        if self.current.reaches(self.target):
            return []
        offers = self._market.versions
        if isinstance(offers, Verdict):
            return offers
        try:
            return versions.route(self.current, self.target, offers)
        except NotOfferedError as error:
            return self._market.not_offered("The control plane", error)

    @cached_property
    def next_hop(self) -> Hop | Verdict | None:
        """A verdict while a hop is due and something holds it."""
        if isinstance(self.route, Verdict):
            return self.route
        self._record_route(self.route)
        if not self.route or not live.has_succeeded(self._body):
            return None
        # The last hop goes as declared, so that `1.33` stays an alias in Azure.
        to = self.route[0] if len(self.route) > 1 else self.target
        return self._hold(to) or Hop(to, self.together)

    def for_pool(self, pool: Pool, ref: Ref) -> Version | Verdict | None:
        """The version to move this pool to now. A verdict while it has to wait for one."""
        have, want = running(self._pools.get(ref)), target_of(self._d, pool)
        if have is None or want is None or have.reaches(want):
            return None
        if waiting := self._above_control_plane(ref, want):
            return waiting
        final = self.current.reaches(want)
        if self._control_plane_goes_first(have) or not (final or have.minor < self.current.minor):
            return self._waiting_for_control_plane(ref)
        want = self._concrete(want) if final else self.current
        if want == self.current and have.minor + 1 >= want.minor:
            return want
        return self._first_hop(ref, have, want)

    def for_new_pool(self, pool: Pool, ref: Ref, floor: Version | None = None) -> Version | Verdict:
        want = Version.parse(pool.version) or self.current
        if floor and floor.reaches(want):
            want = floor
        if self.together and self.current.reaches(want):
            want = self.current
        if waiting := self._above_control_plane(ref, want):
            return waiting
        if not self.current.reaches(want):
            return self._waiting_for_control_plane(ref)
        want = self._concrete(want)
        if want in (self.current, floor):
            return want
        refusal = misfit(ref.name, want, self.current)
        return refusal or self._first_hop(ref, want, want)

    def _concrete(self, version: Version) -> Version:
        """An alias would get Azure's newest patch, which may be ahead of the control plane."""
        return self.current if version == self.current.line else version

    def _first_hop(self, ref: Ref, have: Version, want: Version) -> Version | Verdict:
        offers = self._market.versions
        if isinstance(offers, Verdict):
            return offers
        try:
            known = {**offers, str(self.current): ()} if offers else offers
            hops = versions.route(have, want, known)
        except NotOfferedError as error:
            return self._market.not_offered(f"Pool {ref.name}", error)
        return hops[0] if len(hops) > 1 else want

    def _above_control_plane(self, ref: Ref, want: Version) -> Verdict | None:
        if self.current.reaches(want):
            return None
        ends_at = self.route[-1] if isinstance(self.route, list) and self.route else None
        ceiling = ends_at or (self.current if self.route == [] else self.target)
        verdict = misfit(ref.name, want, ceiling)
        return verdict if verdict and verdict.state is State.AWAITED else None

    def _waiting_for_control_plane(self, ref: Ref) -> Verdict:
        message = f"Pool {ref.name} waits for the control plane to reach Kubernetes {self.target}"
        return busy("WaitingForControlPlane", message)

    def _control_plane_goes_first(self, pool: Version) -> bool:
        if not live.has_succeeded(self._body) or isinstance(self.route, Verdict):
            return True
        if not self.route:
            return False
        return not (self._between_hops or self.route[0].minor - pool.minor > MAX_SKEW)

    @property
    def _between_hops(self) -> bool:
        return str(self.current) in self._d.plan.ledger.route[1:]

    def _hold(self, to: Version) -> Verdict | None:
        for ref, body in self._pools.items():
            have = running(body)
            if have is None:
                continue
            too_far = to.minor - have.minor > MAX_SKEW
            behind = self._between_hops and have.minor < self.current.minor
            if (too_far or behind) and self._will_move(ref, have):
                return self._gate(to, f"pool {ref.name} to catch up")
            if too_far:
                return stalled(
                    "VersionSkew",
                    f"Kubernetes {to} would leave pool {ref.name} ({have}) more than {MAX_SKEW} "
                    "minor versions behind. Raise or remove that pool's `version`.",
                )
            if self._between_hops and (self._d.is_changing(ref) or not live.has_succeeded(body)):
                return self._gate(to, f"pool {ref.name}, which is {live.state(body)}")
        unhealthy = self._unhealthy_nodes(to) if self._between_hops else None
        return unhealthy or self._lack_of_surge()

    def _will_move(self, ref: Ref, have: Version) -> bool:
        _, pool = self._d.pool_objects.get(ref.key, ("", None))
        if pool is None or pool.problems or pool.paused:
            return False
        want = target_of(self._d, pool)
        return bool(want and want.minor > have.minor and not self._above_control_plane(ref, want))

    def _unhealthy_nodes(self, to: Version) -> Verdict | None:
        d, summary = self._d, f"Check that the nodes are Ready before moving to {to}"
        call = calls.CheckNodes(access=d.access, cluster=self._ref)
        doing = self._gate(to, "the nodes to be Ready")
        basis = f"{self.current} {d.spec.retry}"
        health = d.ask(calls.CHECK_NODES, call, summary, doing, lane=_HEALTH_LANE, basis=basis)
        if isinstance(health, Verdict):
            return health
        if not health.not_ready:
            return None
        after = d.azure_time(_RECHECK_HEALTH)
        d.ask_again(calls.CHECK_NODES, call, summary, lane=_HEALTH_LANE, after=after)
        return self._gate(to, f"these nodes to be Ready: {', '.join(health.not_ready[:10])}")

    def _lack_of_surge(self) -> Verdict | None:
        """Only where the control plane's write rolls the pools. They roll one after another."""
        if not self.together or not self._pools:
            return None
        ref, body = max(self._pools.items(), key=lambda item: preflight.surge(item[1]))
        return self._market.admit(preflight.Demand(ref.name, body, preflight.surge(body)))

    def _gate(self, to: Version, what: str) -> Verdict:
        return busy("WaitingForHealthGate", f"The upgrade to Kubernetes {to} waits for {what}")

    def _record_route(self, remaining: list[Version]) -> None:
        before, current = self._d.plan.ledger.route, str(self.current)
        passed = before[: before.index(current)] if current in before else ()
        route = (*passed, current, *map(str, remaining))
        if not remaining and not (passed and self._pools_are_behind()):
            route = ()
        self._d.record_for_cluster(route=route)

    def _pools_are_behind(self) -> bool:
        return any(
            self._d.is_changing(ref) or ((have := running(body)) and self._will_move(ref, have))
            for ref, body in self._pools.items()
        )


def progress(d: Draft, cluster: Ref) -> Upgrade | None:
    route, current = d.plan.ledger.route, str(running(d.body(cluster)))
    if not route:
        return None
    return Upgrade(route=route, position=max(1, route.index(current) if current in route else 1))
