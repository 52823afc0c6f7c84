"""Resources that other providers attach to a cluster: fleet memberships and cluster extensions."""

from azure_sim import operations, store
from azure_sim.aks import rules
from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud
from azure_sim.entra import guid
from azure_sim.infrastructure import vnets
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import CLUSTER, GROUP, Call, Json, Reply, arm_error

routes = Router()
_MEMBER = GROUP + "/providers/Microsoft.ContainerService/fleets/{fleet}/members/{name}"
_EXTENSIONS = "/providers/Microsoft.KubernetesConfiguration/extensions"
_EXTENSION = CLUSTER + _EXTENSIONS + "/{name}"
operations.remove_on_finish("attachment_delete")


@routes.on("GET", _MEMBER)
def get_member(cloud: Cloud, call: Call) -> Reply:
    code = cloud.settings(call.subscription).missing_child_code
    if code and _host(cloud, call) and cloud.resources.get(call.path) is None:
        raise arm_error(404, code, f"The fleet has no member {call['name']}.")
    return Reply(200, cloud.require(call).body)


@routes.on("PUT", _MEMBER)
def put_member(cloud: Cloud, call: Call) -> Reply:
    fleet, props = _host(cloud, call), vnets.inputs(call.json().get("properties"))
    cluster = cloud.resources.get(str(props.get("clusterResourceId")))
    if cluster is None or cluster.type != store.CLUSTERS:
        raise arm_error(400, "InvalidParameter", "clusterResourceId names no managed cluster.")
    for member in cloud.resources.of_type(call.subscription, store.type_of(call.path).lower()):
        if same(member.props["clusterResourceId"], cluster.id) and not same(member.id, call.path):
            raise arm_error(409, "Conflict", f"The cluster is already the member {member.id}.")
    return _put(cloud, call, fleet, f"{fleet.id}/members/{call['name']}", {"properties": props})


@routes.on("PUT", _EXTENSION)
def put_extension(cloud: Cloud, call: Call) -> Reply:
    cluster, sent = _host(cloud, call), call.json()
    props = vnets.inputs(sent.get("properties"))
    if not props.get("extensionType"):
        raise arm_error(400, "InvalidParameter", "properties.extensionType is required.")
    if not cluster.hidden.get("provisioned"):
        raise arm_error(409, "Conflict", f"The cluster {cluster.name} is not provisioned yet.")
    props = {"autoUpgradeMinorVersion": "version" not in props, "releaseTrain": "Stable"} | props
    props["currentVersion"] = props.get("version", "1.0.0")
    protected = vnets.inputs(props.get("configurationProtectedSettings"))
    props["configurationProtectedSettings"] = dict.fromkeys(protected, "")
    # Neither identity comes back as it was sent.
    props["aksAssignedIdentity"] = {
        "principalId": guid(call.path.lower()),
        "tenantId": None,
        "type": None,
    }
    body = {"plan": sent["plan"]} if sent.get("plan") else {}
    extension_id = f"{cluster.id}{_EXTENSIONS}/{call['name']}"
    return _put(cloud, call, cluster, extension_id, body | {"properties": props})


@routes.on("DELETE", _MEMBER, _EXTENSION)
def delete(cloud: Cloud, call: Call) -> Reply:
    host = _host(cloud, call)
    if (attachment := cloud.resources.get(call.path)) is None:
        return Reply(204)
    operations.cancel(cloud, [attachment], call.now, "OperationCanceled")
    operation = operations.begin(cloud, call, "attachment_delete", "Deleting", [attachment])
    return Reply(202, None, operations.headers(cloud, call, operation, _region(cloud, call, host)))


def _host(cloud: Cloud, call: Call) -> Resource:
    fleet = "fleet" in call.args
    return cloud.require(call, call.path.rsplit("/", 2)[0] if fleet else rules.cluster_id(call))


def _region(cloud: Cloud, call: Call, host: Resource) -> str:
    return str(host.body.get("location") or cloud.group(call).body["location"])


def _put(cloud: Cloud, call: Call, host: Resource, resource_id: str, body: Json) -> Reply:
    current = cloud.resources.get(resource_id)
    if current and cloud.running_on(current):
        raise arm_error(409, "Conflict", f"Another operation on {current.name} is in progress.")
    head = {"id": resource_id, "name": call["name"], "type": store.type_of(resource_id)}
    attachment = Resource(resource_id, head | body)
    state = "Updating" if current else "Creating"
    operation = operations.begin(cloud, call, "attachment_put", state, [attachment])
    headers = operations.headers(cloud, call, operation, _region(cloud, call, host))
    return Reply(200 if current else 201, attachment.body, headers)
