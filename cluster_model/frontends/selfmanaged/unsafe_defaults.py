"""Finds the unsafe defaults that aksflow keeps because CAPZ has them."""

from collections.abc import Iterator

from cluster_model.api import Violation, kinds
from cluster_model.api.selfmanaged.virtual_machine import ComputeSpec, Role
from cluster_model.frontends import capi, metadata
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.selfmanaged import (
    azure_machine,
    azure_machine_pool,
    network,
    site,
)
from cluster_model.frontends.selfmanaged.identities import CONTRIBUTOR
from cluster_model.frontends.selfmanaged.layout import layout_of
from cluster_model.wire import Json

_ANYWHERE = {"*", "internet", "any", "0.0.0.0/0"}
_ALLOW_SSH = ("allow_ssh", "Allow", network.SSH_PORT)
_ANY_SUBSCRIPTION = OperatorPolicy(default_subscription="any")


def warnings(obj: Json) -> list[Violation]:
    """The object's unsafe defaults, each with its fix. Those that CAPZ wrote into it count too."""
    match metadata.text(obj, "kind"):
        case kinds.AZURE_CLUSTER.name if not capi.is_externally_managed(obj):
            return list(_open_ssh(obj))
        case kinds.AZURE_MACHINE.name:
            return list(_of_identity(azure_machine.parse(obj).spec, "spec"))
        case kinds.AZURE_MACHINE_TEMPLATE.name:
            return list(_of_identity(azure_machine.parse_template(obj).spec, "spec.template.spec"))
        case kinds.AZURE_MACHINE_POOL.name:
            return list(_of_identity(azure_machine_pool.parse(obj).spec, "spec"))
    return []


def _open_ssh(obj: Json) -> Iterator[Violation]:
    found = site.site_of(obj, site.parse(obj), None, metadata.name_of(obj), _ANY_SUBSCRIPTION)
    if not isinstance(found, site.Site):
        return
    layout = layout_of(found)
    for subnet in layout.subnets:
        if any(
            (rule.name, rule.action, rule.destinationPorts) == _ALLOW_SSH
            and not _ANYWHERE.isdisjoint(map(str.lower, rule.sources or [rule.source or ""]))
            for rule in network.rules_of(layout, subnet)
        ):
            yield Violation(
                f"{subnet.field}.securityGroup.securityRules",
                f"the rule allow_ssh opens port {network.SSH_PORT} of the control plane to any "
                f'source; declare a rule with destinationPorts: "{network.SSH_PORT}" and your own '
                "source, or with action: Deny",
            )


def _of_identity(spec: ComputeSpec, at: str) -> Iterator[Violation]:
    role = spec.systemAssignedIdentityRole or Role()
    is_contributor = (role.definitionID or CONTRIBUTOR).lower().endswith(CONTRIBUTOR)
    is_whole_subscription = (role.scope or "").strip("/").count("/") < 2
    if spec.identity == "None":
        yield Violation(
            f"{at}.identity",
            "is None, so the client secret of the AzureCluster's identity, if it has one, is in "
            "azure.json on every node; set it to UserAssigned, with userAssignedIdentities",
        )
    elif spec.identity == "SystemAssigned" and is_contributor and is_whole_subscription:
        yield Violation(
            f"{at}.systemAssignedIdentityRole",
            "makes every node Contributor on the whole subscription; set its scope to the ID of "
            "the cluster's resource group, or its definitionID to a narrower role",
        )
