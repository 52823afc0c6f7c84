"""Capacity checks for a pool: its VM size and zones, the vCPU quota, and its addresses."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from ipaddress import ip_network

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import catalog, cidr, nodes
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Json, dig, invalid

RESERVED_ADDRESSES = 5
_POD_RANGE_PER_NODE = 256
_POD_SUBNET_BATCH = 16


def check(cloud: Cloud, pools: Sequence[Resource]) -> Json | None:
    """Raises if the pools do not fit, or returns the error that their operation will fail with."""
    growing = [pool for pool in pools if _peak_count(pool) > len(pool.hidden["instances"])]
    for pool in pools:
        if pool in growing or cloud.resources.get(pool.id) is None:
            _check_size(cloud, pool)
    if not growing:
        return None
    _check_addresses(cloud, growing)
    _check_pod_subnets(cloud, growing)
    if error := _over_quota(cloud, growing):
        if not cloud.settings(pools[0].subscription).quota_fails_late:
            raise error
        return error.as_operation_error()
    return None


def check_pod_ranges(cloud: Cloud, cluster: Resource, written: Sequence[Resource]) -> None:
    """Raises if a write takes the nodes beyond what the cluster's pod ranges hold."""
    network = cluster.props["networkProfile"]
    if not written or network["networkPlugin"] == "none":
        return

    def counted(pool: Resource) -> int:
        at_its_maximum = network.get("networkPluginMode") and pool.props["enableAutoScaling"]
        return max(_peak_count(pool), pool.props["maxCount"] if at_its_maximum else 0)

    pools = {pool.name: pool for pool in (*nodes.pools_of(cloud, cluster), *written)}
    needed = sum(map(counted, pools.values())) * _POD_RANGE_PER_NODE
    for block in (ip_network(text, strict=False) for text in network.get("podCidrs", ())):
        if needed > block.num_addresses:
            raise invalid(
                f"Pre-allocated IPs {needed} exceeds IPs available {block.num_addresses} in Subnet "
                f"Cidr {block}, Subnet Name networkProfile.podCIDR.",
                "InsufficientSubnetSize",
            )


def cores_in_use(
    cloud: Cloud, subscription: str, region: str, ignoring: Iterable[Resource] = ()
) -> Counter[str]:
    ignored = {pool.id for pool in ignoring}
    used: Counter[str] = Counter()
    for pool in cloud.resources.of_type(subscription, store.POOLS):
        if pool.hidden["region"] == region and pool.id not in ignored:
            _count_cores(used, pool, _reserved_count(pool))
    # A deallocated machine counts too.
    for machine in _machines(cloud, subscription):
        if machine.hidden["region"] == region:
            used.update(machine.hidden["cores"])
    return used


def sizes_on_offer(cloud: Cloud, subscription: str) -> list[catalog.Size]:
    """Returns the sizes to list. A pool may have any well-formed size, but a list must end."""
    settings = cloud.settings(subscription)
    in_use = [pool.props["vmSize"] for pool in cloud.resources.of_type(subscription, store.POOLS)]
    in_use += [each.props["hardwareProfile"]["vmSize"] for each in _machines(cloud, subscription)]
    return catalog.listed([*in_use, *settings.extra_sizes, *settings.restricted_sizes])


def addresses_in_use(cloud: Cloud, subnet_id: str, ignoring: Iterable[Resource] = ()) -> int:
    ignored = {pool.id for pool in ignoring}
    return len(cloud.resources.addresses_in(subnet_id)) + sum(
        _reserved_count(user) * user.hidden["addresses_per_node"]
        if "instances" in user.hidden
        else 1
        for user in cloud.resources.on_subnet(subnet_id)
        if user.id not in ignored
    )


def _machines(cloud: Cloud, subscription: str) -> list[Resource]:
    kinds = (store.MACHINES, store.INSTANCES)
    found = (each for kind in kinds for each in cloud.resources.of_type(subscription, kind))
    # An earlier release stored a virtual machine as it was sent.
    return [machine for machine in found if "cores" in machine.hidden]


def _reserved_count(pool: Resource) -> int:
    existing = len(pool.hidden["instances"])
    growing = pool.state in ("Creating", "Scaling", "Updating")
    return max(existing, nodes.wanted_count(pool)) if growing else existing


