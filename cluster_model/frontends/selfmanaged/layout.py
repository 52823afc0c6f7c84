"""A cluster's subnets and load balancers, with CAPZ's defaults filled in."""

from collections.abc import Iterator
from dataclasses import dataclass

from cluster_model.api.selfmanaged import network as api
from cluster_model.frontends.selfmanaged.site import CONTROL_PLANE, NODE, Site
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import fnv1a

_SHARED = "cluster"
"""The role of a subnet for both the control plane and the nodes."""
VNET_RANGE = "10.0.0.0/8"
_INTERNAL_ADDRESS = "10.0.0.100"


@dataclass(frozen=True)
class Subnet:
    spec: api.Subnet
    field: str
    """Where the manifest has it, or would."""
    ref: Ref
    default_range: str
    security_group: Ref
    route_table: Ref | None
    nat_gateway: Ref | None

    @property
    def ranges(self) -> list[str]:
        return self.spec.cidrBlocks or [self.default_range]

    @property
    def has_nodes(self) -> bool:
        return self.spec.role in (NODE, _SHARED)

    @property
    def has_default_gateway(self) -> bool:
        return self.nat_gateway is not None and not _name(self.spec.natGateway)


@dataclass(frozen=True)
class Frontend:
    name: str
    address: Ref | None = None
    """Its public IP address. None on an internal load balancer."""
    public: api.PublicIp | None = None
    private_ip: str = ""


@dataclass(frozen=True)
class Balancer:
    spec: api.LoadBalancer
    ref: Ref
    role: str
    pool: str
    frontends: tuple[Frontend, ...]

    @property
    def is_internal(self) -> bool:
        return self.spec.type == "Internal"

    @property
    def pool_id(self) -> str:
        return f"{self.ref.id}/backendAddressPools/{self.pool}"

    def frontend_id(self, frontend: Frontend) -> str:
        return f"{self.ref.id}/frontendIPConfigurations/{frontend.name}"


@dataclass(frozen=True)
class Layout:
    site: Site
    vnet: Ref
    subnets: tuple[Subnet, ...]
    api: Balancer | None
    node_outbound: Balancer | None
    control_plane_outbound: Balancer | None

    @property
    def ranges(self) -> list[str]:
        given = self.site.network.vnet
        return (given and given.cidrBlocks) or [VNET_RANGE]

    @property
    def balancers(self) -> list[Balancer]:
        return list(filter(None, (self.api, self.node_outbound, self.control_plane_outbound)))

    def subnets_for(self, role: str) -> list[Subnet]:
        """The subnets of this role, or else those for both roles."""
        own = [subnet for subnet in self.subnets if subnet.spec.role == role]
        return own or [subnet for subnet in self.subnets if subnet.spec.role == _SHARED]


def layout_of(site: Site) -> Layout:
    network, enabled = site.network, site.spec.controlPlaneEnabled
    given = network.vnet or api.VirtualNetwork()
    vnet = site.ref(Kind.VNET, given.name or f"{site.name}-vnet", group=given.resourceGroup)
    nodes, control_plane = network.nodeOutboundLB, network.controlPlaneOutboundLB
    return Layout(
        site,
        vnet,
        tuple(_subnets(site, vnet)),
        _api_balancer(site, network.apiServerLB or api.LoadBalancer()) if enabled else None,
        _outbound(site, nodes, NODE) if nodes else None,
        _outbound(site, control_plane, CONTROL_PLANE) if control_plane and enabled else None,
    )


