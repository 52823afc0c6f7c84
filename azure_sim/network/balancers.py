"""Load balancers: their frontends and backend pools, and where their members are reached."""

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.entra import guid
from azure_sim.infrastructure import links, vnets
from azure_sim.network import addresses, balancer_rules, fields, membership, public_ips
from azure_sim.network.balancer_rules import FRONTENDS, OUTBOUND_RULES, RULES
from azure_sim.network.fields import refused
from azure_sim.network.membership import NAT_POOLS, NAT_RULES, POOLS
from azure_sim.store import Resource
from azure_sim.wire import Json, dig

_RULE_FIELDS = (RULES, NAT_RULES, NAT_POOLS, OUTBOUND_RULES)
CHILDREN = (FRONTENDS, POOLS, "probes", *_RULE_FIELDS)
_ADDRESSES, _MEMBERS = "loadBalancerBackendAddresses", "backendIPConfigurations"
_NO_ADDRESS_ON_FRONTEND = "FrontendIPConfigurationHasNoSubnetOrPublicIPAddressOrPublicIPPrefix"
_ZONES_ON_PUBLIC_FRONTEND = (
    "LoadBalancerFrontendIPConfigCannotHaveZoneWhenReferencingPublicIPAddress"
)


def build(cloud: Cloud, balancer: Resource, sent: Json, before: Resource | None) -> None:
    if fields.set_sku(balancer, sent, before, "Basic Standard Gateway") == "Basic":
        message = "The Basic SKU is retired. Use a Standard load balancer."
        raise refused("BasicSkuLoadBalancerNotAllowed", message)
    _build_frontends(cloud, balancer, before)
    listed = balancer.props.get(POOLS)
    for pool in fields.set_children(balancer, POOLS, listed, {}, (*_RULE_FIELDS, _MEMBERS)):
        # The entries that stand for NICs are outputs, which clients send back.
        entries = vnets.objects(pool["properties"].get(_ADDRESSES), _ADDRESSES)
        by_address = [entry for entry in entries if dig(entry, "properties.ipAddress")]
        fields.set_children(Resource(pool["id"], pool), _ADDRESSES, by_address, {})
    balancer_rules.build(balancer)
    membership.issue_tokens(cloud, balancer, before)


def view(cloud: Cloud, balancer: Resource) -> Json:
    children = {
        field: [_child_view(cloud, balancer, field, child) for child in balancer.props[field]]
        for field in CHILDREN
    }
    return balancer.body | {"properties": balancer.props | children}


def has_members(cloud: Cloud, balancer: Resource) -> bool:
    return any(map(cloud.resources.using, balancer.hidden["tokens"].values()))


def endpoints(
    cloud: Cloud, nic: Resource, backend_port: int | None = None, configuration: str = ""
) -> list[tuple[str, int]]:
    """Returns each loopback host and port at which a load-balancing rule leads to the NIC.

    Only TCP rules with a public frontend count. `backend_port` and the name of an IP
    `configuration` narrow the answer.
    """
    found = []
    for balancer, entry in membership.of_interface(cloud, nic):
        name = entry["configuration"].rpartition("/")[2].lower()
        if configuration.lower() not in ("", name) or not membership.is_shown(cloud, nic, entry):
            continue
        for rule in (rule["properties"] for rule in balancer.props[RULES]):
            if (
                entry["child"].lower() in (pool["id"].lower() for pool in rule.get(POOLS, ()))
                and rule["protocol"] == "Tcp"
                and backend_port in (None, rule["backendPort"])
                and (host := _host(cloud, balancer, rule["frontendIPConfiguration"]["id"]))
            ):
                found.append((host, rule["frontendPort"]))
    return list(dict.fromkeys(found))


def _host(cloud: Cloud, balancer: Resource, frontend_id: str) -> str:
    frontend = fields.child(balancer, FRONTENDS, frontend_id.rpartition("/")[2])
    address = cloud.resources.get(str(dig(frontend, "properties.publicIPAddress.id")))
    return public_ips.host(address) if address else ""


def _build_frontends(cloud: Cloud, balancer: Resource, before: Resource | None) -> None:
    region, listed = balancer.body["location"], balancer.props.get(FRONTENDS)
    defaults = {"privateIPAllocationMethod": "Dynamic"}
    frontends = fields.set_children(balancer, FRONTENDS, listed, defaults, _RULE_FIELDS)
    private = []
    for frontend, sent in zip(frontends, listed or (), strict=True):
        name, props = frontend["id"], frontend["properties"]
        public = props.get("publicIPAddress") or props.get("publicIPPrefix")
        if bool(public) == bool(props.get("subnet")):
            message = f"{name} must refer to either a subnet or a public IP address."
            raise refused(_NO_ADDRESS_ON_FRONTEND, message)
        if public and sent.get("zones"):
            message = f"{name} takes the zones of its public IP address, and cannot name its own."
            raise refused(_ZONES_ON_PUBLIC_FRONTEND, message)
        old = fields.child(before, FRONTENDS, frontend["name"])
        fields.set_zones(frontend, sent.get("zones"), region, old)
        if not public:
            subnet = links.link(cloud, balancer, region, props["subnet"], store.SUBNETS)
            private.append((frontend, subnet))
        elif props.get("publicIPAddress"):
            props.pop("privateIPAddress", None)
            address = links.link_public_ip(cloud, balancer, region, props["publicIPAddress"])
            props["publicIPAddress"] = {"id": address.id}
    if 0 < len(private) < len(frontends):
        message = f"{balancer.id} cannot have both public and private frontends."
        raise refused("LoadBalancerHasPublicAndPrivateFrontends", message)
    addresses.assign(cloud, balancer, private, before.props[FRONTENDS] if before else [])


def _child_view(cloud: Cloud, balancer: Resource, field: str, child: Json) -> Json:
    outputs: Json = {}
    if field not in _RULE_FIELDS:
        for kind in _RULE_FIELDS:
            outputs[kind] = fields.references(balancer_rules.users(balancer, kind, child))
    if field == NAT_RULES:
        for _, entry in membership.members(cloud, balancer, child):
            outputs["backendIPConfiguration"] = {"id": entry["configuration"]}
    if field == POOLS:
        shown = [
            entry["configuration"]
            for nic, entry in membership.members(cloud, balancer, child)
            if membership.is_shown(cloud, nic, entry)
        ]
        entries = [*child["properties"][_ADDRESSES], *(_address_of(child, m) for m in shown)]
        outputs[_MEMBERS] = fields.references(shown)
        outputs[_ADDRESSES] = [fields.child_view(cloud, balancer, entry) for entry in entries]
    return fields.child_view(cloud, balancer, child, outputs)


def _address_of(pool: Json, member: str) -> Json:
    name = guid(pool["id"], member)
    return {
        "name": name,
        "id": f"{pool['id']}/{_ADDRESSES}/{name}",
        "type": f"{pool['type']}/{_ADDRESSES}",
        "properties": {"networkInterfaceIPConfiguration": {"id": member}},
    }
