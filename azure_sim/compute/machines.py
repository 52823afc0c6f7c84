"""Virtual machines."""

import uuid

from azure_sim import operations
from azure_sim.aks.schema import merge, same
from azure_sim.cloud import Cloud, Operation
from azure_sim.compute import (
    availability_sets,
    disks,
    errors,
    extensions,
    guests,
    images,
    profiles,
    sizes,
    writes,
)
from azure_sim.infrastructure import vnets
from azure_sim.infrastructure.catalog import Size
from azure_sim.network import interfaces
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, ApiError, Call, Json, Reply, dig, timestamp, without

routes = Router()
MACHINE = GROUP + writes.PROVIDER + "/virtualMachines/{name}"
_FIXED = (
    "availabilitySet.id",
    "priority",
    "evictionPolicy",
    "osProfile.computerName",
    "osProfile.adminUsername",
    "osProfile.linuxConfiguration.disablePasswordAuthentication",
    "osProfile.linuxConfiguration.ssh.publicKeys",
    "storageProfile.imageReference",
    "storageProfile.osDisk.name",
    "storageProfile.osDisk.osType",
    "storageProfile.osDisk.createOption",
    "storageProfile.osDisk.diffDiskSettings",
)
_FIXED_WHILE_ALLOCATED = (
    "securityProfile.encryptionAtHost",
    "additionalCapabilities.ultraSSDEnabled",
    "billingProfile.maxPrice",
)


def view(cloud: Cloud, machine: Resource) -> Json:
    installed = extensions.of(cloud, machine)
    props = without(machine.props, ["userData"])
    if machine.state == "Succeeded" and any(map(cloud.running_on, installed)):
        props["provisioningState"] = "Updating"
    body = machine.body | {"properties": props}
    return body | ({"resources": [extension.body for extension in installed]} if installed else {})


@routes.on("GET", MACHINE)
def get(cloud: Cloud, call: Call) -> Reply:
    machine = cloud.require(call)
    body, expanded = view(cloud, machine), call.query.get("$expand", "").lower()
    if expanded == "userdata" and "userData" in machine.props:
        body["properties"]["userData"] = machine.props["userData"]
    if expanded == "instanceview":
        body["properties"]["instanceView"] = _instance_view(cloud, machine)
    return Reply(200, body, {"ETag": body["etag"]})


@routes.on("GET", MACHINE + "/instanceView")
def get_instance_view(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, _instance_view(cloud, cloud.require(call, call.path.rsplit("/", 1)[0])))


@routes.on("PUT", MACHINE)
@routes.on("PATCH", MACHINE)
def write(cloud: Cloud, call: Call) -> Reply:
    before, sent = writes.current(cloud, call), writes.read(call, "VirtualMachine")
    machine = writes.build(cloud, call, f"virtualMachines/{call['name']}", before, sent)
    size = _complete(machine, before, sent.get("properties", {}), call.now)
    if before:
        _check_change(before, machine)
    resized = before is None or before.hidden["cores"] != machine.hidden["cores"]
    if resized or not guests.power(machine):
        sizes.check_offered(cloud, machine, size)
    references = machine.props["networkProfile"]["networkInterfaces"]
    nics = interfaces.attach(cloud, machine, references)
    profiles.check_accelerated([nic.body for nic in nics], size)
    availability_sets.add_machine(cloud, machine)
    new_disks, conflict = disks.attach(cloud, machine, call.now)
    try:
        over_quota = sizes.check_quota(cloud, machine, [machine], [before] if before else [])
    except ApiError:
        if before is None:
            interfaces.reserve(cloud, machine, nics)
        raise

    for disk in new_disks:
        cloud.resources.save(disk)
    if before:
        operations.renew_etag(machine)
    kind = "vm_create" if not guests.power(machine) else "vm_resize" if resized else "vm_update"
    state = "Updating" if before else "Creating"
    operation = writes.begin(cloud, call, kind, state, [machine], conflict or over_quota)
    return writes.accepted(cloud, call, operation, 200 if before else 201, view(cloud, machine))


