"""Checks VMs against what a region offers: their size, their zones and the vCPU quota.

A check whose data is unavailable passes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cluster_model.contract import calls
from cluster_model.contract.desired import Problem
from cluster_model.contract.region import Region, VmSize
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, stalled

_RECHECK_SECONDS = 120


class Shortage(NamedTuple):
    """A quota that has too few vCPUs left."""

    quota: str
    needed: int
    free: int
    limit: int


def size_of(region: Region, name: object) -> VmSize | None:
    return (region.sizes or {}).get(str(name).lower())


def quota_names(size: VmSize, *, is_spot: bool) -> list[str]:
    """Returns the quotas that a VM of this size counts against."""
    return ["lowPriorityCores"] if is_spot else [size.family, "cores"]


def vcpus_by_quota(size: VmSize | None, count: int, *, is_spot: bool) -> Counter[str]:
    """Returns what so many VMs use of each quota, by its lower-case name."""
    if size is None:
        return Counter()
    names = quota_names(size, is_spot=is_spot)
    return Counter({name.lower(): count * size.vcpus for name in names})


@dataclass(frozen=True)
class SizeCheck:
    """The checks of one VM size, for one pool or machine."""

    subject: str
    """The pool or the machine, as a message begins with it."""
    location: str
    name: str
    size: VmSize
    is_spot: bool

    def availability(
        self, zones: Iterable[str], size_field: str, zone_field: str
    ) -> Problem | None:
        """Returns why the size cannot be had in these zones. The fields are those to change."""
        if not self.size.offered:
            message = (
                f"{self.subject}: this subscription cannot have VM size {self.name} in "
                f"{self.location}. Choose another `{size_field}`: "
                f"`az vm list-skus --location {self.location}` lists them."
            )
            return Problem(reason="VMSizeNotAvailable", message=message)
        if missing := sorted(set(zones) - set(self.size.zones)):
            message = (
                f"{self.subject}: {self.name} is not offered in zone {', '.join(missing)} of "
                f"{self.location} (offered: {', '.join(sorted(self.size.zones)) or 'no zones'}). "
                f"Change {zone_field} or `{size_field}`."
            )
            return Problem(reason="ZoneNotAvailable", message=message)
        return None

    def shortage(
        self, region: Region, needs: Counter[str], taken: Mapping[str, int]
    ) -> Shortage | None:
        """Returns the first quota that `needs` exceeds. `taken` is use that Azure omits so far."""
        for name in quota_names(self.size, is_spot=self.is_spot):
            if quota := region.quotas.get(key := name.lower()):
                free = max(0, quota.limit - quota.used - taken.get(key, 0))
                if needs[key] > free:
                    return Shortage(name, needs[key], free, quota.limit)
        return None

    def insufficient_quota(self, shortage: Shortage, breakdown: str, less: str) -> Problem:
        """Words a shortage. `breakdown` adds the vCPUs up, and `less` is what to ask for."""
        message = (
            f"{self.subject} needs {shortage.needed} more vCPUs ({breakdown}), but quota "
            f"{shortage.quota} in {self.location} has {shortage.free} free of {shortage.limit}. "
            f"Raise the quota, or ask for {less}."
        )
        return Problem(reason="InsufficientQuota", message=message)


def refuse(
    ctx: PlanBuilder,
    problem: Problem,
    call: calls.GetRegionCapabilities,
    summary: str,
    step_key: str,
) -> Result:
    """Returns the stall, and reads the region again after a while, to detect a fix."""
    after = ctx.azure_time(_RECHECK_SECONDS)
    ctx.refresh_after(calls.GET_REGION_CAPABILITIES, call, summary, step_key=step_key, after=after)
    return stalled(problem.reason, problem.message)
