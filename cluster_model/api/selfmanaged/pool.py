# ruff: noqa: N815
"""AzureMachinePool, which is a scale set, and AzureMachinePoolMachine, which is an instance."""

from typing import Annotated, Literal

from cluster_model.api.markers import (
    NOT_EMPTY,
    AtLeast,
    Block,
    Immutable,
    Matches,
    Rule,
    between,
    max_length,
)
from cluster_model.api.selfmanaged.virtual_machine import ComputeSpec, ProviderId, VirtualMachine
from cluster_model.api.values import Location, ProviderIds

CountOrPercentage = Annotated[
    int | str, AtLeast(0), Matches("[0-9]{1,4}%", "a number, or a percentage such as 25%")
]


class InstanceTemplate(VirtualMachine):
    terminateNotificationTimeout: Annotated[int | None, between(5, 15)] = None
    """Tell an instance this many minutes before it is deleted."""


class RollingUpdate(Block):
    maxSurge: CountOrPercentage = 1
    """How many instances may be added during an update. A percentage is rounded up."""
    maxUnavailable: CountOrPercentage = 0
    """How many instances may be missing during an update. A percentage is rounded down."""
    deletePolicy: Literal["Random", "Newest", "Oldest"] = "Oldest"
    """Which instances are removed first."""

    rules = (
        Rule(
            "self.maxSurge != 0 || self.maxUnavailable != 0",
            "cannot be 0 while maxSurge is 0",
            "maxUnavailable",
        ),
    )


class Strategy(Block):
    type: Literal["RollingUpdate"] = "RollingUpdate"
    """Always RollingUpdate."""
    rollingUpdate: RollingUpdate | None = None
    """The pace of an update."""


class AzureMachinePoolSpec(ComputeSpec):
    location: Annotated[Location, NOT_EMPTY]
    """The Azure region, which must be the AzureCluster's."""
    template: InstanceTemplate
    """The instances. Their number, zones and Kubernetes version are the MachinePool's."""
    strategy: Strategy | None = None
    """How instances are replaced after a change of the template."""
    orchestrationMode: Literal["Flexible", "Uniform"] = "Uniform"
    """The scale set's orchestration mode."""
    platformFaultDomainCount: Annotated[int | None, between(1, 5)] = None
    """The number of fault domains."""
    zoneBalance: bool | None = None
    """Keep the zones even, although scaling then fails during one's outage."""
    providerIDList: ProviderIds | None = None
    """The provider ID of every instance. Set by aksflow."""


IMMUTABLE = {
    "systemAssignedIdentityRole.name": Immutable(may_set=True, may_clear=True),
    "template.disableVMBootstrapExtension": Immutable(may_set=True, cleared=("true",)),
}


class PoolMachineSpec(Block):
    providerID: Annotated[ProviderId, Immutable(may_set=True)]
    """The instance's ID in Azure, after azure://."""
    instanceID: Annotated[str | None, max_length(256)] = None
    """The instance's ID in its scale set."""
