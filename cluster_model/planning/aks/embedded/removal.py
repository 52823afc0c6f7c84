"""Deletes embedded resources, in reverse order of dependency: when removed, and at a teardown."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial

from cluster_model import names
from cluster_model.contract import conditions, kstatus
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Holder
from cluster_model.contract.ledger import Origin
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.planner.containment import contained
from cluster_model.engine.results import (
    Blocker,
    Result,
    done,
    in_progress,
    unless_done,
    waiting,
    waiting_for,
    worst,
    worst_cause,
)
from cluster_model.planning.aks import generic, origins, ownership
from cluster_model.planning.aks.network import removal as network_removal
from cluster_model.planning.shared import deletion, gated_work, order, owners, roles
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import OwnedBy, Role

GRACE_REASON = "EntryRemoved"
_GRACE_SECONDS = 60


def remove_undeclared(ctx: PlanBuilder, cluster: Ref) -> None:
    """Deletes the resources whose entries were removed from an object that could be read."""
    going = []
    for ref, origin in _undeclared(ctx):
        if not origin.orphan:
            going.append(ref)
        elif origin.name:
            origins.update(ctx, ref, name="", removed_at=None)
            _emit_orphaned(ctx, ref)
    _remove_all(ctx, going, cluster)


def hold_pool_objects(ctx: PlanBuilder, overall: Blocker) -> None:
    """Keeps a deleted pool's object until its entries are gone, since they go only while it is."""
    for ref, origin in _undeclared(ctx) if ctx.plan.released_pools else ():
        if not origin.orphan and (uid := _pool_uid(ctx, origin.holder)) in ctx.plan.released_pools:
            cause = _result_of(ctx, ref) or overall or done()
            orphan = f"{names.DELETION_POLICY_ANNOTATION}=Orphan"
            message = f"The object stays until its {ref} is deleted, or it is annotated {orphan}"
            ctx.plan.pools[uid] = waiting_for(cause, order.REASON, message)
            ctx.plan.released_pools.discard(uid)


def await_predecessor(ctx: PlanBuilder, resource: Resource) -> Blocker:
    """Blocks a create that Azure would refuse beside a removed resource with the same values."""
    ref, own = resource.ref, origins.signature(resource.ref, resource.body)
    for old, origin in _undeclared(ctx) if own and not ref.scope else ():
        is_same = (old.kind, old.parent.key, origin.signature) == (ref.kind, ref.parent.key, own)
        if is_same and not origin.orphan:
            return waiting(order.REASON, f"The {ref} waits until {old} is deleted")
    return None


def is_paused(ctx: PlanBuilder, holder: Holder) -> bool:
    uid = _pool_uid(ctx, holder)
    return ctx.spec.paused or (uid is not None and ctx.desired.pools[uid].paused)


def read_for_teardown(ctx: PlanBuilder) -> Blocker:
    """Blocks until the ledger lists all that we own, and what is to stay in Azure."""
    waits = []
    for entry in ctx.embedded.values():
        assert entry.resource is not None
        ref = entry.resource.ref
        if ref.type.owned_by is not OwnedBy.PARENT and not ctx.entry(ref).origin:
            waits.append(_try_reading(ctx, ref))
            if ownership.owns(ctx, ref):
                origins.remember(ctx, entry)
    for ref, origin in origins.recorded(ctx):
        if ref.type.owned_by is OwnedBy.PARENT:
            continue
        if owners.is_only_claimed(ctx, ref):
            ctx.forget(ref)
        elif origin.orphan:
            waits.append(_try_reading(ctx, ref))
            if origin.name:
                _emit_orphaned(ctx, ref)
        else:
            waits.append(generic.read(ctx, ref))
    return unless_done(*waits)


def remove_before_cluster(ctx: PlanBuilder, cluster: Ref) -> Result:
    """Deletes the attachments, and whatever depends on the cluster but would outlive it."""
    recorded = origins.recorded(ctx)
    roots = [ref.key for ref, _ in recorded if ref.type.role is Role.ATTACHMENT]
    roots += [ref.key for ref, _ in recorded if cluster.contains(ref)]
    graph = {ref.key: origin.depends_on for ref, origin in recorded}
    first = order.dependents(graph, [cluster.key, *roots])
    return _remove_all(ctx, [ref for ref in _to_tear_down(ctx) if ref.key in first], cluster)


def remove_after_cluster(ctx: PlanBuilder) -> Result:
    """Deletes the rest. Then keeps those of the cluster's own dependencies that are still used."""
    result = _remove_all(ctx, _to_tear_down(ctx), None)
    if result.is_done and (ctx.embedded or origins.recorded(ctx)):
        for ref in (resource.ref for resource in ctx.spec.resources):
            users = _users(ctx, ref) if ref.type.role is Role.DEPENDENCY else ()
            user = next((each for each in users if _is_embedded(ctx, each)), None)
            if user and network_removal.is_to_delete(ctx, ref):
                network_removal.keep(ctx, ref, f"the {user} needs it")
    return result


