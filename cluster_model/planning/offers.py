"""Asking Azure what it offers, only when a change depends on it."""

from functools import cached_property

from cluster_model import calls, versions
from cluster_model.desired import Problem, Resource
from cluster_model.facts import CAPACITY_LANE, VERSIONS_LANE
from cluster_model.headroom import Demand, Headroom
from cluster_model.live import prop
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind
from cluster_model.region import Region
from cluster_model.verdicts import Verdict, busy, stalled
from cluster_model.versions import NotOfferedError, Offers, Version
from cluster_model.wire import Json, digest

_GOOD_FOR = 3600
_RECHECK_REFUSAL = 120


class Market:
    """One plan's view of the region. Capacity that it grants to one pool is gone for the next."""

    def __init__(self, d: Draft, cluster: Resource, body: Json, subnets: dict[str, Json]) -> None:
        self._d = d
        self._ref = cluster.ref
        self._cluster = body
        self._subnets = subnets

    @cached_property
    def versions(self) -> Offers | Verdict | None:
        """None if Azure would not say, in which case it is left to refuse the write."""
        region = self._ask(VERSIONS_LANE)
        return region if isinstance(region, Verdict) else region.versions

    def route(
        self, who: str, have: Version, want: Version, also: Version | None = None
    ) -> list[Version] | Verdict:
        """`also` counts as offered: a control plane's own version stays open to its pools."""
        offers = self.versions
        if isinstance(offers, Verdict):
            return offers
        if offers and also:
            offers = {str(also): (), **offers}
        try:
            return versions.route(have, want, offers)
        except NotOfferedError as error:
            fix = "to one of those"
            if have != want:  # An upgrade, for which apply refuses any older version.
                newer = versions.listed(versions.reachable(have, offers or {}))
                fix = f"back to {have}" + (f", or to one in reach of it: {newer}" if newer else "")
            message = f"{who}: {error} in {self._d.spec.location}. Set `version` {fix}."
            return self._refuse(VERSIONS_LANE, Problem(reason="VersionNotOffered", message=message))

    def admit(self, demand: Demand, *, keep: bool = True) -> Verdict | None:
        """None if the nodes fit, as far as can be known."""
        if demand.nodes <= 0 and not demand.new_pool:
            return None
        if isinstance(self.headroom, Verdict):
            return self.headroom
        problem = self.headroom.admit(demand, keep=keep)
        return self._refuse(CAPACITY_LANE, problem) if problem else None

    @cached_property
    def headroom(self) -> Headroom | Verdict:
        d, region = self._d, self._ask(CAPACITY_LANE)
        if isinstance(region, Verdict):
            return region
        pools = list(d.facts.pools_of(self._ref).values())
        headroom = Headroom(d.spec.location, region, self._cluster, self._subnets, pools)
        for call in (step.call for step in d.facts.running_steps()):
            if isinstance(call, calls.Submit) and call.ref.kind is Kind.POOL and call.body:
                added = (prop(call.body, "count") or 0) - (prop(d.body(call.ref), "count") or 0)
                headroom.reserve(call.body, added)
        return headroom

    def _ask(self, lane: str) -> Region | Verdict:
        d = self._d
        call, summary = self._question(lane)
        doing = busy("Preflight", summary.replace("Check", "Checking", 1))
        basis = d.edition
        if lane == CAPACITY_LANE:
            # Our own pools use the quota, so the figures are stale once those have changed.
            pools = d.facts.pools_of(self._ref).items()
            basis = digest([basis, [[ref.name, prop(body, "count")] for ref, body in pools]])
        return d.ask(calls.SURVEY, call, summary, doing, lane=lane, basis=basis, max_age=_GOOD_FOR)

    def _refuse(self, lane: str, problem: Problem) -> Verdict:
        after = self._d.azure_time(_RECHECK_REFUSAL)
        self._d.ask_again(calls.SURVEY, *self._question(lane), lane=lane, after=after)
        return stalled(problem.reason, problem.message)

    def _question(self, lane: str) -> tuple[calls.Survey, str]:
        d, subscription = self._d, self._ref.subscription
        if lane == VERSIONS_LANE:
            call = calls.Survey(access=d.access, subscription=subscription, versions=True)
            return call, f"Check the versions on offer in {d.spec.location}"
        declared = [pool.resource.body for pool in d.desired.pools.values() if pool.resource]
        pools = [*declared, *d.facts.children(self._ref, Kind.POOL).values()]
        sizes = tuple(sorted({size for pool in pools if (size := prop(pool, "vmSize"))}))
        call = calls.Survey(access=d.access, subscription=subscription, sizes=sizes)
        return call, f"Check VM sizes and quota in {d.spec.location}"
