"""Power actions and Spot evictions, for virtual machines and scale set instances alike."""

from azure_sim import operations, store
from azure_sim.cloud import Cloud, Operation
from azure_sim.compute import errors, guests, instances, machines, profiles, scale_sets, writes
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import Call, Reply

routes = Router()
# The kind of each action's operation, and the power state that it leads to.
_ACTIONS = {
    "start": ("vm_start", guests.RUNNING),
    "restart": ("vm_restart", guests.RUNNING),
    "poweroff": ("vm_power_off", guests.STOPPED),
    "deallocate": ("vm_deallocate", guests.DEALLOCATED),
}
_TARGETS = (machines.MACHINE, scale_sets.INSTANCE)


@routes.on("POST", *(f"{target}/{action}" for target in _TARGETS for action in _ACTIONS))
def act(cloud: Cloud, call: Call) -> Reply:
    action, machine = call.path.rsplit("/", 1)[1], _machine(cloud, call)
    kind, state = _ACTIONS[action.lower()]
    allocated = guests.power(machine) in (guests.RUNNING, guests.STOPPED)
    if kind in ("vm_restart", "vm_power_off") and not allocated:
        raise errors.not_allowed(
            f"Operation '{action}' is not allowed on VM '{machine.body['name']}' since the VM is "
            "either deallocated or marked to be deallocated."
        )
    os_disk = machine.props["storageProfile"]["osDisk"]
    if state == guests.DEALLOCATED and profiles.is_ephemeral(os_disk):
        raise errors.not_allowed("A VM with an ephemeral OS disk cannot be deallocated.")
    machine.hidden["next_power"] = state
    return writes.accepted(cloud, call, writes.begin(cloud, call, kind, "Updating", [machine]))


@routes.on("POST", *(f"{target}/simulateEviction" for target in _TARGETS))
def evict(cloud: Cloud, call: Call) -> Reply:
    """Evicts a Spot machine at once, where Azure gives 30 seconds' notice."""
    machine = _machine(cloud, call)
    scale_set = instances.scale_set_of(cloud, machine) if machine.type == store.INSTANCES else None
    profile = scale_set.props["virtualMachineProfile"] if scale_set else machine.props
    if not profiles.is_spot(profile):
        raise errors.not_allowed("Only the eviction of a Spot virtual machine can be simulated.")
    if profile["evictionPolicy"] == "Deallocate":
        guests.stop(cloud, machine, guests.DEALLOCATED)
    elif scale_set:
        instances.mark_deleted(cloud, scale_set, [machine])
        guests.remove(cloud, machine)
    else:
        machines.remove(cloud, machine, with_disks=True)
    return Reply(204)


def _machine(cloud: Cloud, call: Call) -> Resource:
    if "instance" in call.args:
        [machine] = scale_sets.requested_instances(cloud, call, scale_sets.require(cloud, call))
    else:
        machine = cloud.require(call, call.path.rsplit("/", 1)[0])
    writes.check_not_deleting(machine)
    return machine


@operations.on_finish(*(kind for kind, _ in _ACTIONS.values()))
def _converge(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    guests.converge(cloud, targets[0], operation.due)
