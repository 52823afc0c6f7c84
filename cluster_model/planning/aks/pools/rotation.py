"""Replaces a pool whose immutable settings have changed, without losing capacity.

AKS cannot rename a pool, so the workloads move to a temporary pool and back:

1. Create the temporary pool, then drain and delete the pool.
2. Create the pool, then drain and delete the temporary pool.

No position is stored. Each step follows from which of the two exist and whether they fit the
manifest, so a crash, a second edit and an undone edit all need no handling of their own.
"""

from collections.abc import Sequence
from enum import Enum, auto

from cluster_model import names
from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Pool, temp_pool_ref
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, in_progress, stalled, waiting
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, changes_digest
from cluster_model.nested import merged
from cluster_model.planning.aks import gated_work, health
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.pools import counts, draining
from cluster_model.planning.aks.pools.pool_versions import PoolVersions
from cluster_model.planning.aks.preflight.headroom import Demand
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.step_keys import drain_key, health_key
from cluster_model.resources import live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json, digest


def temp_pool_of(known: PlanBuilder | ClusterState, pool: Ref) -> Json | None:
    """Returns the pool's temporary pool, if there is one with our tag."""
    ref = temp_pool_ref(pool)
    is_tagged = live.tags(ref, known.body(ref)).get(names.REPLACES_TAG) == pool.name
    return known.body(ref) if is_tagged else None


class _Stage(Enum):
    NO_TEMP_POOL = auto()
    TEMP_POOL_FAILED = auto()
    TEMP_POOL_OVERRIDDEN = auto()
    """It was created for this edit, but Azure gave it other settings."""
    TEMP_POOL_READY = auto()
    POOL_DELETED = auto()
    POOL_FAILED = auto()
    TEMP_POOL_UNNEEDED = auto()
    """The pool has been created again, or the edit was undone, or a later edit replaced it."""


_STAGES_THAT_MAY_WAIT = (_Stage.NO_TEMP_POOL, _Stage.TEMP_POOL_READY, _Stage.TEMP_POOL_UNNEEDED)


