"""The routes of security groups, route tables, public IPs, load balancers and NICs.

A write to a child, such as a rule, is a write to its parent, which takes one at a time.
"""

import copy

from azure_sim import operations, store
from azure_sim.arm import network
from azure_sim.cloud import Cloud, Operation
from azure_sim.infrastructure import links, vnets
from azure_sim.network import balancer_rules, fields, interfaces, kinds
from azure_sim.network.kinds import KINDS, Kind
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, Call, Json, Reply, page, without

routes = Router()
_ONE = {key: f"{GROUP}/providers/Microsoft.Network/{k.name}/{{name}}" for key, k in KINDS.items()}
_LISTS = [f"{_ONE[key]}/{field}" for key, kind in KINDS.items() for field in kind.children]
_WRITABLE = [f"{_ONE[key]}/{field}/{{child}}" for key, k in KINDS.items() for field in k.writable]
_SCALE_SET = GROUP + "/providers/Microsoft.Compute/virtualMachineScaleSets/{name}"


@routes.on("GET", *_ONE.values())
def get(cloud: Cloud, call: Call) -> Reply:
    return _with_etag(kinds.view(cloud, cloud.require(call)))


@routes.on("PUT", *_ONE.values())
def put(cloud: Cloud, call: Call) -> Reply:
    kind, current = KINDS[store.type_of(call.path).lower()], cloud.resources.get(call.path)
    resource = network.build_resource(cloud, call, kind.name, {})
    before = current if kinds.of(current) else None
    _build(cloud, kind, resource, call.json(), before)
    instant = kind.in_service and not kind.in_service(cloud, resource)
    headers = _begin_put(cloud, call, kind, resource, instant or _same(before, resource))
    # A NIC that is ready at once comes back without an operation.
    if resource.type == store.INTERFACES and resource.state == "Succeeded":
        headers = {}
    return Reply(200 if current else 201, kind.view(cloud, resource), headers)


@routes.on("DELETE", *_ONE.values())
def delete(cloud: Cloud, call: Call) -> Reply:
    cloud.group(call)
    if (resource := cloud.resources.get(call.path)) is None:
        return Reply(204)
    vnets.check_preconditions(call, resource, {})
    interfaces.check_not_reserved(cloud, resource)
    # Only a NIC that no VM has had is deleted at once.
    if resource.type != store.INTERFACES or resource.hidden.get("was_attached"):
        return network.delete_resource(cloud, call)
    vnets.check_idle(cloud, resource)
    links.check_unused(cloud, resource)
    operation = operations.begin(cloud, call, "network_delete", "Deleting", [resource], seconds=0)
    headers = operations.headers(cloud, call, operation, resource.body["location"])
    return Reply(200 if _finish_now(cloud, call, operation) else 202, None, headers)


@routes.on("GET", *_LISTS)
def list_children(cloud: Cloud, call: Call) -> Reply:
    parent, field = _parent(cloud, call)
    return page(call, kinds.view(cloud, parent)["properties"].get(field, []), dict)


@routes.on("GET", *(f"{path}/{{child}}" for path in _LISTS))
def get_child(cloud: Cloud, call: Call) -> Reply:
    return _with_etag(_child_view(cloud, call, *_parent(cloud, call)))


@routes.on("PUT", *_WRITABLE)
def put_child(cloud: Cloud, call: Call) -> Reply:
    (parent, field), sent = _parent(cloud, call), call.json()
    current = fields.child(parent, field, call["child"])
    vnets.check_preconditions(call, parent if current else None, sent)
    vnets.check_idle(cloud, parent)
    new = {"name": call["child"], "properties": sent.get("properties")}
    children = [new if child is current else child for child in parent.props.get(field, [])]
    changed = _rebuilt(cloud, parent, field, children if current else [*children, new])
    headers = _begin_put(cloud, call, KINDS[parent.type], changed, _same(parent, changed))
    return Reply(200 if current else 201, _child_view(cloud, call, changed, field), headers)


