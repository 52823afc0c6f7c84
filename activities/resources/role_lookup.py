"""The FindRole activity: what has to be known before a declared role assignment is created."""

from http import HTTPStatus

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import ROUTES, scope_of
from activities.errors import FailureError, fail
from cluster_model.contract.calls import FindRole, FoundRole
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources.field_rules import role_guid
from cluster_model.resources.live import prop
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json


async def find_role(azure: Azure, call: FindRole) -> FoundRole:
    arm = azure.arm(call.access, call.assignment.subscription)
    role_id = await _built_in_role(arm, call) if call.role_name else call.role_id
    return FoundRole(role_id=role_id, assigned_as=await _equivalent(arm, call, role_id))


async def _built_in_role(arm: ArmClient, call: FindRole) -> str:
    scope = scope_of(call.assignment)
    for role in await list_at(arm, scope, "roleDefinitions", "roleName", call.role_name):
        if prop(role, "type") == "BuiltInRole":
            return str(role["id"])
    raise fail(
        ErrorClass.INVALID_SPEC,
        "RoleNotFound",
        f"Azure has no built-in role named {call.role_name!r}",
        "Correct roleDefinitionReference.wellKnownName. For a custom role, give its armId.",
    )


async def _equivalent(arm: ArmClient, call: FindRole, role_id: str) -> str:
    ref, principal = call.assignment, call.principal_id
    try:
        found = await list_at(arm, scope_of(ref), "roleAssignments", "principalId", principal)
    except FailureError as error:
        if error.status != HTTPStatus.BAD_REQUEST:
            raise
        return ""  # The principal is malformed, and the write's own error says so more clearly.
    names = (
        str(each["name"])
        for each in found
        if str(prop(each, "scope")).lower() == ref.scope.lower()
        and str(prop(each, "principalId")).lower() == principal.lower()
        and role_guid(prop(each, "roleDefinitionId")) == role_guid(role_id)
    )
    return next((name for name in names if name.lower() != ref.name.lower()), "")


async def list_at(
    arm: ArmClient, scope: str, collection: str, field: str, value: str
) -> list[Json]:
    """Lists the role definitions or assignments whose field has this value.

    `scope` is the quoted ID of what the role is for, since the caller may have no rights above it.
    """
    route, literal = ROUTES[Kind.ROLE_ASSIGNMENT], value.replace("'", "''")
    path = f"{scope}/providers/Microsoft.Authorization/{collection}"
    query = {"api-version": route.api_version, "$filter": f"{field} eq '{literal}'"}
    return await arm.list(route.service, path, query)
