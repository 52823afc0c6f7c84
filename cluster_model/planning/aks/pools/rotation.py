"""Replacing a pool whose fixed settings have changed, without losing capacity.

AKS cannot rename a pool, so the work moves to a stand-in and back:

    create the stand-in, drain and delete the pool, create the pool, drain and delete the stand-in.

No position is stored. Each step follows from which of the two exist and whether they fit the
manifest, so a crash, a second edit and an undone edit all need no handling of their own.
"""

from collections.abc import Sequence

from cluster_model import names
from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Pool, Resource
from cluster_model.contract.ledger import PENDING
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder, temp_pool_ref
from cluster_model.engine.results import Result, done, in_progress, stalled
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, attempt
from cluster_model.nested import merged
from cluster_model.planning.aks import health
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.pools.pool_versions import PoolVersions
from cluster_model.planning.aks.preflight.headroom import Demand
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.resources import live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json, digest

_DRAIN_GOOD_FOR = 300
_AFTER_A_CORDON = ("DrainBlocked", "DrainUnfinished", "ClusterApiUnavailable")


def temp_pool_of(known: PlanBuilder | ClusterState, pool: Ref) -> Json | None:
    """The pool's stand-in, if there is one that carries our tag."""
    ref = temp_pool_ref(pool)
    is_ours = live.tags(ref, known.body(ref)).get(names.REPLACES_TAG) == pool.name
    return known.body(ref) if is_ours else None


