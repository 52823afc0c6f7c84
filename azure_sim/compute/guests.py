"""What runs on a virtual machine or an instance: its power state, and its boot."""

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.compute import profiles
from azure_sim.guests import Machine
from azure_sim.kubeadm import boot
from azure_sim.network import interfaces
from azure_sim.store import Resource
from azure_sim.wire import Json, dig, timestamp

RUNNING, STOPPED, DEALLOCATED = "running", "stopped", "deallocated"


def power(machine: Resource) -> str:
    """Returns the power state, or "" if the machine was never provisioned."""
    return str(machine.hidden.get("power", ""))


def converge(cloud: Cloud, machine: Resource, now: float) -> None:
    """Provisions a new machine, and carries out the last power action, even a preempted one."""
    wanted = machine.hidden.pop("next_power", "" if power(machine) else RUNNING)
    if wanted == RUNNING:
        _start(cloud, machine, now)
    elif wanted:
        stop(cloud, machine, wanted)


def _start(cloud: Cloud, machine: Resource, now: float) -> None:
    machine.hidden["power"] = RUNNING
    machine.hidden.setdefault("provisioned", now)
    cloud.resources.save(machine)
    nics = interfaces.of_machine(cloud, machine)
    description = Machine(
        id=machine.id,
        hostname=dig(machine.props, "osProfile.computerName") or machine.name,
        custom_data=machine.hidden.get("custom_data", ""),
        image=dig(machine.props, "storageProfile.imageReference") or {},
        size=machine.props["hardwareProfile"]["vmSize"],
        region=machine.hidden["region"],
        zone="".join(machine.body.get("zones", ())),
        address=interfaces.address(nics[0]),
        ip_configurations=[each["id"] for nic in nics for each in nic.props["ipConfigurations"]],
        holder=machine.parent_id if machine.type == store.INSTANCES else machine.id,
    )
    boot.start(cloud, description, now)


def stop(cloud: Cloud, machine: Resource, state: str) -> None:
    machine.hidden["power"] = state
    cloud.resources.save(machine)
    boot.stop(cloud, machine.id)


def reimage(cloud: Cloud, machine: Resource, now: float) -> None:
    boot.remove(cloud, machine.id)
    _start(cloud, machine, now)


def remove(cloud: Cloud, machine: Resource) -> None:
    boot.remove(cloud, machine.id)
    cloud.resources.remove(machine)


def instance_view(cloud: Cloud, machine: Resource) -> Json:
    statuses = [provisioning_status(cloud, machine)]
    view: Json = {"statuses": statuses}
    if state := power(machine):
        statuses.append(_status(f"PowerState/{state}", f"VM {state}"))
    if state == RUNNING:
        agent = _status("ProvisioningState/succeeded", "Ready")
        view |= {"vmAgent": {"statuses": [agent]}, "hyperVGeneration": "V2"}
        view["computerName"] = dig(machine.props, "osProfile.computerName")
    ready = [_status("ProvisioningState/succeeded", "Provisioning succeeded")]
    disks = profiles.disks_of(machine.props)
    return view | {"disks": [{"name": disk["name"], "statuses": ready} for disk in disks]}


def provisioning_status(cloud: Cloud, resource: Resource) -> Json:
    state, operation = resource.state.lower(), cloud.operations.get(resource.last_operation)
    status = _status(f"ProvisioningState/{state}", f"Provisioning {state}")
    if operation and operation.end:
        status["time"] = timestamp(operation.end)
    if operation and operation.error and state == "failed":
        status["code"] += f"/{operation.error['code']}"
        status |= {"level": "Error", "message": operation.error["message"]}
    return status


def _status(code: str, text: str) -> Json:
    return {"code": code, "level": "Info", "displayStatus": text}
