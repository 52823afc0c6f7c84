"""The steps that all of Compute's writes share.

A PUT changes a resource as a PATCH does: objects are merged, and lists are replaced. A write or a
deletion is never refused for a running operation. It preempts that operation.
"""

import copy
import re
import uuid
from collections.abc import Sequence

from azure_sim import operations, sdk_models, store
from azure_sim.aks import identity
from azure_sim.aks.schema import merge, same
from azure_sim.cloud import Cloud, Operation
from azure_sim.compute import errors
from azure_sim.durations import SECONDS
from azure_sim.infrastructure import catalog, vnets
from azure_sim.sdk_models import Dialect
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Call, Json, Reply, bad_request, dig, without

PROVIDER = "/providers/Microsoft.Compute"
_RETRY_AFTER = 10


def _unreadable(problem: str) -> ApiError:
    return bad_request(f"The request body is invalid: {problem}.")


def read(call: Call, model: str) -> Json:
    """Returns the request's body, read as the SDK's model of this name."""
    # Imported late, since it is large and AKS alone does not need it.
    from azure.mgmt.compute import models

    dialect = Dialect(
        models.__name__,
        _unreadable,
        errors.invalid_value,
        open_enums=("VirtualMachineSizeTypes",),
    )
    return sdk_models.read(call.json(), getattr(models, model), None, dialect)


def current(cloud: Cloud, call: Call) -> Resource | None:
    """Returns the resource that a PUT or PATCH changes, or raises if it cannot be changed."""
    cloud.group(call)
    found = cloud.require(call) if call.method == "PATCH" else cloud.resources.get(call.path)
    if found is None or "etag" in found.body:
        vnets.check_preconditions(call, found, {})
    if found:
        check_not_deleting(found)
    return found


def check_not_deleting(resource: Resource) -> None:
    if resource.hidden.get("deleted"):
        message = f"The operation is not allowed on '{resource.name}': it is marked for deletion."
        raise errors.not_allowed(message)


def build(cloud: Cloud, call: Call, path: str, before: Resource | None, sent: Json) -> Resource:
    """Returns the resource as the request leaves it, not yet saved.

    `path` is its ID after the provider, in Azure's spelling.
    """
    if before:
        resource = copy.deepcopy(before)
        resource.hidden.pop("uses", None)
    else:
        resource_id = f"{cloud.group(call).id}{PROVIDER}/{path}"
        head = {"name": call["name"], "id": resource_id, "type": store.type_of(resource_id)}
        resource = Resource(resource_id, head | {"properties": {}})
        _check_name(resource.name)
    if call.method == "PUT":
        resource.body["location"] = catalog.region_of_write(sent, before)
    changes = without(sent, ("name", "id", "location", "identity", "tags"))
    resource.body = merge(resource.body, changes)
    if resource.props.get("additionalCapabilities") == {}:
        del resource.props["additionalCapabilities"]
    cloud.set_tags(resource, sent.get("tags", resource.body.get("tags")))
    if "identity" in sent:
        _set_identity(cloud, call, resource, sent["identity"])
    return resource


def begin(
    cloud: Cloud,
    call: Call,
    kind: str,
    state: str,
    targets: Sequence[Resource],
    failure: Json | None = None,
) -> Operation:
    """Starts an operation, which takes over the work of those that run on its targets."""
    # An instance just leaves an operation on its whole scale set, which goes on without it.
    busy = {t.id: op for t in targets if (op := cloud.running_on(t)) and op.targets[0] == t.id}
    # A deletion does not wait for what it preempts.
    left = [
        (earlier.due - call.now) * cloud.speed for earlier in busy.values() if state != "Deleting"
    ]
    operations.cancel(cloud, [t for t in targets if t.id in busy], call.now, "OperationPreempted")
    seconds = max([SECONDS[kind], *left])
    return operations.begin(cloud, call, kind, state, targets, seconds=seconds, failure=failure)


def accepted(
    cloud: Cloud, call: Call, operation: Operation, status: int = 202, body: Json | None = None
) -> Reply:
    owner = cloud.resources.rows[store.top_level(operation.targets[0]).lower()]
    headers = operations.headers(cloud, call, operation, owner.body["location"], _RETRY_AFTER)
    return Reply(
        status, body, headers | ({"ETag": body["etag"]} if body and "etag" in body else {})
    )


def delete(cloud: Cloud, call: Call, kind: str, parts: Sequence[Resource] = ()) -> Reply:
    """Deletes the resource in the path, with its `parts`. A second request joins the first."""
    cloud.group(call)
    if (resource := cloud.resources.get(call.path)) is None:
        return Reply(204)
    operation = cloud.running_on(resource)
    if operation is None or resource.state != "Deleting":
        resource.hidden["deleted"] = True
        if forced(call) and f"{kind}_forced" in SECONDS:
            kind += "_forced"
        operation = begin(cloud, call, kind, "Deleting", [resource, *parts])
    return accepted(cloud, call, operation)


def forced(call: Call) -> bool:
    return call.query.get("forceDeletion", "").lower() == "true"


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[^\W_]([\w.-]{0,78}\w)?", name):
        message = f"The entity name '{name}' is invalid according to its validation rule."
        raise errors.invalid("name", message)


def _set_identity(cloud: Cloud, call: Call, resource: Resource, sent: Json) -> None:
    before = resource.body.pop("identity", {})
    kind = sent.get("type") or before.get("type", "None")
    named = list(sent.get("userAssignedIdentities", ()))
    if call.method == "PATCH":
        # A PATCH adds to the identities, and removes one with a null.
        mentioned = dig(call.json(), "identity.userAssignedIdentities") or ()
        kept = before.get("userAssignedIdentities", ()) if "UserAssigned" in kind else ()
        named += [old for old in kept if not any(same(old, new) for new in mentioned)]
    if bool(named) != ("UserAssigned" in kind):
        message = f"The identity type '{kind}' does not match the userAssignedIdentities."
        raise errors.invalid("identity", message)
    if kind == "None":
        return
    shown: Json = {"type": kind}
    if "SystemAssigned" in kind:
        if "principalId" not in before:
            resource.hidden["created"] = call.now
        shown["principalId"] = before.get("principalId") or str(uuid.uuid4())
        shown["tenantId"] = before.get("tenantId") or call.tenant_id
    for identity_id in named:
        ids = identity.require_ids(cloud, resource, identity_id)
        shown.setdefault("userAssignedIdentities", {})[identity_id] = ids
    resource.body["identity"] = shown
