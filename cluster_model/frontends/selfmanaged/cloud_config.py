"""Builds the settings of azure.json, which the cloud provider reads on every node."""

from cluster_model.api.markers import Block
from cluster_model.api.selfmanaged.cluster import CloudProviderOverrides
from cluster_model.api.selfmanaged.virtual_machine import ComputeSpec
from cluster_model.api.values import quantity_value
from cluster_model.contract.credentials import Credential, CredentialType
from cluster_model.contract.self_managed import CloudConfig, ObjectRef
from cluster_model.frontends import metadata
from cluster_model.frontends.selfmanaged.identities import user_identities
from cluster_model.frontends.selfmanaged.layout import Layout
from cluster_model.wire import Json


def reference_to(obj: Json) -> ObjectRef:
    kind, name = metadata.text(obj, "kind"), metadata.name_of(obj)
    return ObjectRef(kind=kind, name=name, uid=metadata.uid_of(obj))


def cloud_config(
    layout: Layout, credential: Credential, owner: Json, spec: ComputeSpec
) -> CloudConfig:
    site, vnet = layout.site, layout.vnet
    subnet = next(each for each in layout.subnets if each.has_nodes)
    settings = {
        "cloud": site.cloud,
        "tenantId": credential.tenant_id,
        "subscriptionId": site.group.subscription,
        "resourceGroup": site.group.group,
        "location": site.location,
        "vnetName": vnet.name,
        "vnetResourceGroup": vnet.group,
        "subnetName": subnet.ref.name,
        "securityGroupName": subnet.security_group.name,
        "securityGroupResourceGroup": vnet.group,
        "routeTableName": subnet.route_table.name if subnet.route_table else "",
        "loadBalancerName": layout.node_outbound.ref.name if layout.node_outbound else "",
        "loadBalancerSku": "Standard",
        "maximumLoadBalancerRuleCount": 250,
        "vmType": "vmss",
        "enableVmssFlexNodes": True,
        "useInstanceMetadata": True,
        "useManagedIdentityExtension": spec.identity != "None",
    }
    return CloudConfig(
        secret=f"{metadata.name_of(owner)}-azure-json",
        owner=reference_to(owner),
        settings=settings | _overrides(site.spec.cloudProviderConfigOverrides),
        user_identity=next(iter(user_identities(spec)), None),
        # The worker's own credentials never go to a node.
        with_credential=spec.identity == "None" and credential.type is not CredentialType.WORKER,
    )


def _overrides(overrides: CloudProviderOverrides | None) -> Json:
    if overrides is None:
        return {}
    settings = _values(overrides.backOffs)
    for limit in overrides.rateLimits or ():
        values = _values(limit.config)
        settings |= values if limit.name == "defaultRateLimit" else {limit.name: values}
    return settings


def _values(block: Block | None) -> Json:
    given = block.model_dump() if block else {}
    return {name: quantity_value(v) if isinstance(v, str) else v for name, v in given.items() if v}
