"""Checks the actions that the identity's roles allow against those that a plain cluster needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus

from activities.aks.roles import NETWORK_CONTRIBUTOR
from activities.arm.routes import segment
from activities.errors import FailureError
from aksflow.doctor.results import Result, failed, passed, warning
from aksflow.doctor.session import Principal, Session
from aksflow.terminal import listed
from cluster_model.wire import Json


def _under(prefix: str, actions: str) -> tuple[str, ...]:
    return tuple(f"Microsoft.{prefix}/{action}" for action in actions.split())


ON_THE_GROUP = (
    *_under("ContainerService/managedClusters", "read write delete"),
    *_under("ContainerService/managedClusters/agentPools", "write delete machines/read"),
    "Microsoft.ContainerService/managedClusters/listClusterAdminCredential/action",
    "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action",
    *_under("Network/virtualNetworks", "read write delete"),
    *_under("Network/virtualNetworks/subnets", "read write delete join/action"),
    "Microsoft.Resources/subscriptions/resourceGroups/read",
)
# These concern no group, or the node group, which AKS makes.
ON_THE_SUBSCRIPTION = (
    "Microsoft.ContainerService/locations/operations/read",
    "Microsoft.Network/locations/operations/read",
    "Microsoft.Resources/subscriptions/operationresults/read",
    *_under("Compute/virtualMachineScaleSets", "read virtualMachines/read"),
    "Microsoft.Network/loadBalancers/read",
)
FOR_A_NEW_GROUP = (
    *_under("Resources/subscriptions/resourceGroups", "write delete resources/read"),
    "*/read",
)
FOR_SUBNET_ACCESS = _under("Authorization/roleAssignments", "read write")

Needs = tuple[Sequence[str], Sequence[str]]
"""The actions on the cluster's group, and those on the subscription."""
AKS: Needs = (ON_THE_GROUP, ON_THE_SUBSCRIPTION)
_JOINED = "read write delete join/action"
SELF_MANAGED: Needs = (
    (
        *_under("Compute/virtualMachines", "read write delete"),
        *_under("Compute/virtualMachineScaleSets", "read write delete"),
        *_under("Compute/virtualMachineScaleSets/virtualMachines", "read delete"),
        *_under("Compute/availabilitySets", "read write delete"),
        *_under("Compute/disks", "read write delete"),
        *_under("Network/virtualNetworks", "read write delete"),
        *_under("Network/virtualNetworks/subnets", _JOINED),
        *_under("Network/networkSecurityGroups", _JOINED),
        *_under("Network/routeTables", _JOINED),
        *_under("Network/publicIPAddresses", _JOINED),
        *_under("Network/natGateways", _JOINED),
        *_under("Network/networkInterfaces", _JOINED),
        *_under("Network/loadBalancers", "read write delete backendAddressPools/join/action"),
        *_under("Network/loadBalancers/inboundNatRules", _JOINED),
        "Microsoft.Resources/subscriptions/resourceGroups/read",
    ),
    (
        "Microsoft.Compute/locations/operations/read",
        "Microsoft.Compute/skus/read",
        "Microsoft.Network/locations/operations/read",
        "Microsoft.Resources/subscriptions/operationresults/read",
    ),
)

_SHOWN = 3
_ADMINISTRATOR = "Role Based Access Control Administrator"
_ASSIGNMENTS = "Microsoft.Authorization/roleAssignments"
_ONLY_NETWORK_CONTRIBUTOR = " AND ".join(
    f"((!(ActionMatches{{'{_ASSIGNMENTS}/{verb}'}})) OR (@{source}[{_ASSIGNMENTS}:RoleDefinitionId]"
    f" ForAnyOfAnyValues:GuidEquals {{{NETWORK_CONTRIBUTOR}}}))"
    for verb, source in (("write", "Request"), ("delete", "Resource"))
)


@dataclass(frozen=True)
class Scope:
    id: str
    permissions: Sequence[Json]
    """One entry for each role that the identity holds here, inherited ones included."""

    def lacks(self, actions: Sequence[str]) -> list[str]:
        return [action for action in actions if not self._allows(action)]

    def _allows(self, action: str) -> bool:
        # A role's notActions subtract from that role alone.
        return any(
            _matches(role.get("actions"), action) and not _matches(role.get("notActions"), action)
            for role in self.permissions
        )


