"""Reads the Cluster's service and pod ranges, and checks them against the control plane's spec."""

from collections.abc import Iterator

from cluster_model.api import addresses
from cluster_model.api.control_plane import ControlPlaneSpec
from cluster_model.contract.desired import Problem
from cluster_model.frontends import metadata
from cluster_model.nested import dig
from cluster_model.wire import Json

_SERVICES = "spec.clusterNetwork.services.cidrBlocks"
_WIDEST_IPV6_SERVICES = 108


def ranges_of(
    cluster: Json | None, spec: ControlPlaneSpec, subject: str
) -> tuple[Json, list[Problem]]:
    """Returns the fields of `networkProfile` that hold the ranges, and any problems."""
    ranges: Json = {}
    errors = []
    owner = f"Cluster {metadata.name_of(cluster)}"
    for block, key in (("services", "serviceCidr"), ("pods", "podCidr")):
        given = dig(cluster, "spec", "clusterNetwork", block, "cidrBlocks")
        if not given:
            continue
        if error := _error_in(given, block, dual_stack=is_dual_stack(spec)):
            errors.append(f"{owner}: spec.clusterNetwork.{block}.cidrBlocks {error}.")
        else:
            ranges |= {key: given[0]} | ({f"{key}s": given} if len(given) > 1 else {})
    if cluster is not None and not errors:
        errors += _dns_errors(ranges.get("serviceCidr"), spec, subject, owner)
    return ranges, [Problem(reason="InvalidClusterNetwork", message=error) for error in errors]


def is_dual_stack(spec: ControlPlaneSpec) -> bool:
    return "IPv6" in (spec.ipFamilies or ())


def dns_address(service_range: str) -> str:
    return service_range.rpartition(".")[0] + ".10"


def _error_in(given: object, block: str, *, dual_stack: bool) -> str | None:
    networks = list(map(addresses.network, given)) if isinstance(given, list) else [None]
    families = [network and network.version for network in networks]
    if len(networks) == 1 and networks[0]:
        return None
    if not dual_stack:
        return (
            "must have exactly one range, such as 10.0.0.0/16, unless the control plane has "
            "spec.ipFamilies: [IPv4, IPv6]"
        )
    if families != [4, 6] or networks[1] is None:
        return "must have an IPv4 range, and then at most one IPv6 range"
    if block == "services" and networks[1].prefixlen < _WIDEST_IPV6_SERVICES:
        return f"must have an IPv6 range no wider than a /{_WIDEST_IPV6_SERVICES}"
    return None


def _dns_errors(
    services: str | None, spec: ControlPlaneSpec, subject: str, owner: str
) -> Iterator[str]:
    if spec.dnsServiceIP and not (services and addresses.inside(spec.dnsServiceIP, services)):
        yield (
            f"{subject}: spec.dnsServiceIP {spec.dnsServiceIP} must be inside {_SERVICES} of "
            f"{owner}, which is {services or 'not set'}. Correct that range, or remove "
            "spec.dnsServiceIP."
        )
    elif services and not (
        spec.dnsServiceIP or ("." in services and addresses.inside(dns_address(services), services))
    ):
        yield (
            f"{owner}: {_SERVICES} must be an IPv4 range that contains the DNS address, which "
            "ends in .10. Use a /24 or wider."
        )
