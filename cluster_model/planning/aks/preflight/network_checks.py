"""Address ranges that Azure is certain to refuse, found before anything is written."""

from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_network

from cluster_model.contract import field_names
from cluster_model.contract.desired import Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.resources.live import prop, subnets_of
from cluster_model.wire import Json

Network = IPv4Network | IPv6Network

_RESERVED = ("169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16")
_DEFAULT_SERVICE_CIDR = "10.0.0.0/16"
_MOVE_SERVICES = "Set another `clusterNetwork.services` on the Cluster."
_MOVE_PODS = "Set another `clusterNetwork.pods` on the Cluster."


def check_network(
    cluster: Json, vnet: Json, subnet: Json, fields: FieldNames = field_names.DEFAULT
) -> Problem | None:
    """Returns the first problem with the address ranges, if there is one.

    `vnet` lists its current subnets. `subnet` is the cluster's, which may not exist yet.
    """
    message = next(_overlaps(cluster, vnet, subnet, fields), None)
    return Problem(reason="AddressRangesOverlap", message=message) if message else None


def _overlaps(cluster: Json, vnet: Json, subnet: Json, fields: FieldNames) -> Iterator[str]:
    move_subnet = (
        f"Change `{fields.subnet_range}`, and its `name` too if aksflow did not create it."
    )
    name = subnet["name"].lower()
    own = {f"subnet {name}": prefixes(subnet)}
    others = {f"subnet {n}": prefixes(s) for n, s in subnets_of(vnet).items() if n != name}
    reserved = {"a range that AKS reserves": parse_networks(_RESERVED)}
    services = ranges_of(cluster, "serviceCidr", _DEFAULT_SERVICE_CIDR)
    pods = ranges_of(cluster, "podCidr")
    space = parse_networks(prop(vnet, "addressSpace", "addressPrefixes") or ())

    for block in prefixes(subnet):
        if space and not any(block.overlaps(r) and block.prefixlen >= r.prefixlen for r in space):
            yield (
                f"Subnet {name} ({block}) lies outside its virtual network "
                f"({', '.join(map(str, space))}). {move_subnet}"
            )
    checks = [
        (f"Subnet {name}", prefixes(subnet), others | reserved, move_subnet),
        ("The service range", services, own | others | reserved, _MOVE_SERVICES),
    ]
    if not pods_use_the_subnet(cluster):
        against = own | reserved | {"the service range": services}
        checks.append(("The pod range", pods, against, _MOVE_PODS))
    for what, blocks, against, fix in checks:
        for other, ranges in against.items():
            for block, taken in ((b, r) for b in blocks for r in ranges if b.overlaps(r)):
                yield f"{what} ({block}) overlaps {other} ({taken}). {fix}"


def ranges_of(cluster: Json, field: str, default: str = "") -> list[Network]:
    """Returns the cluster's `podCidr` or `serviceCidr` and, with dual stack, its IPv6 range."""
    listed = prop(cluster, "networkProfile", f"{field}s") or [default]
    return parse_networks([prop(cluster, "networkProfile", field) or listed[0], *listed[1:]])


def prefixes(subnet: Json | None) -> list[Network]:
    return parse_networks(prop(subnet, "addressPrefixes") or [prop(subnet, "addressPrefix")])


def parse_networks(texts: Iterable[object]) -> list[Network]:
    """Returns the valid address ranges among the texts."""
    found = []
    for text in texts:
        try:
            found.append(ip_network(str(text), strict=False))
        except ValueError:
            continue
    return found


def _is_overlay(cluster: Json) -> bool:
    return str(prop(cluster, "networkProfile", "networkPluginMode")).lower() == "overlay"


def pods_use_the_subnet(cluster: Json) -> bool:
    plugin = str(prop(cluster, "networkProfile", "networkPlugin")).lower()
    return plugin == "azure" and not _is_overlay(cluster)
