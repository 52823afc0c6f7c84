"""Brings an object's resources to their declared state, each once its dependencies exist.

Resources that do not depend on each other are written side by side. All that are absent are claimed
in the first plan, so that one save of the ledger and one confirmation cover the whole creation.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from cluster_model.arm import bodies
from cluster_model.arm.diff import Change
from cluster_model.contract.conditions import OF_SELF_MANAGED
from cluster_model.contract.declared import Resource
from cluster_model.contract.region import Region
from cluster_model.engine.planner import convergence, read_only
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.planner.containment import contained
from cluster_model.engine.results import (
    Blocker,
    Result,
    done,
    stalled,
    unless_done,
    worst_cause,
)
from cluster_model.planning.selfmanaged.resources import (
    declarations,
    gated_work,
    inventory,
    ownership,
    removal,
    role_assignments,
)
from cluster_model.planning.shared import order, owners, ranges, roles
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref

Planner = Callable[["Graph", Resource], Result]
"""Plans a resource that is idle, and absent or ours."""


class Graph:
    def __init__(
        self, ctx: PlanBuilder, refusal: Blocker = None, region: Region | None = None
    ) -> None:
        """With a `refusal`, nothing is written, and each resource that needs a write reports it."""
        self.ctx = ctx
        self.results: dict[str, Result] = {}
        """By `Ref.key`."""
        self._refusal, self._region = refusal, region

    def converge_all(
        self, planners: Mapping[Kind, Planner] | None = None, leave_out: Collection[str] = ()
    ) -> None:
        """Plans every resource, and gives each condition type the worst result of its kind."""
        ctx, left_out = self.ctx, {*leave_out, *ownership.unmanaged_network_parts(self.ctx)}
        planners = {Kind.ROLE_ASSIGNMENT: _role_assignment, **(planners or {})}
        for key in order.dependencies_first(
            {e.ref.key: e.depends_on for e in inventory.declared(ctx)}
        ):
            resource = ctx.declared[key]
            ref = resource.ref
            plan = partial(self._plan, resource, planners.get(ref.kind, Graph.converge))
            self._report(
                ref, _skip(ctx, ref) if key in left_out else contained(ctx, str(ref), plan)
            )
        for ref, result in () if self._refusal else removal.remove_undeclared(ctx, self.results):
            self._report(ref, result)

    def converge(self, resource: Resource) -> Result:
        return self.update(resource) if self.ctx.body(resource.ref) else self.create(resource)

    def create(self, resource: Resource, wait: Blocker = None) -> Result:
        """Claims the resource at once, and writes it when nothing is left to wait for."""
        return (
            self.claim(resource)
            or wait
            or self.before_write(resource)
            or convergence.create(self.ctx, resource)
        )

    def claim(self, resource: Resource) -> Blocker:
        """Records that the resource is to be created. Blocks if it may not be."""
        ctx, ref = self.ctx, resource.ref
        blocker = convergence.report_missing(ctx, ref) or self._refusal
        if blocker := blocker or ctx.hold([gated_work.creation(ctx, ref)]):
            return blocker
        convergence.claim(ctx, resource)
        if ref.kind is Kind.VNET:
            ctx.record(ref, ranges=tuple(ranges.of_network(bodies.for_creation(resource))))
        return None

    def update(self, resource: Resource, more: Sequence[Change] = ()) -> Result:
        """Writes what differs. `more` are changes that the comparison of fields does not find."""
        ctx, ref = self.ctx, resource.ref
        changes = convergence.record_diff(ctx, resource, ctx.body(ref) or {})
        changes += convergence.admitted(ctx, ref, more)
        return (
            convergence.finish_without_write(ctx, ref, changes)
            or _check_fixed(ref, changes)
            or self.before_write(resource)
            or convergence.update(ctx, resource, changes)
        )

    def before_write(self, resource: Resource) -> Blocker:
        """Blocks until its dependencies exist, and its parent can take another write."""
        ref = resource.ref
        return (
            self._refusal
            or self._await_dependencies(resource)
            or order.await_siblings(self.ctx, ref)
        )

    def _await_dependencies(self, resource: Resource) -> Blocker:
        ctx = self.ctx
        needs = (ctx.declared[key].ref for key in resource.depends_on if key in ctx.declared)
        waits = (order.await_dependency(ctx, resource.ref, n, self.results[n.key]) for n in needs)
        return unless_done(*waits)

    def _plan(self, declared: Resource, planner: Planner) -> Result:
        ctx, ref = self.ctx, declared.ref
        is_only_read = declared.read_only or (
            ref.kind is Kind.SUBNET and ownership.is_foreign_network(ctx, ref.parent)
        )
        if is_only_read or ownership.is_foreign(ctx, ref):
            return self._use_as_it_is(declared, must_match=not is_only_read)
        resource = declarations.as_written(ctx, declared, self._region)
        if blocker := ctx.await_operation(ref):
            return done() if _is_only_busy(ctx, resource) else blocker
        return planner(self, resource)

    def _use_as_it_is(self, resource: Resource, *, must_match: bool) -> Result:
        """Returns the result of a resource that is not ours, and so is never written."""
        ctx, ref, body = self.ctx, resource.ref, self.ctx.body(resource.ref)
        if _is_being_written(ctx, ref) and (blocker := ctx.await_operation(ref)):
            return blocker
        ctx.forget(ref)
        if body is None:
            return self._refusal or inventory.await_reading(ctx, ref) or _not_found(ref)
        if (blocker := ctx.await_operation(ref)) and live.is_being_deleted(body):
            return blocker
        if ref.kind is Kind.ROLE_ASSIGNMENT and not role_assignments.is_for_own_identity(ctx, ref):
            return self._await_dependencies(resource) or role_assignments.name_in_use(ref)
        if must_match and not ownership.is_shareable(ref):
            untagged = resource.model_copy(update={"body": resource.body | {"tags": {}}})
            if changes := ctx.compare(untagged, body, settled=False).changes:
                return ownership.adoption_required(ctx, ref, convergence.describe_changes(changes))
        failure = read_only.check_state(ref, body) if live.has_failed(body) else None
        message = f"The {ref} was not created for this object, so it is never changed or deleted"
        return failure or done("NotManaged", message)

    def _report(self, ref: Ref, result: Result) -> None:
        plan, condition = self.ctx.plan, OF_SELF_MANAGED[ref.kind]
        self.results[ref.key], plan.subjects[ref.key] = result, condition
        plan.parts[condition] = worst_cause(filter(None, [plan.parts.get(condition), result]))


def _role_assignment(graph: Graph, resource: Resource) -> Result:
    ctx, ref = graph.ctx, resource.ref
    if ctx.body(ref) and role_assignments.is_for_own_identity(ctx, ref):
        return graph.update(resource)
    wait = graph.before_write(resource)
    if not (wait or role_assignments.principal(ctx)):
        wait = stalled(
            "IdentityMissing",
            f"The {ref} is for a system-assigned identity, and Azure shows none. Turn it on again "
            "in Azure, or replace the machine.",
        )
    if ctx.body(ref):
        # A VM or scale set that is created again has a new principal, which needs a new assignment.
        return wait or ctx.delete(ref)
    if wait:
        return graph.claim(resource) or wait
    sent = resource.model_copy(update={"body": bodies.for_creation(resource)})
    found = roles.resolve(ctx, sent, f"{ctx.desired.key.kind} {ctx.desired.key.name}")
    return found if isinstance(found, Result) else graph.create(resource)


def _skip(ctx: PlanBuilder, ref: Ref) -> Result:
    if owners.is_unsent(ctx, ref):
        ctx.forget(ref)
    ctx.plan.converged.add(ref.key)
    return ctx.await_operation(ref) or done("NotManaged", f"The {ref} is not needed")


def _is_only_busy(ctx: PlanBuilder, resource: Resource) -> bool:
    """Whether it works and matches, while someone else, such as the cloud provider, writes it."""
    ref, body = resource.ref, ctx.body(resource.ref)
    if body is None or _is_being_written(ctx, ref) or live.is_being_deleted(body):
        return False
    changes = ctx.compare(resource, body, settled=False).changes
    return not (changes or ctx.entry(ref).is_pending)


def _is_being_written(ctx: PlanBuilder, ref: Ref) -> bool:
    return any(each.key == ref.key for each in ctx.state.being_written())


def _not_found(ref: Ref) -> Result:
    return stalled(read_only.NOT_FOUND, f"The {ref} does not exist in resource group {ref.group}")


def _check_fixed(ref: Ref, changes: Sequence[Change]) -> Blocker:
    fix = "Declare the value that Azure has, or give the resource another name."
    return convergence.refuse_in_place(ref, convergence.fixed_among(ref, changes), fix)
