"""Builds the managed identity of a virtual machine or a scale set, and its role assignment."""

import uuid

from cluster_model.api.selfmanaged.virtual_machine import ComputeSpec, Role
from cluster_model.contract.declared import Resource
from cluster_model.frontends.selfmanaged.resources import declare
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"


def user_identities(spec: ComputeSpec) -> list[Ref]:
    given = spec.userAssignedIdentities if spec.identity == "UserAssigned" else None
    paths = (each.providerID.split("/")[-8:] for each in given or ())
    return [
        Ref(kind=Kind.IDENTITY, subscription=path[1], group=path[3], names=(path[7],))
        for path in paths
    ]


def identity_body(spec: ComputeSpec) -> Json:
    if spec.identity == "None":
        return {}
    users: Json = {ref.id: {} for ref in user_identities(spec)}
    return {
        "identity": {"type": spec.identity} | ({"userAssignedIdentities": users} if users else {})
    }


def role_assignments(spec: ComputeSpec, principal: Ref) -> list[Resource]:
    """The planner adds the `principalId`, which Azure gives the machine or the scale set."""
    if spec.identity != "SystemAssigned":
        return []
    role = spec.systemAssignedIdentityRole or Role()
    subscription = f"/subscriptions/{principal.subscription}"
    definitions = f"{subscription}/providers/Microsoft.Authorization/roleDefinitions"
    definition = role.definitionID or f"{definitions}/{CONTRIBUTOR}"
    scope = (role.scope or subscription).rstrip("/")
    # An assignment cannot change, so another role or scope needs another name.
    derived = uuid.uuid5(uuid.NAMESPACE_URL, f"{principal.id} {definition} {scope}".lower())
    ref = Ref(
        kind=Kind.ROLE_ASSIGNMENT,
        subscription=principal.subscription,
        group="",
        names=(role.name or spec.roleAssignmentName or str(derived),),
        scope=scope,
    )
    body = {"properties": {"roleDefinitionId": definition, "principalType": "ServicePrincipal"}}
    return [declare(ref, body, [principal])]
