"""What a step does to a cluster. The guard, `aksflow plan` and status all use these classes."""

from enum import StrEnum


class StepClass(StrEnum):
    CREATE = "Create"
    """Creates a resource, adds nodes, or starts a cluster."""
    UPDATE = "Update"
    """Changes a setting and leaves nodes running."""
    UPGRADE = "Upgrade"
    """Moves the control plane's version."""
    ROLL_NODES = "RollNodes"
    """Drains, reimages or replaces nodes."""
    SCALE_DOWN = "ScaleDown"
    STOP = "Stop"
    DELETE = "Delete"
    """Deletes a resource, other than as part of a rotation."""

    @property
    def is_destructive(self) -> bool:
        return self not in (StepClass.CREATE, StepClass.UPDATE)
