"""Creates, updates and deletes the pools of an idle cluster. Their operations run side by side."""

from functools import partial

from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Pool, temp_pool_ref
from cluster_model.contract.gates import HELD
from cluster_model.contract.report import Drift
from cluster_model.engine.planner import convergence, read_only
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.planner.containment import contained
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    done,
    from_problems,
    in_progress,
    stalled,
    waiting,
    worst,
)
from cluster_model.engine.state.cluster_state import nodes_key
from cluster_model.engine.steps import Action
from cluster_model.nested import merged
from cluster_model.planning.aks import health, ownership
from cluster_model.planning.aks.cluster import updates, upgrades
from cluster_model.planning.aks.cluster.upgrades import Delay, NoHop, UpgradePlanner
from cluster_model.planning.aks.embedded import dependencies
from cluster_model.planning.aks.modes import is_system, system_first
from cluster_model.planning.aks.network import provisioning as network
from cluster_model.planning.aks.pools import counts, pool_removal
from cluster_model.planning.aks.pools.pool_versions import PoolVersions
from cluster_model.planning.aks.pools.rotation import Rotation, temp_pool_of
from cluster_model.planning.aks.preflight import combinations
from cluster_model.planning.aks.preflight.combinations import Settings
from cluster_model.planning.aks.preflight.headroom import Demand, surge
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import field_rules, live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_SUBNET = ("properties", "vnetSubnetID")
_POD_SUBNET = ("properties", "podSubnetID")


def to_plan(ctx: PlanBuilder) -> list[tuple[str, Pool, Resource]]:
    """Returns the pools that need planning: System, then User, then those being deleted."""
    pools = [
        (uid, pool, _without_unused_default_subnet(ctx, pool.resource))
        for uid, pool in ctx.desired.pools.items()
        if pool.resource and not pool_removal.needs_no_planning(ctx, uid)
    ]
    return sorted(pools, key=lambda item: (item[1].deleting, system_first(item[2])))


def _without_unused_default_subnet(ctx: PlanBuilder, pool: Resource) -> Resource:
    """Drops the default subnet from a pool of an adopted cluster, which has its own network."""
    if ctx.entry(pool.ref.parent).made or to_id(_SUBNET) in ctx.entry(pool.ref).applied:
        return pool
    return pool.model_copy(update={"defaults": diff.put(pool.defaults, _SUBNET, None)})


def report_undeclared(ctx: PlanBuilder, cluster: Ref) -> None:
    for ref in ctx.state.children(cluster, Kind.POOL):
        if ref.key not in ctx.pool_objects:
            drift = Drift(resource=str(ref), field="", declared="(no object)", actual="exists")
            ctx.plan.drift.append(drift)


def while_cluster_is_busy(ctx: PlanBuilder, cluster: Ref) -> None:
    """Reports on the pools while the cluster has an operation, whose wait reads all of them.

    A pool that needs no change stays Ready.
    """
    for uid, pool, resource in to_plan(ctx):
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
    """Reports on the pools of a stopped cluster. They show no nodes, which is not drift."""
    for uid, pool, resource in to_plan(ctx):
        has_edits = _has_edits(ctx, pool, resource)
        ctx.plan.pools[uid] = updates.stopped(ctx, resource.ref, has_edits=has_edits)


def _has_edits(ctx: PlanBuilder, pool: Pool, resource: Resource) -> bool:
    body = ctx.body(resource.ref)
    if body is None or pool.deleting or ctx.body(temp_pool_ref(resource.ref)):
        return True
    if resource.read_only:
        return False
    has, wants = upgrades.running(body), upgrades.target_of(ctx, pool)
    changes = ctx.compare(resource, body, settled=False).changes
    return bool(has and wants and not has.reaches(wants)) or any(not c.drift for c in changes)


def _adopt(ctx: PlanBuilder, pool: Resource, body: Json, *, may_replace: bool) -> Blocker:
    """Adopts a declared pool that already exists. Blocks if an immutable field differs."""
    ref = pool.ref
    if unsupported := combinations.check_supported(ref, body):
        ctx.record(ref, declined=True)
        return unsupported
    if ownership.is_unadopted(ctx, ref):
        ctx.forget(ref)
    if ref.key in ctx.plan.ledger.entries or may_replace:
        return None
    immutable = [
        change for change in ctx.compare(pool, body, settled=False).changes if change.immutable
    ]
    if not immutable:
        return None
    ctx.record(ref, declined=True)
    return convergence.finish_without_write(ctx, ref, immutable)


def _only_read(ctx: PlanBuilder, uid: str, pool: Resource) -> Result:
    ref, body = pool.ref, ctx.body(pool.ref)
    if ownership.is_unadopted(ctx, ref):
        ctx.forget(ref)  # Or its nodes would not be reported.
    if body is not None and live.prop(pool.body, "count") is None:
        ctx.plan.followed_counts[uid] = live.prop(body, "count") or 0
    if temp_pool_of(ctx, ref):
        return stalled(
            read_only.REASON,
            f"Pool {ref.name} was being rotated when its reconcile policy became skip, so pool "
            f"{temp_pool_ref(ref).name} is still there. To finish, {read_only.TO_MANAGE}.",
        )
    return read_only.result(ref, body)


