"""Names and address ranges that Azure is certain to refuse, found before anything is written."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_network

from cluster_model.contract import field_names
from cluster_model.contract.desired import Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.resources.live import prop, subnets_of
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

Network = IPv4Network | IPv6Network

_RESERVED = ("169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16")
_DEFAULT_SERVICE_CIDR = "10.0.0.0/16"
_MAX_NODE_GROUP_NAME = 80
_MAX_OVERLAY_NAME = 63
_NETWORK_NAME_LENGTHS = {"name": (2, 64), "subnet.name": (1, 80)}
_NETWORK_NAME = re.compile(r"[A-Za-z0-9]([\w.-]*\w)?", re.ASCII)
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
    reserved = {"a range that AKS reserves": _networks(_RESERVED)}
    services = _networks([prop(cluster, "networkProfile", "serviceCidr") or _DEFAULT_SERVICE_CIDR])
    pods = _networks([prop(cluster, "networkProfile", "podCidr")])
    space = _networks(prop(vnet, "addressSpace", "addressPrefixes") or ())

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


def check_names(
    ref: Ref, cluster: Json, subnet: Ref | None, fields: FieldNames = field_names.DEFAULT
) -> Problem | None:
    default = f"MC_{ref.group}_{ref.name}_{cluster.get('location')}"
    node_group = prop(cluster, "nodeResourceGroup") or default
    limits = [(node_group, _MAX_NODE_GROUP_NAME, fields.node_resource_group)]
    if subnet and _is_overlay(cluster):
        places = ("resourceGroup", "name", "subnet.name")
        for name, place in zip((subnet.group, *subnet.names), places, strict=True):
            limits.append((name, _MAX_OVERLAY_NAME, f"{fields.network}.{place}"))
    for name, limit, fix in limits:
        if len(name) > limit:
            message = (
                f"The name {name} has {len(name)} characters, and AKS allows {limit} here. "
                f"Set a shorter `{fix}`."
            )
            return Problem(reason="NameTooLong", message=message)
    return _check_network_names(subnet, fields) if subnet else None


def _check_network_names(subnet: Ref, fields: FieldNames) -> Problem | None:
    rules = _NETWORK_NAME_LENGTHS.items()
    for name, (place, (shortest, longest)) in zip(subnet.names, rules, strict=True):
        if not (shortest <= len(name) <= longest and _NETWORK_NAME.fullmatch(name)):
            message = (
                f"Azure refuses the name {name} here: it takes {shortest} to {longest} characters, "
                "of which the last is a letter, a digit or an underscore. "
                f"Set `{fields.network}.{place}`, which defaults to the control plane's name."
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


def _is_overlay(cluster: Json) -> bool:
    return str(prop(cluster, "networkProfile", "networkPluginMode")).lower() == "overlay"


def pods_use_the_subnet(cluster: Json) -> bool:
    plugin = str(prop(cluster, "networkProfile", "networkPlugin")).lower()
    return plugin == "azure" and not _is_overlay(cluster)
