"""Creates and updates the embedded resources, each once those that it depends on exist."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import AWAITING_EXPORT, Embedded
from cluster_model.contract.gates import HELD
from cluster_model.engine.planner import convergence, read_only
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.planner.containment import contained
from cluster_model.engine.results import (
    Blocker,
    Result,
    from_problems,
    stalled,
    waiting_for,
)
from cluster_model.planning.aks import (
    gated_work,
    generic,
    maintenance,
    observation,
    origins,
    ownership,
)
from cluster_model.planning.aks.embedded import adoption, dependencies, removal
from cluster_model.planning.shared import order, roles
from cluster_model.resources.refs import Kind, Ref


def read_ahead(ctx: PlanBuilder, cluster: Ref) -> None:
    """Starts the reads that need no cluster, so that they run beside the cluster's own."""
    for entry in ctx.embedded.values():
        if entry.resource and not cluster.contains(entry.resource.ref):
            generic.read(ctx, entry.resource.ref)


def converge_before_cluster(ctx: PlanBuilder, cluster: Ref) -> None:
    """Plans the resources that the cluster or its pools may be waiting for."""
    if ctx.embedded:
        _EntryPlanner(ctx, cluster).plan_all(leave_out=dependencies.after_cluster(ctx, cluster))


def converge(ctx: PlanBuilder, cluster: Ref, refusal: Blocker = None) -> None:
    """Plans every resource that has no result yet. With a `refusal`, none is created or changed."""
    if ctx.embedded:
        _EntryPlanner(ctx, cluster, refusal).plan_all(leave_out=set())
    removal.remove_undeclared(ctx, cluster)
    _check_for_drift(ctx)


def report_problems(ctx: PlanBuilder) -> None:
    """Gives each entry with problems a result, also if the runbook did not get to it."""
    for entry in ctx.spec.embedded:
        result = ctx.plan.parts.get(entry.subject)
        # Entries with the same name share a result, which must show the duplicate.
        if entry.problems and not entry.removed and (result is None or entry.resource is None):
            ctx.plan.parts[entry.subject] = from_problems(entry.problems)


def _check_for_drift(ctx: PlanBuilder) -> None:
    """Schedules the drift checks. A network's check covers the entries of its subnets too."""
    by_source: dict[str, tuple[Ref, list[Result]]] = {}
    for entry in ctx.embedded.values():
        assert entry.resource is not None
        source = entry.resource.ref.source
        is_own = source.key in ctx.state.bodies and not generic.is_read_with_cluster(ctx, source)
        if is_own and not entry.removed and not ctx.has_operation(source):
            by_source.setdefault(source.key, (source, []))[1].append(ctx.plan.parts[entry.subject])
    for source, results in by_source.values():
        observation.check_one_for_drift(ctx, source, results)


def _named(entry: Embedded, result: Result) -> Result:
    """Adds the entry's name where the name in Azure is another, such as an assignment's UUID."""
    is_same = entry.resource and entry.name.endswith(f" {entry.resource.ref.name}")
    if is_same or result.is_done or entry.name in result.message:
        return result
    return replace(result, message=f"{entry.name}: {result.message}")


