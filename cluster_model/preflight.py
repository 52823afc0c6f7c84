"""Failures that are certain before Azure is asked. What cannot be known here blocks nothing."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network

from cluster_model.desired import Problem
from cluster_model.live import prop, subnets_of
from cluster_model.refs import Ref
from cluster_model.region import Region, VmSize
from cluster_model.wire import Json

Network = IPv4Network | IPv6Network

_RESERVED = ("169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16")
_DEFAULT_SERVICE_CIDR = "10.0.0.0/16"
_ADDRESSES_AZURE_KEEPS = 5
_DEFAULT_MAX_PODS_ON_SUBNET = 30
_MAX_NODE_GROUP_NAME = 80
_MAX_OVERLAY_NAME = 63
_NETWORK_NAME_LENGTHS = {"name": (2, 64), "subnet.name": (1, 80)}
_NETWORK_NAME = re.compile(r"[A-Za-z0-9]([\w.-]*\w)?", re.ASCII)


@dataclass(frozen=True)
class Demand:
    """Nodes that a change adds, for good or for its duration."""

    name: str
    pool: Json
    nodes: int
    new_pool: bool = False
    replaces: Json | None = None
    """The pool that a rotation frees before it needs the same nodes a second time."""


@dataclass
class Headroom:
    """What is left to draw on. Each demand that fits is taken out, so that several add up."""

    location: str
    region: Region
    cluster: Json
    subnets: Mapping[str, Json]
    """By lower-case ID."""
    pools: Iterable[Json] = ()
    _taken: Counter[str] = field(default_factory=Counter)

    def admit(self, demand: Demand, *, keep: bool = True) -> Problem | None:
        """`keep` takes what fits out of the headroom."""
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
        """For nodes that are on their way, and that Azure's figures do not show yet."""
        self._taken.update(self._needs(pool, nodes))

    def _size_of(self, pool: Json) -> VmSize | None:
        return (self.region.sizes or {}).get(str(prop(pool, "vmSize")).lower())

    def _needs(self, pool: Json, nodes: int) -> Counter[str]:
        """By quota name and by subnet ID."""
        needs = Counter({_subnet_of(pool): nodes * self._addresses_per_node(pool)})
        if size := self._size_of(pool):
            needs.update({name.lower(): nodes * size.vcpus for name in _quotas_of(pool, size)})
        return +needs

    def _check_size(self, demand: Demand, size: VmSize) -> Problem | None:
        name = prop(demand.pool, "vmSize")
        if not size.offered:
            message = (
                f"Pool {demand.name}: this subscription cannot have VM size {name} in "
                f"{self.location}. Choose another `sku`: "
                f"`az vm list-skus --location {self.location}` lists them."
            )
            return Problem(reason="VMSizeNotAvailable", message=message)
        if missing := sorted(set(prop(demand.pool, "availabilityZones") or ()) - set(size.zones)):
            message = (
                f"Pool {demand.name}: {name} is not offered in zone {', '.join(missing)} of "
                f"{self.location} (offered: {', '.join(sorted(size.zones)) or 'no zones'}). "
                "Change `availabilityZones` or `sku`."
            )
            return Problem(reason="ZoneNotAvailable", message=message)
        return None

    def _check_quota(self, demand: Demand, size: VmSize, needs: Counter[str]) -> Problem | None:
        for name in _quotas_of(demand.pool, size):
            vcpus, quota = needs[name.lower()], self.region.quotas.get(name.lower())
            if quota is None:
                continue
            free = max(0, quota.limit - quota.used - self._taken[name.lower()])
            if vcpus > free:
                message = (
                    f"Pool {demand.name} needs {vcpus} more vCPUs "
                    f"({_reckoning(demand, size.vcpus, vcpus)}), but quota {name} in "
                    f"{self.location} has {free} free of {quota.limit}. "
                    "Raise the quota, or ask for fewer or smaller nodes."
                )
                return Problem(reason="InsufficientQuota", message=message)
        return None

    def _check_addresses(self, demand: Demand, needs: Counter[str]) -> Problem | None:
        subnet_id = _subnet_of(demand.pool)
        subnet = self.subnets.get(subnet_id)
        if not (ranges := [r for r in prefixes(subnet) if r.version == 4]):
            return None
        ours = sum(
            (prop(pool, "count") or 0) * self._addresses_per_node(pool)
            for pool in self.pools
            if _subnet_of(pool) == subnet_id
        )
        used = max(ours, prop(subnet, "ipConfigurationCount") or 0) + self._taken[subnet_id]
        free = max(0, sum(r.num_addresses - _ADDRESSES_AZURE_KEEPS for r in ranges) - used)
        if needs[subnet_id] <= free:
            return None
        how = _reckoning(demand, self._addresses_per_node(demand.pool), needs[subnet_id])
        message = (
            f"Pool {demand.name} needs {needs[subnet_id]} more addresses ({how}), but subnet "
            f"{subnet_id.rpartition('/')[2]} ({ranges[0]}) has {free} free. "
            "Use a larger subnet, fewer nodes or a lower `maxPods`."
        )
        return Problem(reason="InsufficientSubnetAddresses", message=message)

    def _addresses_per_node(self, pool: Json) -> int:
        if not _pods_use_the_subnet(self.cluster) or prop(pool, "podSubnetID"):
            return 1
        return 1 + int(prop(pool, "maxPods") or _DEFAULT_MAX_PODS_ON_SUBNET)


