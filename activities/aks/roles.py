"""The GrantSubnet activity: lets a cluster's identity manage its subnet.

AKS requires that on any network that it does not manage itself.
"""

import uuid
from http import HTTPStatus

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import Service, path_of
from activities.errors import FailureError
from activities.resources.role_lookup import list_at
from cluster_model.arm.errors import role_is_assigned
from cluster_model.contract.calls import GrantSubnet, SubnetAccess
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"
_CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
_OWNER = "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"
_PROVIDER = "providers/Microsoft.Authorization"


async def grant_subnet(azure: Azure, call: GrantSubnet) -> SubnetAccess:
    arm = azure.arm(call.access, call.subnet.subscription)
    access = await _check_access(arm, call)
    if access.state == "Granted" or not call.may_grant:
        return access
    try:
        await _assign(arm, call)
    except FailureError as error:
        if error.status == HTTPStatus.FORBIDDEN:
            detail = (
                f"aksflow is not allowed to assign roles on {call.subnet} ({error.failure.code})"
            )
            return SubnetAccess(state=access.state, detail=detail)
        if not role_is_assigned(error.failure):
            raise
    return SubnetAccess(state="Granted")


def covers(assignment: Json, subnet: Ref, principal_id: str) -> bool:
    role, scope, principal = (
        str(live.prop(assignment, name)).lower()
        for name in ("roleDefinitionId", "scope", "principalId")
    )
    # The only management groups that Azure lists for a resource are its ancestors.
    above = scope.startswith("/providers/microsoft.management/")
    return (
        principal == principal_id.lower()
        and role.endswith((NETWORK_CONTRIBUTOR, _CONTRIBUTOR, _OWNER))
        and (above or f"{subnet.key}/".startswith(scope.rstrip("/") + "/"))
    )


async def _check_access(arm: ArmClient, call: GrantSubnet) -> SubnetAccess:
    scope = path_of(call.subnet)
    try:
        assignments = await list_at(arm, scope, "roleAssignments", "principalId", call.principal_id)
    except FailureError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        detail = f"aksflow cannot read the role assignments of {call.subnet} ({error.failure.code})"
        return SubnetAccess(state="Unknown", detail=detail)
    if any(covers(assignment, call.subnet, call.principal_id) for assignment in assignments):
        return SubnetAccess(state="Granted")
    detail = f"No built-in role lets the cluster's identity manage {call.subnet}"
    return SubnetAccess(state="Missing", detail=detail)


async def _assign(arm: ArmClient, call: GrantSubnet) -> None:
    subject = f"{call.subnet.key} {call.principal_id.lower()} {NETWORK_CONTRIBUTOR}"
    name = uuid.uuid5(uuid.NAMESPACE_URL, subject)
    role = f"{arm.path()}/{_PROVIDER}/roleDefinitions/{NETWORK_CONTRIBUTOR}"
    properties = {
        "roleDefinitionId": role,
        "principalId": call.principal_id,
        # With the type given, Azure accepts an identity that Entra ID has not replicated yet.
        "principalType": "ServicePrincipal",
    }
    path = f"{path_of(call.subnet)}/{_PROVIDER}/roleAssignments/{name}"
    query = {"api-version": arm.usual_version(Kind.ROLE_ASSIGNMENT)}
    await arm.request(Service.RESOURCES, "PUT", path, query, {"properties": properties})
