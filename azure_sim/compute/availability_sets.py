"""Availability sets, which are written and deleted synchronously and have no provisioningState."""

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.compute import errors, profiles, writes
from azure_sim.infrastructure import catalog, links
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, Call, Json, Reply, arm_error, bad_request, dig

routes = Router()
_SET = GROUP + writes.PROVIDER + "/availabilitySets/{name}"
_FAULT_DOMAINS, _UPDATE_DOMAINS = "platformFaultDomainCount", "platformUpdateDomainCount"


def view(cloud: Cloud, found: Resource) -> Json:
    machines = [{"id": machine.id} for machine in links.users(cloud, found)]
    return found.body | {"properties": found.props | {"virtualMachines": machines}}


@routes.on("PUT", _SET)
@routes.on("PATCH", _SET)
def write(cloud: Cloud, call: Call) -> Reply:
    before, sent = writes.current(cloud, call), writes.read(call, "AvailabilitySet")
    after = writes.build(cloud, call, f"availabilitySets/{call['name']}", before, sent)
    after.props.pop("virtualMachines", None)
    sku = after.body.setdefault("sku", {}).setdefault("name", "Classic")
    if not (most := catalog.fault_domains(after.body["location"]).get(sku)):
        raise errors.invalid("sku.name", f"The SKU '{sku}' is not one of Classic and Aligned.")
    for name, default, limit in ((_FAULT_DOMAINS, 3, most), (_UPDATE_DOMAINS, 5, 20)):
        if not 1 <= (count := after.props.setdefault(name, default)) <= limit:
            message = f"The specified {name} {count} must fall in the range 1 to {limit}."
            raise errors.invalid(name, message)
    if before:
        errors.check_unchanged(before.props, after.props, (_FAULT_DOMAINS, _UPDATE_DOMAINS))
        if (before.body["sku"]["name"], sku) == ("Aligned", "Classic"):
            raise errors.not_allowed("An availability set cannot go from Aligned to Classic.")
    return Reply(200, cloud.resources.save(after).body)


@routes.on("DELETE", _SET)
def delete(cloud: Cloud, call: Call) -> Reply:
    cloud.group(call)
    if (found := cloud.resources.get(call.path)) is None:
        return Reply(204)
    if links.users(cloud, found):
        raise errors.not_allowed(
            f"Availability Set '{found.name}' cannot be deleted. Before deleting an Availability "
            "Set please ensure that it does not contain any VM."
        )
    cloud.resources.remove(found)
    return Reply(200)


def add_machine(cloud: Cloud, machine: Resource) -> None:
    """Checks the set that a machine names, if any, and notes it as in use."""
    if not (set_id := dig(machine.props, "availabilitySet.id")):
        return
    if machine.body.get("zones"):
        raise bad_request("A VM cannot have both an availability zone and a set.")
    if profiles.is_spot(machine.props):
        raise errors.not_allowed("Azure Spot Virtual Machine is not supported in Availability Set.")
    found = cloud.resources.get(set_id)
    if (
        found is None
        or found.type != store.AVAILABILITY_SETS
        or found.parent_id.lower() != machine.parent_id.lower()
        or found.body["location"] != machine.body["location"]
    ):
        message = f"Availability Set {set_id} was not found in the VM's group and region."
        raise arm_error(404, "NotFound", message)
    if found.body["sku"]["name"] != "Aligned":
        raise errors.not_allowed(
            "Addition of a VM with managed disks to non-managed Availability Set is not "
            "supported. Please create an Availability Set with the SKU 'Aligned'."
        )
    links.note_use(machine, found.key)
