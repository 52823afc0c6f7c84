"""A cluster's `networkProfile`, whose defaults and rules depend on the plugin and outbound type."""

from ipaddress import IPv4Network, IPv6Network, ip_network

from azure_sim.aks.schema import merge
from azure_sim.wire import Json, aks_error, invalid, without

_RESERVED = ("169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16")
_OUTBOUND_SOURCES = {"managedOutboundIPs", "outboundIPs", "outboundIPPrefixes"}


def build(current: Json | None, sent: Json) -> Json:
    sent = {name: value for name, value in sent.items() if value != ""}
    profile = merge(current or _defaults(sent), sent)
    if current and profile["networkPlugin"] != current["networkPlugin"] and not _overlay(profile):
        message = "Changing property 'networkProfile.networkPlugin' is not allowed."
        raise aks_error(400, "PropertyChangeNotAllowed", message)
    if _overlay(profile) and profile["networkPlugin"] != "azure":
        raise invalid("networkPluginMode overlay needs networkPlugin azure.")
    if profile["networkPlugin"] == "azure" and not _overlay(profile):
        # Pods take their addresses from the subnet.
        profile = without(profile, ["podCidr", "podCidrs"])
    else:
        profile.setdefault("podCidr", (profile.get("podCidrs") or ["10.244.0.0/16"])[0])
        profile["podCidrs"] = [profile["podCidr"], *profile.get("podCidrs", [])[1:]]
    profile["serviceCidrs"] = [profile["serviceCidr"], *profile.get("serviceCidrs", [])[1:]]
    _check_ranges(profile)
    _set_load_balancer(profile, sent.get("loadBalancerProfile", {}))
    return profile


def parse_range(field: str, text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise invalid(f"The value '{text}' of {field} is not an address or a CIDR.") from None


def _overlay(profile: Json) -> bool:
    return profile.get("networkPluginMode") == "overlay"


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
    if "podCidr" in ranges and ranges["podCidr"].overlaps(services):
        raise invalid(f"The podCidr {ranges['podCidr']} overlaps the serviceCidr {services}.")
    if not parse_range("dnsServiceIP", profile["dnsServiceIP"]).overlaps(services):
        message = f"The dnsServiceIP {profile['dnsServiceIP']} is not within {services}."
        raise invalid(message, "DnsServiceIpOutOfServiceCidr")


def _set_load_balancer(profile: Json, sent: Json) -> None:
    balancer = profile.pop("loadBalancerProfile", {})
    if profile["outboundType"] != "loadBalancer":
        return
    chosen = {name for name in _OUTBOUND_SOURCES if any(sent.get(name, {}).values())}
    if len(chosen) > 1:
        raise invalid(f"Only one of {', '.join(sorted(_OUTBOUND_SOURCES))} may be set.")
    if chosen:
        balancer = without(balancer, _OUTBOUND_SOURCES - chosen)
    elif not _OUTBOUND_SOURCES & balancer.keys():
        balancer["managedOutboundIPs"] = {"count": 1}
    profile["loadBalancerProfile"] = {"backendPoolType": "nodeIPConfiguration"} | balancer
