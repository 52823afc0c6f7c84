"""Authorizes a call. An action in `denied_actions` needs a built-in role that allows it."""

from azure_sim import rbac, store
from azure_sim.cloud import Cloud
from azure_sim.entra import OPERATOR, guid
from azure_sim.wire import Call, Json, gateway_error


def held(cloud: Cloud, call: Call, path: str) -> list[Json]:
    """Returns the caller's permissions at a path, one entry for each role."""
    denied = [] if call.client_id == OPERATOR else cloud.settings(call.subscription).denied_actions
    assigned = rbac.assigned(cloud, guid("principal", call.client_id), path)
    return [rbac.permission(["*"], denied), *assigned]


def authorize(cloud: Cloud, call: Call) -> None:
    if not cloud.settings(call.subscription).denied_actions:
        return
    action = action_of(call.method, call.path)
    if not rbac.allow(held(cloud, call, call.path), action):
        message = (
            f"The client '{call.client_id}' does not have authorization to perform action "
            f"'{action}' over scope '{call.path}' or the scope is invalid."
        )
        raise gateway_error(403, "AuthorizationFailed", message)


def action_of(method: str, path: str) -> str:
    kind = store.type_of(path)
    if kind.lower() == store.GROUPS or "/" not in kind:  # No provider's resource.
        kind = "/".join(["Microsoft.Resources", *path.split("/")[1::2]])
    verbs = {"GET": "read", "HEAD": "read", "DELETE": "delete", "POST": "action"}
    return f"{kind}/{verbs.get(method, 'write')}"
