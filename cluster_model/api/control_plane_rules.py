"""The cross-field and transition rules of AzureManagedControlPlane."""

from typing import Any

from cluster_model.api.markers import Matches, Rule, TransitionRule
from cluster_model.api.network import OVERLAY_SUBNET_CIDR, SUBNET_CIDR, LoadBalancerProfile
from cluster_model.api.values import VERSION

_SUBNET = (
    "(has(self.virtualNetwork.subnet) ? self.virtualNetwork.subnet.cidrBlock"
    f" : has(self.networkPluginMode) ? '{OVERLAY_SUBNET_CIDR}' : '{SUBNET_CIDR}')"
)
_DUAL_STACK = "has(self.ipFamilies) && size(self.ipFamilies) > 1"
_SETS_THE_LOAD_BALANCER = " || ".join(
    f"has(self.loadBalancerProfile.{name})" for name in LoadBalancerProfile.model_fields
)
_POD_SUBNET = "has(self.virtualNetwork) && has(self.virtualNetwork.podSubnet)"
_PROVISIONS_NODES = (
    "has(self.nodeProvisioningProfile) && self.nodeProvisioningProfile.mode == 'Auto'"
)


def subnet_range(spec: Any) -> str:
    """The range of the nodes' subnet in a `ControlPlaneSpec`. `_SUBNET` is the same in CEL."""
    if spec.virtualNetwork and spec.virtualNetwork.subnet:
        return str(spec.virtualNetwork.subnet.cidrBlock)
    return OVERLAY_SUBNET_CIDR if spec.networkPluginMode else SUBNET_CIDR


RULES = (
    Rule(
        f"!has(self.virtualNetwork) || !isCIDR(self.virtualNetwork.cidrBlock) || !isCIDR({_SUBNET})"
        f" || cidr(self.virtualNetwork.cidrBlock).containsIP({_SUBNET}.find('[^/]+'))",
        f"must contain the subnet; set subnet.cidrBlock (by default {SUBNET_CIDR}) inside it",
        "virtualNetwork.cidrBlock",
    ),
    Rule(
        "!has(self.networkPluginMode) || self.networkPlugin != 'kubenet'",
        "overlay does not work with kubenet; set networkPlugin: azure",
        "networkPluginMode",
    ),
    Rule(
        "!has(self.networkPolicy) || self.networkPolicy != 'cilium'"
        " || !has(self.networkDataplane) || self.networkDataplane == 'cilium'",
        "cilium needs networkDataplane: cilium",
        "networkPolicy",
    ),
    Rule(
        "!has(self.networkDataplane) || self.networkDataplane != 'cilium' ||"
        " self.networkPlugin == 'azure' && has(self.networkPolicy)"
        " && self.networkPolicy == 'cilium'",
        "cilium needs networkPlugin: azure and networkPolicy: cilium",
        "networkDataplane",
    ),
    Rule(
        f"!({_DUAL_STACK}) || has(self.networkPluginMode) || self.networkPlugin != 'azure'",
        "dual stack needs networkPluginMode: overlay",
        "ipFamilies",
    ),
    Rule(
        f"{_DUAL_STACK} || !has(self.virtualNetwork) || !has(self.virtualNetwork.ipv6CidrBlock) &&"
        " (!has(self.virtualNetwork.subnet) || !has(self.virtualNetwork.subnet.ipv6CidrBlock))",
        "must be [IPv4, IPv6] for an ipv6CidrBlock to be used",
        "ipFamilies",
    ),
    Rule(
        f"!({_POD_SUBNET}) || self.networkPlugin == 'azure' && !has(self.networkPluginMode)",
        "needs networkPlugin: azure without networkPluginMode",
        "virtualNetwork.podSubnet",
    ),
    Rule(
        "!has(self.loadBalancerProfile) || !has(self.outboundType)"
        f" || self.outboundType == 'loadBalancer' || !({_SETS_THE_LOAD_BALANCER})",
        "works only with outboundType: loadBalancer; remove it",
        "loadBalancerProfile",
    ),
    Rule(
        f"!({_PROVISIONS_NODES}) || self.networkPlugin != 'kubenet' && !({_DUAL_STACK})"
        f" && !({_POD_SUBNET}) && (!has(self.networkPolicy) || self.networkPolicy != 'calico')",
        "Auto does not work with kubenet, Calico, dual stack or a pod subnet",
        "nodeProvisioningProfile.mode",
    ),
    Rule(
        f"!({_PROVISIONS_NODES}) || !has(self.powerState) || self.powerState != 'Stopped'",
        "AKS cannot stop a cluster whose nodeProvisioningProfile.mode is Auto",
        "powerState",
    ),
    Rule(
        f"!({_PROVISIONS_NODES}) || !has(self.powerSchedule)",
        "needs a cluster that AKS can stop, so nodeProvisioningProfile.mode must not be Auto",
        "powerSchedule",
    ),
    Rule(
        "!has(self.supportPlan) || self.supportPlan != 'AKSLongTermSupport'"
        " || has(self.sku) && self.sku.tier == 'Premium'",
        "AKSLongTermSupport needs sku.tier: Premium",
        "supportPlan",
    ),
    Rule(
        "!has(self.disableLocalAccounts) || !self.disableLocalAccounts || has(self.aadProfile)",
        "would leave no way to sign in; add aadProfile",
        "disableLocalAccounts",
    ),
    Rule(
        "!has(self.securityProfile) || !has(self.securityProfile.azureKeyVaultKms)"
        " || has(self.identity) && self.identity.type == 'UserAssigned'",
        "needs identity.type: UserAssigned",
        "securityProfile.azureKeyVaultKms",
    ),
    Rule(
        "!has(self.securityProfile) || !has(self.securityProfile.workloadIdentity)"
        " || !self.securityProfile.workloadIdentity.enabled || self.oidcIssuerProfile.enabled",
        "needs oidcIssuerProfile.enabled: true",
        "securityProfile.workloadIdentity",
    ),
    Rule(
        "!has(self.identityRef) || has(self.identityRef.name) && self.identityRef.name != ''",
        "is required; name an AzureClusterIdentity, or remove identityRef",
        "identityRef.name",
    ),
)

