"""Role assignments, which may name their role, and which Azure refuses to have twice."""

from cluster_model.arm import diff
from cluster_model.arm.errors import role_is_assigned
from cluster_model.contract import calls
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Embedded
from cluster_model.contract.failure import Failure
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, in_progress
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Step
from cluster_model.resources import live
from cluster_model.resources.field_rules import ROLE_DEFINITION
from cluster_model.resources.refs import Ref
from cluster_model.wire import digest


def expire_if_duplicate(state: ClusterState, step: Step, failure: Failure) -> None:
    """Looks for an equal assignment again, after Azure has refused a write as a duplicate."""
    if isinstance(step.call, calls.Submit) and role_is_assigned(failure):
        state.expire_result(_role_key(step.call.ref))


def resolve(
    ctx: PlanBuilder, resource: Resource, name: str, role_name: str = ""
) -> Resource | Result:
    """Returns the assignment with its role's ID. DONE if another one grants the same already."""
    ref = resource.ref
    is_absent = ctx.body(ref) is None
    if not (is_absent or role_name):
        return resource
    call, summary = _call(ctx, resource, role_name), f"Look up the role of {name}"
    found = ctx.cached_result(
        calls.FIND_ROLE,
        call,
        summary,
        in_progress("ReadingAzure", f"Looking up the role of {name}"),
        step_key=_role_key(ref),
        input_hash=_input_hash(call),
    )
    if isinstance(found, Result):
        return found
    if not (is_absent and found.assigned_as):
        body = diff.put(resource.body, ROLE_DEFINITION, found.role_id or None)
        return resource.model_copy(update={"body": body})
    if within := ctx.drift_check_seconds:
        refresh.keep_current(
            ctx, calls.FIND_ROLE, call, summary, step_key=_role_key(ref), within=within
        )
    ctx.plan.converged.add(ref.key)
    ctx.forget(ref)
    message = f"The role assignment {found.assigned_as} grants the same, and is used as it is"
    return done("NotManaged", message)


def relies_on(ctx: PlanBuilder, entry: Embedded, other: Ref) -> bool | None:
    """Whether the entry is satisfied by that assignment of another name. None if not yet known."""
    resource = entry.resource
    if resource is None or resource.ref.scope.lower() != other.scope.lower():
        return False
    if ctx.body(resource.ref) is not None:
        return False
    key = _role_key(resource.ref)
    cached = ctx.state.cached_results.get(key)
    if cached is None or cached.input_hash != _input_hash(_call(ctx, resource, entry.role_name)):
        return None
    return calls.FoundRole.model_validate(cached.result).assigned_as.lower() == other.name.lower()


def _role_key(assignment: Ref) -> str:
    return f"role:{assignment.key}"


def _call(ctx: PlanBuilder, resource: Resource, role_name: str) -> calls.FindRole:
    return calls.FindRole(
        access=ctx.access_for(resource.ref),
        assignment=resource.ref,
        principal_id=str(live.prop(resource.body, "principalId") or ""),
        role_id=str(diff.lookup(resource.body, ROLE_DEFINITION) or ""),
        role_name=role_name,
    )


def _input_hash(call: calls.FindRole) -> str:
    return digest([call.principal_id, call.role_id, call.role_name])
