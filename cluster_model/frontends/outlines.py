"""The few settings that commands show or compare, whichever API declares them.

They are read from one object as it is written, so they need no credential and no valid spec.
"""

from dataclasses import dataclass

from cluster_model.wire import Json


@dataclass(frozen=True)
class ControlPlaneOutline:
    version: str
    location: str
    power: str
    """Running or Stopped. Empty if it declares neither."""
    corrects_drift: bool
    is_orphaned: bool
    """Whether its deletion policy leaves the cluster in Azure."""


@dataclass(frozen=True)
class PoolOutline:
    name: str
    """Its name in Azure."""
    mode: str
    size: str
    scaling: Json | None
    """The autoscaler's minSize and maxSize, if that is on."""
    has_fixed_count: bool
    """Whether it is sure to reach its MachinePool's replicas."""
    drain_policy: str
    is_orphaned: bool
    is_read_only: bool = False
    """Whether aksflow only reads it, so that it need not match its MachinePool."""