def _to_tear_down(ctx: PlanBuilder) -> list[Ref]:
    """Returns the resources to delete. Azure deletes the cluster's own children along with it."""
    return [
        ref
        for ref, origin in origins.recorded(ctx)
        if ref.type.owned_by is not OwnedBy.PARENT
        and not (origin.orphan or ref.key in ctx.plan.ledger.kept)
    ]


def _undeclared(ctx: PlanBuilder) -> Iterator[tuple[Ref, Origin]]:
    if not (recorded := origins.recorded(ctx)):
        return
    holders, taken = ctx.desired.holders, {entry.name for entry in ctx.spec.embedded}
    for ref, origin in recorded:
        if entry := ctx.embedded.get(ref.key):
            is_removed = entry.removed
        else:
            is_removed = origin.holder in holders and origin.name not in taken
        if is_removed:
            yield ref, origin


def _remove_all(ctx: PlanBuilder, refs: Iterable[Ref], cluster: Ref | None) -> Result:
    """Plans the longest IDs first, so that a parent mostly sees its children's results."""
    going = {ref.key: ref for ref in sorted(refs, key=lambda ref: -len(ref.key))}
    results = []
    for key, ref in going.items():
        entry = ctx.embedded.get(key)
        subject = ctx.plan.subjects[key] = entry.subject if entry else ref.id
        result = contained(ctx, str(ref), _Removal(ctx, ref, going, cluster).plan)
        if not result.is_done:
            ctx.plan.parts[subject] = result
            results.append(result)
    # A resource that was settled later in this pass may be all that an earlier one waited for.
    left = [ref for ref in going.values() if _is_going(ctx, ref) and _result_of(ctx, ref)]
    if left and len(left) < len(going):
        for ref in left:
            del ctx.plan.parts[ctx.plan.subjects[ref.key]]
        return _remove_all(ctx, left, cluster)
    return worst_cause(results)


class _Removal:
    def __init__(
        self, ctx: PlanBuilder, ref: Ref, going: dict[str, Ref], cluster: Ref | None
    ) -> None:
        self._ctx, self._ref, self._going, self._cluster = ctx, ref, going, cluster
        origin = ctx.entry(ref).origin
        assert origin is not None
        self._origin = origin

    def plan(self) -> Result:
        ctx, ref = self._ctx, self._ref
        return generic.remove(ctx, ref, partial(ownership.owns, ctx, ref), self._delete)

    def _delete(self) -> Result:
        ctx, ref, cluster = self._ctx, self._ref, self._cluster
        if not ctx.spec.deleting and (blocker := self._await_grace_period()):
            return blocker
        if blocker := self._check_signature() or self._check_users():
            return blocker
        if not ctx.is_fresh(ref):
            return refresh.reading(ref)
        needs_idle = ref.type.requires is Kind.CLUSTER
        return (
            (generic.await_idle_cluster(ctx, ref, cluster) if cluster and needs_idle else None)
            or network_removal.check_unused(ctx, ref)
            or order.await_siblings(ctx, ref)
            or deletion.delete(ctx, ref)
        )

    def _await_grace_period(self) -> Blocker:
        """Blocks while the entry may only be moving to another object, or to another name."""
        ctx, ref = self._ctx, self._ref
        if is_paused(ctx, self._origin.holder):
            return PAUSED
        if ref.scope and (blocker := self._check_successors()):
            return blocker
        removed_at = min(self._origin.removed_at or ctx.now, ctx.now)
        origins.update(ctx, ref, removed_at=removed_at)
        grace = max(timedelta(seconds=ctx.azure_time(_GRACE_SECONDS)), kstatus.GRACE)
        if ctx.now < removed_at + grace:
            ctx.wake(removed_at + grace)
            message = f"The {ref} is no longer declared, and is deleted unless an entry takes it"
            return in_progress(GRACE_REASON, f"{message} within {grace.seconds} seconds")
        return ctx.hold([gated_work.deletion(ref)]) or self._await_own_pool()

    def _await_own_pool(self) -> Blocker:
        """Blocks until the pool is deleted, if its deleted object declared the resource.

        A deleted pool's pods may need its object's entries, and the pool may yet be kept.
        """
        ctx, uid = self._ctx, _pool_uid(self._ctx, self._origin.holder)
        if uid is None or not ctx.desired.pools[uid].deleting or uid in ctx.plan.released_pools:
            return None
        message = f"The {self._ref} is deleted after the pool of {self._origin.holder.name}"
        return waiting_for(ctx.plan.pools.get(uid) or done(), order.REASON, message)

    def _check_successors(self) -> Blocker:
        """Keeps a role assignment for a renamed entry, whose own name in Azure is another."""
        ctx, ref = self._ctx, self._ref
        for entry in (each for each in ctx.embedded.values() if not each.removed):
            relies = roles.relies_on(ctx, entry, ref)
            if relies is None and entry.resource and not entry.resource.read_only:
                message = f"The {ref} stays until it is known whether {entry.name} grants the same"
                return waiting_for(ctx.plan.parts[entry.subject], order.REASON, message)
            if relies:
                fields = {"holder": entry.holder, "orphan": entry.orphan}
                origins.update(ctx, ref, name="", removed_at=None, **fields)
                return done()
        return None

    def _check_signature(self) -> Blocker:
        """Keeps a resource with no tags unless its identifying fields match the ledger's."""
        ctx, ref = self._ctx, self._ref
        if ref.type.owned_by is OwnedBy.PARENT:
            is_ours = self._cluster is not None and ref.parent.key == self._cluster.key
        else:
            found = origins.signature(ref, ctx.body(ref))
            is_ours = ref.type.owned_by is OwnedBy.TAG or found == self._origin.signature != ""
        if is_ours:
            return None
        why = "it is not as aksflow wrote it, so it may belong to someone else"
        return network_removal.keep(ctx, ref, why)

    def _check_users(self) -> Blocker:
        """Waits for the users that are going, and keeps the resource for any that stays."""
        ctx, ref, waits = self._ctx, self._ref, []
        for user in _users(ctx, ref):
            if (cause := self._end_of_use(user)) is None:
                unread = _try_reading(ctx, user) if _is_embedded(ctx, user) else None
                return unread or network_removal.keep(ctx, ref, f"the {user} needs it")
            message = f"The {ref} is deleted once {user} no longer needs it"
            waits.append(waiting_for(cause, order.REASON, message))
        return worst(waits) if waits else None

    def _end_of_use(self, user: Ref) -> Result | None:
        """Returns the result of the work that ends this use. None if there is none."""
        ctx = self._ctx
        result = _result_of(ctx, user)
        if user.key in self._going and _is_going(ctx, user):
            return result or done()
        if ctx.spec.deleting:
            return None
        uid, pool = ctx.pool_objects.get(user.key, ("", None))
        declared = ctx.declared.get(user.key)
        if declared is None or self._ref.contains(user):
            return None
        if pool:
            result = ctx.plan.pools.get(uid, refresh.reading(user))
        elif user.kind is Kind.CLUSTER:
            result = ctx.plan.parts.get(conditions.MANAGED_CLUSTER, refresh.reading(user))
        if pool and pool.deleting:
            return None if uid in ctx.plan.released_pools else result
        still_names_it = order.mentions(declared.body, self._ref.key)
        return None if still_names_it or result is None or result.is_done else result


