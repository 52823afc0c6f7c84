"""Network interfaces (NICs): those that VMs attach, and those of scale set instances.

A VM notes its NICs as resources that it uses, and an instance's NICs are stored under its ID. So
removing the machine is all that it takes to detach or release them.
"""

import copy
from collections import Counter

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.durations import NIC_RESERVATION
from azure_sim.entra import guid
from azure_sim.infrastructure import links, vnets
from azure_sim.network import addresses, fields, membership
from azure_sim.network.fields import refused
from azure_sim.store import Resource
from azure_sim.wire import Json, dig, without

CONFIGURATIONS = "ipConfigurations"
_POOLS, _NAT_RULES = "loadBalancerBackendAddressPools", "loadBalancerInboundNatRules"
_JOINED = {_POOLS: membership.POOLS, _NAT_RULES: membership.NAT_RULES}
_OUTPUTS = ("macAddress", "primary", "virtualMachine")
_KEPT = ("in_load_balancer", "was_attached", "reservation")
_BACKEND_PORT_IN_USE = "RulesOfSameLoadBalancerTypeUseSameBackendPortProtocolAndIPConfig"
_DEFAULTS: Json = {
    "enableAcceleratedNetworking": False,
    "vnetEncryptionSupported": False,
    "enableIPForwarding": False,
    "disableTcpStateTracking": False,
    "hostedWorkloads": [],
    "tapConfigurations": [],
    "nicType": "Standard",
    "allowPort25Out": True,
    "defaultOutboundConnectivityEnabled": False,
    "auxiliaryMode": "None",
    "auxiliarySku": "None",
}


def build(cloud: Cloud, nic: Resource, sent: Json, before: Resource | None) -> None:
    nic.body["kind"] = "Regular"
    _build(cloud, nic, nic.body["location"], dig(sent, f"properties.{CONFIGURATIONS}"), before)


def view(cloud: Cloud, nic: Resource) -> Json:
    joined = [entry for _, entry in membership.of_interface(cloud, nic)]

    def configuration_view(configuration: Json) -> Json:
        own = [entry for entry in joined if entry["configuration"] == configuration["id"]]
        outputs = {
            f: fields.references(e["child"] for e in own if e["field"] == f) for f in _JOINED
        }
        return fields.child_view(cloud, nic, configuration, outputs)

    outputs: Json = {CONFIGURATIONS: list(map(configuration_view, nic.props[CONFIGURATIONS]))}
    if machine_id := machine_of(cloud, nic):
        machine = cloud.resources.get(machine_id)
        attached = machine.hidden.get("interfaces") if machine else None
        serial = nic.props["resourceGuid"][:6].upper()
        outputs |= {
            "macAddress": f"00-0D-3A-{serial[:2]}-{serial[2:4]}-{serial[4:]}",
            "primary": attached[0] == nic.key if attached else nic.hidden["primary"],
            "virtualMachine": {"id": machine_id},
        }
    return nic.body | {"properties": nic.props | outputs}


def machine_of(cloud: Cloud, nic: Resource) -> str:
    """Returns the ID of the NIC's VM or scale set instance, or nothing if it is not attached."""
    if nic.type != store.INTERFACES:
        return nic.parent_id
    return next((user.id for user in links.users(cloud, nic)), "")


def of_machine(cloud: Cloud, machine: Resource) -> list[Resource]:
    """Returns the NICs of a VM or a scale set instance, the primary one first."""
    attached = filter(None, map(cloud.resources.get, machine.hidden.get("interfaces", ())))
    own = cloud.resources.children(f"{machine.id}/networkInterfaces")
    return [*attached, *sorted(own, key=lambda nic: not nic.hidden["primary"])]


def address(nic: Resource) -> str:
    """Returns the private address of the NIC's primary IP configuration."""
    configurations = (configuration["properties"] for configuration in nic.props[CONFIGURATIONS])
    return next(str(props["privateIPAddress"]) for props in configurations if props["primary"])


def attach(cloud: Cloud, vm: Resource, references: list[Json]) -> list[Resource]:
    """Makes these the VM's NICs once the caller saves it, and returns them, primary first."""
    references = vnets.objects(references, "networkInterfaces")
    primary = _primary(vm.id, references, "VirtualMachineMustHaveOneNetworkInterfaceAsPrimary")
    nics = []
    for reference in sorted(references, key=lambda reference: reference is not primary):
        nic_id = str(reference.get("id"))
        if cloud.resources.get(nic_id) is None:
            raise vnets.not_found(nic_id)
        nic = links.find(cloud, vm, vm.body["location"], nic_id, store.INTERFACES)
        links.check_provisioned(cloud, vm, nic, nic.key)
        if (other := machine_of(cloud, nic)).lower() not in ("", vm.key):
            raise refused("NicInUse", f"Network Interface {nic.id} is used by {other}.")
        check_not_reserved(cloud, nic, unless_for=vm)
        nics.append(nic)
    for nic in nics:
        nic.hidden["was_attached"] = True
        nic.hidden.pop("reservation", None)
        cloud.resources.save(nic)
    kept = [key for key in vm.hidden.get("uses", ()) if key not in vm.hidden.get("interfaces", ())]
    vm.hidden["interfaces"] = [nic.key for nic in nics]
    vm.hidden["uses"] = kept + vm.hidden["interfaces"]
    return nics


