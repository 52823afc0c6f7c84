"""What the bridge and the CLI need from a set of provider kinds."""

from collections.abc import Mapping
from typing import Protocol

from cluster_model.api import ApiKind
from cluster_model.api.power_schedule import PowerSchedule
from cluster_model.contract.desired import Desired
from cluster_model.frontends.capi import Link, Role
from cluster_model.frontends.entries.exports import Destination
from cluster_model.frontends.metadata import Key
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.outlines import ControlPlaneOutline, PoolOutline
from cluster_model.wire import Json


class Frontend(Protocol):
    """One API for declaring a cluster. No method may raise on a malformed object."""

    kinds: Mapping[Role, ApiKind]
    """One for each role."""
    control_plane_finalizers: tuple[str, ...]
    """The bridge adds the first. It honours the others, and replaces them with the first."""
    pool_finalizer: str
    infrastructure_finalizer: str
    """Keeps the infrastructure object until its control plane is gone. Empty if that may go."""
    protection_setting: str
    """What turns deletion protection on, for a message."""
    replicas_manager: str
    """The value of replicas-managed-by that means the AKS autoscaler."""
    power_setting: str
    """What declares a cluster Running or Stopped, for a message."""

    def assemble(self, objects: ClusterObjects, policy: OperatorPolicy) -> Desired:
        """The desired state. Anything invalid becomes a problem on the part that it concerns."""

    def identity_of(self, control_plane: Json) -> Link | None:
        """The AzureClusterIdentity that the control plane refers to."""

    def inputs_of(self, obj: Json) -> set[Key]:
        """The Secrets and ConfigMaps in its own namespace that one of its objects may read."""

    def shared_inputs(self, policy: OperatorPolicy) -> set[Key]:
        """The Secrets and ConfigMaps that all of its clusters read."""

    def exports_of(self, objects: ClusterObjects) -> set[Destination]:
        """The keys of Secrets and ConfigMaps that aksflow writes, and that an entry may read."""

    def outline_of(self, control_plane: Json) -> ControlPlaneOutline:
        """The control plane's settings that commands show or compare."""

    def pool_outline_of(self, pool: Json) -> PoolOutline:
        """The pool's settings that commands show or compare."""

    def is_protected(self, control_plane: Json) -> bool:
        """Whether Kubernetes must refuse to delete the cluster's objects."""

    def power_schedule_of(self, control_plane: Json) -> PowerSchedule | None:
        """The power schedule. None if it is missing or invalid; `assemble` reports the latter."""

    def is_autoscaled(self, pool: Json) -> bool:
        """Whether the spec leaves the pool's node count to the AKS autoscaler."""

    def endpoint_of(self, control_plane: Json) -> Json | None:
        """The API server's host and port, once they have been reported."""

    def endpoint_patch(self, endpoint: Json) -> Json:
        """The merge patch that stores the endpoint on a control plane."""
