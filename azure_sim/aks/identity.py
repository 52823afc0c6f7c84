"""A cluster's managed identities or service principal, and its Windows account."""

import uuid

from azure_sim import rbac
from azure_sim.aks import node_group, rules
from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud
from azure_sim.passwords import digest, password_problem
from azure_sim.store import Resource
from azure_sim.wire import Json, dig, gateway_error, invalid, subscription_of

_KUBELET = "identityProfile.kubeletidentity"
_ASSIGN = "Microsoft.ManagedIdentity/userAssignedIdentities/assign/action"


def apply(cloud: Cloud, cluster: Resource, current: Resource | None, sent: Json) -> None:
    """Completes and checks what a request set, and takes the secrets out of the cluster's body."""
    _set_control_plane(cloud, cluster, sent.get("identity", {}))
    if "identity" in cluster.body:
        cluster.props["servicePrincipalProfile"] = {"clientId": "msi"}
    else:
        _set_service_principal(cluster, current)
    if dig(sent, f"properties.{_KUBELET}"):
        _set_kubelet(cloud, cluster, current)
    if password := cluster.props.get("windowsProfile", {}).pop("adminPassword", None):
        if problem := password_problem(password, 14 if current else 8, 123):
            raise invalid(f"windowsProfile.{problem}")
        cluster.hidden["windows_password"] = digest(password)


def _set_control_plane(cloud: Cloud, cluster: Resource, sent: Json) -> None:
    kind = sent.get("type")
    if kind == "SystemAssigned":
        cluster.body["identity"] = {
            "type": kind,
            "principalId": dig(cluster.body, "identity.principalId") or str(uuid.uuid4()),
            "tenantId": cluster.hidden["tenant"],
        }
    elif kind == "UserAssigned":
        if len(sent.get("userAssignedIdentities", {})) != 1:
            raise invalid("A UserAssigned identity needs exactly one of userAssignedIdentities.")
        [identity_id] = sent["userAssignedIdentities"]
        ids = require_ids(cloud, cluster, identity_id)
        cluster.body["identity"] = {"type": kind, "userAssignedIdentities": {identity_id: ids}}


def _set_service_principal(cluster: Resource, current: Resource | None) -> None:
    principal = cluster.props.get("servicePrincipalProfile", {})
    secret = principal.pop("secret", None)
    if current:
        rules.check_unchanged(current.props, cluster.props, ["servicePrincipalProfile.clientId"])
    elif not (principal.get("clientId") and secret):
        raise invalid("A cluster needs an identity, or a servicePrincipalProfile with its secret.")
    if secret and cluster.hidden.setdefault("client_secret", digest(secret)) != digest(secret):
        raise rules.cannot_change("servicePrincipalProfile.secret")


def _set_kubelet(cloud: Cloud, cluster: Resource, current: Resource | None) -> None:
    kubelet = dig(cluster.props, _KUBELET)
    identity_id = kubelet.get("resourceId", "")
    in_node_group = identity_id.lower().startswith(f"{node_group.group_id(cluster).lower()}/")
    ids = _ids_of(cloud, identity_id)
    if ids is None and not in_node_group:
        message = f"The kubelet identity {identity_id} was not found."
        raise invalid(message, "CustomKubeletIdentityPropertyError")
    ids = ids or node_group.identity_ids(identity_id)
    kubelet |= {"clientId": ids["clientId"], "objectId": ids["principalId"]}
    unchanged = current and (
        same(dig(current.props, _KUBELET), kubelet)
        and same(current.body.get("identity"), cluster.body.get("identity"))
    )
    if not (in_node_group or unchanged):
        _check_may_assign(cloud, cluster, identity_id)


def _check_may_assign(cloud: Cloud, cluster: Resource, kubelet_id: str) -> None:
    assigned = dig(cluster.body, "identity.userAssignedIdentities")
    if not assigned:
        message = "A custom kubelet identity needs a cluster with a user-assigned identity."
        raise invalid(message, "CustomKubeletIdentityOnlySupportedOnUserAssignedMSICluster")
    [ids] = assigned.values()
    roles = rbac.assigned(cloud, ids["principalId"], kubelet_id)
    # A made-up identity cannot be the scope of a role.
    if cloud.resources.get(kubelet_id) and not rbac.allow(roles, _ASSIGN):
        raise invalid(
            f"The cluster's identity {ids['principalId']} must be granted the role 'Managed "
            f"Identity Operator' on {kubelet_id} to assign it as the kubelet identity.",
            "CustomKubeletIdentityMissingPermissionError",
        )


def require_ids(cloud: Cloud, owner: Resource, identity_id: str) -> Json:
    """Returns the client and principal IDs of an identity that is assigned to `owner`."""
    if (ids := _ids_of(cloud, identity_id)) is None:
        message = f"Identity operation for {owner.id} failed: {identity_id} was not found."
        raise gateway_error(400, "FailedIdentityOperation", message)
    return ids


def _ids_of(cloud: Cloud, identity_id: str) -> Json | None:
    """Returns an identity's client and principal IDs, or None if it is missing.

    An ID in a group that never had an identity stands for one that exists.
    """
    if identity := cloud.resources.get(identity_id):
        return {name: identity.props.get(name) for name in ("clientId", "principalId")}
    group = cloud.resources.get("/".join(identity_id.split("/")[:5]))
    if cloud.settings(subscription_of(identity_id)).identities_must_exist:
        return None
    if group and group.hidden.get("had_identities"):
        return None
    return node_group.identity_ids(identity_id)
