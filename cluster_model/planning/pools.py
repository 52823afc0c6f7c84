"""Creating, changing and removing the pools of a cluster that is at rest. They run side by side."""

from functools import partial

from cluster_model import bodies, diff, live, traits
from cluster_model.desired import Pool, Resource
from cluster_model.diff import Change
from cluster_model.facts import nodes_lane
from cluster_model.headroom import Demand, surge
from cluster_model.nested import merged
from cluster_model.paths import to_id
from cluster_model.planning import (
    control_plane,
    counts,
    health,
    ownership,
    pool_removal,
    resources,
    upgrades,
)
from cluster_model.planning.containment import contained
from cluster_model.planning.creation import is_system, system_first
from cluster_model.planning.draft import PAUSED, Draft, stand_in_for
from cluster_model.planning.offers import Market
from cluster_model.planning.pool_versions import PoolVersions
from cluster_model.planning.rotation import Rotation, stand_in_of
from cluster_model.planning.upgrades import Delay, Sequencer
from cluster_model.refs import Ref
from cluster_model.report import Drift
from cluster_model.steps import Action
from cluster_model.verdicts import State, Verdict, busy, done, of_problems, worst
from cluster_model.versions import Version
from cluster_model.wire import Json

_VERSION = ("properties", "orchestratorVersion")
_SUBNET = ("properties", "vnetSubnetID")


def in_order(d: Draft) -> list[tuple[str, Pool, Resource]]:
    """System pools first, and deletions last, as those wait for the others.

    Pools that are settled already, such as released ones, are left out.
    """
    pools = [
        (uid, pool, _as_placed(d, pool.resource))
        for uid, pool in d.desired.pools.items()
        if pool.resource and uid not in d.plan.pools
    ]
    return sorted(pools, key=lambda item: (item[1].deleting, system_first(item[2])))


def _as_placed(d: Draft, pool: Resource) -> Resource:
    """An adopted cluster's network is not the one that the defaults describe."""
    if d.entry(pool.ref.parent).made or to_id(_SUBNET) in d.entry(pool.ref).applied:
        return pool
    return pool.model_copy(update={"defaults": diff.put(pool.defaults, _SUBNET, None)})


def report_undeclared(d: Draft, cluster: Ref) -> None:
    for ref in d.facts.pools_of(cluster):
        if ref.key not in d.pool_objects:
            drift = Drift(resource=str(ref), field="", declared="(no object)", actual="exists")
            d.plan.drift.append(drift)


def without_a_cluster(d: Draft, pool: Pool) -> Verdict:
    if pool.problems and not d.spec.deleting:
        return of_problems(pool.problems)
    overall = d.plan.overall
    if overall is PAUSED:
        return PAUSED
    why = f": {overall.message}" if overall and overall.state > State.BUSY else ""
    return busy("WaitingForControlPlane", f"Waiting for control plane {d.desired.key.name}{why}")


def while_cluster_is_busy(d: Draft, cluster: Ref) -> None:
    """A pool that needs nothing stays Ready. The cluster's wait brings news of all the pools."""
    for uid, pool, resource in in_order(d):
        ref = resource.ref
        if ref.key in d.facts.operations or ref.key in d.facts.running:
            d.plan.pools[uid] = d.follow(ref) or done()
        elif pool.problems:
            d.plan.pools[uid] = of_problems(pool.problems)
        else:
            known = nodes_lane(ref.key) in d.facts.answers and live.has_succeeded(d.body(ref))
            settled = known and not _has_edits(d, pool, resource)
            d.plan.pools[uid] = done() if settled else waiting_for_cluster(ref, cluster)


def while_stopped(d: Draft) -> None:
    """A stopped pool reads as having no nodes, which is not drift."""
    for uid, pool, resource in in_order(d):
        has_edits = _has_edits(d, pool, resource)
        d.plan.pools[uid] = control_plane.stopped(d, resource.ref, has_edits=has_edits)


def _has_edits(d: Draft, pool: Pool, resource: Resource) -> bool:
    body = d.body(resource.ref)
    if body is None or pool.deleting or d.body(stand_in_for(resource.ref)):
        return True
    has, wants = upgrades.running(body), upgrades.target_of(d, pool)
    changes = d.compare(resource, body, settled=False).changes
    return bool(has and wants and not has.reaches(wants)) or any(not c.drift for c in changes)


