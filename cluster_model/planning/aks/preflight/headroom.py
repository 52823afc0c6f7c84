"""Whether more nodes fit: their VM size and zones, the vCPU quota, and their addresses.

A check whose data is unavailable passes.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from cluster_model.arm.bodies import with_properties
from cluster_model.contract import field_names
from cluster_model.contract.desired import Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.contract.region import Region, VmSize
from cluster_model.planning.aks.preflight import addresses
from cluster_model.planning.aks.preflight.network_checks import Network, prefixes
from cluster_model.planning.shared import capacity
from cluster_model.resources.live import is_spot, prop
from cluster_model.wire import Json

_RESERVED_ADDRESSES = 5
_POD_BLOCKS = "blocks of the pod range"


@dataclass(frozen=True)
class Demand:
    """Nodes that a change adds, permanently or while it runs."""

    name: str
    pool: Json
    nodes: int
    new_pool: bool = False
    replaces: Json | None = None
    """The pool that a rotation frees before it needs the same nodes a second time."""
    before: Json | None = None
    """The pool as Azure has it, if `pool` is an update of it."""

    @property
    def needs_room(self) -> bool:
        raises_maximum = addresses.maximum(self.pool) > addresses.maximum(self.before or self.pool)
        return self.nodes > 0 or self.new_pool or raises_maximum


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
        had = None if demand.new_pool else demand.before or demand.pool
        needs = self._needs(demand.pool, demand.nodes, had)
        if demand.replaces:
            freed = self._needs(demand.replaces, prop(demand.replaces, "count") or 0, None)
            needs += needs - freed
        problem = (
            self._check_size(demand, needs)
            or self._check_subnets(demand, needs)
            or self._check_pod_ranges(demand, needs[_POD_BLOCKS])
        )
        if problem is None and keep:
            self._taken.update(needs)
        return problem

    def reserve(self, pool: Json, nodes: int, before: Json | None = None) -> None:
        """Subtracts nodes that are being added, and that Azure's figures do not show yet."""
        self._taken.update(self._needs(pool, nodes, before))

    def _size_of(self, pool: Json) -> VmSize | None:
        return capacity.size_of(self.region, prop(pool, "vmSize"))

    def _needs(self, pool: Json, nodes: int, before: Json | None) -> Counter[str]:
        """Returns the vCPUs by quota name, the addresses by subnet ID, and the pod blocks."""
        each = addresses.per_node(self.cluster, pool)
        needs = Counter({subnet_id: nodes * count for subnet_id, count in each.items()})
        peak = with_properties(pool, count=(prop(before, "count") or 0) + nodes)
        needs[_POD_BLOCKS] = self._pod_blocks(peak) - self._pod_blocks(before)
        needs.update(capacity.vcpus_by_quota(self._size_of(pool), nodes, is_spot=is_spot(pool)))
        return +needs

    def _check_size(self, demand: Demand, needs: Counter[str]) -> Problem | None:
        pool = demand.pool
        if (size := self._size_of(pool)) is None:
            return None
        name, zones = prop(pool, "vmSize"), prop(pool, "availabilityZones") or ()
        check = capacity.SizeCheck(f"Pool {demand.name}", self.location, name, size, is_spot(pool))
        problem = check.availability(zones, self.fields.vm_size, "`availabilityZones`")
        if problem and demand.new_pool:
            return problem
        if shortage := check.shortage(self.region, needs, self._taken):
            breakdown = _breakdown(demand, size.vcpus, shortage.needed)
            return check.insufficient_quota(shortage, breakdown, _smaller_request(demand))
        return None

    def _check_subnets(self, demand: Demand, needs: Counter[str]) -> Problem | None:
        for subnet_id, each in addresses.per_node(self.cluster, demand.pool).items():
            subnet = self.subnets.get(subnet_id)
            if not (ranges := [r for r in prefixes(subnet) if r.version == 4]):
                continue
            by_pools = sum(
                (prop(pool, "count") or 0) * addresses.per_node(self.cluster, pool)[subnet_id]
                for pool in self.pools
            )
            used = max(by_pools, prop(subnet, "ipConfigurationCount") or 0) + self._taken[subnet_id]
            free = max(0, sum(r.num_addresses - _RESERVED_ADDRESSES for r in ranges) - used)
            if needs[subnet_id] > free:
                message = (
                    f"Pool {demand.name} needs {needs[subnet_id]} more addresses "
                    f"({_breakdown(demand, each, needs[subnet_id])}), but subnet "
                    f"{subnet_id.rpartition('/')[2]} ({ranges[0]}) has {free} free. "
                    f"{self._subnet_advice(demand, subnet_id, each)}."
                )
                return Problem(reason="InsufficientSubnetAddresses", message=message)
        return None

    def _subnet_advice(self, demand: Demand, subnet_id: str, each: int) -> str:
        """Returns a fix that avoids immutable fields.

        A subnet's range is immutable once the cluster exists, and `maxPods` once the pool does.
        """
        fields = self.fields
        of_pool, of_cluster, per_pod = fields.pool_subnet, fields.cluster_subnet, each > 1
        if subnet_id != addresses.node_subnet(demand.pool):
            of_pool, of_cluster = fields.pool_pod_subnet, fields.cluster_pod_subnet
            per_pod = addresses.has_static_blocks(demand.pool)
        if not demand.new_pool:
            return (
                f"Ask for {_smaller_request(demand)}, or move the pool to a larger subnet with "
                f"`{of_pool}` and `{fields.rotate}`"
            )
        return (
            f"Ask for fewer nodes{' or a lower `maxPods`' if per_pod else ''}, "
            f"or give a larger subnet in `{of_pool if any(self.pools) else of_cluster}`"
        )

    def _check_pod_ranges(self, demand: Demand, needed: int) -> Problem | None:
        used = sum(map(self._pod_blocks, self.pools)) + self._taken[_POD_BLOCKS]
        for block in addresses.pod_ranges(self.cluster) if needed else ():
            holds = block.num_addresses // addresses.POD_RANGE_PER_NODE
            if used + needed <= holds:
                continue
            pools = [] if addresses.is_kubenet(self.cluster) else [demand.pool, *self.pools]
            at_maximum = any(map(addresses.maximum, pools))
            message = (
                f"Pool {demand.name} needs room for {needed} more node{'s' * (needed != 1)} in the "
                f"pod range {block}, which holds {holds} and has {max(0, holds - used)} free. Each "
                f"node takes {addresses.POD_RANGE_PER_NODE} addresses"
                f"{', and an autoscaled pool counts at its maximum' * at_maximum}. "
                f"{self._pod_range_advice(demand, block)}."
            )
            return Problem(reason="InsufficientPodAddresses", message=message)
        return None

    def _pod_range_advice(self, demand: Demand, block: Network) -> str:
        """Returns a fix. AKS widens only an IPv4 overlay range, and only with no Windows pool."""
        fewer = f"Ask for {'fewer nodes' if demand.new_pool else _smaller_request(demand)}"
        has_windows = any(str(prop(pool, "osType")).lower() == "windows" for pool in self.pools)
        is_fixed = addresses.is_kubenet(self.cluster) or has_windows or block.version != 4
        if any(self.pools) and is_fixed:
            return f"{fewer}, since AKS cannot widen this cluster's range"
        return f"{fewer}, or widen `clusterNetwork.pods` on the Cluster"

    def _pod_blocks(self, pool: Json | None) -> int:
        return addresses.pod_blocks(self.cluster, pool)


def surge(pool: Json) -> int:
    """Returns the extra nodes that AKS is certain to add while it rolls a pool."""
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
    return capacity.quota_names(size, is_spot=is_spot(pool))
