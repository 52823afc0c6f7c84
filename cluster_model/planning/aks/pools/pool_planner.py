"""Creating, changing and removing the pools of a cluster that is at rest. They run side by side."""

from functools import partial

from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract.desired import Pool, Resource
from cluster_model.contract.report import Drift
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder, temp_pool_ref
from cluster_model.engine.planner.containment import contained
from cluster_model.engine.results import Result, Status, done, from_problems, in_progress, worst
from cluster_model.engine.state.cluster_state import nodes_key
from cluster_model.engine.steps import Action
from cluster_model.nested import merged
from cluster_model.planning.aks import health, ownership
from cluster_model.planning.aks.cluster import updates, upgrades
from cluster_model.planning.aks.cluster.creation import is_system, system_first
from cluster_model.planning.aks.cluster.upgrades import Delay, Sequencer
from cluster_model.planning.aks.pools import counts, pool_removal
from cluster_model.planning.aks.pools.pool_versions import PoolVersions
from cluster_model.planning.aks.pools.rotation import Rotation, temp_pool_of
from cluster_model.planning.aks.preflight.headroom import Demand, surge
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import field_rules, live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_VERSION = ("properties", "orchestratorVersion")
_SUBNET = ("properties", "vnetSubnetID")


def in_order(ctx: PlanBuilder) -> list[tuple[str, Pool, Resource]]:
    """System pools first, and deletions last, as those wait for the others.

    Pools that are settled already, such as released ones, are left out.
    """
    pools = [
        (uid, pool, _as_placed(ctx, pool.resource))
        for uid, pool in ctx.desired.pools.items()
        if pool.resource and uid not in ctx.plan.pools
    ]
    return sorted(pools, key=lambda item: (item[1].deleting, system_first(item[2])))


def _as_placed(ctx: PlanBuilder, pool: Resource) -> Resource:
    """An adopted cluster's network is not the one that the defaults describe."""
    if ctx.entry(pool.ref.parent).made or to_id(_SUBNET) in ctx.entry(pool.ref).applied:
        return pool
    return pool.model_copy(update={"defaults": diff.put(pool.defaults, _SUBNET, None)})


def report_undeclared(ctx: PlanBuilder, cluster: Ref) -> None:
    for ref in ctx.state.pools_of(cluster):
        if ref.key not in ctx.pool_objects:
            drift = Drift(resource=str(ref), field="", declared="(no object)", actual="exists")
            ctx.plan.drift.append(drift)


def without_a_cluster(ctx: PlanBuilder, pool: Pool) -> Result:
    if pool.problems and not ctx.spec.deleting:
        return from_problems(pool.problems)
    overall = ctx.plan.overall
    if overall is PAUSED:
        return PAUSED
    why = f": {overall.message}" if overall and overall.status > Status.IN_PROGRESS else ""
    return in_progress(
        "WaitingForControlPlane", f"Waiting for control plane {ctx.desired.key.name}{why}"
    )


def while_cluster_is_busy(ctx: PlanBuilder, cluster: Ref) -> None:
    """A pool that needs nothing stays Ready. The cluster's wait brings news of all the pools."""
    for uid, pool, resource in in_order(ctx):
        ref = resource.ref
        if ref.key in ctx.state.operations or ref.key in ctx.state.running:
            ctx.plan.pools[uid] = ctx.await_operation(ref) or done()
        elif pool.problems:
            ctx.plan.pools[uid] = from_problems(pool.problems)
        else:
            known = nodes_key(ref.key) in ctx.state.cached_results and live.has_succeeded(
                ctx.body(ref)
            )
            settled = known and not _has_edits(ctx, pool, resource)
            ctx.plan.pools[uid] = done() if settled else waiting_for_cluster(ref, cluster)


def while_stopped(ctx: PlanBuilder) -> None:
    """A stopped pool reads as having no nodes, which is not drift."""
    for uid, pool, resource in in_order(ctx):
        has_edits = _has_edits(ctx, pool, resource)
        ctx.plan.pools[uid] = updates.stopped(ctx, resource.ref, has_edits=has_edits)