def _adopt(d: Draft, pool: Resource, body: Json, *, may_replace: bool) -> Verdict | None:
    """Declaring a pool that exists makes it ours. A verdict if the declaration cannot hold."""
    ref = pool.ref
    if ownership.is_unadopted(d, ref):
        d.forget(ref)
    if ref.key in d.plan.ledger.entries or may_replace:
        return None
    fixed = [change for change in d.compare(pool, body, settled=False).changes if change.immutable]
    if not fixed:
        return None
    d.record(ref, declined=True)
    return resources.verdict_without_write(d, ref, fixed)


class PoolPlanner:
    def __init__(self, d: Draft, cluster: Ref, sequencer: Sequencer, market: Market) -> None:
        self._d, self._cluster, self._market = d, cluster, market
        self._versions = PoolVersions(d, sequencer, market)
        self._system_pools = pool_removal.SystemPools(d, cluster)
        self._system_ahead: dict[str, Verdict] = {}
        """By name, the System pools that have yet to finish the hop that User pools would take."""

    def plan(self) -> None:
        for uid, pool, resource in in_order(self._d):
            converge = partial(self._converge, uid, pool, resource)
            verdict = self._d.plan.pools[uid] = contained(self._d, str(resource.ref), converge)
            if is_system(resource) and self._holds_user_pools(pool, resource.ref, verdict):
                self._system_ahead[resource.ref.name] = verdict

    def _holds_user_pools(self, pool: Pool, ref: Ref, verdict: Verdict) -> bool:
        body = self._d.body(ref) or stand_in_of(self._d, ref)
        if verdict.is_done or pool.problems or pool.paused or body is None:
            return False
        if self._d.is_changing(ref) or not live.has_succeeded(body):
            return True
        version = self._versions.for_upgrade(pool, ref.name, upgrades.running(body))
        return version.holds_edits if isinstance(version, Delay) else version is not None

    def _converge(self, uid: str, pool: Pool, resource: Resource) -> Verdict:
        d, ref = self._d, resource.ref
        if waiting := d.follow(ref) or d.follow(stand_in_for(ref)):
            return waiting
        if pool.deleting:
            return self._held(ref) or pool_removal.remove(d, uid, ref, self._system_pools)
        if d.entry(ref).replacements:  # Another object has taken the pool over.
            d.record(ref, replacements=())
        if pool.problems:
            return of_problems(pool.problems)

        rotation = Rotation(d, pool, ref, self._versions, self._market)
        body = d.body(ref)
        if body is not None and live.is_stopped(body):
            message = f"Pool {ref.name} was stopped in Azure, so changes wait. Start it there"
            return Verdict(State.HELD, control_plane.STOPPED, message)
        may_replace = pool.rotate or rotation.stand_in is not None
        if body is not None and (refusal := _adopt(d, resource, body, may_replace=may_replace)):
            return refusal
        resource = counts.yield_count(d, uid, resource, body or rotation.stand_in)
        changes, to_fit = rotation.differences(resource)
        if rotation.is_called_for(changes):
            return self._held(ref) or self._rotate(pool, resource, rotation, changes, to_fit)
        if body is None:
            return self._held(ref) or resources.missing(d, ref) or self._create(pool, resource)
        verdict = self._update(pool, resource, body, changes)
        return worst([verdict, rotation.lift_cordons()])

    def _rotate(
        self,
        pool: Pool,
        resource: Resource,
        rotation: Rotation,
        changes: list[Change],
        to_fit: list[Change],
    ) -> Verdict:
        d, ref = self._d, resource.ref
        spare = stand_in_for(ref)
        last = self._last_system_pool(ref, changes) or self._last_system_pool(spare, to_fit)
        verdict = last or rotation.advance(resource, changes, to_fit)
        if verdict.state is not State.STALLED or d.is_changing(ref) or d.is_changing(spare):
            return verdict
        # A stall can last, and the work that is running still needs its scaling and other edits.
        targets = [rotation.serving(changes, to_fit)]
        if verdict.reason == health.NODES_NOT_READY:
            targets = rotation.both(changes, to_fit)  # The work is still on the nodes that leave.
        for target, edits in targets:
            if body := d.body(target):
                edited = resource.model_copy(update={"ref": target})
                self._update(pool, edited, body, edits, upgrade=rotation.stand_in is None)
        return verdict

    def _create(self, pool: Pool, resource: Resource) -> Verdict:
        d, ref = self._d, resource.ref
        version = self._versions.for_creation(pool, ref.name)
        if isinstance(version, Verdict):
            return version
        if not d.entry(self._cluster).made and not diff.lookup(resource.body, _SUBNET):
            siblings = d.facts.pools_of(self._cluster).values()
            subnet = next((diff.lookup(sibling, _SUBNET) for sibling in siblings), None)
            layers = {
                "defaults": diff.put(resource.defaults, _SUBNET, None),
                "initial": diff.put(resource.initial, _SUBNET, subnet),
            }
            resource = resource.model_copy(update=layers)
        body = bodies.for_creation(resource)
        body = bodies.with_properties(body, orchestratorVersion=str(version))
        demand = Demand(ref.name, body, live.prop(body, "count") or 0, new_pool=True)
        return self._market.admit(demand) or resources.create(d, resource, body)

    def _update(
        self,
        pool: Pool,
        resource: Resource,
        body: Json,
        changes: list[Change],
        *,
        upgrade: bool = True,
    ) -> Verdict:
        d, ref = self._d, resource.ref
        # AKS refuses to scale and upgrade in one write. A failed pool is mended first, too.
        count = next((change for change in changes if change.path == traits.COUNT), None)
        may_upgrade = upgrade and count is None and live.has_succeeded(body)
        version = self._next_version(pool, resource, body) if may_upgrade else None
        if isinstance(version, Delay) and version.holds_edits:
            return version.verdict
        if isinstance(version, Version):
            changes = [*changes, Change(_VERSION, str(version), str(upgrades.running(body)))]
        if verdict := resources.verdict_without_write(d, ref, changes):
            return version.verdict if verdict.is_done and isinstance(version, Delay) else verdict
        if held := self._held(ref) or self._last_system_pool(ref, changes):
            return held

        action, detail, added = Action.UPDATE, "", 0
        request = bodies.for_update(resource, body, changes)
        if count:
            action, detail, added = Action.SCALE, f"to {count.want}", count.want - (count.have or 0)
        elif live.prop(request, "enableAutoScaling"):
            added = (live.prop(request, "minCount") or 0) - (live.prop(body, "count") or 0)
        if isinstance(version, Version):
            action, detail = Action.UPGRADE, f"to {version}"
        if action is Action.UPGRADE or any(change.field == "osSKU" for change in changes):
            added = max(added, 0) + surge(merged(body, request))
        refusal = self._market.admit(Demand(ref.name, request, added))
        return refusal or resources.update(d, resource, changes, action=action, detail=detail)

    def _next_version(self, pool: Pool, resource: Resource, body: Json) -> Version | Delay | None:
        name, ahead = resource.ref.name, self._system_ahead
        version = self._versions.for_upgrade(pool, name, upgrades.running(body))
        if not isinstance(version, Version) or not ahead or is_system(resource):
            return version
        message = f"Pool {name} is upgraded once System pool {', '.join(ahead)} is ready"
        is_coming = all(verdict.state is State.BUSY for verdict in ahead.values())
        return Delay(busy("WaitingForSystemPools", message), holds_edits=is_coming)

    def _last_system_pool(self, ref: Ref, changes: list[Change]) -> Verdict | None:
        leaves_system = any(c.path == traits.MODE and c.want == "User" for c in changes)
        return self._system_pools.let_go(ref, "become a User pool") if leaves_system else None

    def _held(self, ref: Ref) -> Verdict | None:
        if self._d.pools_are_held or self._d.is_changing(self._cluster):
            return waiting_for_cluster(ref, self._cluster)
        return None


def waiting_for_cluster(pool: Ref, cluster: Ref) -> Verdict:
    return busy("WaitingForControlPlane", f"Pool {pool.name} waits for {cluster}")