class _EntryPlanner:
    def __init__(self, ctx: PlanBuilder, cluster: Ref, refusal: Blocker = None) -> None:
        self._ctx, self._cluster, self._refusal = ctx, cluster, refusal
        self._after_cluster = dependencies.after_cluster(ctx, cluster)

    def plan_all(self, leave_out: set[str]) -> None:
        ctx, skipped = self._ctx, leave_out | self._ctx.plan.subjects.keys()
        graph = {key: e.resource.depends_on for key, e in ctx.embedded.items() if e.resource}
        for key in order.dependencies_first(graph):
            entry = ctx.embedded[key]
            if entry.resource and not (entry.removed or key in skipped):
                plan = partial(self._plan, entry, entry.resource)
                ctx.plan.subjects[key] = entry.subject
                ctx.plan.parts[entry.subject] = _named(entry, contained(ctx, entry.name, plan))

    def _plan(self, entry: Embedded, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref
        if blocker := self._observe(entry, resource):
            return blocker
        if ref.kind is Kind.ROLE_ASSIGNMENT and not resource.read_only:
            # The lookup is made at the assignment's scope, which has to exist.
            blocker = None if ctx.body(ref) else dependencies.await_all(ctx, resource)
            resolved = blocker or roles.resolve(ctx, resource, entry.name, entry.role_name)
            if isinstance(resolved, Result):
                return resolved
            resource = resolved
        if resource.read_only:
            wait = None if ctx.body(ref) else dependencies.await_all(ctx, resource)
            return wait or read_only.result(ref, ctx.body(ref))
        if ref.kind is Kind.MAINTENANCE and (invalid := maintenance.check_offset(resource)):
            return invalid
        resource = generic.as_written(ctx, resource)
        if ctx.body(ref) is None:
            return self._create(entry, resource)
        return self._update(entry, resource)

    def _observe(self, entry: Embedded, resource: Resource) -> Blocker:
        """Blocks until the entry is valid, and its resource is read and idle."""
        ctx, ref, cluster = self._ctx, resource.ref, self._cluster
        invalid = from_problems(entry.problems) if entry.problems else None
        if cluster.contains(ref) and not dependencies.is_usable(ctx, cluster):
            blocker: Blocker = generic.waiting_for_cluster(ref, cluster)
        else:
            blocker = generic.read(ctx, ref) or ctx.await_operation(ref)
        if invalid and invalid.reason != AWAITING_EXPORT:
            return invalid
        blocker = blocker or self._check_moved(entry, ref)
        # The wait for an export has a deadline, which runs only once its source exists.
        return blocker or (invalid and (dependencies.await_all(ctx, resource) or invalid))

    def _check_moved(self, entry: Embedded, ref: Ref) -> Blocker:
        """Blocks if the entry has made another resource, which still exists."""
        ctx = self._ctx
        for old, origin in origins.recorded(ctx):
            if origin.name != entry.name or old.key in ctx.embedded:
                continue
            message = (
                f"{entry.name} now describes {ref.id}, but it manages {old.id}, which cannot be "
                "renamed or moved. To keep that, restore the entry's azureName, owner and "
                f"subscription. {adoption.TO_REPLACE}"
            )
            stall = partial(stalled, "ImmutableFieldDiffers", message)
            result = generic.remove(ctx, old, partial(ownership.owns, ctx, old), stall)
            if not result.is_done:
                return result
        return None

    def _create(self, entry: Embedded, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref
        if blocker := convergence.report_missing(ctx, ref):
            return blocker
        # Asking before any wait lets one approval, and one save of the ledger, cover a whole chain.
        may_ask = self._refusal is None or self._refusal.reason == HELD
        hold = ctx.hold([gated_work.creation(ctx, ref)]) if may_ask else None
        if blocker := hold or self._check_allowed(entry, ref):
            return blocker
        wait = self._await_turn(resource) or removal.await_predecessor(ctx, resource)
        if wait and ref.key in self._after_cluster:
            return wait
        convergence.claim(ctx, resource)
        origins.remember(ctx, entry)
        origins.update(ctx, ref, signature=origins.signature(ref, resource.body))
        return wait or convergence.create(ctx, resource)

    def _update(self, entry: Embedded, resource: Resource) -> Result:
        ctx, ref = self._ctx, resource.ref

        def before_write(changes: Sequence[Change]) -> Blocker:
            return (
                adoption.check_fixed(ref, changes)
                or self._check_allowed(entry, ref)
                or self._await_turn(resource)
            )

        if not ownership.owns(ctx, ref):
            ctx.forget(ref)  # Someone else has created it, or has taken our tag off.
            if not entry.adopt or adoption.other_owner(ctx, ref):
                return adoption.use_as_it_is(ctx, entry, resource)
            blocker = before_write(adoption.differences(ctx, resource))
            if blocker := blocker or adoption.adopt(ctx, entry, resource):
                return blocker
        origins.remember(ctx, entry)
        found = origins.signature(ref, ctx.body(ref))
        if origins.signature(ref, resource.body) in ("", found):
            origins.update(ctx, ref, signature=found)
        return generic.converge(ctx, resource, before_write)

    def _check_allowed(self, entry: Embedded, ref: Ref) -> Blocker:
        if self._refusal:
            message = f"The {ref} waits for the checks of {self._cluster}"
            return waiting_for(self._refusal, "WaitingForControlPlane", message)
        return PAUSED if removal.is_paused(self._ctx, entry.holder) else None

    def _await_turn(self, resource: Resource) -> Blocker:
        ctx, ref = self._ctx, resource.ref
        needs_idle = ref.type.requires is Kind.CLUSTER
        return (
            dependencies.await_all(ctx, resource)
            or (generic.await_idle_cluster(ctx, ref, self._cluster) if needs_idle else None)
            or order.await_siblings(ctx, ref)
        )
