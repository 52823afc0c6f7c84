"""Managed disks. Most are made with a virtual machine, and outlive it unless it says otherwise."""

import uuid

from azure_sim import operations, store
from azure_sim.cloud import Cloud
from azure_sim.compute import errors, guests, profiles, writes
from azure_sim.infrastructure import links
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, Call, Json, Reply, arm_error, bad_request, dig, timestamp

routes = Router()
_DISK = GROUP + writes.PROVIDER + "/disks/{name}"
operations.remove_on_finish("disk_delete")


def view(cloud: Cloud, disk: Resource) -> Json:
    machine = _machine_of(cloud, disk)
    if machine is None:
        return disk.body | {"properties": disk.props | {"diskState": "Unattached"}}
    state = "Reserved" if guests.power(machine) == guests.DEALLOCATED else "Attached"
    return disk.body | {"managedBy": machine.id, "properties": disk.props | {"diskState": state}}


@routes.on("PUT", _DISK)
@routes.on("PATCH", _DISK)
def write(cloud: Cloud, call: Call) -> Reply:
    before = writes.current(cloud, call)
    sent = writes.read(call, "Disk" if call.method == "PUT" else "DiskUpdate")
    disk = writes.build(cloud, call, f"disks/{call['name']}", before, sent)
    errors.require(disk.props, "creationData.createOption", "diskSizeGB")
    if before:
        errors.check_unchanged(before.body, disk.body, ["zones", "properties.creationData"])
        if disk.props["diskSizeGB"] < before.props["diskSizeGB"]:
            raise bad_request("A disk's size can only be increased.")
    _complete(disk, call.now)
    operation = writes.begin(cloud, call, "disk_put", "Updating", [disk])
    return writes.accepted(cloud, call, operation, 202, view(cloud, disk))


@routes.on("DELETE", _DISK)
def delete(cloud: Cloud, call: Call) -> Reply:
    disk = cloud.resources.get(call.path)
    if disk and (machine := _machine_of(cloud, disk)):
        raise errors.not_allowed(f"Disk {disk.name} is attached to VM {machine.id}.")
    return writes.delete(cloud, call, "disk_delete")


def attach(cloud: Cloud, machine: Resource, now: float) -> tuple[list[Resource], Json | None]:
    """Completes a machine's disk entries, and notes the disks as in use.

    Returns the disks to save, and the error to fail with if a new disk's name is taken.
    """
    new, failure = [], None
    for entry in profiles.disks_of(machine.props):
        entry.setdefault("deleteOption", "Delete" if profiles.is_ephemeral(entry) else "Detach")
        if entry["createOption"] == "Attach":
            disk = _existing(cloud, machine, entry)
        else:
            name = entry.setdefault(
                "name", profiles.disk_name(machine.name, entry, uuid.uuid4().hex)
            )
            disk = _new_disk(machine, entry, now)
            entry["managedDisk"]["id"] = disk.id
            found = cloud.resources.get(disk.id)
            if found and getattr(_machine_of(cloud, found), "key", "") != machine.key:
                message = f"Disk {name} already exists. Only CreateOption.Attach is supported."
                failure = {"code": "ConflictingUserInput", "message": message}
                continue
            if not (found or profiles.is_ephemeral(entry)):
                new.append(disk)
        links.note_use(machine, disk.key)
    return new, failure


def release(cloud: Cloud, machine: Resource, *, everything: bool) -> None:
    """Deletes the disks that go with their machine."""
    for entry in profiles.disks_of(machine.props):
        disk = cloud.resources.get(entry["managedDisk"]["id"])
        is_deleted = everything or entry["deleteOption"] == "Delete"
        if disk and is_deleted and disk.key in machine.hidden["uses"]:
            cloud.resources.remove(disk)


def _machine_of(cloud: Cloud, disk: Resource) -> Resource | None:
    return next(iter(links.users(cloud, disk)), None)


def _existing(cloud: Cloud, machine: Resource, entry: Json) -> Resource:
    disk = cloud.resources.get(entry["managedDisk"]["id"])
    if disk is None or disk.type != store.DISKS:
        raise arm_error(404, "NotFound", f"Disk {entry['managedDisk']['id']} is not found.")
    if (holder := _machine_of(cloud, disk)) and holder.key != machine.key:
        message = f"Disk {disk.name} cannot be attached, since VM {holder.id} owns it."
        raise arm_error(409, "ConflictingUserInput", message)
    if any(disk.body.get(name) != machine.body.get(name) for name in ("location", "zones")):
        raise bad_request(f"Disk {disk.id} is not in the region and zone of the VM.")
    entry |= {"name": disk.name, "diskSizeGB": disk.props["diskSizeGB"]}
    entry["managedDisk"]["storageAccountType"] = disk.body["sku"]["name"]
    return disk


def _new_disk(machine: Resource, entry: Json, now: float) -> Resource:
    disk_id = f"{machine.parent_id}/disks/{entry['name']}"
    props: Json = {
        "provisioningState": "Succeeded",
        "creationData": {"createOption": entry["createOption"]},
        "diskSizeGB": entry.get("diskSizeGB", 30),
    }
    if "osType" in entry:
        props |= {"osType": entry["osType"], "hyperVGeneration": "V2"}
    if key_set := dig(entry, "managedDisk.diskEncryptionSet.id"):
        kind = "EncryptionAtRestWithCustomerKey"
        props["encryption"] = {"type": kind, "diskEncryptionSetId": key_set}
    body: Json = {
        "name": entry["name"],
        "id": disk_id,
        "type": "Microsoft.Compute/disks",
        **{k: machine.body[k] for k in ("location", "zones", "tags") if k in machine.body},
        "sku": {"name": entry["managedDisk"]["storageAccountType"]},
        "properties": props,
    }
    disk = Resource(disk_id, body)
    _complete(disk, now)
    return disk


def _complete(disk: Resource, now: float) -> None:
    sku = disk.body.setdefault("sku", {}).setdefault("name", "Standard_LRS")
    disk.body["sku"]["tier"] = next(t for t in ("Premium", "Ultra", "Standard") if t in sku)
    defaults = {
        "encryption": {"type": "EncryptionAtRestWithPlatformKey"},
        "networkAccessPolicy": "AllowAll",
        "publicNetworkAccess": "Enabled",
        "timeCreated": timestamp(now),
        "uniqueId": str(uuid.uuid4()),
    }
    disk.props.update(defaults | disk.props, diskSizeBytes=disk.props["diskSizeGB"] * 2**30)
