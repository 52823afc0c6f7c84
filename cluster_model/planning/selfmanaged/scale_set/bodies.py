"""The bodies of a scale set's writes.

A change is a PATCH of only what differs. So it never carries a capacity that an autoscaler has
moved, nor undoes what the cluster's cloud provider has added to the network profile.
"""

from collections.abc import Sequence
from typing import Any

from cluster_model.arm import bodies
from cluster_model.arm.diff import Change, lookup, put
from cluster_model.contract.declared import Resource
from cluster_model.contract.region import VmSize
from cluster_model.nested import merged
from cluster_model.resources import live
from cluster_model.resources.paths import Path, parse
from cluster_model.resources.scale_sets import CAPACITY, IMAGE_REFERENCE, PROFILE, SIZE
from cluster_model.wire import Json

_INTERFACES = (*PROFILE, "networkProfile", "networkInterfaceConfigurations")
_EXTENSIONS = (*PROFILE, "extensionProfile", "extensions")
_PROTECTED = parse("properties.protectedSettings")
_ADDRESSES = parse("properties.ipConfigurations")
_POOLS = parse("properties.loadBalancerBackendAddressPools")
_ACCELERATED = parse("properties.enableAcceleratedNetworking")
_SENT_WHOLE = (
    ("identity",),
    ("plan",),
    (*PROFILE, "osProfile", "linuxConfiguration"),
    (*PROFILE, "diagnosticsProfile"),
    (*PROFILE, "scheduledEventsProfile"),
)
"""Objects whose members make sense only together."""


def comparable(resource: Resource) -> Resource:
    """Leaves out bootstrap data, what Azure does not show, and the pools that others add to."""
    body = resource.body
    if interfaces := lookup(body, _INTERFACES):
        body = put(body, _INTERFACES, list(map(_without_pools, interfaces)))
    if extensions := lookup(body, _EXTENSIONS):
        body = put(body, _EXTENSIONS, [put(each, _PROTECTED, None) for each in extensions])
    secrets = tuple(each for each in resource.secrets if not each.hash_tag)
    return resource.model_copy(update={"body": body, "secrets": secrets})


def for_creation(resource: Resource, capacity: int, size: VmSize | None) -> Json:
    body = put(bodies.for_creation(resource), CAPACITY, capacity)
    return put(body, _INTERFACES, _accelerated(lookup(body, _INTERFACES), resource, size))


def for_patch(
    resource: Resource, scale_set: Json, changes: Sequence[Change], size: VmSize | None
) -> Json:
    """Returns the PATCH that makes these changes. `size` is the new VM size, if that changes."""
    declared = bodies.for_creation(resource)
    of_extensions = [each for each in changes if each.path[: len(_EXTENSIONS)] == _EXTENSIONS]
    patch = merged(*(_part(declared, scale_set, c) for c in changes if c not in of_extensions))
    if of_extensions:
        patch = put(patch, _EXTENSIONS, _extensions(declared, scale_set, of_extensions))
    if any(change.path == SIZE for change in changes):
        interfaces = lookup(scale_set, _INTERFACES)
        if (fitted := _accelerated(interfaces, resource, size)) != interfaces:
            patch = put(patch, _INTERFACES, fitted)
    if "sku" in patch:
        patch["sku"] = put(scale_set["sku"], ("capacity",), None) | patch["sku"]
    # Azure replaces all the tags, and the activity may add one.
    return patch | bodies.tags_after(scale_set, (c for c in changes if c.path[0] == "tags"))


def _part(declared: Json, scale_set: Json, change: Change) -> Json:
    """Returns the part of a PATCH that makes one change."""
    path = change.path
    if path[0] == "identity" and "identity" not in declared:
        return {"identity": {"type": "None"}}
    if path[: len(IMAGE_REFERENCE)] == IMAGE_REFERENCE:
        # An image is named in one of four ways, and Azure refuses a mixture.
        old = dict.fromkeys(lookup(scale_set, IMAGE_REFERENCE) or ())
        return _nested(IMAGE_REFERENCE, old | lookup(declared, IMAGE_REFERENCE))
    # Compute takes a null for a field that was left out.
    is_emptied = change.want is None and isinstance(change.have, list | bool)
    own = _nested(path, type(change.have)() if is_emptied else change.want)
    whole = next((each for each in _SENT_WHOLE if path[: len(each)] == each), None)
    return merged(_nested(whole, lookup(declared, whole) or {}), own) if whole else own


def _extensions(declared: Json, scale_set: Json, changes: Sequence[Change]) -> list[Json]:
    """Returns all the extensions. Ours come first, since their secrets are placed by index."""
    ours = lookup(declared, _EXTENSIONS) or []
    names = [each["name"] for each in ours] + [c.path[-1] for c in changes if c.want is None]
    known = {name.lower() for name in names}
    present = lookup(scale_set, _EXTENSIONS) or ()
    return [*ours, *(each for each in present if each["name"].lower() not in known)]


def _nested(path: Path, value: Any) -> Json:
    """Returns an object with the value at this path. Unlike `put`, it keeps None."""
    return {path[0]: _nested(path[1:], value) if path[1:] else value}


def _accelerated(interfaces: list[Json], resource: Resource, size: VmSize | None) -> list[Json]:
    """Turns accelerated networking on if the size has it, wherever the manifest does not say."""
    declared = lookup(bodies.for_creation(resource), _INTERFACES)
    left = {each["name"] for each in declared if lookup(each, _ACCELERATED) is None}
    return [
        put(each, _ACCELERATED, size.accelerated_networking)
        if size and each["name"] in left
        else each
        for each in interfaces
    ]


def _without_pools(interface: Json) -> Json:
    addresses = live.prop(interface, "ipConfigurations") or ()
    return put(interface, _ADDRESSES, [put(each, _POOLS, None) for each in addresses])
