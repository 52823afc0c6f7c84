# ruff: noqa: N815
"""The status of the self-managed kinds, with the fields of both Cluster API contracts."""

from typing import Any

from cluster_model.api.status import Change, ProviderStatus, Status, StatusBlock, WorkflowStatus
from cluster_model.wire import Json


class MachineAddress(StatusBlock):
    type: str
    address: str


class NodeInfo(StatusBlock):
    architecture: str | None = None
    operatingSystem: str | None = None


class InstanceStatus(StatusBlock):
    instanceID: str | None = None
    providerID: str | None = None
    provisioningState: str | None = None
    latestModelApplied: bool | None = None


class AzureClusterStatus(WorkflowStatus):
    failureDomains: Any = None
    """The region's zones: a map for Cluster API's v1beta1 contract, or a list for v1beta2."""
    ownChange: Change | None = None
    """The part of `change` that is this object's, and not its machines' or pools'."""


class FailureStatus(StatusBlock):
    failureReason: str | None = None
    """Set once it can never work again, as when its virtual machine has gone."""
    failureMessage: str | None = None
    """What happened."""


class AzureMachineStatus(FailureStatus, WorkflowStatus):
    vmState: str | None = None
    """The virtual machine's provisioning state."""
    addresses: list[MachineAddress] | None = None
    """Its host name and its IP addresses."""
    failureDomain: str | None = None
    """Its zone."""


class AzureMachineTemplateStatus(Status):
    capacity: dict[str, int | str] | None = None
    """The cpu and memory of the VM size, for an autoscaler that scales from zero."""
    nodeInfo: NodeInfo | None = None
    """The architecture and the operating system, likewise."""


class AzureMachinePoolStatus(FailureStatus, WorkflowStatus):
    replicas: int | None = None
    """The number of instances."""
    provisioningState: str | None = None
    """The scale set's provisioning state."""
    infrastructureMachineKind: str | None = None
    """Tells Cluster API to create a Machine for each AzureMachinePoolMachine."""
    followedCount: int | None = None
    """The capacity that was last copied from Azure to the MachinePool."""
    image: Json | None = None
    """Left by CAPZ. aksflow does not set it."""
    instances: list[InstanceStatus] | None = None
    """The scale set's instances."""
    lastReconciledReplicas: int | None = None
    """Left by CAPZ. aksflow does not set it."""


class PoolMachineStatus(FailureStatus, ProviderStatus):
    provisioningState: str | None = None
    """The instance's provisioning state."""
    latestModelApplied: bool | None = None
    """False if a rolling update is to replace the instance."""
    nodeRef: Json | None = None
    """Its Node."""
    version: str | None = None
    """Its kubelet's version."""
    instanceName: str | None = None
    """Left by CAPZ. aksflow does not set it."""
    longRunningOperationStates: list[Json] | None = None
    """Left by CAPZ. aksflow does not set it."""
