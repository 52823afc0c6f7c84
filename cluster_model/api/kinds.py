"""The kinds: their names in Kubernetes, and the types that make them up."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cluster_model.api import (
    approval,
    aso,
    change_policy,
    cluster_operation,
    control_plane_rules,
    core,
    pool,
    status,
)
from cluster_model.api.control_plane import ControlPlaneSpec, ManagedClusterSpec
from cluster_model.api.identity import IdentitySpec
from cluster_model.api.markers import Block, Immutable, Rule, TransitionRule
from cluster_model.api.selfmanaged import cluster as azure_cluster
from cluster_model.api.selfmanaged import machine as azure_machine
from cluster_model.api.selfmanaged import pool as azure_pool
from cluster_model.api.selfmanaged import status as azure_status

CORE_GROUP = "cluster.x-k8s.io"
PROVIDER_GROUP = "infrastructure.cluster.x-k8s.io"
OWN_GROUP = "aksflow.io"


@dataclass(frozen=True)
class ApiKind:
    """A kind of custom resource, with all that its CRD is generated from."""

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
    namespaced: bool = True
    noun: str = "cluster"
    """What messages call the thing that it declares."""
    immutable: Mapping[str, Immutable] = field(default_factory=dict, compare=False)
    """Immutable fields, by path below `spec`, whose types are shared with fields that may change.
    A block or a list of blocks is compared whole. `[]` pairs the entries that have one name."""
    template_of: "ApiKind | None" = None
    """The kind whose spec is this one's `spec.template.spec`, with all of its rules."""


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
    noun="pool",
)
_ASO_VERSIONS = ("v1alpha1", "v1beta1")
ASO_CONTROL_PLANE = ApiKind(
    "AzureASOManagedControlPlane",
    "azureasomanagedcontrolplanes",
    "",
    "An AKS cluster, declared as an embedded ManagedCluster.",
    aso.AsoControlPlaneSpec,
    status.AsoControlPlaneStatus,
    versions=_ASO_VERSIONS,
)
ASO_CLUSTER = ApiKind(
    "AzureASOManagedCluster",
    "azureasomanagedclusters",
    "",
    "The Azure resources around an AKS cluster, such as its resource group.",
    aso.AsoClusterSpec,
    status.AsoClusterStatus,
    versions=_ASO_VERSIONS,
)
ASO_POOL = ApiKind(
    "AzureASOManagedMachinePool",
    "azureasomanagedmachinepools",
    "",
    "An AKS node pool, declared as an embedded ManagedClustersAgentPool.",
    aso.AsoPoolSpec,
    status.AsoPoolStatus,
    versions=_ASO_VERSIONS,
)
AZURE_CLUSTER = ApiKind(
    "AzureCluster",
    "azureclusters",
    "",
    "The resource group, network and load balancers of a self-managed cluster. In the defaults, "
    "NAME is this object's name.",
    azure_cluster.AzureClusterSpec,
    azure_status.AzureClusterStatus,
    rules=(azure_cluster.NAME_RULE,),
    transition_rules=azure_cluster.TRANSITION_RULES,
    immutable=azure_cluster.IMMUTABLE,
)
AZURE_MACHINE = ApiKind(
    "AzureMachine",
    "azuremachines",
    "",
    "A virtual machine of a self-managed cluster, which has this object's name in Azure.",
    azure_machine.AzureMachineSpec,
    azure_status.AzureMachineStatus,
    noun="machine",
    immutable=azure_machine.IMMUTABLE,
)
AZURE_MACHINE_TEMPLATE = ApiKind(
    "AzureMachineTemplate",
    "azuremachinetemplates",
    "",
    "The template from which a control plane or a MachineDeployment clones its AzureMachines.",
    azure_machine.AzureMachineTemplateSpec,
    azure_status.AzureMachineTemplateStatus,
    template_of=AZURE_MACHINE,
)
AZURE_MACHINE_POOL = ApiKind(
    "AzureMachinePool",
    "azuremachinepools",
    "amp",
    "A scale set of a self-managed cluster, which has this object's name in Azure.",
    azure_pool.AzureMachinePoolSpec,
    azure_status.AzureMachinePoolStatus,
    noun="pool",
    immutable=azure_pool.IMMUTABLE,
)
POOL_MACHINE = ApiKind(
    "AzureMachinePoolMachine",
    "azuremachinepoolmachines",
    "ampm",
    "An instance of an AzureMachinePool. aksflow creates these.",
    azure_pool.PoolMachineSpec,
    azure_status.PoolMachineStatus,
    noun="machine",
)
MACHINE = ApiKind(
    "Machine",
    "machines",
    "ma",
    "A node of a self-managed cluster. Only core Cluster API defines it.",
    Block,
    Block,
    CORE_GROUP,
    ("v1beta1", "v1beta2"),
)
IDENTITY = ApiKind(
    "AzureClusterIdentity",
    "azureclusteridentities",
    "",
    "Credentials for Azure, and the namespaces that may use them.",
    IdentitySpec,
    status.Status,
)
CHANGE_POLICY = ApiKind(
    "ChangePolicy",
    "changepolicies",
    "",
    "When the clusters that it selects may take which steps: stages, approvals and windows.",
    change_policy.ChangePolicySpec,
    change_policy.ChangePolicyStatus,
    OWN_GROUP,
    ("v1alpha1",),
    namespaced=False,
)
APPROVAL = ApiKind(
    "Approval",
    "approvals",
    "",
    "A person's decision on the steps that a change policy holds for one cluster.",
    approval.ApprovalSpec,
    status.Status,
    OWN_GROUP,
    ("v1alpha1",),
    transition_rules=approval.TRANSITION_RULES,
)
CLUSTER_OPERATION = ApiKind(
    "ClusterOperation",
    "clusteroperations",
    "clop",
    "Work on one cluster that runs once: a node image upgrade, or a rotation of its certificates.",
    cluster_operation.ClusterOperationSpec,
    cluster_operation.ClusterOperationStatus,
    OWN_GROUP,
    ("v1alpha1",),
    transition_rules=cluster_operation.TRANSITION_RULES,
)

KINDS = {
    kind.name: kind
    for kind in (
        *(CONTROL_PLANE, POOL, IDENTITY, MANAGED_CLUSTER),
        *(ASO_CONTROL_PLANE, ASO_POOL, ASO_CLUSTER),
        *(CLUSTER, MACHINE_POOL),
    )
}
"""The kinds that declare an AKS cluster."""
SELF_MANAGED_KINDS = {
    kind.name: kind
    for kind in (
        *(AZURE_CLUSTER, AZURE_MACHINE, AZURE_MACHINE_TEMPLATE),
        *(AZURE_MACHINE_POOL, POOL_MACHINE),
    )
}
"""The kinds that declare a self-managed cluster, beside an identity and core's own."""
OWN_KINDS = {kind.name: kind for kind in (CHANGE_POLICY, APPROVAL, CLUSTER_OPERATION)}
"""The kinds that control how clusters change."""
ALL_KINDS = KINDS | SELF_MANAGED_KINDS | OWN_KINDS
