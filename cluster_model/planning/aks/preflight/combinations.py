"""Settings of a cluster, its pools and their subnets that AKS refuses together."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from cluster_model.contract.desired import Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, from_problems, stalled
from cluster_model.planning.aks.preflight import requirements
from cluster_model.planning.aks.preflight.network_checks import (
    parse_networks,
    pods_use_the_subnet,
    prefixes,
)
from cluster_model.resources.live import is_above_zero, is_spot, prop
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_NEEDED_ON_SUBNET = {
    "userdefinedrouting": ("routeTable", "a route table", "--route-table"),
    "userassignednatgateway": ("natGateway", "a NAT gateway", "--nat-gateway"),
}


@dataclass(frozen=True)
class Settings:
    cluster: Json
    pools: Mapping[str, Json]
    """By name."""
    subnets: Mapping[str, Json]
    """By lower-case ID. A subnet that is missing here is not checked."""
    fields: FieldNames
    preview: bool = False

    @classmethod
    def in_azure(cls, ctx: PlanBuilder, cluster: Ref, subnets: Mapping[str, Json]) -> Self:
        pools = {ref.name: body for ref, body in ctx.state.children(cluster, Kind.POOL).items()}
        return cls(ctx.body(cluster) or {}, pools, subnets, ctx.fields, ctx.spec.preview)

    def with_pool(self, name: str, body: Json) -> Self:
        return replace(self, pools={**self.pools, name: body})

    def network(self, field: str) -> str:
        return str(prop(self.cluster, "networkProfile", field) or "").lower()


def check(after: Settings, before: Settings | None = None) -> Blocker:
    """Blocks a write that AKS must refuse. What Azure already has is evidently not refused."""
    known = list(problems(before)) if before else []
    new = [problem for problem in problems(after) if problem not in known]
    return from_problems(new[:1]) if new else None


def check_supported(ref: Ref, body: Json) -> Blocker:
    """Blocks if a cluster or pool in Azure is of a kind that aksflow does not manage."""
    if str((body.get("sku") or {}).get("name")).lower() == "automatic":
        message = (
            f"The {ref} is an AKS Automatic cluster, whose pools and settings AKS manages itself. "
            "aksflow does not support those, and leaves it alone. Delete this control plane."
        )
        return stalled("Unsupported", message)
    if (kind := prop(body, "type")) and str(kind).lower() != "virtualmachinescalesets":
        message = (
            f"The {ref} is of type {kind}, and aksflow manages only VirtualMachineScaleSets pools. "
            "It is left alone. Delete this object, or give it another pool's name."
        )
        return stalled("Unsupported", message)
    return None


def problems(settings: Settings) -> Iterator[Problem]:
    messages = [*_of_the_cluster(settings), *_of_the_network(settings)]
    messages += requirements.of_cluster(settings.cluster)
    for name, pool in settings.pools.items():
        messages += [*_of_a_pool(settings, name, pool), *_of_upgrades(settings, name, pool)]
        messages += requirements.of_pool(name, pool)
        yield from _of_its_subnet(settings, pool)
    yield from (Problem(reason="IncompatibleSettings", message=text) for text in messages)


def _of_the_cluster(settings: Settings) -> Iterator[str]:
    if settings.network("loadBalancerSku") == "basic":
        yield "AKS no longer creates clusters with a Basic load balancer. Use the Standard SKU."
    outbound, pools = settings.network("outboundType"), settings.pools.values()
    own_network = any(prop(pool, "vnetSubnetID") for pool in pools)
    managed = settings.fields.managed_network
    if outbound.startswith("managednatgateway") and own_network:
        yield (
            f"A managed NAT gateway needs a cluster that was created with {managed}. Use the "
            "outbound type userAssignedNATGateway or loadBalancer."
        )
    if outbound in _NEEDED_ON_SUBNET and pools and not own_network:
        yield (
            f"The outbound type needs a subnet of your own, but the cluster has {managed}. Use "
            "managedNATGateway or loadBalancer."
        )
    if len({bool(prop(pool, "podSubnetID")) for pool in pools}) > 1:
        yield "Either every pool of a cluster has a pod subnet, or none does."


def _of_the_network(settings: Settings) -> Iterator[str]:
    policy, cilium = settings.network("networkPolicy"), settings.network("networkDataplane")
    if policy == "cilium" and cilium != "cilium":
        yield "Cilium's network policies need `networkDataplane: cilium`."
    if cilium == "cilium" and settings.network("networkPlugin") in ("kubenet", "none"):
        yield "Cilium needs Azure CNI. From kubenet, set `networkPluginMode: overlay` too."
    if "ipv6" in settings.network("ipFamilies"):
        if policy in ("azure", "calico"):
            yield f"Dual stack does not work with `networkPolicy: {policy}`. Use cilium or none."
        if settings.network("outboundType") == "managednatgateway":
            yield "Dual stack does not work with a managed NAT gateway, which has only IPv4."
    access = partial(prop, settings.cluster, "apiServerAccessProfile")
    no_zone = str(access("privateDNSZone") or "").lower() == "none"
    if no_zone and access("enablePrivateClusterPublicFQDN") is False:
        yield "With `privateDNSZone: None`, set `enablePrivateClusterPublicFQDN: true`."


def _of_a_pool(settings: Settings, name: str, pool: Json) -> Iterator[str]:
    provisions_nodes = str(prop(settings.cluster, "nodeProvisioningProfile", "mode")) == "Auto"
    if str(prop(pool, "osType")).lower() == "windows":
        for unsupported, what in (
            (settings.network("networkPlugin") == "kubenet", "kubenet"),
            (settings.network("networkDataplane") == "cilium", "Cilium"),
            (provisions_nodes, "node auto-provisioning"),
        ):
            if unsupported:
                yield f"Pool {name} is a Windows pool, which AKS does not run with {what}."
    if prop(pool, "podSubnetID") and (
        provisions_nodes or not pods_use_the_subnet(settings.cluster)
    ):
        yield (
            f"Pool {name} has a pod subnet, which needs Azure CNI without overlay and without node "
            "auto-provisioning."
        )


def _of_upgrades(settings: Settings, name: str, pool: Json) -> Iterator[str]:
    surge, unavailable = (prop(pool, "upgradeSettings", n) for n in ("maxSurge", "maxUnavailable"))
    fix = f"Change the `upgradeSettings` of pool {name}."
    if is_spot(pool):
        if surge or is_above_zero(unavailable):
            yield f"A Spot pool takes neither maxSurge nor maxUnavailable. {fix}"
    elif not is_above_zero(unavailable):
        if surge and not is_above_zero(surge):
            yield f"An upgrade needs maxSurge or maxUnavailable above 0. {fix}"
    elif str(prop(pool, "mode")).lower() == "system":
        yield f"A System pool cannot have maxUnavailable above 0. {fix}"
    elif is_above_zero(surge) and not settings.preview:
        yield (
            f"Only AKS's preview API takes both maxSurge and maxUnavailable above 0. {fix[:-1]}, "
            f"or set `{settings.fields.preview}` on the control plane."
        )


def _of_its_subnet(settings: Settings, pool: Json) -> Iterator[Problem]:
    subnet_id = str(prop(pool, "vnetSubnetID")).lower()
    if (subnet := settings.subnets.get(subnet_id)) is None:
        return
    update = f"az network vnet subnet update --ids {shlex.quote(subnet_id)}"
    name, fixes = subnet_id.rpartition("/")[2], []
    first = "" if "id" in subnet else "Create the network and the subnet yourself first. "
    if needed := _NEEDED_ON_SUBNET.get(settings.network("outboundType")):
        field, what, flag = needed
        if not prop(subnet, field, "id"):
            fixes.append(
                f"The outbound type needs {what} on subnet {name}. {first}Attach one with "
                f"`{update} {flag} ID`."
            )
    ranges = prefixes(subnet)
    if "ipv6" in settings.network("ipFamilies") and all(block.version == 4 for block in ranges):
        kept = " ".join(map(str, ranges))
        fixes.append(
            f"Dual stack needs an IPv6 range on subnet {name}. Add one to its network, and then "
            f"run `{update} --address-prefixes {kept} RANGE`."
        )
    yield from (Problem(reason="SubnetNotPrepared", message=fix) for fix in fixes)


def check_pod_range(before: Json, after: Json, vnet: Json | None) -> Blocker:
    """Blocks a migration from Azure CNI to overlay if the pod range is inside the network."""
    if not pods_use_the_subnet(before) or pods_use_the_subnet(after):
        return None
    pods = parse_networks([prop(after, "networkProfile", "podCidr")])
    for block in parse_networks(prop(vnet, "addressSpace", "addressPrefixes") or ()):
        if any(block.overlaps(own) for own in pods):
            return stalled(
                "AddressRangesOverlap",
                f"To migrate to overlay, the pod range ({pods[0]}) must be outside the virtual "
                f"network ({block}). Set another `clusterNetwork.pods` on the Cluster.",
            )
    return None
