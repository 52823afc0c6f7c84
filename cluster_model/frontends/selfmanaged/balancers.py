"""Builds an AzureCluster's load balancers, their addresses and the private DNS zone."""

from collections.abc import Iterator

from cluster_model.contract.declared import Resource
from cluster_model.frontends.selfmanaged.layout import Balancer, Frontend, Layout
from cluster_model.frontends.selfmanaged.resources import declare, public_ip, sub_resource
from cluster_model.frontends.selfmanaged.site import CONTROL_PLANE, Site
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

IDLE_MINUTES = 4
_API_RECORD = "apiserver"
_PROBE = "HTTPSProbe"


def resources_of(layout: Layout) -> Iterator[Resource]:
    for balancer in layout.balancers:
        zones = balancer.spec.availabilityZones
        for frontend in balancer.frontends:
            if frontend.address:
                yield public_ip(layout.site, frontend.address, frontend.public, zones)
        yield _balancer(layout, balancer)
    if layout.api and layout.api.is_internal and layout.site.network.privateDNSZone != "None":
        yield from _private_dns(layout, layout.api.frontends[0].private_ip)


def internal_host(site: Site) -> str:
    return f"{_API_RECORD}.{_zone(site).name}"


def _balancer(layout: Layout, balancer: Balancer) -> Resource:
    site = layout.site
    subnet = layout.subnets_for(CONTROL_PLANE)[0].ref if balancer.is_internal else None
    frontends = [_frontend(balancer, each, subnet) for each in balancer.frontends]
    properties: Json = {
        "frontendIPConfigurations": frontends,
        "backendAddressPools": [{"name": balancer.pool}],
    }
    if balancer is layout.api:
        properties |= {"loadBalancingRules": _rules(site, balancer), "probes": [_probe(site)]}
    if frontends and not balancer.is_internal:
        properties["outboundRules"] = [_outbound_rule(balancer)]
    body = {
        "location": site.location,
        "sku": {"name": "Standard"},
        "tags": site.tags(role=balancer.role),
        "properties": properties,
    }
    return declare(balancer.ref, body, [subnet, *(each.address for each in balancer.frontends)])


def _frontend(balancer: Balancer, frontend: Frontend, subnet: Ref | None) -> Json:
    if frontend.address:
        return {
            "name": frontend.name,
            "properties": {"publicIPAddress": sub_resource(frontend.address)},
        }
    zones = balancer.spec.availabilityZones
    properties = {
        "privateIPAllocationMethod": "Static",
        "privateIPAddress": frontend.private_ip,
        "subnet": subnet and sub_resource(subnet),
    }
    body = {"name": frontend.name, "properties": properties}
    return body | ({"zones": sorted(zones)} if zones else {})


def _rules(site: Site, balancer: Balancer) -> list[Json]:
    others = site.network.additionalAPIServerLBPorts or ()
    ports = [
        ("LBRuleHTTPS", site.endpoint_port, site.api_port),
        *((each.name, each.port, each.port) for each in others),
    ]
    return [
        {
            "name": name,
            "properties": {
                "protocol": "Tcp",
                "frontendPort": frontend_port,
                "backendPort": backend_port,
                "disableOutboundSnat": True,
                "enableFloatingIP": False,
                "idleTimeoutInMinutes": balancer.spec.idleTimeoutInMinutes or IDLE_MINUTES,
                "loadDistribution": "Default",
                "frontendIPConfiguration": {"id": balancer.frontend_id(balancer.frontends[0])},
                "backendAddressPool": {"id": balancer.pool_id},
                "probe": {"id": f"{balancer.ref.id}/probes/{_PROBE}"},
            },
        }
        for name, frontend_port, backend_port in ports
    ]


def _probe(site: Site) -> Json:
    properties = {
        "protocol": "Https",
        "port": site.api_port,
        "requestPath": "/readyz",
        "intervalInSeconds": 15,
        "probeThreshold": 1,
    }
    return {"name": _PROBE, "properties": properties}


def _outbound_rule(balancer: Balancer) -> Json:
    properties = {
        "protocol": "All",
        "idleTimeoutInMinutes": balancer.spec.idleTimeoutInMinutes or IDLE_MINUTES,
        "frontendIPConfigurations": [{"id": balancer.frontend_id(f)} for f in balancer.frontends],
        "backendAddressPool": {"id": balancer.pool_id},
    }
    return {"name": "OutboundNATAllProtocols", "properties": properties}


def _zone(site: Site) -> Ref:
    name = site.network.privateDNSZoneName or f"{site.cluster_name}.capz.io"
    return site.ref(Kind.PRIVATE_DNS_ZONE, name, group=site.network.privateDNSZoneResourceGroup)


def _private_dns(layout: Layout, address: str) -> Iterator[Resource]:
    zone, vnet = _zone(layout.site), layout.vnet
    placed = {"location": "global", "tags": layout.site.tags()}
    yield declare(zone, placed)
    properties = {"virtualNetwork": sub_resource(vnet), "registrationEnabled": False}
    ref = zone.child(Kind.PRIVATE_DNS_LINK, f"{vnet.name}-link")
    yield declare(ref, placed | {"properties": properties}, [vnet])
    record = {"properties": {"ttl": 300, "aRecords": [{"ipv4Address": address}]}}
    yield declare(zone.child(Kind.PRIVATE_DNS_RECORD, _API_RECORD), record)
