"""Writes to Uniform scale sets and their instances. Those of AKS's pools cannot be written."""

import copy
import uuid

from azure_sim import operations, store
from azure_sim.aks import pool_scale_sets
from azure_sim.cloud import Cloud, Operation
from azure_sim.compute import errors, extensions, guests, images, instances, profiles, sizes, writes
from azure_sim.infrastructure import vnets
from azure_sim.infrastructure.catalog import Size
from azure_sim.network import interfaces
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, Call, Json, Reply, dig, gateway_error, timestamp, without

routes = Router()
SCALE_SETS = GROUP + writes.PROVIDER + "/virtualMachineScaleSets"
SCALE_SET = SCALE_SETS + "/{name}"
INSTANCE = SCALE_SET + "/virtualMachines/{instance}"
_MAX_CAPACITY, _MAX_IN_PLACEMENT_GROUP = 1000, 100
_FIXED = ("orchestrationMode", "platformFaultDomainCount", "zoneBalance")
_FIXED_IN_PROFILE = (
    "priority",
    "evictionPolicy",
    "osProfile.computerNamePrefix",
    "osProfile.adminUsername",
    "storageProfile.osDisk.osType",
    "storageProfile.osDisk.diffDiskSettings",
    "storageProfile.osDisk.managedDisk.storageAccountType",
)


def view(cloud: Cloud, scale_set: Resource, *, user_data: bool = False) -> Json:
    props = dict(scale_set.props)
    if not user_data:
        props["virtualMachineProfile"] = without(props["virtualMachineProfile"], ["userData"])
    if scale_set.state == "Succeeded" and any(
        map(cloud.running_on, instances.of(cloud, scale_set))
    ):
        props["provisioningState"] = "Updating"
    return scale_set.body | {"properties": props}


def require(cloud: Cloud, call: Call) -> Resource:
    """Returns the scale set in the path, for a change to its instances."""
    _check_not_of_a_pool(cloud, call)
    scale_set = cloud.require(call, store.top_level(call.path))
    writes.check_not_deleting(scale_set)
    return scale_set


def requested_instances(cloud: Cloud, call: Call, scale_set: Resource) -> list[Resource]:
    """Returns the instances that the path or the body names. Without any, returns all."""
    if "instance" in call.args:
        names = [call["instance"]]
    else:
        sent = writes.read(call, "VirtualMachineScaleSetReimageParameters") if call.content else {}
        names = sent.get("instanceIds") or ["*"]
    if names == ["*"]:
        return instances.active(cloud, scale_set)
    existing = {instance.name: instance for instance in instances.of(cloud, scale_set)}
    for name in names:
        if name not in existing:
            raise errors.invalid(
                "instanceIds",
                f"The provided instanceId {name} is not an active Virtual Machine Scale Set VM "
                "instanceId.",
            )
    return [existing[name] for name in dict.fromkeys(names)]


@routes.on("PUT", SCALE_SET)
@routes.on("PATCH", SCALE_SET)
def write(cloud: Cloud, call: Call) -> Reply:
    _check_not_of_a_pool(cloud, call)
    before, sent = writes.current(cloud, call), writes.read(call, "VirtualMachineScaleSet")
    scale_set = writes.build(cloud, call, f"virtualMachineScaleSets/{call['name']}", before, sent)
    size = _complete(scale_set, dig(sent, "properties.virtualMachineProfile") or {}, call.now)
    if before:
        _check_change(before, scale_set)
        operations.renew_etag(scale_set)
    existing = instances.active(cloud, scale_set)
    growth = scale_set.body["sku"]["capacity"] - len(existing)
    if growth > 0 or not before or before.body["sku"]["name"] != scale_set.body["sku"]["name"]:
        sizes.check_offered(cloud, scale_set, size)
    interfaces.link_scale_set(cloud, scale_set, instances.network_of(scale_set), max(0, growth))

    added = instances.new(scale_set, existing, growth, call.now)
    removed = instances.surplus(scale_set, existing, -growth)
    is_manual = scale_set.props["upgradePolicy"]["mode"] == "Manual"
    outdated = [] if is_manual else [i for i in existing if not instances.is_latest(i, scale_set)]
    outdated = [instance for instance in outdated if instance not in removed]
    upgraded = _upgraded(scale_set, outdated)
    over_quota = sizes.check_quota(cloud, scale_set, [*added, *upgraded], outdated)

    instances.connect(cloud, added, upgraded)
    for instance in removed:
        instance.hidden["deleted"] = True
    kind = _kind_of_update(added, removed, upgraded) if before else "scale_set_create"
    operation = _begin(cloud, call, kind, scale_set, [*added, *removed, *upgraded], over_quota)
    return writes.accepted(cloud, call, operation, 200 if before else 201, view(cloud, scale_set))