def _peak_count(pool: Resource) -> int:
    count = nodes.wanted_count(pool)
    if not nodes.needs_roll(pool):
        return count
    surge = dig(pool.props, "upgradeSettings.maxSurge") or "1"
    return count + (math.ceil(count * int(surge[:-1]) / 100) if surge[-1] == "%" else int(surge))


def _count_cores(used: Counter[str], pool: Resource, count: int) -> None:
    size = catalog.size(pool.props["vmSize"])
    assert size, "A pool's size is checked when it is created"
    spot = pool.props.get("scaleSetPriority") == "Spot"
    for name, cores in size.usage(spot=spot).items():
        used[name] += cores * count


def _check_size(cloud: Cloud, pool: Resource) -> None:
    name, region = pool.props["vmSize"], pool.hidden["region"]
    size = catalog.size(name)
    if size is None or cloud.settings(pool.subscription).restricts(name):
        message = f"The VM size of {name} is not allowed in your subscription in '{region}'."
        raise invalid(message, "VMSizeNotSupported")
    if pool.props["mode"] == "System" and (size.cores < 2 or size.memory_gb < 4):
        message = f"System node pool {pool.name} needs a VM size with 2 cores and 4 GB of memory."
        raise invalid(message, "SystemPoolSkuTooLow")
    zones = catalog.zones(region)
    if unknown := sorted(set(pool.props.get("availabilityZones", [])) - set(zones)):
        raise invalid(
            f"The zone(s) '{','.join(unknown)}' for resource '{pool.name}' is not supported. "
            f"The supported zones for location '{region}' are '{','.join(zones)}'.",
            "AvailabilityZoneNotSupported",
        )


def _check_addresses(cloud: Cloud, pools: Sequence[Resource]) -> None:
    needed: Counter[tuple[str, str]] = Counter()
    for pool in pools:
        subnet = (pool.hidden["subnet"].lower(), pool.hidden["prefix"])
        needed[subnet] += _peak_count(pool) * pool.hidden["addresses_per_node"]
    for (subnet_id, prefix), count in needed.items():
        size = ip_network(prefix, strict=False).num_addresses - RESERVED_ADDRESSES
        free = size - addresses_in_use(cloud, subnet_id, pools)
        if count > free:
            message = f"Pre-allocated IPs {count} exceeds IPs available {free} in subnet {prefix}."
            raise invalid(message, "InsufficientSubnetSize")


def _check_pod_subnets(cloud: Cloud, growing: Sequence[Resource]) -> None:
    def subnet_of(pool: Resource) -> str:
        return str(pool.props.get("podSubnetID", "")).lower()

    def per_node(pool: Resource) -> int:
        is_static = pool.props.get("podIPAllocationMode") == "StaticBlock"
        batches = math.ceil((pool.props["maxPods"] + 1) / _POD_SUBNET_BATCH) if is_static else 1
        return batches * _POD_SUBNET_BATCH

    for subnet_id in filter(None, set(map(subnet_of, growing))):
        if (subnet := cloud.resources.get(subnet_id)) is None:
            raise invalid(f"The subnet {subnet_id} was not found.", "SubnetNotFound")
        existing = cloud.resources.of_type(subnet.subscription, store.POOLS)
        counts = {pool.key: (pool, _reserved_count(pool)) for pool in existing}
        counts |= {pool.key: (pool, _peak_count(pool)) for pool in growing}
        needed = sum(n * per_node(p) for p, n in counts.values() if subnet_of(p) == subnet_id)
        prefix = cidr.ipv4_prefix_of(subnet.props)
        size = sum(block.num_addresses - RESERVED_ADDRESSES for block in cidr.parse([prefix]))
        if needed > size:
            message = f"Pre-allocated IPs {needed} exceeds IPs available {size} in subnet {prefix}."
            raise invalid(message, "InsufficientSubnetSize")


def _over_quota(cloud: Cloud, pools: Sequence[Resource]) -> ApiError | None:
    subscription, region = pools[0].subscription, pools[0].hidden["region"]
    used = cores_in_use(cloud, subscription, region, pools)
    needed: Counter[str] = Counter()
    for pool in pools:
        _count_cores(needed, pool, _peak_count(pool))
    for name, cores in needed.items():
        left = cloud.settings(subscription).quota(name) - used[name]
        if cores > left:
            return invalid(
                f"Insufficient vcpu quota requested {cores}, remaining {max(0, left)} "
                f"for {name} for region {region}.",
                "ErrCode_InsufficientVCPUQuota",
            )
    return None
