"""Assembles the control plane's part from its ManagedCluster entry and the Cluster."""

from cluster_model.api import Violation, addresses, kinds, values
from cluster_model.api.arm import Bodies
from cluster_model.api.aso import AsoControlPlaneSpec
from cluster_model.api.validation import read
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import PrimaryPart, Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.frontends import control_planes, metadata, parts
from cluster_model.frontends.annotations import preventing_deletion
from cluster_model.frontends.aso import main_entry, settings
from cluster_model.frontends.capi import Role
from cluster_model.frontends.entries import catalog
from cluster_model.frontends.entries.resolved import Resolved
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.names import region_name
from cluster_model.nested import dig
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

KINDS = {
    Role.CONTROL_PLANE: kinds.ASO_CONTROL_PLANE,
    Role.INFRASTRUCTURE: kinds.ASO_CLUSTER,
    Role.POOL: kinds.ASO_POOL,
}
FIELDS = FieldNames(
    control_plane_kind=kinds.ASO_CONTROL_PLANE.name,
    pool_kind=kinds.ASO_POOL.name,
    subscription="AZURE_SUBSCRIPTION_ID",
    resource_group="owner",
    node_resource_group="nodeResourceGroup",
    network="vnetSubnetReference",
    cluster_subnet="vnetSubnetReference",
    cluster_pod_subnet="podSubnetReference",
    managed_network="no `vnetSubnetReference` in its pools",
    subnet_range="addressPrefix",
    fleet_member="FleetsMember",
    overlay="spec.resources",
    vm_size="vmSize",
    pool_subnet="vnetSubnetReference",
    pool_pod_subnet="podSubnetReference",
    network_name="azureName",
    network_group="owner",
    subnet_name="azureName",
    private_endpoints="PrivateEndpoint",
    tags="tags",
    load_balancer="networkProfile.loadBalancerProfile",
    outbound_ports="networkProfile.loadBalancerProfile.allocatedOutboundPorts",
    taints="nodeTaints",
    adopt_existing='aksflow.io/adopt: "true"',
    correct_drift="aksflow.io/drift-policy: Correct",
    drain_optional="aksflow.io/drain-policy: BestEffort",
    preview="apiVersion: containerservice.azure.com/v20251002preview",
    power_running="aksflow.io/power-state: Running",
    rotate="aksflow.io/replacement-policy: Rotate",
    has_transition_rules=False,
)


def infrastructure_of(objects: ClusterObjects) -> Json | None:
    obj = objects.managed_cluster
    return obj if metadata.text(obj, "kind") == kinds.ASO_CLUSTER.name else None


def part_of(objects: ClusterObjects, main: Resolved | None) -> PrimaryPart:
    """The control plane's part, from its ManagedCluster entry `main`. It has no other entry yet."""
    obj, subject = objects.control_plane, metadata.title(objects.control_plane)
    parsed = read(kinds.ASO_CONTROL_PLANE, AsoControlPlaneSpec, obj, {})
    ref, moved = main_entry.address(obj, main, catalog.CLUSTER)
    problems = [
        *parts.invalid(subject, [*parsed.violations, *settings.violations(obj)]),
        *control_planes.link_problems(objects, KINDS),
        *moved,
    ]
    infrastructure = infrastructure_of(objects)
    if infrastructure and (misplaced := settings.misplaced(infrastructure, obj)):
        problems += parts.invalid(metadata.title(infrastructure), misplaced)
    # A read-only cluster stays in any case, and the pools under it can still be deleted.
    is_detached = main and main.settings and main.is_detached and not main.is_read_only
    fields: Json = control_planes.common_fields(objects) | {
        "fields": FIELDS,
        "infrastructure_name": metadata.name_of(infrastructure),
        "infrastructure_uid": metadata.text(infrastructure, "metadata", "uid"),
        "orphan": bool(is_detached or any(map(preventing_deletion, (obj, infrastructure)))),
        "correct_drift": settings.corrects_drift(obj),
        "power": settings.power_state_of(obj),
    }
    # Its entries are planned with the control plane's, so pausing it pauses the whole cluster.
    fields["paused"] |= metadata.is_paused(infrastructure)
    if main is None:
        problems.append(main_entry.missing_entry(obj, catalog.CLUSTER))
        return PrimaryPart(problems=tuple(problems), **fields)

    # With its address and its settings known, a fault is in the cluster's own body.
    problems += control_planes.cluster_only(main.problems) if main.settings else main.problems
    version, version_problems = _version(obj, main, parsed.spec.version or "")
    bodies = Bodies(body=main.body)
    problems += version_problems + _put_ranges(bodies, main, objects.cluster)
    location = region_name(metadata.text(main.entry.spec, "location"))
    # Without the settings it is not known whether a deletion may reach Azure, so none can.
    # A deletion does not need the entry's owner, though, whose object may have gone first.
    is_known = main.settings or (metadata.is_deleting(obj) and main.may_be_deleted)
    credential = main.account.credential if main.account and is_known else None
    return PrimaryPart(
        problems=tuple(problems),
        version=version or None,
        location=location if values.LOCATION.accepts(location) else "",
        credential=credential,
        resources=(_cluster(ref, bodies, location, main.extras(credential)),) if ref else (),
        adopt_existing=main.adopts,
        cluster_entry=main.entry.title,
        cluster_entry_digest=main.entry.digest,
        **fields,
    )


def _version(obj: Json, main: Resolved, given: str) -> tuple[str, list[Problem]]:
    given = given.removeprefix("v")
    version, problems = main_entry.take_version(main, "kubernetesVersion", given, "spec.version")
    running = metadata.text(obj, "status", "version")
    if not version and values.VERSION.accepts(running):
        version = running.removeprefix("v")
    if not (version or problems or main.error or main.is_read_only or dig(obj, "spec", "version")):
        required = Violation("spec.version", "is required until the cluster exists; set it")
        problems = parts.invalid(metadata.title(obj), [required])
    return version, problems


def _put_ranges(bodies: Bodies, main: Resolved, cluster: Json | None) -> list[Problem]:
    """Adds the Cluster's first range of each kind. Any second is for the entry to list."""
    problems = []
    for block, name in (("services", "serviceCidr"), ("pods", "podCidr")):
        field = f"spec.clusterNetwork.{block}.cidrBlocks"
        if not (given := dig(cluster, *field.split("."))):
            continue
        owner = f"Cluster {metadata.name_of(cluster)}"
        if not isinstance(given, list) or addresses.network(given[0]) is None:
            message = f"{owner}: {field} must be a list of ranges, such as [10.0.0.0/16]."
            problems.append(Problem(reason="InvalidClusterNetwork", message=message))
            continue
        source = f"{field}[0] of {owner}"
        problems += main_entry.conflict(main, f"networkProfile.{name}", given[0], source)
        bodies.put("body", f"properties.networkProfile.{name}", given[0])
    return problems


def _cluster(ref: Ref, bodies: Bodies, location: str, extras: Json) -> Resource:
    properties = bodies.body.get("properties", {})
    # Azure takes no update of this through a PUT. `secret_inputs.refusal` reports an edit.
    if principal := properties.pop("servicePrincipalProfile", None):
        bodies.put("initial", "properties.servicePrincipalProfile", principal)
    if "nodeResourceGroup" not in properties:
        node_group = parts.default_node_group(ref, location)
        bodies.put("defaults", "properties.nodeResourceGroup", node_group)
    parts.drop_settings_of_disabled_addons(bodies)
    return parts.resource(ref, bodies, **extras)
