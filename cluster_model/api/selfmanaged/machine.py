# ruff: noqa: N815
"""AzureMachine, which is one virtual machine, and the template from which they are cloned."""

from typing import Annotated

from cluster_model.api.markers import NOT_EMPTY, Block, Immutable, Rule, max_length
from cluster_model.api.selfmanaged.virtual_machine import ComputeSpec, VirtualMachine
from cluster_model.api.values import Address, ArmId, GeneratedMetadata, Short


class AzureMachineSpec(ComputeSpec, VirtualMachine):
    failureDomain: Short | None = None
    """The zone, if the Machine names none."""
    allocatePublicIP: bool | None = None
    """Create a public IP address. As in CAPZ, only a node's is attached to its interface."""
    enableIPForwarding: bool | None = None
    """Let the machine forward traffic, as some network plugins need."""
    dnsServers: Annotated[list[Annotated[Address, NOT_EMPTY]] | None, max_length(20)] = None
    """The DNS servers of the primary interface. By default, the network's."""
    capacityReservationGroupID: ArmId | None = None
    """The capacity reservation group to draw from."""
    disableExtensionOperations: bool | None = None
    """Allow no extensions on the machine."""
    virtualMachineScaleSetID: ArmId | None = None
    """A Flexible scale set to join."""

    rules = (
        *VirtualMachine.rules,
        *ComputeSpec.rules,
        Rule(
            "!has(self.disableExtensionOperations) || !self.disableExtensionOperations"
            " || !has(self.vmExtensions) || size(self.vmExtensions) == 0",
            "must be empty while disableExtensionOperations is true",
            "vmExtensions",
        ),
    )


_OFF = Immutable(("false",))
IMMUTABLE = {
    **dict.fromkeys(
        (
            *("vmSize", "image", "osDisk", "dataDisks", "sshPublicKey", "networkInterfaces"),
            *("subnetName", "acceleratedNetworking", "additionalCapabilities", "diagnostics"),
            *("securityProfile", "spotVMOptions", "identity", "userAssignedIdentities"),
            *("systemAssignedIdentityRole", "roleAssignmentName", "capacityReservationGroupID"),
        ),
        Immutable(),
    ),
    "failureDomain": Immutable(may_set=True, may_clear=True),
    "allocatePublicIP": _OFF,
    "enableIPForwarding": _OFF,
    "disableExtensionOperations": _OFF,
    "disableVMBootstrapExtension": Immutable(("true",)),
}


class MachineResource(Block):
    metadata: GeneratedMetadata | None = None
    """The metadata of each AzureMachine."""
    spec: Annotated[
        AzureMachineSpec,
        Rule(
            "(!has(self.roleAssignmentName) || self.roleAssignmentName == '')"
            " && (!has(self.systemAssignedIdentityRole)"
            " || !has(self.systemAssignedIdentityRole.name)"
            " || self.systemAssignedIdentityRole.name == '')",
            "cannot name the role assignment, since each machine needs its own; remove the name",
        ),
    ]
    """The spec of each AzureMachine. An admission policy refuses any change to it, other than in
    a dry run of the topology controller."""


class AzureMachineTemplateSpec(Block):
    template: MachineResource
    """The AzureMachine to clone."""
