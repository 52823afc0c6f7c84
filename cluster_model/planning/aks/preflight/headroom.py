"""Whether more nodes fit: their VM size and zones, the vCPU quota, and the subnet's addresses.

A check whose data is unavailable passes.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from cluster_model.contract import field_names
from cluster_model.contract.desired import Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.contract.region import Region, VmSize
from cluster_model.planning.aks.preflight.network_checks import pods_use_the_subnet, prefixes
from cluster_model.resources.live import is_spot, prop
from cluster_model.wire import Json

_RESERVED_ADDRESSES = 5
_DEFAULT_MAX_PODS_ON_SUBNET = 30


@dataclass(frozen=True)
class Demand:
    """Nodes that a change adds, permanently or while it runs."""

    name: str
    pool: Json
    nodes: int
    new_pool: bool = False
    replaces: Json | None = None
    """The pool that a rotation frees before it needs the same nodes a second time."""


@dataclass
class Headroom:
    """The remaining capacity. Each demand that fits is subtracted, so that several add up."""

    location: str
    region: Region
    cluster: Json
    subnets: Mapping[str, Json]
    """By lower-case ID."""
    pools: Iterable[Json] = ()
    _taken: Counter[str] = field(default_factory=Counter)
    fields: FieldNames = field_names.DEFAULT

    def admit(self, demand: Demand, *, keep: bool = True) -> Problem | None:
        """Returns why the demand does not fit. With `keep`, one that fits is subtracted."""
        size = self._size_of(demand.pool)
        needs = self._needs(demand.pool, demand.nodes)
        if demand.replaces:
            freed = self._needs(demand.replaces, prop(demand.replaces, "count") or 0)
            needs += needs - freed
        problem = (
            (self._check_size(demand, size) if size and demand.new_pool else None)
            or (self._check_quota(demand, size, needs) if size else None)
            or self._check_addresses(demand, needs)
        )
        if problem is None and keep:
            self._taken.update(needs)
        return problem

    def reserve(self, pool: Json, nodes: int) -> None:
        """Subtracts nodes that are being added, and that Azure's figures do not show yet."""
        self._taken.update(self._needs(pool, nodes))

    def _size_of(self, pool: Json) -> VmSize | None:
        return (self.region.sizes or {}).get(str(prop(pool, "vmSize")).lower())

    def _needs(self, pool: Json, nodes: int) -> Counter[str]:
        """Returns the vCPUs by quota name, and the addresses by subnet ID, that the nodes need."""
        needs = Counter({_subnet_of(pool): nodes * self._addresses_per_node(pool)})
        if size := self._size_of(pool):
            needs.update({name.lower(): nodes * size.vcpus for name in quotas_of(pool, size)})
        return +needs

    def _check_size(self, demand: Demand, size: VmSize) -> Problem | None:
        name = prop(demand.pool, "vmSize")
        if not size.offered:
            message = (
                f"Pool {demand.name}: this subscription cannot have VM size {name} in "
                f"{self.location}. Choose another `{self.fields.vm_size}`: "
                f"`az vm list-skus --location {self.location}` lists them."
            )
            return Problem(reason="VMSizeNotAvailable", message=message)
        if missing := sorted(set(prop(demand.pool, "availabilityZones") or ()) - set(size.zones)):
            message = (
                f"Pool {demand.name}: {name} is not offered in zone {', '.join(missing)} of "
                f"{self.location} (offered: {', '.join(sorted(size.zones)) or 'no zones'}). "
                f"Change `availabilityZones` or `{self.fields.vm_size}`."
            )
            return Problem(reason="ZoneNotAvailable", message=message)
        return None

    def _check_quota(self, demand: Demand, size: VmSize, needs: Counter[str]) -> Problem | None:
        for name in quotas_of(demand.pool, size):
            vcpus, quota = needs[name.lower()], self.region.quotas.get(name.lower())
            if quota is None:
                continue
            free = max(0, quota.limit - quota.used - self._taken[name.lower()])
            if vcpus > free:
                message = (
                    f"Pool {demand.name} needs {vcpus} more vCPUs "
                    f"({_breakdown(demand, size.vcpus, vcpus)}), but quota {name} in "
                    f"{self.location} has {free} free of {quota.limit}. "
                    f"Raise the quota, or ask for {_smaller_request(demand)}."
                )
                return Problem(reason="InsufficientQuota", message=message)
        return None

    def _check_addresses(self, demand: Demand, needs: Counter[str]) -> Problem | None:
        subnet_id = _subnet_of(demand.pool)
        subnet = self.subnets.get(subnet_id)
        if not (ranges := [r for r in prefixes(subnet) if r.version == 4]):
            return None
        by_pools = sum(
            (prop(pool, "count") or 0) * self._addresses_per_node(pool)
            for pool in self.pools
            if _subnet_of(pool) == subnet_id
        )
        used = max(by_pools, prop(subnet, "ipConfigurationCount") or 0) + self._taken[subnet_id]
        free = max(0, sum(r.num_addresses - _RESERVED_ADDRESSES for r in ranges) - used)
        if needs[subnet_id] <= free:
            return None
        how = _breakdown(demand, self._addresses_per_node(demand.pool), needs[subnet_id])
        message = (
            f"Pool {demand.name} needs {needs[subnet_id]} more addresses ({how}), but subnet "
            f"{subnet_id.rpartition('/')[2]} ({ranges[0]}) has {free} free. "
            f"{self._address_advice(demand)}."
        )
        return Problem(reason="InsufficientSubnetAddresses", message=message)

    def _address_advice(self, demand: Demand) -> str:
        """Returns a fix that avoids immutable fields.

        A subnet's range is immutable once the cluster exists, and `maxPods` once the pool does.
        """
        if not demand.new_pool:
            return (
                f"Ask for {_smaller_request(demand)}, or move the pool to a larger subnet with "
                f"`{self.fields.pool_subnet}` and `{self.fields.rotate}`"
            )
        per_pod = self._addresses_per_node(demand.pool) > 1
        subnet = self.fields.pool_subnet if any(self.pools) else f"{self.fields.network}.subnet"
        return (
            f"Ask for fewer nodes{' or a lower `maxPods`' if per_pod else ''}, "
            f"or give a larger subnet in `{subnet}`"
        )

    def _addresses_per_node(self, pool: Json) -> int:
        if not pods_use_the_subnet(self.cluster) or prop(pool, "podSubnetID"):
            return 1
        return 1 + int(prop(pool, "maxPods") or _DEFAULT_MAX_PODS_ON_SUBNET)