_AZURE_NAME = Matches(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", "")
NAME_RULE = Rule(
    f"self.metadata.name.matches('{_AZURE_NAME.anchored}')"
    " && !self.metadata.name.matches('microsoft|windows')",
    "is the cluster's name in Azure, so it must be up to 63 letters, digits and "
    "hyphens, without the words microsoft and windows; choose another",
    "metadata.name",
)


def _rank(version: str) -> str:
    """CEL for a number that orders versions. A version without a patch is the newest patch."""
    parts = f"({version}.replace('v', '') + '.999').split('.')"
    return f"int({parts}[0]) * 1000000 + int({parts}[1]) * 1000 + int({parts}[2])"


_DESIRED, _RUNNING = "self.spec.version", "oldSelf.status.version"
TRANSITION_RULES = (
    TransitionRule(
        "spec.version",
        f"{_DESIRED}.replace('v', '') == oldSelf.spec.version.replace('v', '') || !has({_RUNNING})"
        f" || !{_DESIRED}.matches(r'^{VERSION.pattern}$')"
        f" || !{_RUNNING}.matches(r'^v?[0-9][.][0-9]+[.][0-9]+$')"
        f" || {_rank(_DESIRED)} >= {_rank(_RUNNING)}",
        "cannot go below status.version, because AKS does not downgrade",
        f"'cannot go below ' + {_RUNNING} + ', which the cluster runs, because AKS does not"
        " downgrade; use that version or a later one'",
    ),
    TransitionRule(
        "spec.fleetsMember.name",
        "!has(self.spec.fleetsMember) || !has(oldSelf.spec.fleetsMember)"
        " || !has(self.spec.fleetsMember.name) || !has(oldSelf.spec.fleetsMember.name)"
        " || oldSelf.spec.fleetsMember.name in ['', self.spec.fleetsMember.name]",
        "cannot change; remove fleetsMember first, then add it under the new name",
    ),
)