class PoolPlanner:
    def __init__(
        self, ctx: PlanBuilder, cluster: Ref, upgrade: UpgradePlanner, preflight: Preflight
    ) -> None:
        self._ctx, self._cluster, self._preflight = ctx, cluster, preflight
        self._versions = PoolVersions(ctx, upgrade, preflight)
        self._pools = to_plan(ctx)
        self._system_pools = pool_removal.SystemPools(ctx, cluster)
        self._system_ahead: dict[str, Result] = {}
        """By name, the System pools that have yet to finish the hop that User pools would take."""

    def system_pools(self) -> None:
        for uid, pool, resource in self._pools:
            if is_system(resource) and not pool.deleting:
                result = self._plan(uid, pool, resource)
                if self._delays_user_pools(pool, resource.ref, result):
                    self._system_ahead[resource.ref.name] = result

    def user_pools(self) -> None:
        """Plans the User pools, which are upgraded only after the System pools."""
        for uid, pool, resource in self._pools:
            if not is_system(resource) and not pool.deleting:
                self._plan(uid, pool, resource)

    def deleted_pools(self) -> None:
        """Plans deletions, which wait until the new pools that may be replacements are Ready."""
        for uid, pool, resource in self._pools:
            if pool.deleting:
                self._plan(uid, pool, resource)

    def _plan(self, uid: str, pool: Pool, resource: Resource) -> Result:
        converge = partial(self._converge, uid, pool, resource)
        result = self._ctx.plan.pools[uid] = contained(self._ctx, str(resource.ref), converge)
        return result

    def _delays_user_pools(self, pool: Pool, ref: Ref, result: Result) -> bool:
        body = self._ctx.body(ref) or temp_pool_of(self._ctx, ref)
        if result.is_done or pool.problems or pool.paused or body is None:
            return False
        if self._ctx.is_changing(ref) or not live.has_succeeded(body):
            return True
        version = self._versions.plan_hop(pool, ref.name, upgrades.running(body))
        return version.holds_edits if isinstance(version, Delay) else version != NoHop()

    def _converge(self, uid: str, pool: Pool, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref
        if blocker := ctx.await_operation(ref) or ctx.await_operation(temp_pool_ref(ref)):
            return blocker
        if pool.deleting:
            return self._check_cluster(ref) or pool_removal.remove(
                ctx, uid, ref, self._system_pools
            )
        if ctx.entry(ref).replacements:  # Another object has taken the pool over.
            ctx.record(ref, replacements=())
        if pool.problems:
            return from_problems(pool.problems)

        rotation = Rotation(ctx, pool, ref, self._versions, self._preflight)
        body = ctx.body(ref)
        if body is not None and live.is_stopped(body):
            message = f"Pool {ref.name} was stopped in Azure, so changes wait. Start it there"
            return Result(Status.SUSPENDED, updates.STOPPED, message)
        if resource.read_only:
            return worst([_only_read(ctx, uid, resource), rotation.uncordon()])
        if body is not None and (refusal := ownership.check_pool(ctx, pool, ref)):
            return refusal
        may_replace = pool.rotate or rotation.temp_pool is not None
        if body is not None and (refusal := _adopt(ctx, resource, body, may_replace=may_replace)):
            return refusal
        resource = counts.yield_count(ctx, uid, resource, body or rotation.temp_pool)
        changes, temp_changes = rotation.record_diffs(resource)
        # The upgrade follows a rotation or a new count, but is admitted along with it.
        self._versions.hold(pool, upgrades.running(body or rotation.temp_pool))
        if rotation.is_needed(changes):
            return (
                self._check_cluster(ref)
                or dependencies.await_for_changes(ctx, resource, changes)
                or self._rotate(pool, resource, rotation, changes, temp_changes)
            )
        if body is None:
            return (
                self._check_cluster(ref)
                or convergence.report_missing(ctx, ref)
                or dependencies.await_all(ctx, resource)
                or self._create(pool, resource)
            )
        result = self._update(pool, resource, body, changes)
        return worst([result, rotation.uncordon()])

    def _rotate(
        self,
        pool: Pool,
        resource: Resource,
        rotation: Rotation,
        changes: list[Change],
        temp_changes: list[Change],
    ) -> Result:
        ctx, ref = self._ctx, resource.ref
        temp_ref = temp_pool_ref(ref)
        blocker = self._check_system_pools(ref, changes) or self._check_system_pools(
            temp_ref, temp_changes
        )
        if not blocker and rotation.temp_pool is None:
            replacement = bodies.for_replacement(resource, ctx.body(ref) or {}, changes)
            blocker = self._check_settings(ref, replacement, beside_the_old=True)
        hold = rotation.hold(changes, temp_changes)
        result = blocker or hold or rotation.advance(resource, changes, temp_changes)
        may_last_long = result.status is Status.STALLED or result.reason == HELD
        if not may_last_long or ctx.is_changing(ref) or ctx.is_changing(temp_ref):
            return result
        # Meanwhile, the running workloads still need their scaling and other edits.
        targets = [rotation.serving(changes, temp_changes)]
        if result.reason in (*health.PODS_HAVE_NOT_MOVED, HELD):
            targets = rotation.both(changes, temp_changes)  # Pods are still on the old nodes.
        for target, edits in targets:
            if body := ctx.body(target):
                edited = resource.model_copy(update={"ref": target})
                other = self._update(pool, edited, body, edits, upgrade=rotation.temp_pool is None)
                result = other if result.reason == HELD and not other.is_done else result
        return result

    def _create(self, pool: Pool, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref
        version = self._versions.plan_creation(pool, ref.name)
        if isinstance(version, Result):
            return version
        for path in () if ctx.entry(self._cluster).made else (_SUBNET, _POD_SUBNET):
            if not diff.lookup(resource.body, path):
                siblings = ctx.state.children(self._cluster, Kind.POOL).values()
                subnet = next((diff.lookup(sibling, path) for sibling in siblings), None)
                layers = {
                    "defaults": diff.put(resource.defaults, path, None),
                    "initial": diff.put(resource.initial, path, subnet),
                }
                resource = resource.model_copy(update=layers)
        body = bodies.for_creation(resource)
        body = bodies.with_properties(body, orchestratorVersion=str(version))
        demand = Demand(ref.name, body, live.prop(body, "count") or 0, new_pool=True)
        refusal = self._check_settings(ref, body) or self._preflight.admit(demand)
        return refusal or convergence.create(ctx, resource, body)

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
        # AKS refuses to scale and upgrade in one write. A failed pool is recovered first, too.
        count = next((change for change in changes if change.path == field_rules.COUNT), None)
        may_upgrade = upgrade and count is None and live.has_succeeded(body)
        version = self._next_version(pool, resource, body) if may_upgrade else NoHop()
        if isinstance(version, Delay) and version.holds_edits:
            return version.result
        if isinstance(version, Version):
            hop = Change(field_rules.POOL_VERSION, str(version), str(upgrades.running(body)))
            changes = [*changes, *diff.classified(ref.kind, [hop], body)]
        if result := convergence.finish_without_write(ctx, ref, changes):
            return version.result if result.is_done and isinstance(version, Delay) else result
        if blocker := self._check_cluster(ref) or self._check_system_pools(ref, changes):
            return blocker

        action, detail, added = Action.UPDATE, "", 0
        request = bodies.for_update(resource, body, changes)
        copied = {ref.name: ref.name} if counts.is_copied(resource, request) else {}
        if copied and ctx.must_reread(ref):
            return in_progress("ReadingAzure", f"Reading the current node count of {ref}")
        if count:
            action, detail, added = Action.SCALE, f"to {count.want}", count.want - (count.have or 0)
        elif live.prop(request, "enableAutoScaling"):
            added = (live.prop(request, "minCount") or 0) - (live.prop(body, "count") or 0)
        if isinstance(version, Version):
            action, detail = Action.UPGRADE, f"to {version}"
        if any(change.rolls_nodes for change in changes):
            added = max(added, 0) + surge(merged(body, request))
        demand = Demand(ref.name, request, added, before=body)
        refusal = self._check_settings(ref, request) or self._preflight.admit(demand)
        return refusal or convergence.update(
            ctx, resource, changes, action=action, detail=detail, copied_counts=copied
        )

    def _next_version(self, pool: Pool, resource: Resource, body: Json) -> Version | Delay | NoHop:
        name, ahead = resource.ref.name, self._system_ahead
        version = self._versions.plan_hop(pool, name, upgrades.running(body))
        if not isinstance(version, Version) or not ahead or is_system(resource):
            return version
        message = f"Pool {name} is upgraded once System pool {', '.join(ahead)} is ready"
        is_coming = all(result.status is Status.IN_PROGRESS for result in ahead.values())
        return Delay(waiting("WaitingForSystemPools", message), holds_edits=is_coming)

    def _check_system_pools(self, ref: Ref, changes: list[Change]) -> Blocker:
        leaves_system = any(c.path == field_rules.MODE and c.want == "User" for c in changes)
        return (
            self._system_pools.check_may_leave(ref, "become a User pool") if leaves_system else None
        )

    def _check_settings(self, ref: Ref, request: Json, *, beside_the_old: bool = False) -> Blocker:
        before = Settings.in_azure(self._ctx, self._cluster, network.subnets(self._ctx))
        after = before.with_pool(ref.name, request)
        if beside_the_old:
            before = before.with_pool("", before.pools[ref.name])
            after = after.with_pool("", before.pools[ref.name])
        return combinations.check(after, before)

    def _check_cluster(self, ref: Ref) -> Blocker:
        if self._ctx.is_reserved(self._cluster) or self._ctx.is_changing(self._cluster):
            return waiting_for_cluster(ref, self._cluster)
        return None


def waiting_for_cluster(pool: Ref, cluster: Ref) -> Result:
    return waiting("WaitingForControlPlane", f"Pool {pool.name} waits for {cluster}")
