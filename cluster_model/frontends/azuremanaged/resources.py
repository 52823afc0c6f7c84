"""Builds the Azure resources that a control plane declares, in creation order."""

from dataclasses import dataclass

from cluster_model.api import Violation
from cluster_model.api.arm import Bodies, entry, to_arm
from cluster_model.api.attachments import Extension, MaintenanceWindow
from cluster_model.api.control_plane import ControlPlaneSpec
from cluster_model.api.control_plane_rules import subnet_range
from cluster_model.api.network import (
    OVERLAY_VNET_CIDR,
    SUBNET_CIDR,
    SUBNET_IPV6_CIDR,
    VNET_CIDR,
    VNET_IPV6_CIDR,
    PrivateEndpoint,
    Subnet,
    VirtualNetwork,
)
from cluster_model.api.overlay import CLUSTER_OVERLAY
from cluster_model.api.profiles import ClusterIdentity, Sku
from cluster_model.contract.declared import Resource
from cluster_model.frontends import private_endpoints
from cluster_model.frontends.azuremanaged.patches import apply_changes
from cluster_model.frontends.azuremanaged.ranges import dns_address, is_dual_stack
from cluster_model.frontends.parts import (
    default_node_group,
    drop_settings_of_disabled_addons,
    resource,
)
from cluster_model.frontends.topology import shortened
from cluster_model.names import CAPZ_ROLE_TAG, capz_owned_tag, region_name
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_WINDOW_NAMES = {
    "Default": "default",
    "ClusterUpgrade": "aksManagedAutoUpgradeSchedule",
    "NodeOSUpgrade": "aksManagedNodeOSUpgradeSchedule",
}
_MAX_MEMBER_NAME = 50
_ROLE_TAG = {CAPZ_ROLE_TAG: "common"}


@dataclass(frozen=True)
class Site:
    """A cluster's spec, with its resolved names and Azure addresses."""

    spec: ControlPlaneSpec
    cluster_name: str
    cluster: Ref
    subnet: Ref | None
    """None when AKS manages the network."""
    is_generated: bool = False
    """Core Cluster API has generated the control plane from a ClusterClass."""

    @property
    def location(self) -> str:
        return region_name(self.spec.location)

    @property
    def tags(self) -> dict[str, str]:
        return dict(self.spec.additionalTags or {})

    @property
    def owned_tag(self) -> dict[str, str]:
        return {capz_owned_tag(self.cluster_name): "owned"}

    def ref(self, kind: Kind, group: str, *names: str) -> Ref:
        """The address of a resource in the cluster's subscription."""
        return Ref(kind=kind, subscription=self.cluster.subscription, group=group, names=names)


def subnet_of(spec: ControlPlaneSpec, cluster: Ref) -> Ref | None:
    vnet = spec.virtualNetwork or VirtualNetwork()
    if vnet.managedByAKS:
        return None
    subnet = vnet.subnet.name if vnet.subnet else None
    return Ref(
        kind=Kind.SUBNET,
        subscription=cluster.subscription,
        group=vnet.resourceGroup or cluster.group,
        names=(vnet.name or cluster.name, subnet or cluster.name),
    )


def resources_of(site: Site, ranges: Json) -> tuple[list[Resource], list[Violation]]:
    """The resources, and any invalid patches. `ranges` is the Cluster's service and pod CIDRs."""
    spec = site.spec
    groups = {site.cluster.group.lower(): site.cluster.group}
    network, endpoints = [], []
    if site.subnet:
        groups.setdefault(site.subnet.group.lower(), site.subnet.group)
        subnet = (spec.virtualNetwork and spec.virtualNetwork.subnet) or Subnet()
        network = [_vnet(site, site.subnet.parent), _subnet(site, site.subnet, subnet)]
        if pods := spec.virtualNetwork and spec.virtualNetwork.podSubnet:
            ref = site.subnet.parent.child(Kind.SUBNET, pods.name)
            network.append(
                Resource(ref=ref, body={"properties": {"addressPrefix": pods.cidrBlock}})
            )
        endpoints = [_endpoint(site, site.subnet, each) for each in subnet.privateEndpoints or ()]
    cluster, violations = _cluster(site, ranges)
    return [
        *(_group(site, name) for name in groups.values()),
        *network,
        cluster,
        *endpoints,
        *_fleet_member(site),
        *(_extension(site, extension) for extension in spec.extensions or ()),
        *(_window(site, window) for window in spec.maintenanceWindows or ()),
    ], violations


def _descriptive_tags(site: Site, name: str) -> dict[str, str]:
    """CAPZ's role and Name tags, unless the manifest sets tags with those names."""
    declared = {key.lower() for key in site.tags}
    return {k: v for k, v in (_ROLE_TAG | {"Name": name}).items() if k.lower() not in declared}


def _group(site: Site, name: str) -> Resource:
    return Resource(
        ref=site.ref(Kind.GROUP, name),
        body={"tags": site.tags} if site.tags else {},
        initial={"location": site.location, "tags": _descriptive_tags(site, name) | site.owned_tag},
    )


# A default address range applies only at creation. The default depends on the network
# mode, and turning overlay on later must not renumber the network.