@routes.on("DELETE", SCALE_SET)
def delete(cloud: Cloud, call: Call) -> Reply:
    _check_not_of_a_pool(cloud, call)
    scale_set = cloud.resources.get(call.path)
    if scale_set:
        vnets.check_preconditions(call, scale_set, {})
    parts = instances.of(cloud, scale_set) if scale_set else []
    return writes.delete(cloud, call, "scale_set_delete", parts)


@routes.on("DELETE", INSTANCE)
def delete_instance(cloud: Cloud, call: Call) -> Reply:
    scale_set = require(cloud, call)
    if (instance := cloud.resources.get(call.path)) is None:
        return Reply(204)
    operation = cloud.running_on(instance)
    if operation is None or instance.state != "Deleting":
        instances.mark_deleted(cloud, scale_set, [instance])
        kind = "instance_delete_forced" if writes.forced(call) else "instance_delete"
        operation = writes.begin(cloud, call, kind, "Deleting", [instance])
    return writes.accepted(cloud, call, operation)


@routes.on("POST", SCALE_SET + "/delete")
def delete_instances(cloud: Cloud, call: Call) -> Reply:
    scale_set = require(cloud, call)
    errors.require(call.json(), "instanceIds")
    targets = requested_instances(cloud, call, scale_set)
    instances.mark_deleted(cloud, scale_set, targets)
    operation = _begin(cloud, call, "scale_set_scale_in", scale_set, targets)
    return writes.accepted(cloud, call, operation)


@routes.on("POST", SCALE_SET + "/manualupgrade")
def upgrade_instances(cloud: Cloud, call: Call) -> Reply:
    scale_set = require(cloud, call)
    errors.require(call.json(), "instanceIds")
    outdated = requested_instances(cloud, call, scale_set)
    upgraded = _upgraded(scale_set, outdated)
    over_quota = sizes.check_quota(cloud, scale_set, upgraded, outdated)
    instances.connect(cloud, [], upgraded)
    operation = _begin(cloud, call, "instance_upgrade", scale_set, upgraded, over_quota)
    return writes.accepted(cloud, call, operation)


@routes.on("POST", SCALE_SET + "/reimage", INSTANCE + "/reimage")
def reimage_instances(cloud: Cloud, call: Call) -> Reply:
    scale_set = require(cloud, call)
    targets = requested_instances(cloud, call, scale_set)
    for instance in targets:
        instance.hidden["reimage"] = True
    return writes.accepted(cloud, call, _begin(cloud, call, "instance_upgrade", scale_set, targets))


def _kind_of_update(
    added: list[Resource], removed: list[Resource], upgraded: list[Resource]
) -> str:
    if added:
        return "scale_set_scale_out"
    if removed:
        return "scale_set_scale_in"
    return "instance_upgrade" if upgraded else "scale_set_update"


def _begin(
    cloud: Cloud,
    call: Call,
    kind: str,
    scale_set: Resource,
    changed: list[Resource],
    failure: Json | None = None,
) -> Operation:
    """Starts an operation on a scale set, which also finishes the work of the last one."""
    unfinished = [
        instance
        for instance in instances.of(cloud, scale_set)
        if instance.last_operation == scale_set.last_operation and instance.state != "Succeeded"
    ]
    targets = list({instance.key: instance for instance in (*unfinished, *changed)}.values())
    state = "Creating" if kind == "scale_set_create" else "Updating"
    operation = writes.begin(cloud, call, kind, state, [scale_set, *targets], failure=failure)
    for instance in targets:
        if instance.hidden.get("deleted"):
            instance.props["provisioningState"] = "Deleting"
        elif not guests.power(instance):
            instance.props["provisioningState"] = "Creating"
    return operation


def _upgraded(scale_set: Resource, outdated: list[Resource]) -> list[Resource]:
    upgraded = copy.deepcopy(outdated)
    for instance in upgraded:
        instances.apply_model(instance, scale_set)
        operations.renew_etag(instance)
    return upgraded