def _users(ctx: PlanBuilder, ref: Ref) -> Iterator[Ref]:
    """Yields the known resources that are inside this one, or that refer to it."""
    known = {each.ref.key: (each.ref, each.depends_on) for each in ctx.declared.values()}
    known |= {other.key: (other, origin.depends_on) for other, origin in origins.recorded(ctx)}
    if cluster := ctx.spec.cluster:
        known |= {p.key: (p, ()) for p in ctx.state.children(cluster.ref, Kind.POOL)}
    for key, (other, depends_on) in known.items():
        body, origin = ctx.body(other), ctx.entry(other).origin
        is_unread = origin is not None and other.source.key not in ctx.state.bodies
        if key == ref.key or (body is None and not is_unread and not ctx.is_changing(other)):
            continue
        if other.scope and origin is None:
            continue  # Someone else's role assignment is no reason to keep its scope.
        if ctx.spec.deleting and other.type.owned_by is OwnedBy.PARENT:
            continue
        is_named = other.kind in ref.type.named_by and order.mentions(body, ref.key)
        if ref.contains(other) or ref.key in depends_on or is_named:
            yield other


def _try_reading(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks until there is a fresh reading of a resource that stays, unless the read fails."""
    blocker = generic.read(ctx, ref) or (None if ctx.is_fresh(ref) else refresh.reading(ref))
    return None if generic.read_key(ref.source) in ctx.state.backoffs else blocker


def _emit_orphaned(ctx: PlanBuilder, ref: Ref) -> None:
    ctx.emit("Orphaned", f"The {ref} stays in Azure, since its entry is detached or invalid")


def _is_going(ctx: PlanBuilder, ref: Ref) -> bool:
    origin = ctx.entry(ref).origin
    return origin is not None and not origin.orphan and ref.key not in ctx.plan.ledger.kept


def _is_embedded(ctx: PlanBuilder, ref: Ref) -> bool:
    return ref.key in ctx.embedded or ctx.entry(ref).origin is not None


def _result_of(ctx: PlanBuilder, ref: Ref) -> Result | None:
    return ctx.plan.parts.get(ctx.plan.subjects.get(ref.key, ""))


def _pool_uid(ctx: PlanBuilder, holder: Holder) -> str | None:
    pools = ctx.desired.pools.items() if holder.role == "pool" else ()
    return next((uid for uid, pool in pools if pool.object_name == holder.name), None)
