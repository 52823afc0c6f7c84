"""A cluster's `networkProfile`, whose defaults and rules depend on the plugin and outbound type."""

from ipaddress import IPv4Network, IPv6Network, ip_network

from azure_sim.aks.schema import merge
from azure_sim.wire import Json, invalid, without

_RESERVED = ("169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16")
_OUTBOUND_SOURCES = {"managedOutboundIPs", "outboundIPs", "outboundIPPrefixes"}


def build(current: Json | None, sent: Json) -> Json:
    sent = {name: value for name, value in sent.items() if value != ""}
    profile = merge(current or _defaults(sent), sent)
    if _overlay(profile) and profile["networkPlugin"] != "azure":
        raise invalid("networkPluginMode overlay needs networkPlugin azure.")
    _set_dataplane(profile, current)
    if is_flat(profile):
        if "IPv6" in profile["ipFamilies"]:
            raise invalid("Dual stack needs networkPluginMode overlay.")
        profile = without(profile, ["podCidr", "podCidrs"])
    else:
        if current and not any(name in profile for name in ("podCidr", "podCidrs")):
            raise invalid("A podCidr is required to migrate from Azure CNI to overlay.")
        profile.setdefault("podCidr", (profile.get("podCidrs") or ["10.244.0.0/16"])[0])
        _set_ranges(profile, sent, "podCidr", "fd12:3456:789a::/64")
    _set_ranges(profile, sent, "serviceCidr", "fd12:3456:789a:1::/108")
    _check_ranges(profile)
    _set_outbound_profile(profile, sent.get("loadBalancerProfile", {}))
    return profile


def parse_range(field: str, text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise invalid(f"The value '{text}' of {field} is not an address or a CIDR.") from None


def is_flat(profile: Json) -> bool:
    """Whether pods take their addresses from a subnet, as with Azure CNI without overlay."""
    return profile["networkPlugin"] == "azure" and not _overlay(profile)


def _overlay(profile: Json) -> bool:
    return profile.get("networkPluginMode") == "overlay"


def _set_dataplane(profile: Json, current: Json | None) -> None:
    if profile["networkPlugin"] == "azure":
        profile.setdefault("networkDataplane", "azure")
    cilium = profile.get("networkDataplane") == "cilium"
    if cilium and profile["networkPlugin"] != "azure":
        raise invalid("networkDataplane cilium needs networkPlugin azure.")
    if cilium and current and profile["networkPolicy"] == current["networkPolicy"]:
        profile["networkPolicy"] = "cilium"  # It replaces the engine that was installed.
    if cilium != (profile["networkPolicy"] == "cilium"):
        raise invalid("networkPolicy cilium and networkDataplane cilium need each other.")
    if profile["networkPolicy"] == "azure" and profile["networkPlugin"] != "azure":
        raise invalid("networkPolicy azure needs networkPlugin azure.")


def _set_ranges(profile: Json, sent: Json, field: str, default_ipv6: str) -> None:
    """Sets the list that has one range for each IP family, of which `field` is the first."""
    families, listed = profile["ipFamilies"], sent.get(f"{field}s")
    if families not in (["IPv4"], ["IPv4", "IPv6"]):
        raise invalid("ipFamilies must be [IPv4] or [IPv4, IPv6].")
    if listed and [f"IPv{parse_range(field, text).version}" for text in listed] != families:
        raise invalid(f"The count and order of {field}s must match ipFamilies.")
    if listed and sent.get(field, listed[0]) != listed[0]:
        raise invalid(f"The {field} must be the first of {field}s.")
    ipv6 = profile.get(f"{field}s", [])[1:] or [default_ipv6]
    profile[f"{field}s"] = [profile[field], *ipv6][: len(families)]


def _defaults(sent: Json) -> Json:
    defaults = {
        "networkPlugin": "azure",
        "networkPolicy": "cilium" if sent.get("networkDataplane") == "cilium" else "none",
        "loadBalancerSku": "standard",
        "serviceCidr": (sent.get("serviceCidrs") or ["10.0.0.0/16"])[0],
        "dnsServiceIP": "10.0.0.10",
        "outboundType": "loadBalancer",
        "ipFamilies": ["IPv4"],
    }
    if "networkPlugin" not in sent:
        defaults["networkPluginMode"] = "overlay"
    if sent.get("networkPlugin", "azure") == "azure":
        defaults["networkDataplane"] = "azure"
    return defaults


def _check_ranges(profile: Json) -> None:
    ranges = {f: parse_range(f, profile[f]) for f in ("serviceCidr", "podCidr") if f in profile}
    services = ranges["serviceCidr"]
    for field, network in ranges.items():
        if any(network.overlaps(ip_network(reserved)) for reserved in _RESERVED):
            raise invalid(f"The {field} {network} overlaps a range that AKS reserves.")
    if any(parse_range("serviceCidrs", r).prefixlen < 108 for r in profile["serviceCidrs"][1:]):
        raise invalid("The IPv6 range of serviceCidrs cannot be larger than a /108.")
    if "podCidr" in ranges and ranges["podCidr"].overlaps(services):
        raise invalid(f"The podCidr {ranges['podCidr']} overlaps the serviceCidr {services}.")
    if not parse_range("dnsServiceIP", profile["dnsServiceIP"]).overlaps(services):
        message = f"The dnsServiceIP {profile['dnsServiceIP']} is not within {services}."
        raise invalid(message, "DnsServiceIpOutOfServiceCidr")


def _set_outbound_profile(profile: Json, sent: Json) -> None:
    balancer = profile.pop("loadBalancerProfile", {})
    if profile["outboundType"] == "managedNATGateway":
        gateway = {"managedOutboundIPProfile": {"count": 1}, "idleTimeoutInMinutes": 4}
        profile["natGatewayProfile"] = gateway | profile.get("natGatewayProfile", {})
    else:
        profile.pop("natGatewayProfile", None)
    if profile["outboundType"] != "loadBalancer":
        if without(sent, ["backendPoolType"]):
            message = f"loadBalancerProfile cannot be set with {profile['outboundType']}."
            raise invalid(message, "InvalidUserDefinedRoutingWithLoadBalancerProfile")
        return
    chosen = {name for name in _OUTBOUND_SOURCES if any(sent.get(name, {}).values())}
    if len(chosen) > 1:
        raise invalid(f"Only one of {', '.join(sorted(_OUTBOUND_SOURCES))} may be set.")
    if chosen:
        balancer = without(balancer, _OUTBOUND_SOURCES - chosen)
    elif not _OUTBOUND_SOURCES & balancer.keys():
        balancer["managedOutboundIPs"] = {"count": 1}
    profile["loadBalancerProfile"] = {"backendPoolType": "nodeIPConfiguration"} | balancer
