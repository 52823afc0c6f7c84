"""What Azure offers in a region. None always means "could not be read", which blocks nothing."""

from pydantic import Field

from cluster_model.wire import Wire, unstored_if_empty


class VmSize(Wire):
    offered: bool = True
    """False when the region lacks it, or restricts it for this subscription."""
    family: str = ""
    vcpus: int = 0
    zones: tuple[str, ...] = ()
    memory_gib: float = unstored_if_empty(0)
    is_arm64: bool = unstored_if_empty(False)
    accelerated_networking: bool = unstored_if_empty(False)


class Quota(Wire):
    used: int
    limit: int


class UpgradeProfile(Wire):
    """The versions that Azure lists as upgrades of one cluster's control plane."""

    version: str
    upgrades: tuple[str, ...] = ()


class Region(Wire):
    versions: dict[str, tuple[str, ...]] | None = None
    """Each available patch version, with the versions that it may be upgraded to."""
    sizes: dict[str, VmSize] | None = None
    """The sizes that were asked about, by lower-case name."""
    quotas: dict[str, Quota] = Field(default_factory=dict)
    """vCPUs by lower-case name: the sizes' families, `cores` and `lowprioritycores`."""
    plans: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The support plans of each minor version. One that is left out has them all."""
    previews: tuple[str, ...] = ()
    """The minor versions that are in preview."""
    upgrade_profile: UpgradeProfile | None = None
    zones: tuple[str, ...] | None = Field(None, exclude_if=lambda zones: zones is None)
    """The zones that offer any VM size to this subscription."""
    fault_domains: int = unstored_if_empty(0)
    """The most fault domains that an aligned availability set may have. Zero if not known."""

    def support_only(self) -> "Region":
        """Returns the versions and their plans without the upgrades, which make up most of it."""
        patches = self.versions and dict.fromkeys(self.versions, ())
        return Region(versions=patches, plans=self.plans, previews=self.previews)