def reserve(cloud: Cloud, vm: Resource, nics: list[Resource]) -> None:
    """Reserves the NICs for a while, for a VM whose creation was refused."""
    for nic in nics:
        nic.hidden["reservation"] = {"vm": vm.key, "end": cloud.now + NIC_RESERVATION / cloud.speed}
        cloud.resources.save(nic)


def check_not_reserved(cloud: Cloud, nic: Resource, *, unless_for: Resource | None = None) -> None:
    reservation = nic.hidden.get("reservation")
    if not reservation or cloud.now >= reservation["end"]:
        return
    if not (unless_for and unless_for.key == reservation["vm"]):
        message = f"{nic.id} is reserved for {NIC_RESERVATION} seconds for {reservation['vm']}."
        raise refused("NicReservedForAnotherVm", message)


def link_scale_set(
    cloud: Cloud, scale_set: Resource, configurations: list[Json], adding: int = 0
) -> None:
    """Notes what a scale set's NIC configurations use, and checks that `adding` instances fit."""
    region = scale_set.body["location"]
    configurations = vnets.objects(configurations, "networkInterfaceConfigurations")
    _primary(scale_set.id, configurations, "VMScaleSetMustHaveOneNetworkInterfaceAsPrimary")
    # The caller's resource stays as it is unless every check passes.
    draft = Resource(scale_set.id, scale_set.body)
    needed: Counter[str] = Counter()
    for nic in configurations:
        if group := dig(nic, "properties.networkSecurityGroup"):
            links.link(cloud, draft, region, group, store.SECURITY_GROUPS)
        listed = vnets.objects(dig(nic, f"properties.{CONFIGURATIONS}"), CONFIGURATIONS)
        _primary(scale_set.id, listed, "NetworkInterfaceMustHaveOnePrimaryIpConfiguration")
        for props in (vnets.inputs(entry.get("properties")) for entry in listed):
            subnet = links.link(cloud, draft, region, props.get("subnet"), store.SUBNETS)
            needed[subnet.key] += adding * (props.get("privateIPAddressVersion") != "IPv6")
            for field, kind in (
                (_POOLS, membership.POOLS),
                ("loadBalancerInboundNatPools", membership.NAT_POOLS),
            ):
                for reference in vnets.objects(props.get(field), field):
                    membership.join(cloud, draft, region, reference, kind)
    for key, count in (+needed).items():
        addresses.check_room(cloud, cloud.resources.rows[key], count)
    kept = [key for key in scale_set.hidden.get("uses", ()) if "/microsoft.network/" not in key]
    scale_set.hidden["uses"] = kept + draft.hidden["uses"]


def allocate(
    cloud: Cloud, instance_id: str, region: str, configurations: list[Json]
) -> list[Resource]:
    """Creates or updates the NICs of a scale set instance, and returns them, primary first."""
    collection = f"{instance_id}/networkInterfaces"
    primary = _primary(
        instance_id, configurations, "VMScaleSetMustHaveOneNetworkInterfaceAsPrimary"
    )
    nics = []
    for configuration in sorted(configurations, key=lambda entry: entry is not primary):
        sent = copy.deepcopy(configuration.get("properties") or {})
        nic_id = f"{collection}/{configuration.get('name')}"
        nic = vnets.new_resource(nic_id, "networkInterfaces", vnets.inputs(sent))
        nic.hidden["primary"], before = configuration is primary, cloud.resources.get(nic_id)
        fields.keep_guid(nic, before)
        _build(cloud, nic, region, sent.get(CONFIGURATIONS), before)
        nics.append(cloud.resources.save(nic))
    for old in cloud.resources.children(collection):
        if old not in nics:
            cloud.resources.remove(old)
    return nics


