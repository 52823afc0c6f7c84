"""The instances of a Uniform scale set. Each keeps the model that it was made or upgraded with."""

import copy
import json
import uuid
from collections import Counter

from azure_sim import operations
from azure_sim.cloud import Cloud, Operation
from azure_sim.compute import extensions, guests, images, profiles, sizes
from azure_sim.infrastructure import nodes
from azure_sim.network import interfaces
from azure_sim.passwords import digest
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Json, dig, timestamp, without

_NOT_SHOWN_ON_INSTANCES = (
    "networkProfile",
    "extensionProfile",
    "priority",
    "evictionPolicy",
    "billingProfile",
    "scheduledEventsProfile",
    "timeCreated",
)


def of(cloud: Cloud, scale_set: Resource) -> list[Resource]:
    return cloud.resources.children(f"{scale_set.id}/virtualMachines")


def active(cloud: Cloud, scale_set: Resource) -> list[Resource]:
    """Returns the instances that count toward the capacity: all that are not being deleted."""
    return [instance for instance in of(cloud, scale_set) if not instance.hidden.get("deleted")]


def scale_set_of(cloud: Cloud, instance: Resource) -> Resource:
    return cloud.resources.rows[instance.parent_id.lower()]


def model_digest(scale_set: Resource) -> str:
    """Returns a hash of the scale set's model. Secrets count, and tags and capacity do not."""
    secrets = [scale_set.hidden.get(name) for name in ("custom_data", "extensions")]
    model = [scale_set.body["sku"]["name"], scale_set.props["virtualMachineProfile"], secrets]
    return digest(json.dumps(model, sort_keys=True))


def is_latest(instance: Resource, scale_set: Resource) -> bool:
    return bool(instance.hidden["model"] == scale_set.hidden["model"])


def network_of(scale_set: Resource) -> list[Json]:
    profile = scale_set.props["virtualMachineProfile"]
    return list(profile["networkProfile"]["networkInterfaceConfigurations"])


def view(cloud: Cloud, instance: Resource) -> Json:
    scale_set = scale_set_of(cloud, instance)
    shared = {k: v for k, v in scale_set.body.items() if k in ("location", "tags", "plan")}
    props = instance.props | {"latestModelApplied": is_latest(instance, scale_set)}
    state = "Succeeded" if instance.hidden.get("extensions_ran") else instance.state
    installed = [
        {
            "name": extension["name"],
            "id": f"{scale_set.parent_id}/virtualMachines/{instance.body['name']}"
            f"/extensions/{extension['name']}",
            "type": "Microsoft.Compute/virtualMachines/extensions",
            "location": shared["location"],
            "properties": extension["properties"] | {"provisioningState": state},
        }
        for extension in instance.hidden["extension_list"]
    ]
    body = instance.body | shared | {"properties": without(props, ["userData"])}
    return body | ({"resources": installed} if installed else {})


def new(scale_set: Resource, existing: list[Resource], count: int, now: float) -> list[Resource]:
    """Returns `count` new instances, not yet saved. Unlike Azure, it never reuses an ID."""
    in_zone = Counter(_zone(instance) for instance in existing)
    made = []
    for _ in range(count):
        number = scale_set.hidden.get("next_instance", 0)
        scale_set.hidden["next_instance"] = number + 1
        body = {
            "name": f"{scale_set.name}_{number}",
            "id": f"{scale_set.id}/virtualMachines/{number}",
            "type": "Microsoft.Compute/virtualMachineScaleSets/virtualMachines",
            "instanceId": str(number),
            "etag": '"1"',
        }
        props = {"vmId": str(uuid.uuid4()), "timeCreated": timestamp(now)}
        instance = Resource(body["id"], body | {"properties": props})
        if zones := scale_set.body.get("zones"):
            zone = min(sorted(zones), key=lambda name: in_zone[name])
            in_zone[zone] += 1
            instance.body["zones"] = [zone]
        apply_model(instance, scale_set)
        made.append(instance)
    return made


