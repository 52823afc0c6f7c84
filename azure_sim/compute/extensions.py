"""VM extensions. None runs, but one that waits for Cluster API's bootstrap has a real outcome."""

import json
from collections.abc import Sequence

from azure_sim import operations
from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud, Operation
from azure_sim.compute import errors, guests, writes
from azure_sim.durations import BOOTSTRAP_CHECK_INTERVAL, BOOTSTRAP_CHECKS
from azure_sim.kubeadm import boot
from azure_sim.passwords import digest
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, ApiError, Call, Json, Reply, arm_error, bad_request, dig

routes = Router()
_EXTENSION = GROUP + writes.PROVIDER + "/virtualMachines/{machine}/extensions/{name}"
_SENTINEL_FILE = "bootstrap-success.complete"
operations.remove_on_finish("vm_extension_delete")


@routes.on("PUT", _EXTENSION)
@routes.on("PATCH", _EXTENSION)
def write(cloud: Cloud, call: Call) -> Reply:
    machine = cloud.require(call, call.path.rsplit("/", 2)[0])
    writes.check_not_deleting(machine)
    before, sent = writes.current(cloud, call), writes.read(call, "VirtualMachineExtension")
    path = f"virtualMachines/{machine.name}/extensions/{call['name']}"
    extension = writes.build(cloud, call, path, before, sent)
    if (settings := dig(sent, "properties.settings")) is not None:
        extension.props["settings"] = settings
    complete(extension.props, extension.hidden)
    if before:
        errors.check_unchanged(before.props, extension.props, ("publisher", "type"))
    others = [other.body for other in of(cloud, machine) if other.key != extension.key]
    check_handlers([*others, extension.body])
    pending = cloud.running_on(machine)
    if not pending:
        _check_running(machine)
    state = "Updating" if before else "Creating"
    operation = writes.begin(cloud, call, "vm_extension_put", state, [extension])
    if pending:
        operation.due += max(0, pending.due - call.now)
        cloud.schedule(operation)
    return writes.accepted(cloud, call, operation, 200 if before else 201, extension.body)


@routes.on("DELETE", _EXTENSION)
def delete(cloud: Cloud, call: Call) -> Reply:
    if extension := cloud.resources.get(call.path):
        _check_running(cloud.require(call, extension.parent_id))
    return writes.delete(cloud, call, "vm_extension_delete")


def of(cloud: Cloud, machine: Resource) -> list[Resource]:
    return cloud.resources.children(f"{machine.id}/extensions")


def complete(props: Json, hidden: Json) -> None:
    """Checks an extension, and takes out its protected settings. Omitted ones are kept."""
    errors.require(props, "publisher", "type", "typeHandlerVersion")
    props.setdefault("autoUpgradeMinorVersion", False)
    if "protectedSettings" in props:
        text = json.dumps(props.pop("protectedSettings"), sort_keys=True)
        hidden |= {"protected_settings": digest(text), "waits": _SENTINEL_FILE in text}


def check_handlers(extensions: Sequence[Json]) -> None:
    handlers = ["{publisher}.{type}".format_map(each["properties"]) for each in extensions]
    for number, handler in enumerate(handlers):
        if any(same(handler, earlier) for earlier in handlers[:number]):
            message = f"Multiple VMExtensions per handler not supported: '{handler}' is repeated."
            raise bad_request(message)


def has_finished(cloud: Cloud, machine: Resource, hidden: Json) -> bool:
    """Whether the extension with this hidden state has succeeded on the machine."""
    return not hidden.get("waits") or boot.has_joined(cloud, machine.id)


def delay_or_failure(cloud: Cloud, operation: Operation) -> operations.NotYet | ApiError:
    """Returns what to raise for an extension that has not finished: a delay, or its failure."""
    operation.options["checks"] = checks = operation.options.get("checks", 0) + 1
    if checks <= BOOTSTRAP_CHECKS:
        boot.advance(cloud, operation.due)
        return operations.NotYet(BOOTSTRAP_CHECK_INTERVAL)
    message = (
        "VM has reported a failure when processing an extension. Error message: 'Enable failed: "
        "failed to execute command: command terminated with exit status=1'."
    )
    return arm_error(409, "VMExtensionProvisioningError", message)


def _check_running(machine: Resource) -> None:
    if guests.power(machine) != guests.RUNNING:
        raise errors.not_allowed("Cannot modify extensions in the VM when the VM is not running.")


@operations.on_finish("vm_extension_put")
def _run(cloud: Cloud, operation: Operation, targets: list[Resource]) -> None:
    machine = cloud.resources.rows[targets[0].parent_id.lower()]
    _check_running(machine)
    if not has_finished(cloud, machine, targets[0].hidden):
        raise delay_or_failure(cloud, operation)
