"""The role of a VM's or a scale set's own identity, whose principal only Azure can tell."""

from collections.abc import Mapping

from cluster_model.arm import bodies
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, stalled
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.field_rules import role_guid
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json


def principal(ctx: PlanBuilder) -> str:
    """Returns the principal of the object's VM or scale set. Empty while that has none."""
    main = ctx.spec.main and ctx.body(ctx.spec.main.ref)
    return str(dig(main, "identity", "principalId") or "")


def is_for_own_identity(ctx: PlanBuilder, assignment: Ref) -> bool:
    """Whether Azure shows the assignment with the principal of this VM or scale set."""
    has = str(live.prop(ctx.body(assignment), "principalId"))
    return has.lower() == principal(ctx).lower()


def is_still_needed(ctx: PlanBuilder, old: Ref, results: Mapping[str, Result]) -> bool:
    """Whether an assignment that is no longer declared has to stay for a declared one.

    Azure refuses the same grant under a second name, as when the one that CAPZ generated is dropped
    from the manifest. Any other grant replaces it only once that is in place.
    """
    if old.kind is not Kind.ROLE_ASSIGNMENT or not is_for_own_identity(ctx, old):
        return False
    return any(
        not results[each.ref.key].is_done
        or _grant(each.ref, each.body) == _grant(old, ctx.body(old))
        for each in ctx.spec.of_kind(Kind.ROLE_ASSIGNMENT)
    )


def _grant(ref: Ref, body: Json | None) -> tuple[str, str]:
    return ref.scope.lower(), role_guid(live.prop(body, "roleDefinitionId"))


def name_in_use(assignment: Ref) -> Result:
    return stalled(
        "RoleAssignmentConflict",
        f"The {assignment} exists for another principal, so it is left alone. Leave "
        "`systemAssignedIdentityRole.name` out, so that each identity gets its own.",
    )


def with_principal(ctx: PlanBuilder, assignment: Resource) -> Resource:
    """Adds the principal's ID to the assignment, once Azure shows one.

    It goes in `initial`, so that the ledger can claim the assignment before the VM or scale set
    exists.
    """
    found = principal(ctx) or None
    initial = bodies.with_properties(assignment.initial, principalId=found)
    return assignment.model_copy(update={"initial": initial})