class Rotation:
    def __init__(
        self, ctx: PlanBuilder, pool: Pool, ref: Ref, versions: PoolVersions, preflight: Preflight
    ) -> None:
        self._ctx, self._pool, self._versions, self._preflight = ctx, pool, versions, preflight
        self._ref, self._temp_ref = ref, temp_pool_ref(ref)
        self.temp_pool = temp_pool_of(ctx, ref)
        self._stage = _Stage.NO_TEMP_POOL

    def record_diffs(self, resource: Resource) -> tuple[list[Change], list[Change]]:
        """Records the pool's diff, and returns the changes that it and its temporary pool need."""
        ctx, ref, temp_pool = self._ctx, self._ref, self.temp_pool
        entry, body = ctx.entry(ref), ctx.body(ref)
        changes = convergence.record_diff(ctx, resource, body) if body else []
        if body is None and entry.cordoned:
            ctx.record(ref, cordoned=False)
        if temp_pool is None:
            return changes, []
        temp_changes = diff.compare(resource, entry, temp_pool, settled=False).changes
        # The new pool is copied from the temporary one, so we own a field until both are updated.
        pending = {to_id(change.path): PENDING for change in temp_changes}
        ctx.record(ref, applied=pending | ctx.entry(ref).applied)
        return changes, convergence.admitted(ctx, self._temp_ref, temp_changes)

    def is_needed(self, changes: Sequence[Change]) -> bool:
        return self.temp_pool is not None or (self._pool.rotate and bool(_immutable(changes)))

    def serving(
        self, changes: Sequence[Change], temp_changes: Sequence[Change]
    ) -> tuple[Ref, list[Change]]:
        """Returns the pool that the workloads are on or moving to, with its in-place changes."""
        leaving = self._pool.rotate and _immutable(changes) and not _immutable(temp_changes)
        unfit = leaving or not live.has_succeeded(self._ctx.body(self._ref))
        pool, temporary = self.both(changes, temp_changes)
        return temporary if unfit and live.has_succeeded(self.temp_pool) else pool

    def both(
        self, changes: Sequence[Change], temp_changes: Sequence[Change]
    ) -> list[tuple[Ref, list[Change]]]:
        """Returns the pool and its temporary pool, each with its in-place changes."""
        wanted = [c for c in temp_changes if self._ctx.spec.correct_drift or not c.drift]
        return [(self._ref, _in_place(changes)), (self._temp_ref, _in_place(wanted))]

    def hold(self, changes: Sequence[Change], temp_changes: Sequence[Change]) -> Blocker:
        """Asks for the rotation to be admitted. It waits only where one whole pool is serving."""
        ctx, stage = self._ctx, self._classify(changes, temp_changes)
        has_begun = gated_work.is_draining(ctx, self._ref)
        replaced = _immutable(changes) or _immutable(temp_changes)
        detail = "".join(f"; {change}" for change in replaced).replace(";", ":", 1)
        hold = ctx.hold(gated_work.rotation(ctx, self._ref, detail, has_begun=has_begun))
        if not hold or stage not in _STAGES_THAT_MAY_WAIT:
            return None
        return (
            draining.try_to_uncordon(ctx, self._ref) if ctx.entry(self._ref).cordoned else None
        ) or hold

    def uncordon(self) -> Result:
        """Uncordons a pool that stays, after a rotation had begun to drain it."""
        if not self._ctx.entry(self._ref).cordoned:
            return done()
        uncordoned = draining.uncordon(self._ctx, self._ref, must_reach=True)
        return uncordoned if isinstance(uncordoned, Result) else done()

    def advance(
        self, resource: Resource, changes: Sequence[Change], temp_changes: Sequence[Change]
    ) -> Result:
        """Plans the next step. The changes are those that `record_diffs` has returned."""
        ctx, ref, temp_ref = self._ctx, self._ref, self._temp_ref
        otherwise = f"the rotation stalls, unless the pool has `{ctx.fields.drain_optional}`"
        if self._pool.drain_optional:
            otherwise = "the rotation deletes pools undrained, and their pods may all stop at once"
        draining.announce_limits(ctx, ref, otherwise)
        self._stage = self._classify(changes, temp_changes)
        match self._stage:
            case _Stage.NO_TEMP_POOL:
                return self._create_temp_pool(resource, ctx.body(ref) or {}, changes)
            case _Stage.TEMP_POOL_FAILED:
                return convergence.update(ctx, Resource(ref=temp_ref), temp_changes)
            case _Stage.TEMP_POOL_OVERRIDDEN:
                return convergence.conflict(temp_ref, _immutable(temp_changes), ctx.fields)
            case _Stage.TEMP_POOL_READY:
                return self._drain_and_delete(ref, onto=temp_ref)
            case _Stage.POOL_DELETED:
                if ctx.is_held(gated_work.rotation(ctx, ref, has_begun=True)[0]):
                    temp_changes = _in_place(temp_changes)  # A later edit is not admitted yet.
                return self._create(resource, ref, self.temp_pool or {}, temp_changes, {})
            case _Stage.POOL_FAILED:
                return convergence.update(ctx, resource, _in_place(changes))
            case _Stage.TEMP_POOL_UNNEEDED:
                return self._drain_and_delete(temp_ref, onto=ref)

    def _classify(self, changes: Sequence[Change], temp_changes: Sequence[Change]) -> _Stage:
        body, temp_pool = self._ctx.body(self._ref), self.temp_pool
        if temp_pool is None:
            return _Stage.NO_TEMP_POOL
        if body is None:
            return _Stage.POOL_DELETED
        if not _immutable(changes) or not self._pool.rotate:
            return _Stage.TEMP_POOL_UNNEEDED if live.has_succeeded(body) else _Stage.POOL_FAILED
        if _immutable(temp_changes) and live.has_succeeded(body):
            built_for = live.tags(self._temp_ref, temp_pool).get(names.BUILT_FOR_TAG)
            is_current = built_for == _built_for(changes)
            return _Stage.TEMP_POOL_OVERRIDDEN if is_current else _Stage.TEMP_POOL_UNNEEDED
        if live.has_succeeded(temp_pool):
            return _Stage.TEMP_POOL_READY
        return _Stage.TEMP_POOL_UNNEEDED if _immutable(temp_changes) else _Stage.TEMP_POOL_FAILED

    def _create_temp_pool(
        self, resource: Resource, body: Json, changes: Sequence[Change]
    ) -> Result:
        if self._ctx.body(self._temp_ref) is not None:
            return stalled(
                "RotationBlocked",
                f"Rotating pool {self._ref.name} needs the name {self._temp_ref.name} for a while, "
                "but a pool that aksflow did not create has it. Remove that pool.",
            )
        tags = {names.REPLACES_TAG: self._ref.name, names.BUILT_FOR_TAG: _built_for(changes)}
        return self._create(resource, self._temp_ref, body, changes, tags)

    def _create(
        self, resource: Resource, new: Ref, like: Json, changes: Sequence[Change], tags: Json
    ) -> Result:
        version = self._versions.plan_replacement(
            self._pool, self._ref.name, upgrades.running(like)
        )
        if isinstance(version, Result):
            return version
        body = merged(
            bodies.for_replacement(resource, like, changes),
            {"properties": {"orchestratorVersion": str(version), "tags": tags}},
        )
        demand = Demand(
            self._ref.name,
            body,
            live.prop(body, "count"),
            new_pool=True,
            replaces=self._ctx.body(self._ref),
        )
        detail = f"as a temporary pool for {self._ref.name}" if tags else "with its new settings"
        if tags and (blocker := self._preflight.admit(demand, keep=False) or self._check_access()):
            return blocker
        if refusal := self._preflight.admit(demand):
            return refusal
        if self._ctx.must_reread(new):
            return in_progress(
                "ReadingAzure", f"Reading the current node count before creating {new}"
            )
        source = self._ref if new == self._temp_ref else self._temp_ref
        return self._ctx.write(
            new,
            Action.CREATE,
            Verb.PUT,
            body,
            changes=_immutable(changes),
            also_claims=[self._ref],
            detail=detail,
            copied_counts={new.name: source.name} if counts.is_copied(resource, body) else {},
        )

    def _check_access(self) -> Blocker:
        """Blocks unless the pool could be drained, so that no temporary pool is created in vain."""
        if self._pool.drain_optional:
            return None
        found = draining.check_access(self._ctx, self._ref, self._if_unreachable)
        return found if isinstance(found, Result) else None

    def _drain_and_delete(self, old: Ref, onto: Ref) -> Result:
        ctx = self._ctx
        input_hash = digest([old.name, *(live.fingerprint(ctx.body(ref)) for ref in (old, onto))])
        # A failed pool may still be serving. A temporary pool that has failed is not.
        serves = old == self._ref or live.has_succeeded(ctx.body(old))
        if serves and (blocker := self._await_nodes(onto, "health", input_hash)):
            return blocker
        nodes = ctx.state.last_result(health_key(self._ref), calls.CHECK_NODES)
        if old == self._ref and nodes and nodes.reachable:
            # Saved before the drain, so that a later workflow can uncordon the nodes.
            ctx.record(old, cordoned=True)
        call = calls.Drain(access=ctx.access, pool=old, onto=onto.name, must_reach=self._must_reach)
        drain_hash = digest([input_hash, call.must_reach])
        drained = draining.drain(ctx, self._ref, call, drain_hash, self._workaround)
        if isinstance(drained, Result):
            return drained
        if drained.reachable and serves:
            # A drain can take hours, and the pods that it moved can bring the new nodes down.
            drained_at = ctx.state.cached_results[drain_key(self._ref)].at
            since_drain = digest([input_hash, drained_at.isoformat()])
            if blocker := self._await_nodes(onto, "health-after-drain", since_drain):
                return blocker
        return ctx.delete(old)

    def _await_nodes(self, pool: Ref, check: str, input_hash: str) -> Blocker:
        summary = f"Check that the nodes of pool {pool.name} are Ready"
        blocker = waiting(
            "WaitingForNodes", f"Waiting for the nodes of pool {pool.name} to be Ready"
        )
        step_key = f"{check}:{self._ref.key}"
        return health.await_nodes(
            self._ctx, pool, summary, blocker, step_key, input_hash, self._if_unreachable
        )

    @property
    def _returns_to_a_cordon(self) -> bool:
        """Whether the pods are to go back to nodes that we cordoned, which only we uncordon."""
        return self._stage is _Stage.TEMP_POOL_UNNEEDED and self._ctx.entry(self._ref).cordoned

    @property
    def _must_reach(self) -> bool:
        return not self._pool.drain_optional or self._returns_to_a_cordon

    @property
    def _workaround(self) -> str:
        """What the user can do, other than give the worker access."""
        optional = f"`{self._ctx.fields.drain_optional}`"
        if self._returns_to_a_cordon:
            return (
                f"The nodes of pool {self._ref.name} are cordoned, so without access the rotation "
                f"can only be finished: restore the edit that began it, and set {optional}."
            )
        undo = "undo the edit, or " if self.temp_pool is None else ""
        return (
            f"Otherwise {undo}set {optional} to delete the old nodes undrained, which may stop all "
            "their pods at once."
        )

    def _if_unreachable(self, found: calls.NodeHealth) -> Blocker:
        if not self._must_reach:
            return None
        return stalled(
            health.DRAIN_NOT_POSSIBLE,
            f"Rotating pool {self._ref.name} needs a drain, but the cluster's API server is out of "
            f"reach: {found.cause}. The rotation continues once the worker has access. "
            f"{self._workaround}",
        )


def _immutable(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.immutable]


def _in_place(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if not change.immutable]


def _built_for(changes: Sequence[Change]) -> str:
    return changes_digest(_immutable(changes))