def _reckoning(demand: Demand, each: int, total: int) -> str:
    nodes = f"{demand.nodes} {'node' if demand.nodes == 1 else 'nodes'} of {each}"
    if total == demand.nodes * each:
        return nodes
    return f"{nodes}, twice while it is rotated, less what its old nodes free"


def _quotas_of(pool: Json, size: VmSize) -> list[str]:
    return ["lowPriorityCores"] if _is_spot(pool) else [size.family, "cores"]


def _is_spot(pool: Json) -> bool:
    return str(prop(pool, "scaleSetPriority")).lower() == "spot"


def surge(pool: Json) -> int:
    """The extra nodes that AKS is certain to add while it rolls a pool."""
    count = int(prop(pool, "count") or 0)
    setting = str(prop(pool, "upgradeSettings", "maxSurge") or (0 if _is_spot(pool) else 1))
    if not setting.rstrip("%").isdigit():
        return 0
    amount = int(setting.rstrip("%"))
    return min(count, math.ceil(count * amount / 100) if setting.endswith("%") else amount)


def check_network(cluster: Json, vnet: Json, subnet: Json) -> Problem | None:
    """`vnet` holds the subnets that it has now; `subnet` is the cluster's, there or not."""
    message = next(_overlaps(cluster, vnet, subnet), None)
    return Problem(reason="AddressRangesOverlap", message=message) if message else None


def _overlaps(cluster: Json, vnet: Json, subnet: Json) -> Iterator[str]:
    name = subnet["name"].lower()
    own = {f"subnet {name}": prefixes(subnet)}
    others = {f"subnet {n}": prefixes(s) for n, s in subnets_of(vnet).items() if n != name}
    reserved = {"a range that AKS reserves": _networks(_RESERVED)}
    services = _networks([prop(cluster, "networkProfile", "serviceCidr") or _DEFAULT_SERVICE_CIDR])
    pods = _networks([prop(cluster, "networkProfile", "podCidr")])
    space = _networks(prop(vnet, "addressSpace", "addressPrefixes") or ())

    for block in prefixes(subnet):
        if space and not any(block.overlaps(r) and block.prefixlen >= r.prefixlen for r in space):
            yield (
                f"Subnet {name} ({block}) lies outside its virtual network "
                f"({', '.join(map(str, space))}). Change `virtualNetwork.subnet.cidrBlock`."
            )
    checks = [
        (f"Subnet {name}", prefixes(subnet), others | reserved, "virtualNetwork.subnet.cidrBlock"),
        ("The service range", services, own | others | reserved, "clusterNetwork.services"),
    ]
    if not _pods_use_the_subnet(cluster):
        against = own | reserved | {"the service range": services}
        checks.append(("The pod range", pods, against, "clusterNetwork.pods"))
    for what, blocks, against, fix in checks:
        for other, ranges in against.items():
            for block, taken in ((b, r) for b in blocks for r in ranges if b.overlaps(r)):
                yield f"{what} ({block}) overlaps {other} ({taken}). Change `{fix}`."


def check_names(ref: Ref, cluster: Json, subnet: Ref | None) -> Problem | None:
    default = f"MC_{ref.group}_{ref.name}_{cluster.get('location')}"
    node_group = prop(cluster, "nodeResourceGroup") or default
    limits = [(node_group, _MAX_NODE_GROUP_NAME, "nodeResourceGroupName")]
    if subnet and _is_overlay(cluster):
        fields = ("resourceGroup", "name", "subnet.name")
        for name, place in zip((subnet.group, *subnet.names), fields, strict=True):
            limits.append((name, _MAX_OVERLAY_NAME, f"virtualNetwork.{place}"))
    for name, limit, fix in limits:
        if len(name) > limit:
            message = (
                f"The name {name} has {len(name)} characters, and AKS allows {limit} here. "
                f"Set a shorter `{fix}`."
            )
            return Problem(reason="NameTooLong", message=message)
    return _check_network_names(subnet) if subnet else None


def _check_network_names(subnet: Ref) -> Problem | None:
    rules = _NETWORK_NAME_LENGTHS.items()
    for name, (place, (shortest, longest)) in zip(subnet.names, rules, strict=True):
        if not (shortest <= len(name) <= longest and _NETWORK_NAME.fullmatch(name)):
            message = (
                f"Azure refuses the name {name} here: it takes {shortest} to {longest} characters, "
                "of which the last is a letter, a digit or an underscore. "
                f"Set `virtualNetwork.{place}`, which defaults to the control plane's name."
            )
            return Problem(reason="InvalidName", message=message)
    return None


def prefixes(subnet: Json | None) -> list[Network]:
    return _networks(prop(subnet, "addressPrefixes") or [prop(subnet, "addressPrefix")])


def _networks(texts: Iterable[object]) -> list[Network]:
    found = []
    for text in texts:
        try:
            found.append(ip_network(str(text), strict=False))
        except ValueError:
            continue
    return found


def _subnet_of(pool: Json) -> str:
    return str(prop(pool, "vnetSubnetID")).lower()


def _is_overlay(cluster: Json) -> bool:
    return str(prop(cluster, "networkProfile", "networkPluginMode")).lower() == "overlay"


def _pods_use_the_subnet(cluster: Json) -> bool:
    plugin = str(prop(cluster, "networkProfile", "networkPlugin")).lower()
    return plugin == "azure" and not _is_overlay(cluster)
