"""`aksflow import`: generates the manifest of an existing cluster.

Adoption keeps the live value of whatever a manifest omits. So a setting that has no field is
omitted, and the plan is still empty.
"""

import re

from activities.observe import observe
from aksflow import azure_access
from aksflow.importing import adoption
from aksflow.importing.inversion import from_arm
from aksflow.manifests import writing
from cluster_model.api import addresses, kinds, validate, values
from cluster_model.api.shape import shape_of
from cluster_model.arm import diff
from cluster_model.contract import calls
from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import title
from cluster_model.planning.aks.preflight.network_checks import prefixes
from cluster_model.resources import live
from cluster_model.resources.live import prop
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json
from plumbing.errors import UserError

_SCOPE = r"/subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/[^/]+"
_CLUSTER_ID = re.compile(rf"{_SCOPE}/managedClusters/([^/]+)/?", re.IGNORECASE)
_SUBNET_ID = re.compile(rf"{_SCOPE}/virtualNetworks/([^/]+)/subnets/([^/]+)", re.IGNORECASE)


def address(name: str, group: str | None, subscription: str | None) -> Ref:
    if found := _CLUSTER_ID.fullmatch(name):
        subscription, group, name = found.groups()
    if not values.NAME.accepts(name):
        raise UserError(f"{name} is neither an AKS cluster's name nor its resource ID.")
    if not group or not values.GROUP_NAME.accepts(group):
        raise UserError("Specify the cluster's resource group with --resource-group.")
    if not subscription or not values.NAME.accepts(subscription):
        raise UserError("Specify the subscription ID with --subscription or AZURE_SUBSCRIPTION_ID.")
    # Azure names are case-insensitive, and Kubernetes names must be lower case.
    return Ref(kind=Kind.CLUSTER, subscription=subscription, group=group, names=(name.lower(),))


async def fetch(ref: Ref, cloud: str, request_timeout: float) -> tuple[Json, Json | None]:
    """The cluster, and its virtual network unless AKS manages that."""

    async def no_secret(namespace: str, name: str) -> None:
        return None

    async def read(what: Ref) -> Json | None:
        reading = observe(azure, calls.Observe(access=access, refs=(what,)))
        return (
            (await azure_access.ask(reading, access.credential, request_timeout)).readings[0].body
        )

    key = ClusterKey(namespace="", name=ref.name, uid="")
    access = calls.Access(key=key, credential=azure_access.own_login(cloud), location="")
    async with azure_access.connect(no_secret) as azure:
        if (cluster := await read(ref)) is None:
            raise UserError(
                f"There is no AKS cluster {ref.name} in resource group {ref.group} of subscription "
                f"{ref.subscription}. Run `az aks list -o table` to list clusters."
            )
        subnet = _primary_subnet(cluster)
        return cluster, await read(subnet.parent) if subnet else None


def manifest(
    ref: Ref,
    cluster: Json,
    network: Json | None,
    namespace: str | None,
    identity: str | None,
    cloud: str,
) -> tuple[list[Json], list[str]]:
    """The objects, and warnings to read before applying them."""
    adoption.check(ref, cluster, namespace)
    version = adoption.version_of(cluster)
    subnet = _primary_subnet(cluster)
    spec = {
        "adoptExisting": True,
        "deletionPolicy": "Orphan",
        "version": f"v{version}",
        "subscriptionID": ref.subscription,
        "resourceGroupName": ref.group,
        "azureEnvironment": None if cloud == "AzurePublicCloud" else cloud,
        "identityRef": writing.identity_reference(identity),
        **from_arm(shape_of(kinds.CONTROL_PLANE.spec), cluster),
        "virtualNetwork": _network(subnet, network) if subnet else {"managedByAKS": True},
    }
    if adoption.is_in_node_group(spec.get("kubeletUserAssignedIdentity"), cluster):
        del spec["kubeletUserAssignedIdentity"]
    ranges = {
        name: {"cidrBlocks": prop(cluster, "networkProfile", f"{field}s") or [cidr]}
        for name, field in (("services", "serviceCidr"), ("pods", "podCidr"))
        if (cidr := prop(cluster, "networkProfile", field))
    }
    bodies, warnings = adoption.pools_of(cluster)
    pools = [_pool(name, body, version, subnet) for name, body in bodies.items()]
    objects = writing.cluster_objects(ref.name, namespace, spec, pools, ranges)
    for obj in objects:
        warnings += _drop_invalid_fields(obj)
    return objects, [*warnings, *adoption.warnings_for(ref, cluster, objects)]


def _subnet_of(pool: Json) -> Ref | None:
    found = _SUBNET_ID.fullmatch(prop(pool, "vnetSubnetID") or "")
    if found is None:
        return None
    return Ref(kind=Kind.SUBNET, subscription=found[1], group=found[2], names=(found[3], found[4]))


def _primary_subnet(cluster: Json) -> Ref | None:
    pools = sorted(live.pools_of(cluster).values(), key=lambda pool: prop(pool, "mode") != "System")
    return next(filter(None, map(_subnet_of, pools)), None)


def _network(subnet: Ref, vnet: Json | None) -> Json:
    blocks = prefixes(live.subnets_of(vnet).get(subnet.name.lower()))
    block = next((block for block in blocks if block.version == 4), None)
    spaces = prop(vnet, "addressSpace", "addressPrefixes") or ()
    space = next(
        (s for s in spaces if block and addresses.inside(str(block.network_address), s)), None
    )
    return {
        "name": subnet.parent.name,
        "resourceGroup": subnet.group,
        "cidrBlock": space,
        "subnet": {"name": subnet.name, "cidrBlock": str(block) if space else None},
    }


def _pool(name: str, body: Json, control_plane: str, primary: Ref | None) -> writing.PoolOutline:
    spec = {"name": name, **from_arm(shape_of(kinds.POOL.spec), body)}
    if not prop(body, "enableAutoScaling"):
        spec.pop("scaling", None)
    subnet = _subnet_of(body)
    if subnet and primary and subnet.parent.key != primary.parent.key:
        spec["armOverlay"] = {"properties": {"vnetSubnetID": subnet.id}}
    elif subnet and primary and subnet.key != primary.key:
        spec["subnetName"] = subnet.name
    if pod_subnet := prop(body, "podSubnetID"):
        spec["podSubnetName"] = pod_subnet.rpartition("/")[2]
    return writing.PoolOutline(spec, *adoption.replicas_and_version(body, control_plane))


def _drop_invalid_fields(obj: Json) -> list[str]:
    """Removes the fields that Azure accepts and the CRDs reject, and returns a warning for each."""
    warnings = []
    while violations := validate(obj):
        violation = violations[0]
        path = re.sub(r"\[.*", "", violation.field).split(".")
        while len(path) > 1 and diff.lookup(obj, tuple(path)) is None:
            path.pop()
        if len(path) < 2 or path[0] != "spec" or path[1] in ("virtualNetwork", "identityRef"):
            raise UserError(f"This cluster cannot be imported. {title(obj)}: {violation}.")
        if violation.message != "is required":
            warnings.append(
                f"{title(obj)}: {'.'.join(path)} is omitted, and keeps its value in Azure "
                f"({violation})."
            )
        obj["spec"] = _without_empty(diff.put(obj, tuple(path), None)["spec"])
    return warnings


def _without_empty(spec: Json) -> Json:
    pruned = {k: _without_empty(v) if isinstance(v, dict) else v for k, v in spec.items()}
    return {key: value for key, value in pruned.items() if value != {}}