def _check_not_of_a_pool(cloud: Cloud, call: Call) -> None:
    if pool_scale_sets.find(cloud, call):
        message = f"The simulator does not serve {call.method} on the scale set of an AKS pool."
        raise gateway_error(400, "UnsupportedRoute", message)


def _complete(scale_set: Resource, sent_profile: Json, now: float) -> Size:
    props = scale_set.props
    if props.setdefault("orchestrationMode", "Uniform") != "Uniform":
        message = "The simulator has only scale sets with the orchestration mode Uniform."
        raise gateway_error(400, "UnsupportedRoute", message)
    errors.require(scale_set.body, "sku.name")
    errors.require(props, "upgradePolicy.mode", "virtualMachineProfile")
    profile, sku = props["virtualMachineProfile"], scale_set.body["sku"]
    errors.require(profile, "osProfile", "networkProfile.networkInterfaceConfigurations")
    size = sizes.named(sku["name"], "sku.name")
    images.drop_other_forms(profile, sent_profile)
    profiles.complete(profile, scale_set.hidden, size, "computerNamePrefix")
    _complete_network(instances.network_of(scale_set), size)
    _complete_extensions(scale_set, dig(profile, "extensionProfile.extensions") or [])
    profile.setdefault("timeCreated", timestamp(now))
    defaults = {
        "singlePlacementGroup": True,
        "overprovision": True,
        "doNotRunExtensionsOnOverprovisionedVMs": False,
        "uniqueId": str(uuid.uuid4()),
        "timeCreated": timestamp(now),
    }
    props |= defaults | props
    sku.setdefault("tier", "Standard")
    most = _MAX_IN_PLACEMENT_GROUP if props["singlePlacementGroup"] else _MAX_CAPACITY
    if not 0 <= sku.setdefault("capacity", 0) <= most:
        raise errors.invalid("sku.capacity", f"The capacity must be between 0 and {most}.")
    scale_set.body.setdefault("etag", '"1"')
    scale_set.hidden["model"] = instances.model_digest(scale_set)
    return size


def _complete_network(configurations: list[Json], size: Size) -> None:
    for nic in configurations:
        errors.require(nic, "name", "properties.ipConfigurations")
        defaults = {
            "enableAcceleratedNetworking": False,
            "disableTcpStateTracking": False,
            "dnsSettings": {"dnsServers": []},
            "enableIPForwarding": False,
        }
        nic["properties"] = defaults | nic["properties"]
        for address in nic["properties"]["ipConfigurations"]:
            errors.require(address, "name", "properties.subnet.id")
            address["properties"].setdefault("privateIPAddressVersion", "IPv4")
    profiles.check_accelerated(configurations, size)


def _complete_extensions(scale_set: Resource, listed: list[Json]) -> None:
    before, kept = scale_set.hidden.get("extensions", {}), {}
    for extension in listed:
        errors.require(extension, "name", "properties")
        name = extension["name"].lower()
        kept[name] = before.get(name, {})
        extensions.complete(extension["properties"], kept[name])
    extensions.check_handlers(listed)
    scale_set.hidden["extensions"] = kept


def _check_change(before: Resource, after: Resource) -> None:
    errors.check_unchanged(before.props, after.props, _FIXED)
    old, new = (each.props["virtualMachineProfile"] for each in (before, after))
    errors.check_unchanged(old, new, _FIXED_IN_PROFILE)
    # Zones can be added, and never removed.
    if not set(before.body.get("zones", ())) <= set(after.body.get("zones", ())):
        raise errors.cannot_change("zones")
    if after.props["singlePlacementGroup"] and not before.props["singlePlacementGroup"]:
        raise errors.cannot_change("singlePlacementGroup")


@operations.on_finish(
    "scale_set_create",
    "scale_set_update",
    "scale_set_scale_out",
    "scale_set_scale_in",
    "instance_upgrade",
)
def _converge(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    instances.converge(cloud, operation, targets[1:])


@operations.on_finish("instance_delete", "instance_delete_forced")
def _remove_instance(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    guests.remove(cloud, targets[0])


@operations.on_finish("scale_set_delete", "scale_set_delete_forced")
def _remove(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    for instance in instances.of(cloud, targets[0]):
        guests.remove(cloud, instance)
    cloud.resources.remove(targets[0])