def _build(
    cloud: Cloud, nic: Resource, region: str, listed: object, before: Resource | None
) -> None:
    props = nic.body["properties"] = _DEFAULTS | without(nic.props, _OUTPUTS)
    defaults = {"privateIPAllocationMethod": "Dynamic"}
    configurations = fields.set_children(nic, CONFIGURATIONS, listed, defaults)
    primary = _primary(nic.id, configurations, "NetworkInterfaceMustHaveOnePrimaryIpConfiguration")
    # An instance's references were checked when its scale set was written.
    provisioned = nic.type == store.INTERFACES
    if props.get("networkSecurityGroup"):
        group = links.link(
            cloud,
            nic,
            region,
            props["networkSecurityGroup"],
            store.SECURITY_GROUPS,
            provisioned=provisioned,
        )
        props["networkSecurityGroup"] = {"id": group.id}
    wanted = []
    for configuration in configurations:
        own = configuration["properties"]
        own["primary"] = configuration is primary
        subnet = links.link(
            cloud, nic, region, own.get("subnet"), store.SUBNETS, provisioned=provisioned
        )
        wanted.append((configuration, subnet))
        if own.get("publicIPAddress"):
            public = links.link_public_ip(cloud, nic, region, own["publicIPAddress"])
            own["publicIPAddress"] = {"id": public.id}
    if len({subnet.key for _, subnet in wanted}) > 1:
        message = f"The IP configurations of {nic.id} must all be in one subnet."
        raise refused("IpConfigurationsOnSameNicCannotUseDifferentSubnets", message)
    addresses.assign(cloud, nic, wanted, before.props[CONFIGURATIONS] if before else [])
    if primary["properties"]["privateIPAddressVersion"] != "IPv4":
        message = f"The primary IP configuration of {nic.id} must be IPv4."
        raise refused("PrimaryIpConfigurationCannotBeIPv6", message)

    vnet_key = nic.hidden["vnet"] = subnet.parent_id.lower()
    suffix = f"{guid(vnet_key).replace('-', '')[:26]}.bx.internal.cloudapp.net"
    dns: Json = {"dnsServers": []} | vnets.inputs(props.get("dnsSettings"))
    props["dnsSettings"] = dns | {"appliedDnsServers": [], "internalDomainNameSuffix": suffix}
    if before:
        nic.hidden |= {key: before.hidden[key] for key in _KEPT if key in before.hidden}
    _join_balancers(cloud, nic, region, before, provisioned=provisioned)


def _join_balancers(
    cloud: Cloud, nic: Resource, region: str, before: Resource | None, *, provisioned: bool
) -> None:
    old = before.hidden["memberships"] if before else []
    since = {(entry["configuration"].lower(), entry["token"]): entry["since"] for entry in old}
    joined: dict[tuple[str, str], Json] = {}
    by_kind: dict[bool, str] = {}
    for configuration in nic.props[CONFIGURATIONS]:
        ports: dict[tuple[str, int], str] = {}
        for field, kind in _JOINED.items():
            for reference in vnets.objects(configuration["properties"].pop(field, None), field):
                balancer, child = membership.join(
                    cloud, nic, region, reference, kind, provisioned=provisioned
                )
                if by_kind.setdefault(membership.is_internal(balancer), balancer.id) != balancer.id:
                    message = f"{nic.id} can use one public and one internal load balancer."
                    raise refused("NetworkInterfaceUsesMultipleLoadBalancersOfSameType", message)
                _check_member(cloud, nic, balancer, child, exclusive=field == _NAT_RULES)
                if field == _NAT_RULES:
                    _take_port(ports, child)
                token = membership.token_of(balancer, child["id"])
                key = (configuration["id"].lower(), token)
                joined[key] = {
                    "configuration": configuration["id"],
                    "field": field,
                    "child": child["id"],
                    "token": token,
                    "since": since.get(key, cloud.now),
                }
    nic.hidden["memberships"] = list(joined.values())


def _take_port(ports: dict[tuple[str, int], str], rule: Json) -> None:
    """Raises if another NAT rule leads to the same port of an IP configuration."""
    props = rule["properties"]
    if not props["enableFloatingIP"]:
        other = ports.setdefault((props["protocol"], props["backendPort"]), rule["id"])
        if other != rule["id"]:
            message = f"Rules {other} and {rule['id']} use the same backend port and protocol."
            raise refused(_BACKEND_PORT_IN_USE, message)


def _check_member(
    cloud: Cloud, nic: Resource, balancer: Resource, child: Json, *, exclusive: bool
) -> None:
    users = cloud.resources.using(membership.token_of(balancer, child["id"]))
    other = next((user for user in users if "vnet" in user.hidden and user.key != nic.key), None)
    if other and exclusive:
        raise refused("InboundNatRuleInUse", f"{child['id']} is already used by {other.id}.")
    networks = {entry["subnet"].rsplit("/", 2)[0] for entry in balancer.hidden.get("addresses", ())}
    if (networks | ({other.hidden["vnet"]} if other else set())) - {nic.hidden["vnet"]}:
        message = f"{nic.id} is in another virtual network than the rest of {balancer.id}."
        raise refused("BackendIPConfigurationsDontUseSameVnet", message)


def _primary(owner: str, entries: list[Json], code: str) -> Json:
    """Returns the only entry, or else the only one that is marked as primary."""
    marked = entries if len(entries) == 1 else [e for e in entries if dig(e, "properties.primary")]
    if len(marked) != 1:
        message = f"{owner} lists {len(entries)} entries, of which exactly one must be primary."
        raise refused(code, message)
    return marked[0]
