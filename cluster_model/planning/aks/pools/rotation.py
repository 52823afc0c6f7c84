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
from cluster_model.contract.desired import Pool, Resource, temp_pool_ref
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, in_progress, stalled, waiting
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, changes_digest
from cluster_model.nested import merged
from cluster_model.planning.aks import health
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.pools.pool_versions import PoolVersions
from cluster_model.planning.aks.preflight.headroom import Demand
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.step_keys import health_key
from cluster_model.resources import live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json, digest

_DRAIN_MAX_AGE = 300
_AFTER_A_CORDON = ("DrainBlocked", "DrainUnfinished", "ClusterApiUnavailable")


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


class Rotation:
    def __init__(
        self, ctx: PlanBuilder, pool: Pool, ref: Ref, versions: PoolVersions, preflight: Preflight
    ) -> None:
        self._ctx, self._pool, self._versions, self._preflight = ctx, pool, versions, preflight
        self._ref, self._temp_ref = ref, temp_pool_ref(ref)
        self.temp_pool = temp_pool_of(ctx, ref)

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
        return changes, list(temp_changes)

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
        """The pool and its temporary pool, each with the changes that it can take in place."""
        wanted = [c for c in temp_changes if self._ctx.spec.correct_drift or not c.drift]
        return [(self._ref, _in_place(changes)), (self._temp_ref, _in_place(wanted))]

    def uncordon(self) -> Result:
        """Uncordons a pool that stays, after a rotation had begun to drain it."""
        ctx, ref = self._ctx, self._ref
        if not ctx.entry(ref).cordoned:
            return done()
        # Each drain follows a health check, so the check's time identifies the drain to undo.
        checked = ctx.state.cached_results.get(health_key(ref))
        call = calls.Drain(
            access=ctx.access,
            pool=self._temp_ref,
            onto=ref.name,
            must_reach=True,
            uncordon_only=True,
        )
        uncordoned = ctx.cached_result(
            calls.DRAIN,
            call,
            f"Uncordon the nodes of {ref}",
            in_progress("Uncordoning", f"Uncordoning the nodes of {ref}"),
            step_key=f"uncordon:{ref.key}",
            input_hash=checked.at.isoformat() if checked else "",
            about=ref,
        )
        if isinstance(uncordoned, Result):
            return uncordoned
        ctx.record(ref, cordoned=False)
        return done()

    def advance(
        self, resource: Resource, changes: Sequence[Change], temp_changes: Sequence[Change]
    ) -> Result:
        """Plans the next step. The changes are those that `record_diffs` has returned."""
        ctx, ref, temp_ref = self._ctx, self._ref, self._temp_ref
        match self._classify(changes, temp_changes):
            case _Stage.NO_TEMP_POOL:
                return self._create_temp_pool(resource, ctx.body(ref) or {}, changes)
            case _Stage.TEMP_POOL_FAILED:
                return convergence.update(ctx, Resource(ref=temp_ref), temp_changes)
            case _Stage.TEMP_POOL_OVERRIDDEN:
                return convergence.conflict(temp_ref, _immutable(temp_changes), ctx.fields)
            case _Stage.TEMP_POOL_READY:
                return self._drain_and_delete(ref, onto=temp_ref)
            case _Stage.POOL_DELETED:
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
        if refusal := self._preflight.admit(demand):
            return refusal
        if self._ctx.must_reread(new):
            return in_progress(
                "ReadingAzure", f"Reading the current node count before creating {new}"
            )
        return self._ctx.write(
            new,
            Action.CREATE,
            Verb.PUT,
            body,
            changes=_immutable(changes),
            also_claims=[self._ref],
            detail=detail,
        )

    def _drain_and_delete(self, old: Ref, onto: Ref) -> Result:
        ctx = self._ctx
        input_hash = digest([old.name, *(live.fingerprint(ctx.body(ref)) for ref in (old, onto))])
        # A failed pool may still be serving. A temporary pool that has failed is not.
        serves = old == self._ref or live.has_succeeded(ctx.body(old))
        if serves and (blocker := self._await_nodes(onto, "health", input_hash)):
            return blocker
        step_key = f"drain:{self._ref.key}"
        summary = f"Drain pool {old.name} onto {onto.name}"
        last = ctx.state.backoffs.get(step_key)
        cordoned = (
            old == self._temp_ref and last is not None and last.failure.code in _AFTER_A_CORDON
        )
        nodes = ctx.state.last_result(health_key(self._ref), calls.CHECK_NODES)
        if old == self._ref and nodes and nodes.reachable:
            # Saved before the drain, so that a later workflow can uncordon the nodes.
            ctx.record(old, cordoned=True)
        drained = ctx.cached_result(
            calls.DRAIN,
            calls.Drain(access=ctx.access, pool=old, onto=onto.name, must_reach=cordoned),
            summary,
            in_progress("Draining", f"Draining pool {old.name} onto {onto.name}"),
            step_key=step_key,
            input_hash=input_hash,
            max_age=_DRAIN_MAX_AGE,
            about=self._ref,
            claims=[self._ref],
        )
        if isinstance(drained, Result):
            return drained
        if not drained.reachable:
            message = (
                f"The cluster's API server cannot be reached from here, so draining {old.name} is "
                "left to AKS's delete, which is told to honour disruption budgets"
            )
            ctx.emit("DrainLeftToAKS", message, pool_uid=ctx.pool_objects[old.key][0])
        elif serves:
            # A drain can take hours, and the pods that it moved can bring the new nodes down.
            since_drain = digest([input_hash, ctx.state.cached_results[step_key].at.isoformat()])
            if blocker := self._await_nodes(onto, "health-after-drain", since_drain):
                return blocker
        return ctx.delete(old)

    def _await_nodes(self, pool: Ref, check: str, input_hash: str) -> Blocker:
        summary = f"Check that the nodes of pool {pool.name} are Ready"
        blocker = waiting(
            "WaitingForNodes", f"Waiting for the nodes of pool {pool.name} to be Ready"
        )
        return health.await_nodes(
            self._ctx, pool, summary, blocker, f"{check}:{self._ref.key}", input_hash
        )


def _immutable(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.immutable]


def _in_place(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if not change.immutable]


def _built_for(changes: Sequence[Change]) -> str:
    return changes_digest(_immutable(changes))
