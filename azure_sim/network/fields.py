"""Reads the fields of a request, and keeps child resources inside their parent's body."""

import uuid
from collections.abc import Iterable
from typing import Any

from azure_sim.cloud import Cloud
from azure_sim.infrastructure import catalog, vnets
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Json, without

MALFORMED = "InvalidRequestFormat"


def refused(code: str, message: str) -> ApiError:
    return vnets.network_error(400, code, message)


def choice(owner: str, props: Json, field: str, options: str, code: str = MALFORMED) -> str:
    """Returns a required enum, and stores it as Azure spells it. `options` is space-separated."""
    for option in options.split():
        if option.lower() == str(props.get(field)).lower() and field in props:
            props[field] = option
            return option
    raise refused(code, f"The {field} of {owner} must be one of: {', '.join(options.split())}.")


def number(owner: str, props: Json, field: str, low: int, high: int, code: str = MALFORMED) -> int:
    value = props.get(field)
    if type(value) is not int or not low <= value <= high:
        raise refused(code, f"The {field} of {owner} must be a number from {low} to {high}.")
    return value


def set_sku(resource: Resource, sent: Json, before: Resource | None, names: str) -> str:
    sku = {"name": "Standard", "tier": "Regional"} | vnets.inputs(sent.get("sku"))
    name = choice(f"the SKU of {resource.id}", sku, "name", names)
    choice(f"the SKU of {resource.id}", sku, "tier", "Regional Global")
    if before and before.body["sku"] != sku:
        raise refused("SkuCannotBeChangedOnUpdate", f"The SKU of {resource.id} cannot be changed.")
    resource.body["sku"] = sku
    return name


def set_zones(body: Json, sent: Any, region: str, before: Json | None) -> None:
    """Stores the zones of a resource or a frontend. They must exist, and cannot change."""
    if not isinstance(sent or [], list):
        raise refused(MALFORMED, f"The zones of {body['id']} must be a list.")
    zones, offered = [str(zone) for zone in sent or []], catalog.zones(region)
    if zones and not offered:
        message = f"{body['id']} names zones, but the location {region} has none."
        raise refused("LocationNotSupportAvailabilityZones", message)
    if not set(zones) <= set(offered):
        message = f"The zones of {body['id']} must be among {', '.join(offered)}."
        raise refused("InvalidAvailabilityZone", message)
    if before and set(before.get("zones", ())) != set(zones):
        message = f"The zones of {body['id']} cannot be changed."
        raise refused("ResourceAvailabilityZonesCannotBeModified", message)
    if zones:
        body["zones"] = zones


def set_children(
    parent: Resource, field: str, sent: Any, defaults: Json, outputs: Iterable[str] = ()
) -> list[Json]:
    """Stores and returns the children that a write lists. Those that it omits are gone."""
    children: dict[str, Json] = {}
    for entry in vnets.objects(sent, field):
        name = str(entry.get("name") or "")
        vnets.check_name(name, 1, 80)
        if name.lower() in children:
            message = f"{parent.id} has two {field} with the name {name}."
            raise refused("DuplicateResourceName", message)
        children[name.lower()] = {
            "name": name,
            "id": f"{parent.id}/{field}/{name}",
            "type": f"{parent.body['type']}/{field}",
            "properties": defaults | without(vnets.inputs(entry.get("properties")), outputs),
        }
    parent.props[field] = list(children.values())
    return list(children.values())


def child(parent: Resource | None, field: str, name: str) -> Json | None:
    children: list[Json] = parent.props.get(field, []) if parent else []
    return next((c for c in children if str(c.get("name")).lower() == name.lower()), None)


def child_view(cloud: Cloud, parent: Resource, body: Json, outputs: Json | None = None) -> Json:
    """Returns a child with its parent's ETag and state, and those `outputs` that are not empty."""
    operation = cloud.running_on(parent)
    deleting = operation and operation.options.get("child") == body["id"]
    state = {"provisioningState": "Deleting" if deleting else parent.state}
    props = state | body["properties"] | non_empty(outputs or {})
    return body | {"etag": parent.body["etag"], "properties": props}


def non_empty(outputs: Json) -> Json:
    return {name: value for name, value in outputs.items() if value}


def references(ids: Iterable[str]) -> list[Json]:
    return [{"id": resource_id} for resource_id in ids]


def keep_guid(resource: Resource, before: Resource | None) -> None:
    resource.props["resourceGuid"] = before.props["resourceGuid"] if before else str(uuid.uuid4())