def surge(pool: Json) -> int:
    """The extra nodes that AKS is certain to add while it rolls a pool."""
    count = int(prop(pool, "count") or 0)
    setting = str(prop(pool, "upgradeSettings", "maxSurge") or (0 if is_spot(pool) else 1))
    if not re.fullmatch(r"[0-9]{1,9}%?", setting):
        return 0
    amount = int(setting.rstrip("%"))
    return min(count, math.ceil(count * amount / 100) if setting.endswith("%") else amount)


def _smaller_request(demand: Demand) -> str:
    """Returns what to reduce. An existing pool's VM size is immutable, but its surge is not."""
    if demand.new_pool:
        return "fewer or smaller nodes"
    return "fewer nodes (in an upgrade, a lower `upgradeSettings.maxSurge`)"


def _breakdown(demand: Demand, each: int, total: int) -> str:
    nodes = f"{demand.nodes} {'node' if demand.nodes == 1 else 'nodes'} of {each}"
    if total == demand.nodes * each:
        return nodes
    return f"{nodes}, twice while it is rotated, less what its old nodes free"


def quotas_of(pool: Json | None, size: VmSize) -> list[str]:
    return ["lowPriorityCores"] if is_spot(pool) else [size.family, "cores"]


def _subnet_of(pool: Json) -> str:
    return str(prop(pool, "vnetSubnetID")).lower()