def _vnet(site: Site, ref: Ref) -> Resource:
    given = site.spec.virtualNetwork
    default = OVERLAY_VNET_CIDR if site.spec.networkPluginMode else VNET_CIDR
    bodies = Bodies(
        body={"tags": site.tags} if site.tags else {},
        initial={
            "location": site.location,
            "tags": _descriptive_tags(site, ref.name) | site.owned_tag,
        },
    )
    ipv6 = [(given and given.ipv6CidrBlock) or VNET_IPV6_CIDR] if is_dual_stack(site.spec) else []
    bodies.put(
        "body" if given and given.cidrBlock != VNET_CIDR else "initial",
        "properties.addressSpace.addressPrefixes",
        [given.cidrBlock if given else default, *ipv6],
    )
    return resource(ref, bodies)


def _subnet(site: Site, ref: Ref, subnet: Subnet) -> Resource:
    bodies = to_arm(subnet)
    declared = subnet.cidrBlock != SUBNET_CIDR
    bodies.put(
        "body" if declared else "initial", "properties.addressPrefix", subnet_range(site.spec)
    )
    if is_dual_stack(site.spec):
        both = [subnet_range(site.spec), subnet.ipv6CidrBlock or SUBNET_IPV6_CIDR]
        bodies.put("initial", "properties.addressPrefixes", both)
    return resource(ref, bodies)


def _cluster(site: Site, ranges: Json) -> tuple[Resource, list[Violation]]:
    spec, ref = site.spec, site.cluster
    bodies = to_arm(spec)
    bodies.put("initial", "properties.enableRBAC", True)
    bodies.put("initial", "properties.servicePrincipalProfile.clientId", "msi")
    bodies.put("defaults", "sku.name", "Base")
    bodies.put("defaults", "tags", _descriptive_tags(site, ref.name))
    if not spec.sku:
        bodies.put("defaults", "sku.tier", Sku().tier)
    if not spec.identity:
        bodies.put("defaults", "identity.type", ClusterIdentity().type)
    if not spec.dnsPrefix:
        bodies.put("defaults", "properties.dnsPrefix", ref.name[:54].rstrip("-"))
    if not spec.nodeResourceGroupName:
        node_group = default_node_group(ref, site.location)
        bodies.put("defaults", "properties.nodeResourceGroup", node_group)
    for name, cidr in ranges.items():
        bodies.put("body", f"properties.networkProfile.{name}", cidr)
    if "." in (services := ranges.get("serviceCidr", "")) and not spec.dnsServiceIP:
        bodies.put("defaults", "properties.networkProfile.dnsServiceIP", dns_address(services))
    violations = apply_changes(
        bodies,
        CLUSTER_OVERLAY,
        "asoManagedClusterPatches",
        spec.asoManagedClusterPatches,
        spec.armOverlay,
    )
    bodies.put("body", "tags", bodies.body.get("tags", {}) | site.owned_tag)
    drop_settings_of_disabled_addons(bodies)
    return resource(ref, bodies), violations


def _endpoint(site: Site, subnet: Ref, endpoint: PrivateEndpoint) -> Resource:
    members = endpoint.memberNames or ()
    bodies = private_endpoints.bodies_of(endpoint, subnet, site.location, members)
    bodies.put("body", "tags", site.tags | site.owned_tag)
    if name := _descriptive_tags(site, endpoint.name).get("Name"):
        bodies.put("defaults", "tags.Name", name)
    return resource(site.ref(Kind.PRIVATE_ENDPOINT, subnet.group, endpoint.name), bodies)


def _fleet_member(site: Site) -> list[Resource]:
    if not (member := site.spec.fleetsMember):
        return []
    bodies = to_arm(member)
    bodies.put("body", "properties.clusterResourceId", site.cluster.id)
    default = site.cluster_name
    if site.is_generated:  # Its template cannot give each cluster a shorter name.
        default = shortened(default, _MAX_MEMBER_NAME)
    names = member.managerName, member.name or default
    return [resource(site.ref(Kind.FLEET_MEMBER, member.managerResourceGroup, *names), bodies)]


def _extension(site: Site, extension: Extension) -> Resource:
    bodies = to_arm(extension)
    if (plan := extension.plan) and plan.product and not plan.name:
        bodies.put("defaults", "plan.name", f"{site.cluster.name}-{plan.product}")
    return resource(site.cluster.child(Kind.EXTENSION, extension.name), bodies)


def _window(site: Site, window: MaintenanceWindow) -> Resource:
    declared = entry(window) | {"schedule": _schedule(window)}
    return Resource(
        ref=site.cluster.child(Kind.MAINTENANCE, _WINDOW_NAMES[window.type]),
        body={"properties": {"maintenanceWindow": declared}},
    )


def _schedule(window: MaintenanceWindow) -> Json:
    every, day = window.interval, {"dayOfWeek": window.dayOfWeek}
    if window.frequency == "Daily":
        return {"daily": {"intervalDays": every}}
    if window.frequency == "Weekly":
        return {"weekly": {"intervalWeeks": every, **day}}
    if window.dayOfMonth:
        return {"absoluteMonthly": {"intervalMonths": every, "dayOfMonth": window.dayOfMonth}}
    return {"relativeMonthly": {"intervalMonths": every, "weekIndex": window.weekIndex, **day}}
