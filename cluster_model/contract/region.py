"""What Azure offers in a region. None always means "could not be read", which blocks nothing."""

from pydantic import Field

from cluster_model.wire import Wire


class VmSize(Wire):
    offered: bool = True
    """False when the region lacks it, or restricts it for this subscription."""
    family: str = ""
    vcpus: int = 0
    zones: tuple[str, ...] = ()


class Quota(Wire):
    used: int
    limit: int


class Region(Wire):
    versions: dict[str, tuple[str, ...]] | None = None
    """Each available patch version, with the versions that it may be upgraded to."""
    sizes: dict[str, VmSize] | None = None
    """The sizes that were asked about, by lower-case name."""
    quotas: dict[str, Quota] = Field(default_factory=dict)
    """vCPUs by lower-case name: the sizes' families, `cores` and `lowprioritycores`."""