def _has_edits(ctx: PlanBuilder, pool: Pool, resource: Resource) -> bool:
    body = ctx.body(resource.ref)
    if body is None or pool.deleting or ctx.body(temp_pool_ref(resource.ref)):
        return True
    has, wants = upgrades.running(body), upgrades.target_of(ctx, pool)
    changes = ctx.compare(resource, body, settled=False).changes
    return bool(has and wants and not has.reaches(wants)) or any(not c.drift for c in changes)


def _adopt(ctx: PlanBuilder, pool: Resource, body: Json, *, may_replace: bool) -> Result | None:
    """Declaring a pool that exists makes it ours. A verdict if the declaration cannot hold."""
    ref = pool.ref
    if ownership.is_unadopted(ctx, ref):
        ctx.forget(ref)
    if ref.key in ctx.plan.ledger.entries or may_replace:
        return None
    fixed = [
        change for change in ctx.compare(pool, body, settled=False).changes if change.immutable
    ]
    if not fixed:
        return None
    ctx.record(ref, declined=True)
    return convergence.result_without_write(ctx, ref, fixed)


class PoolPlanner:
    def __init__(
        self, ctx: PlanBuilder, cluster: Ref, sequencer: Sequencer, preflight: Preflight
    ) -> None:
        self._ctx, self._cluster, self._preflight = ctx, cluster, preflight
        self._versions = PoolVersions(ctx, sequencer, preflight)
        self._system_pools = pool_removal.SystemPools(ctx, cluster)
        self._system_ahead: dict[str, Result] = {}
        """By name, the System pools that have yet to finish the hop that User pools would take."""

    def plan(self) -> None:
        for uid, pool, resource in in_order(self._ctx):
            converge = partial(self._converge, uid, pool, resource)
            result = self._ctx.plan.pools[uid] = contained(self._ctx, str(resource.ref), converge)
            if is_system(resource) and self._holds_user_pools(pool, resource.ref, result):
                self._system_ahead[resource.ref.name] = result

    def _holds_user_pools(self, pool: Pool, ref: Ref, result: Result) -> bool:
        body = self._ctx.body(ref) or temp_pool_of(self._ctx, ref)
        if result.is_done or pool.problems or pool.paused or body is None:
            return False
        if self._ctx.is_changing(ref) or not live.has_succeeded(body):
            return True
        version = self._versions.for_upgrade(pool, ref.name, upgrades.running(body))
        return version.holds_edits if isinstance(version, Delay) else version is not None

    def _converge(self, uid: str, pool: Pool, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref
        if waiting := ctx.await_operation(ref) or ctx.await_operation(temp_pool_ref(ref)):
            return waiting
        if pool.deleting:
            return self._held(ref) or pool_removal.remove(ctx, uid, ref, self._system_pools)
        if ctx.entry(ref).replacements:  # Another object has taken the pool over.
            ctx.record(ref, replacements=())
        if pool.problems:
            return from_problems(pool.problems)

        rotation = Rotation(ctx, pool, ref, self._versions, self._preflight)
        body = ctx.body(ref)
        if body is not None and live.is_stopped(body):
            message = f"Pool {ref.name} was stopped in Azure, so changes wait. Start it there"
            return Result(Status.SUSPENDED, updates.STOPPED, message)
        may_replace = pool.rotate or rotation.temp_pool is not None
        if body is not None and (refusal := _adopt(ctx, resource, body, may_replace=may_replace)):
            return refusal
        resource = counts.yield_count(ctx, uid, resource, body or rotation.temp_pool)
        changes, to_fit = rotation.differences(resource)
        if rotation.is_called_for(changes):
            return self._held(ref) or self._rotate(pool, resource, rotation, changes, to_fit)
        if body is None:
            return self._held(ref) or convergence.missing(ctx, ref) or self._create(pool, resource)
        result = self._update(pool, resource, body, changes)
        return worst([result, rotation.lift_cordons()])

    def _rotate(
        self,
        pool: Pool,
        resource: Resource,
        rotation: Rotation,
        changes: list[Change],
        to_fit: list[Change],
    ) -> Result:
        ctx, ref = self._ctx, resource.ref
        temp_ref = temp_pool_ref(ref)
        last = self._last_system_pool(ref, changes) or self._last_system_pool(temp_ref, to_fit)
        result = last or rotation.advance(resource, changes, to_fit)
        if result.status is not Status.STALLED or ctx.is_changing(ref) or ctx.is_changing(temp_ref):
            return result
        # A stall can last, and the work that is running still needs its scaling and other edits.
        targets = [rotation.serving(changes, to_fit)]
        if result.reason == health.NODES_NOT_READY:
            targets = rotation.both(changes, to_fit)  # The work is still on the nodes that leave.
        for target, edits in targets:
            if body := ctx.body(target):
                edited = resource.model_copy(update={"ref": target})
                self._update(pool, edited, body, edits, upgrade=rotation.temp_pool is None)
        return result

    def _create(self, pool: Pool, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref
        version = self._versions.for_creation(pool, ref.name)
        if isinstance(version, Result):
            return version
        if not ctx.entry(self._cluster).made and not diff.lookup(resource.body, _SUBNET):
            siblings = ctx.state.pools_of(self._cluster).values()
            subnet = next((diff.lookup(sibling, _SUBNET) for sibling in siblings), None)
            layers = {
                "defaults": diff.put(resource.defaults, _SUBNET, None),
                "initial": diff.put(resource.initial, _SUBNET, subnet),
            }
            resource = resource.model_copy(update=layers)
        body = bodies.for_creation(resource)
        body = bodies.with_properties(body, orchestratorVersion=str(version))
        demand = Demand(ref.name, body, live.prop(body, "count") or 0, new_pool=True)
        return self._preflight.admit(demand) or convergence.create(ctx, resource, body)

    def _update(
        self,
        pool: Pool,
        resource: Resource,
        body: Json,
        changes: list[Change],
        *,
        upgrade: bool = True,
    ) -> Result:
        ctx, ref = self._ctx, resource.ref
        # AKS refuses to scale and upgrade in one write. A failed pool is mended first, too.
        count = next((change for change in changes if change.path == field_rules.COUNT), None)
        may_upgrade = upgrade and count is None and live.has_succeeded(body)
        version = self._next_version(pool, resource, body) if may_upgrade else None
        if isinstance(version, Delay) and version.holds_edits:
            return version.result
        if isinstance(version, Version):
            changes = [*changes, Change(_VERSION, str(version), str(upgrades.running(body)))]
        if result := convergence.result_without_write(ctx, ref, changes):
            return version.result if result.is_done and isinstance(version, Delay) else result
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
        refusal = self._preflight.admit(Demand(ref.name, request, added))
        return refusal or convergence.update(ctx, resource, changes, action=action, detail=detail)

    def _next_version(self, pool: Pool, resource: Resource, body: Json) -> Version | Delay | None:
        name, ahead = resource.ref.name, self._system_ahead
        version = self._versions.for_upgrade(pool, name, upgrades.running(body))
        if not isinstance(version, Version) or not ahead or is_system(resource):
            return version
        message = f"Pool {name} is upgraded once System pool {', '.join(ahead)} is ready"
        is_coming = all(result.status is Status.IN_PROGRESS for result in ahead.values())
        return Delay(in_progress("WaitingForSystemPools", message), holds_edits=is_coming)

    def _last_system_pool(self, ref: Ref, changes: list[Change]) -> Result | None:
        leaves_system = any(c.path == field_rules.MODE and c.want == "User" for c in changes)
        return self._system_pools.let_go(ref, "become a User pool") if leaves_system else None

    def _held(self, ref: Ref) -> Result | None:
        if self._ctx.pools_are_held or self._ctx.is_changing(self._cluster):
            return waiting_for_cluster(ref, self._cluster)
        return None


def waiting_for_cluster(pool: Ref, cluster: Ref) -> Result:
    return in_progress("WaitingForControlPlane", f"Pool {pool.name} waits for {cluster}")