@routes.on("DELETE", MACHINE)
def delete(cloud: Cloud, call: Call) -> Reply:
    if machine := cloud.resources.get(call.path):
        vnets.check_preconditions(call, machine, {})
        operations.cancel(cloud, extensions.of(cloud, machine), call.now, "OperationPreempted")
    return writes.delete(cloud, call, "vm_delete")


def remove(cloud: Cloud, machine: Resource, *, with_disks: bool = False) -> None:
    """Removes a machine, and the disks and NICs whose deleteOption is Delete."""
    disks.release(cloud, machine, everything=with_disks)
    guests.remove(cloud, machine)
    for reference in machine.props["networkProfile"]["networkInterfaces"]:
        nic = cloud.resources.get(reference["id"])
        if nic and dig(reference, "properties.deleteOption") == "Delete":
            cloud.resources.remove(nic)


def _complete(machine: Resource, before: Resource | None, sent: Json, now: float) -> Size:
    props = machine.props
    errors.require(props, "hardwareProfile.vmSize", "networkProfile.networkInterfaces")
    if len(machine.body.get("zones", ())) > 1:
        raise errors.invalid("zones", "A virtual machine can be in only one availability zone.")
    size = sizes.named(props["hardwareProfile"]["vmSize"], "vmSize")
    storage = props.setdefault("storageProfile", {})
    attached = {d["lun"]: d for d in before.props["storageProfile"]["dataDisks"]} if before else {}
    storage["dataDisks"] = [
        merge(attached.get(disk.get("lun"), {}), disk) for disk in storage.get("dataDisks", ())
    ]
    images.drop_other_forms(props, sent)
    profiles.complete(props, machine.hidden, size, "computerName")
    if "imageReference" in storage:
        storage["imageReference"] = images.resolved(storage["imageReference"])
    if linux := dig(props, "osProfile.linuxConfiguration"):
        defaults = {"patchMode": "ImageDefault", "assessmentMode": "ImageDefault"}
        linux["patchSettings"] = defaults | linux.get("patchSettings", {})
    props.setdefault("vmId", str(uuid.uuid4()))
    props.setdefault("timeCreated", timestamp(now))
    machine.body.setdefault("etag", '"1"')
    machine.hidden["region"] = machine.body["location"]
    machine.hidden["cores"] = size.usage(spot=profiles.is_spot(props))
    return size


def _check_change(before: Resource, after: Resource) -> None:
    errors.check_unchanged(before.body, after.body, ("zones", "plan"))
    errors.check_unchanged(before.props, after.props, _FIXED)
    if before.hidden.get("custom_data", "") != after.hidden.get("custom_data", ""):
        raise errors.cannot_change("osProfile.customData")
    if guests.power(before) in (guests.RUNNING, guests.STOPPED):
        for path in (*_FIXED_WHILE_ALLOCATED, "storageProfile.osDisk.diskSizeGB"):
            if not same(dig(before.props, path), dig(after.props, path)):
                raise errors.not_allowed(f"'{path}' can change only while the VM is deallocated.")


def _instance_view(cloud: Cloud, machine: Resource) -> Json:
    installed = [
        {
            "name": extension.name,
            "type": "{publisher}.{type}".format_map(extension.props),
            "typeHandlerVersion": extension.props["typeHandlerVersion"],
            "statuses": [guests.provisioning_status(cloud, extension)],
        }
        for extension in extensions.of(cloud, machine)
    ]
    return guests.instance_view(cloud, machine) | ({"extensions": installed} if installed else {})


@operations.on_finish("vm_create", "vm_update", "vm_resize")
def _converge(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    guests.converge(cloud, targets[0], operation.due)


@operations.on_finish("vm_delete", "vm_delete_forced")
def _remove(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    remove(cloud, targets[0])
