"""aksflow's own settings of the self-managed kinds, which are annotations."""

from cluster_model import names
from cluster_model.api import Violation
from cluster_model.contract.field_names import FieldNames
from cluster_model.frontends import annotations, metadata
from cluster_model.frontends.annotations import preventing_deletion
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.wire import Json

_CHECKED = (
    names.ADOPT_ANNOTATION,
    names.DELETE_NOW_ANNOTATION,
    names.DELETION_POLICY_ANNOTATION,
    names.DELETION_PROTECTION_ANNOTATION,
    names.DRIFT_POLICY_ANNOTATION,
    names.DRIFT_CHECK_ANNOTATION,
)
_ONLY_FOR_AKS = (
    names.POWER_STATE_ANNOTATION,
    names.POWER_SCHEDULE_ANNOTATION,
    names.REPLACEMENT_POLICY_ANNOTATION,
    names.DRAIN_POLICY_ANNOTATION,
)


def field_names(kind: str) -> FieldNames:
    template = "template." if kind == "AzureMachinePool" else ""
    return FieldNames(
        control_plane_kind=kind,
        pool_kind="AzureMachinePool",
        resource_group="resourceGroup",
        network="networkSpec.vnet",
        network_name="networkSpec.vnet.name",
        network_group="networkSpec.vnet.resourceGroup",
        subnet_name="networkSpec.subnets[].name",
        subnet_range="networkSpec.subnets[].cidrBlocks",
        private_endpoints="networkSpec.subnets[].privateEndpoints",
        load_balancer="networkSpec.apiServerLB",
        overlay="spec",
        vm_size=f"{template}vmSize",
        pool_subnet=f"{template}networkInterfaces[].subnetName",
        adopt_existing=f'{names.ADOPT_ANNOTATION}: "true"',
        correct_drift=f"{names.DRIFT_POLICY_ANNOTATION}: Correct",
    )


def violations(obj: Json) -> list[Violation]:
    return [
        *annotations.violations(obj, _CHECKED),
        *(
            Violation(annotations.field(name), "is only for AKS clusters; remove it")
            for name in _ONLY_FOR_AKS
            if metadata.annotation(obj, name)
        ),
    ]


def fields_of(objects: Objects) -> Json:
    """The fields of a `PrimaryPart`. A machine or a pool has its AzureCluster's by default."""

    def setting(name: str) -> str:
        found = (metadata.annotation(each, name) for each in (objects.own, objects.azure_cluster))
        return next(filter(None, found), "")

    return {
        "adopt_existing": setting(names.ADOPT_ANNOTATION) == "true",
        "correct_drift": setting(names.DRIFT_POLICY_ANNOTATION) in ("", "Correct"),
        "drift_check_seconds": annotations.seconds(setting(names.DRIFT_CHECK_ANNOTATION)),
        "orphan": _is_orphaned(objects),
    }


def is_cluster_ending(objects: Objects) -> bool:
    return (
        objects.namespace_deleting
        or objects.cluster is None
        or any(map(metadata.is_deleting, (objects.cluster, objects.azure_cluster)))
    )


def _is_orphaned(objects: Objects) -> bool:
    """The AzureCluster's policy does not cover a scale-down or an update of a living cluster."""
    is_inherited = is_cluster_ending(objects) and preventing_deletion(objects.azure_cluster)
    return bool(preventing_deletion(objects.own) or is_inherited)
