"""The six kinds: their names in Kubernetes, and the types that make them up."""

from dataclasses import dataclass

from cluster_model.api import control_plane_rules, core, pool, status
from cluster_model.api.control_plane import ControlPlaneSpec, ManagedClusterSpec
from cluster_model.api.identity import IdentitySpec
from cluster_model.api.marks import Block, Change, Rule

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
    """The last is the one that is stored."""
    rules: tuple[Rule, ...] = ()
    """Those that need the object's name. Their Python half gets a `Named`."""
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Named:
    name: str
    spec: Block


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
    changes=core.MACHINE_POOL_CHANGES,
)
CONTROL_PLANE = ApiKind(
    "AzureManagedControlPlane",
    "azuremanagedcontrolplanes",
    "amcp",
    "An AKS cluster, which has this object's name in Azure.",
    ControlPlaneSpec,
    status.ControlPlaneStatus,
    rules=(control_plane_rules.NAME_RULE,),
    changes=control_plane_rules.CHANGES,
)
MANAGED_CLUSTER = ApiKind(
    "AzureManagedCluster",
    "azuremanagedclusters",
    "amc",
    "The infrastructure object that Cluster API expects. It stands for nothing in Azure.",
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
    "How to sign in to Azure, and which namespaces may.",
    IdentitySpec,
    status.Status,
)

KINDS = {
    kind.name: kind
    for kind in (CONTROL_PLANE, POOL, IDENTITY, MANAGED_CLUSTER, CLUSTER, MACHINE_POOL)
}
