"""Private endpoints, and the load balancer that AKS manages."""

from azure_sim import store
from azure_sim.aks import node_group
from azure_sim.aks.node_group import backend_ids
from azure_sim.aks.schema import same
from azure_sim.arm import network
from azure_sim.cloud import Cloud
from azure_sim.entra import guid
from azure_sim.infrastructure import nodes, vnets
from azure_sim.network import kinds
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import GROUP, Call, Json, Reply, dig, page

routes = Router()
_NETWORK = "/providers/Microsoft.Network"
_ENDPOINT = GROUP + _NETWORK + "/privateEndpoints/{name}"
_BALANCER = GROUP + _NETWORK + "/loadBalancers/kubernetes"
_CONNECTIONS = {
    "privateLinkServiceConnections": "Approved",
    "manualPrivateLinkServiceConnections": "Pending",
}


@routes.on("PUT", _ENDPOINT)
def put_endpoint(cloud: Cloud, call: Call) -> Reply:
    group, sent, current = cloud.group(call), call.json(), cloud.resources.get(call.path)
    endpoint = network.build_resource(cloud, call, "privateEndpoints", {})
    props, region = endpoint.props, endpoint.body["location"]
    # An output of a subnet, but an input here.
    props["ipConfigurations"] = dig(sent, "properties.ipConfigurations") or []
    _check_static_addresses(props)
    subnet = cloud.resources.get(str(dig(props, "subnet.id")))
    if subnet is None or subnet.type != store.SUBNETS:
        message = (
            f"The subnet {dig(props, 'subnet.id')} referenced by {call['name']} was not found."
        )
        raise vnets.network_error(400, "InvalidResourceReference", message)
    if current and not same(current.hidden["subnet"], subnet.id):
        message = f"The subnet of private endpoint {current.name} cannot be changed."
        raise vnets.network_error(400, "PropertyChangeNotAllowed", message)

    for field, status in _CONNECTIONS.items():
        props[field] = [
            vnets.new_resource(
                f"{endpoint.id}/{field}/{connection.get('name')}",
                f"privateEndpoints/{field}",
                vnets.inputs(connection.get("properties"))
                | {"privateLinkServiceConnectionState": {"status": status}},
            ).body
            for connection in vnets.objects(props.get(field), field)
        ]
    nic_name = props.get("customNetworkInterfaceName") or f"{call['name']}.nic.{guid(endpoint.id)}"
    nic = f"{group.id}{_NETWORK}/networkInterfaces/{nic_name}"
    props["networkInterfaces"] = [{"id": nic}]
    endpoint.hidden = {"subnet": subnet.id, "nic": nic}
    headers = network.begin_put(cloud, call, [endpoint], region)
    return Reply(200 if current else 201, endpoint.body, headers)


def _check_static_addresses(props: Json) -> None:
    """An address for one of Azure's own services must name the group and member that it serves."""
    connections = [c for field in _CONNECTIONS for c in vnets.objects(props.get(field), field)]
    groups = {group.lower() for connection in connections for group in _group_ids(connection)}
    for configuration in vnets.objects(props["ipConfigurations"], "ipConfigurations"):
        group, member = (dig(configuration, f"properties.{n}") for n in ("groupId", "memberName"))
        if groups and not (member and str(group).lower() in groups):
            message = f"IP configuration {configuration.get('name')} lacks a group or member name."
            code = "PrivateEndpointIpConfigurationMissingMemberNamesRequiredByFps"
            raise vnets.network_error(400, code, message)


def _group_ids(connection: Json) -> list[str]:
    listed = dig(connection, "properties.groupIds") or []
    if not (isinstance(listed, list) and all(isinstance(group, str) for group in listed)):
        message = "groupIds must be a list of strings."
        raise vnets.network_error(400, "InvalidRequestFormat", message)
    return listed


@routes.on("DELETE", _ENDPOINT)
def delete_endpoint(cloud: Cloud, call: Call) -> Reply:
    return network.delete_resource(cloud, call)


@routes.on("GET", GROUP + _NETWORK + "/loadBalancers")
def list_balancers(cloud: Cloud, call: Call) -> Reply:
    stored = [kinds.view(cloud, balancer) for balancer in cloud.resources.children(call.path)]
    return page(call, [*stored, *balancers(cloud, cloud.group(call))], dict)


@routes.on("GET", _BALANCER)
def get_balancer(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, _balancer(cloud, call))


@routes.on("GET", _BALANCER + "/backendAddressPools")
def list_backends(cloud: Cloud, call: Call) -> Reply:
    return page(call, _balancer(cloud, call)["properties"]["backendAddressPools"], dict)


@routes.on("GET", _BALANCER + "/backendAddressPools/{name}")
def get_backend(cloud: Cloud, call: Call) -> Reply:
    for backend in _balancer(cloud, call)["properties"]["backendAddressPools"]:
        if same(backend["name"], call["name"]):
            return Reply(200, backend)
    raise vnets.not_found(call.path)


def balancers(cloud: Cloud, group: Resource) -> list[Json]:
    cluster = node_group.owner(cloud, group)
    if not (cluster and cluster.hidden.get("provisioned") and backend_ids(cluster)):
        return []
    members = [
        {"id": f"{node.nic_id}/ipConfigurations/ipconfig1"}
        for pool in nodes.pools_of(cloud, cluster)
        if backend_ids(cluster, pool)
        for node in nodes.nodes_of(pool)
    ]
    props = {"backendIPConfigurations": members} if members else {}
    backends = [
        vnets.new_resource(backend_id, "loadBalancers/backendAddressPools", props).body
        for backend_id in backend_ids(cluster)
    ]
    balancer = vnets.new_resource(
        f"{group.id}{_NETWORK}/loadBalancers/kubernetes",
        "loadBalancers",
        {"backendAddressPools": backends},
        location=group.body["location"],
        sku={"name": "Standard", "tier": "Regional"},
    )
    return [balancer.body]


def _balancer(cloud: Cloud, call: Call) -> Json:
    group = cloud.group(call)
    if found := balancers(cloud, group):
        return found[0]
    return kinds.view(cloud, cloud.require(call, f"{group.id}{_NETWORK}/loadBalancers/kubernetes"))