def surplus(scale_set: Resource, existing: list[Resource], count: int) -> list[Resource]:
    """Returns the instances that a scale-in removes: from the fullest zone, by its policy."""
    oldest_first = "OldestVM" in (dig(scale_set.props, "scaleInPolicy.rules") or ())
    left = sorted(existing, key=lambda instance: int(instance.name), reverse=not oldest_first)
    chosen = []
    for _ in range(count):
        in_zone = Counter(map(_zone, left))
        sizes_of_zones = [in_zone[_zone(instance)] for instance in left]
        chosen.append(left.pop(sizes_of_zones.index(max(sizes_of_zones))))
    return chosen


def apply_model(instance: Resource, scale_set: Resource) -> None:
    """Gives an instance the scale set's model. Its custom data counts from its next reimage."""
    profile = copy.deepcopy(scale_set.props["virtualMachineProfile"])
    size = sizes.named(scale_set.body["sku"]["name"], "sku.name")
    system, storage = profile["osProfile"], profile["storageProfile"]
    system["computerName"] = system.pop("computerNamePrefix") + nodes.suffix(int(instance.name))
    storage["imageReference"] = images.resolved(storage["imageReference"])
    old_image = dig(instance.props, "storageProfile.imageReference")
    if guests.power(instance) and old_image != storage["imageReference"]:
        instance.hidden["reimage"] = True
    storage.setdefault("dataDisks", [])
    unique = uuid.UUID(instance.props["vmId"]).hex
    for disk in profiles.disks_of(profile):
        disk["name"] = profiles.disk_name(instance.body["name"], disk, unique)
        disk["managedDisk"]["id"] = f"{scale_set.parent_id}/disks/{disk['name']}"
    nics = [
        {"id": f"{instance.id}/networkInterfaces/{nic['name']}"} for nic in network_of(scale_set)
    ]
    instance.body["sku"] = without(scale_set.body["sku"], ["capacity"])
    instance.props.update(
        without(profile, _NOT_SHOWN_ON_INSTANCES),
        modelDefinitionApplied="VirtualMachineScaleSet",
        hardwareProfile={"vmSize": scale_set.body["sku"]["name"]},
        networkProfileConfiguration=profile["networkProfile"],
        networkProfile={"networkInterfaces": nics},
    )
    instance.hidden |= {
        "model": scale_set.hidden["model"],
        "region": scale_set.body["location"],
        "cores": size.usage(spot=profiles.is_spot(profile)),
        "custom_data": scale_set.hidden.get("custom_data", ""),
        "extension_list": dig(profile, "extensionProfile.extensions") or [],
        "waits": any(each.get("waits") for each in scale_set.hidden["extensions"].values()),
        "extensions_ran": False,
    }


def connect(cloud: Cloud, added: list[Resource], upgraded: list[Resource]) -> None:
    """Creates or updates the instances' NICs. If Network refuses, no new NIC stays."""
    try:
        for instance in (*added, *upgraded):
            nics = instance.props["networkProfileConfiguration"]["networkInterfaceConfigurations"]
            interfaces.allocate(cloud, instance.id, instance.hidden["region"], nics)
    except ApiError:
        for instance in added:
            cloud.resources.remove(instance)
        raise


def mark_deleted(cloud: Cloud, scale_set: Resource, chosen: list[Resource]) -> None:
    """Lowers the capacity by these instances, which stay listed until they are removed."""
    for instance in chosen:
        instance.hidden["deleted"] = True
    scale_set.body["sku"]["capacity"] = len(active(cloud, scale_set))
    operations.renew_etag(scale_set)
    cloud.resources.save(scale_set)


def converge(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    """Removes, boots or reimages each instance as it needs, and then waits for its extensions."""
    waiting = False
    for instance in targets:
        if instance.hidden.get("deleted"):
            guests.remove(cloud, instance)
            continue
        if instance.hidden.pop("reimage", False):
            guests.reimage(cloud, instance, operation.due)
        guests.converge(cloud, instance, operation.due)
        if extensions.has_finished(cloud, instance, instance.hidden):
            # It leaves the operation, which may still fail for another instance.
            instance.last_operation = ""
            instance.hidden["extensions_ran"] = True
            instance.props["provisioningState"] = "Succeeded"
            cloud.resources.save(instance)
        else:
            waiting = True
    if waiting:
        raise extensions.delay_or_failure(cloud, operation)


def _zone(instance: Resource) -> str:
    return "".join(instance.body.get("zones", ()))