async def read(session: Session) -> tuple[Scope, Scope | None]:
    """Returns the permissions on the subscription, and on the group if one is named and exists."""

    async def at(path: str) -> list[Json]:
        try:
            permissions = f"{path}/providers/Microsoft.Authorization/permissions"
            return await session.list(permissions, "2022-04-01")
        except FailureError as error:
            if error.status == HTTPStatus.FORBIDDEN and not await _can_read(session, path):
                return []
            raise

    subscription, name = Scope(session.scope, await at("")), session.request.group
    if not name:
        return subscription, None
    try:
        held = await at(f"/resourceGroups/{segment(name)}")
    except FailureError as error:
        if error.absent:
            return subscription, None
        raise
    return subscription, Scope(f"{session.scope}/resourceGroups/{name}", held)


def judge_permissions(
    principal: Principal,
    subscription: Scope,
    group: Scope | None,
    group_name: str,
    needed: Needs = AKS,
) -> Result:
    """Checks that the roles allow the needed actions.

    `group_name` is the group that the user named, and `group` is None unless it exists.
    """
    on_group, on_subscription = needed
    if group:
        needs = [(group, on_group, "Contributor"), (subscription, on_subscription, "Reader")]
    else:
        actions = (*on_group, *on_subscription, *FOR_A_NEW_GROUP)
        needs = [(subscription, actions, "Contributor")]
    messages, fixes = [], []
    if group_name and not group:
        messages.append(
            f"Resource group {group_name} does not exist. aksflow would create it, so the "
            "permissions were checked at the subscription."
        )
    for scope, wanted, role in needs:
        if missing := scope.lacks(wanted):
            messages.append(_lacks(scope, missing))
            fixes.append(principal.assign(role, scope.id))
    if not fixes:
        messages.append(f"It may create and delete clusters in {(group or subscription).id}")
        return passed(" ".join(messages))
    hint = [] if group_name else ["If its roles are on an existing group, pass --resource-group."]
    return failed(" ".join([*messages, *hint]), *fixes)


def judge_entries(principal: Principal, scope: Scope, resource_types: Sequence[str]) -> Result:
    """Checks that the roles allow managing these types. An entry may be in another scope."""
    actions = [f"{each}/{verb}" for each in resource_types for verb in ("read", "write", "delete")]
    if not (missing := scope.lacks(actions)):
        return passed(f"It may create and delete them in {scope.id}")
    roles = {_ADMINISTRATOR if each.startswith(_ASSIGNMENTS) else "Contributor" for each in missing}
    return failed(_lacks(scope, missing), *(principal.assign(r, scope.id) for r in sorted(roles)))


def judge_subnet_access(principal: Principal, scope: Scope) -> Result:
    if not scope.lacks(FOR_SUBNET_ACCESS):
        return passed("It may give a cluster the role on its subnets")
    condition = ("--condition-version", "2.0", "--condition", _ONLY_NETWORK_CONTRIBUTOR)
    return warning(
        "It may not assign roles, so someone must give each new cluster Network Contributor on its "
        "subnets, which AKS requires. This lets it assign that role and no other:",
        principal.assign(_ADMINISTRATOR, scope.id, *condition),
    )


def judge_node_roles(principal: Principal, scope: Scope) -> Result:
    if not scope.lacks(FOR_SUBNET_ACCESS):
        return passed("It may give a role to a machine's system-assigned identity")
    return warning(
        "It may not assign roles, so a machine or pool with identity: SystemAssigned would stall. "
        "Use UserAssigned, or allow it:",
        principal.assign(_ADMINISTRATOR, scope.id),
    )


def _lacks(scope: Scope, missing: Sequence[str]) -> str:
    return f"On {scope.id}, it lacks {listed(missing, _SHOWN)}."


async def _can_read(session: Session, path: str) -> bool:
    """Tells a custom role that may not list permissions from having no role at all."""
    try:
        await session.get(path or "/resourceGroups")
    except FailureError as error:
        if error.status == HTTPStatus.FORBIDDEN:
            return False
        raise
    return True


def _matches(patterns: Sequence[str] | None, action: str) -> bool:
    """Compares as Azure does: without case, and with `*` as the only wildcard."""
    return any(
        re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), action, re.IGNORECASE)
        for pattern in patterns or ()
    )