class Rotation:
    def __init__(
        self, ctx: PlanBuilder, pool: Pool, ref: Ref, versions: PoolVersions, preflight: Preflight
    ) -> None:
        self._ctx, self._pool, self._versions, self._preflight = ctx, pool, versions, preflight
        self._ref, self._temp_ref = ref, temp_pool_ref(ref)
        self.temp_pool = temp_pool_of(ctx, ref)

    def differences(self, resource: Resource) -> tuple[list[Change], list[Change]]:
        """What the pool lacks, and what its stand-in does."""
        ctx, ref, temp_pool = self._ctx, self._ref, self.temp_pool
        entry, body = ctx.entry(ref), ctx.body(ref)
        changes = convergence.differences(ctx, resource, body) if body else []
        if body is None and entry.cordoned:
            ctx.record(ref, cordoned=False)
        if temp_pool is None:
            return changes, []
        to_fit = diff.compare(resource, entry, temp_pool, settled=False).changes
        # The new pool is copied from the stand-in, so a field is ours until it has left both.
        owed = {to_id(change.path): PENDING for change in to_fit}
        ctx.record(ref, applied=owed | ctx.entry(ref).applied)
        return changes, list(to_fit)

    def is_called_for(self, changes: Sequence[Change]) -> bool:
        return self.temp_pool is not None or (self._pool.rotate and bool(_fixed(changes)))

    def serving(
        self, changes: Sequence[Change], to_fit: Sequence[Change]
    ) -> tuple[Ref, list[Change]]:
        """The one of the two that the work is on or moving to, and what it can take in place."""
        leaving = self._pool.rotate and _fixed(changes) and not _fixed(to_fit)
        unfit = leaving or not live.has_succeeded(self._ctx.body(self._ref))
        pool, temporary = self.both(changes, to_fit)
        return temporary if unfit and live.has_succeeded(self.temp_pool) else pool

    def both(
        self, changes: Sequence[Change], to_fit: Sequence[Change]
    ) -> list[tuple[Ref, list[Change]]]:
        """The pool and its temporary pool, each with the changes that it can take in place."""
        wanted = [c for c in to_fit if self._ctx.spec.correct_drift or not c.drift]
        return [(self._ref, _in_place(changes)), (self._temp_ref, _in_place(wanted))]

    def lift_cordons(self) -> Result:
        """For a pool that stays, after a rotation that had begun to drain it."""
        ctx, ref = self._ctx, self._ref
        if not ctx.entry(ref).cordoned:
            return done()
        # Each drain follows a health check, so this differs after each.
        checked = ctx.state.cached_results.get(f"health:{ref.key}")
        call = calls.Drain(
            access=ctx.access,
            pool=self._temp_ref,
            onto=ref.name,
            must_reach=True,
            uncordon_only=True,
        )
        lifted = ctx.cached_result(
            calls.DRAIN,
            call,
            f"Uncordon the nodes of {ref}",
            in_progress("Uncordoning", f"Uncordoning the nodes of {ref}"),
            step_key=f"uncordon:{ref.key}",
            input_hash=checked.at.isoformat() if checked else "",
            about=ref,
        )
        if isinstance(lifted, Result):
            return lifted
        ctx.record(ref, cordoned=False)
        return done()

    def advance(
        self, resource: Resource, changes: Sequence[Change], to_fit: Sequence[Change]
    ) -> Result:
        ctx, ref, temp_ref = self._ctx, self._ref, self._temp_ref
        body, temp_pool = ctx.body(ref), self.temp_pool
        if temp_pool is None:
            assert body is not None
            return self._create_temp_pool(resource, body, changes)

        if body is None:
            return self._create(resource, ref, temp_pool, to_fit, {})
        if not _fixed(changes) or not self._pool.rotate:
            # The second half, or an edit that was undone.
            if live.has_succeeded(body):
                return self._retire(temp_ref, onto=ref)
            return convergence.update(ctx, resource, _in_place(changes))
        if _fixed(to_fit) and live.has_succeeded(body):
            if live.tags(temp_ref, temp_pool).get(names.BUILT_FOR_TAG) == _built_for(changes):
                return convergence.conflict(temp_ref, _fixed(to_fit))
            return self._retire(temp_ref, onto=ref)  # Made for an earlier edit.
        if not live.has_succeeded(temp_pool):
            if _fixed(to_fit):
                return self._retire(temp_ref, onto=ref)
            return convergence.update(ctx, Resource(ref=temp_ref), to_fit)
        return self._retire(ref, onto=temp_ref)

    def _create_temp_pool(
        self, resource: Resource, body: Json, changes: Sequence[Change]
    ) -> Result:
        if self._ctx.body(self._temp_ref) is not None:
            return stalled(
                "RotationBlocked",
                f"Rotating pool {self._ref.name} needs the name {self._temp_ref.name} for a while, "
                "but a pool that is not ours has it. Remove that pool.",
            )
        tags = {names.REPLACES_TAG: self._ref.name, names.BUILT_FOR_TAG: _built_for(changes)}
        return self._create(resource, self._temp_ref, body, changes, tags)

    def _create(
        self, resource: Resource, new: Ref, like: Json, changes: Sequence[Change], tags: Json
    ) -> Result:
        version = self._versions.for_replacement(self._pool, self._ref.name, upgrades.running(like))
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
        detail = f"to stand in for {self._ref.name}" if tags else "with its new settings"
        if refusal := self._preflight.admit(demand):
            return refusal
        if self._ctx.must_reread(new):
            return in_progress("ReadingAzure", f"Reading the size that {new} must have")
        return self._ctx.write(
            new,
            Action.CREATE,
            Verb.PUT,
            body,
            changes=_fixed(changes),
            also_claims=[self._ref],
            detail=detail,
        )

    def _retire(self, old: Ref, onto: Ref) -> Result:
        """Move the work off a pool, then delete it."""
        ctx = self._ctx
        input_hash = digest([old.name, *(live.fingerprint(ctx.body(ref)) for ref in (old, onto))])
        # A failed pool may still be serving. A stand-in that failed is only in the way.
        serves = old == self._ref or live.has_succeeded(ctx.body(old))
        if serves and (unready := self._unready(onto, "health", input_hash)):
            return unready
        step_key = f"drain:{self._ref.key}"
        summary = f"Drain pool {old.name} onto {onto.name}"
        last = ctx.state.backoffs.get(step_key)
        cordoned = (
            old == self._temp_ref and last is not None and last.failure.code in _AFTER_A_CORDON
        )
        nodes = ctx.state.last_result(f"health:{self._ref.key}", calls.CHECK_NODES)
        if old == self._ref and nodes and nodes.reachable:
            ctx.record(old, cordoned=True)  # Saved first, so that any later workflow lifts them.
        drained = ctx.cached_result(
            calls.DRAIN,
            calls.Drain(access=ctx.access, pool=old, onto=onto.name, must_reach=cordoned),
            summary,
            in_progress("Draining", summary.replace("Drain", "Draining", 1)),
            step_key=step_key,
            input_hash=input_hash,
            max_age=_DRAIN_GOOD_FOR,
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
            # A drain can take hours, and the work that it moved can bring the new nodes down.
            since_drain = digest([input_hash, ctx.state.cached_results[step_key].at.isoformat()])
            if unready := self._unready(onto, "health-after-drain", since_drain):
                return unready
        return ctx.delete(old)

    def _unready(self, pool: Ref, check: str, input_hash: str) -> Result | None:
        summary = f"Check that the nodes of pool {pool.name} are Ready"
        waiting = in_progress(
            "WaitingForNodes", f"Waiting for the nodes of pool {pool.name} to be Ready"
        )
        return health.unready(
            self._ctx, pool, summary, waiting, f"{check}:{self._ref.key}", input_hash
        )


def _fixed(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.immutable]


def _in_place(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if not change.immutable]


def _built_for(changes: Sequence[Change]) -> str:
    return attempt(_fixed(changes))