def _subnets(site: Site, vnet: Ref) -> Iterator[Subnet]:
    listed = site.network.subnets or []
    roles = {subnet.role for subnet in listed}
    control_plane = [api.Subnet(role=CONTROL_PLANE)] if site.spec.controlPlaneEnabled else []
    needed = [*control_plane, api.Subnet(role=NODE)]
    added = [spec for spec in needed if not roles & {spec.role, _SHARED}]
    specs = [*listed, *added]
    tables = (_route_table(site, spec) for spec in specs if spec.role in (NODE, _SHARED))
    shared_table = next(tables, "") if site.spec.controlPlaneEnabled else ""
    position = 0
    for index, spec in enumerate(specs):
        position += spec.role == NODE
        is_listed = index < len(listed)
        prefix = _prefix(site, spec)
        suffix = f"-{position}" if spec.role == NODE and is_listed else ""
        has_nodes = spec.role in (NODE, _SHARED)
        table = _route_table(site, spec) if has_nodes else _name(spec.routeTable) or shared_table
        gateway = _name(spec.natGateway)
        if has_nodes and not spec.id:
            gateway = gateway or f"{prefix}-natgw{suffix}"
        group = _name(spec.securityGroup) or f"{prefix}-nsg"
        yield Subnet(
            spec,
            "spec.networkSpec.subnets" + (f"[{index}]" if is_listed else ""),
            vnet.child(Kind.SUBNET, spec.name or f"{prefix}-subnet{suffix}"),
            f"10.{position if spec.role == NODE else 0}.0.0/16",
            site.ref(Kind.SECURITY_GROUP, group, group=vnet.group),
            site.ref(Kind.ROUTE_TABLE, table, group=vnet.group) if table else None,
            site.ref(Kind.NAT_GATEWAY, gateway) if gateway else None,
        )


def _prefix(site: Site, subnet: api.Subnet) -> str:
    return site.name + {CONTROL_PLANE: "-controlplane", NODE: "-node"}.get(subnet.role or "", "")


def _route_table(site: Site, subnet: api.Subnet) -> str:
    return _name(subnet.routeTable) or f"{_prefix(site, subnet)}-routetable"


def _name(
    block: api.RouteTable | api.NatGateway | api.SecurityGroup | api.BackendPool | None,
) -> str:
    return (block.name if block else None) or ""


def _api_balancer(site: Site, spec: api.LoadBalancer) -> Balancer:
    is_internal = spec.type == "Internal"
    name = spec.name or f"{site.name}-{'internal' if is_internal else 'public'}-lb"
    given = next(iter(spec.frontendIPs or ()), api.Frontend())
    frontend_name = given.name or f"{name}-frontEnd"
    if is_internal:
        frontend = Frontend(frontend_name, private_ip=given.privateIP or _INTERNAL_ADDRESS)
    else:
        public = given.publicIP or api.PublicIp()
        address = site.ref(Kind.PUBLIC_IP, public.name or f"pip-{site.name}-apiserver")
        label = (
            f"{site.cluster_name}-{fnv(f'{address.subscription}/{address.group}/{address.name}')}"
        )
        public = public.model_copy(update={"dnsName": public.dnsName or label.replace(".", "-")})
        frontend = Frontend(frontend_name, address, public)
    pool = _name(spec.backendPool) or f"{name}-backendPool"
    return Balancer(spec, site.ref(Kind.LOAD_BALANCER, name), "apiserver", pool, (frontend,))


def _outbound(site: Site, spec: api.LoadBalancer, role: str) -> Balancer:
    for_nodes = role == NODE
    usual = site.name if for_nodes else f"{site.name}-outbound-lb"
    name = spec.name or usual
    count = 1 if spec.frontendIPsCount is None else spec.frontendIPsCount
    suffixes = [""] if count == 1 else [f"-{number + 1}" for number in range(count)]
    address = f"pip-{site.name}-{role.replace('-', '')}-outbound"
    return Balancer(
        spec,
        site.ref(Kind.LOAD_BALANCER, name),
        "nodeOutbound" if for_nodes else "controlPlaneOutbound",
        # CAPZ names the control plane's pool after the default name, whatever the actual one is.
        _name(spec.backendPool) or f"{name if for_nodes else usual}-outboundBackendPool",
        tuple(
            Frontend(f"{name}-frontEnd{suffix}", site.ref(Kind.PUBLIC_IP, address + suffix))
            for suffix in suffixes
        ),
    )


def fnv(text: str) -> str:
    """The 32-bit FNV-1a hash, in hex without padding, as in CAPZ's DNS labels."""
    return f"{fnv1a(text):x}"