@routes.on("DELETE", *_WRITABLE)
def delete_child(cloud: Cloud, call: Call) -> Reply:
    parent, field = _parent(cloud, call)
    if (child := fields.child(parent, field, call["child"])) is None:
        return Reply(204)
    vnets.check_preconditions(call, parent, {})
    vnets.check_idle(cloud, parent)
    child_id = f"{parent.id}/{field}/{child['name']}"
    _without_child(cloud, parent, child_id)
    operation = operations.begin(cloud, call, "network_child_delete", "Updating", [parent])
    operation.options["child"] = child_id
    operations.renew_etag(parent)
    region = parent.body["location"]
    return Reply(202, None, operations.headers(cloud, call, operation, region, retry_after=10))


@routes.on("GET", _SCALE_SET + "/networkInterfaces")
def list_scale_set_interfaces(cloud: Cloud, call: Call) -> Reply:
    scale_set = cloud.require(call, call.path.rpartition("/")[0])
    found = [nic for nic in cloud.resources.under(scale_set.id) if nic.is_interface]
    return page(call, found, lambda nic: kinds.view(cloud, nic))


def _build(
    cloud: Cloud, kind: Kind, resource: Resource, sent: Json, before: Resource | None
) -> None:
    resource.hidden["uses"] = []
    fields.keep_guid(resource, before)
    kind.build(cloud, resource, sent, before)


def _rebuilt(cloud: Cloud, parent: Resource, field: str, children: list[Json]) -> Resource:
    """Returns the parent with these children, if that is valid. Saves nothing."""
    props = parent.props | {field: children, "provisioningState": "Succeeded"}
    body = copy.deepcopy(parent.body | {"properties": props})
    changed = Resource(parent.id, {"etag": ""} | body, last_operation=parent.last_operation)
    operations.renew_etag(changed)
    _build(cloud, KINDS[parent.type], changed, body, parent if kinds.of(parent) else None)
    return changed


def _without_child(cloud: Cloud, parent: Resource, child_id: str) -> Resource:
    _, field, name = child_id.rsplit("/", 2)
    if parent.type == store.LOAD_BALANCERS and kinds.of(parent):
        balancer_rules.check_unused(parent, child_id)
    return _rebuilt(cloud, parent, field, [c for c in parent.props[field] if c["name"] != name])


def _same(before: Resource | None, after: Resource) -> bool:
    """Whether a write changes nothing. Writing to a resource that has failed is a retry."""
    return before is not None and without(before.body, ["etag"]) == without(after.body, ["etag"])


def _begin_put(
    cloud: Cloud, call: Call, kind: Kind, resource: Resource, instant: object
) -> dict[str, str]:
    seconds = 0 if instant else None
    operation = operations.begin(cloud, call, kind.put, "Updating", [resource], seconds=seconds)
    done = instant and _finish_now(cloud, call, operation)
    return operations.headers(cloud, call, operation, resource.body["location"], 0 if done else 3)


def _finish_now(cloud: Cloud, call: Call, operation: Operation) -> bool:
    """Ends an operation that takes no time before the reply, unless a fault applies to it."""
    if not operation.doom:
        operations.advance(cloud, call.now)
    return not operation.running


def _parent(cloud: Cloud, call: Call) -> tuple[Resource, str]:
    """Returns the resource whose children the path names, and the field that holds them."""
    collection = call.path.rpartition("/")[0] if "child" in call.args else call.path
    parent_id, _, segment = collection.rpartition("/")
    parent = cloud.require(call, parent_id)
    return parent, next(f for f in KINDS[parent.type].children if f.lower() == segment.lower())


def _child_view(cloud: Cloud, call: Call, parent: Resource, field: str) -> Json:
    shown = Resource(parent.id, kinds.view(cloud, parent))
    if child := fields.child(shown, field, call["child"]):
        return child
    raise vnets.not_found(call.path)


def _with_etag(body: Json) -> Reply:
    return Reply(200, body, fields.non_empty({"ETag": body.get("etag")}))


@operations.on_finish("network_child_delete")
def _remove_child(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    cloud.resources.save(_without_child(cloud, targets[0], operation.options["child"]))
