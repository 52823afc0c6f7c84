"""The six kinds: their names in Kubernetes, and the types that make them up."""

from dataclasses import dataclass

from cluster_model.api import control_plane_rules, core, pool, status
from cluster_model.api.control_plane import ControlPlaneSpec, ManagedClusterSpec
from cluster_model.api.identity import IdentitySpec
from cluster_model.api.markers import Block, Rule, TransitionRule

CORE_GROUP = "cluster.x-k8s.io"
PROVIDER_GROUP = "infrastructure.cluster.x-k8s.io"


@dataclass(frozen=True)
class ApiKind:
    name: str
    plural: str
    short_name: str
    description: str
    spec: type[Block]
    status: type[Block]
    group: str = PROVIDER_GROUP
    versions: tuple[str, ...] = ("v1beta1",)
    """The last is the storage version."""
    rules: tuple[Rule, ...] = ()
    """Rules whose `self` is the whole object, because they need `metadata.name`."""
    transition_rules: tuple[TransitionRule, ...] = ()


CLUSTER = ApiKind(
    "Cluster",
    "clusters",
    "cl",
    "Ties a control plane and its pools together.",
    core.ClusterSpec,
    status.ClusterStatus,
    CORE_GROUP,
    ("v1beta1", "v1beta2"),
)
MACHINE_POOL = ApiKind(
    "MachinePool",
    "machinepools",
    "mp",
    "The size and Kubernetes version of a node pool.",
    core.MachinePoolSpec,
    status.MachinePoolStatus,
    CORE_GROUP,
    ("v1beta1", "v1beta2"),
    transition_rules=core.MACHINE_POOL_TRANSITION_RULES,
)
CONTROL_PLANE = ApiKind(
    "AzureManagedControlPlane",
    "azuremanagedcontrolplanes",
    "amcp",
    "An AKS cluster, which has this object's name in Azure.",
    ControlPlaneSpec,
    status.ControlPlaneStatus,
    rules=(control_plane_rules.NAME_RULE,),
    transition_rules=control_plane_rules.TRANSITION_RULES,
)
MANAGED_CLUSTER = ApiKind(
    "AzureManagedCluster",
    "azuremanagedclusters",
    "amc",
    "The infrastructure object that Cluster API expects. It has no Azure resource.",
    ManagedClusterSpec,
    status.ProviderStatus,
)
POOL = ApiKind(
    "AzureManagedMachinePool",
    "azuremanagedmachinepools",
    "ammp",
    "An AKS node pool.",
    pool.PoolSpec,
    status.PoolStatus,
    rules=pool.NAME_RULES,
)
IDENTITY = ApiKind(
    "AzureClusterIdentity",
    "azureclusteridentities",
    "",
    "Credentials for Azure, and the namespaces that may use them.",
    IdentitySpec,
    status.Status,
)

KINDS = {
    kind.name: kind
    for kind in (CONTROL_PLANE, POOL, IDENTITY, MANAGED_CLUSTER, CLUSTER, MACHINE_POOL)
}
