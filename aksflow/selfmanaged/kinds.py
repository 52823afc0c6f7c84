"""The kinds that make up a self-managed cluster, and which objects have them."""

from cluster_model.api import kinds
from cluster_model.api.kinds import CORE_GROUP, ApiKind
from cluster_model.api.markers import Block
from cluster_model.frontends.metadata import text
from cluster_model.frontends.selfmanaged.grouping import infrastructure_key
from cluster_model.wire import Json


def _of_cluster_api(name: str, group: str) -> ApiKind:
    return ApiKind(name, f"{name.lower()}s", "", "", Block, Block, group, kinds.MACHINE.versions)


DEPLOYMENT = _of_cluster_api("MachineDeployment", CORE_GROUP)
CONTROL_PLANE = _of_cluster_api("KubeadmControlPlane", f"controlplane.{CORE_GROUP}")
BOOTSTRAP_CONFIG = _of_cluster_api("KubeadmConfig", f"bootstrap.{CORE_GROUP}")

OF_CLUSTER_API = {kind.name: kind for kind in (kinds.MACHINE, DEPLOYMENT, CONTROL_PLANE)}
"""The kinds that aksflow reads, and has no CRD for."""
LISTED_KINDS = kinds.SELF_MANAGED_KINDS | OF_CLUSTER_API
"""The kinds that a command lists to find a self-managed cluster's objects."""

NEEDS_CLUSTER_API = (
    "Self-managed clusters need core Cluster API and its kubeadm providers. "
    "`aksflow doctor --self-managed` checks for them."
)


def is_self_managed(obj: Json) -> bool:
    """Whether the object is part of a self-managed cluster. An identity can serve any cluster."""
    group = text(obj, "apiVersion").rpartition("/")[0]
    if text(obj, "kind") in kinds.SELF_MANAGED_KINDS:
        return True
    if text(obj, "kind") in (DEPLOYMENT.name, CONTROL_PLANE.name):
        return group == OF_CLUSTER_API[obj["kind"]].group
    is_for_aks = text(obj, "spec", "controlPlaneRef", "kind") in kinds.KINDS
    return group == CORE_GROUP and not is_for_aks and infrastructure_key(obj) is not None


def is_defined_by_cluster_api(obj: Json) -> bool:
    """Whether it is part of a self-managed cluster, and only Cluster API knows its schema."""
    return is_self_managed(obj) and obj["kind"] not in kinds.SELF_MANAGED_KINDS
