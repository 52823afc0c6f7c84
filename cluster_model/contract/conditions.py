"""The condition types that we write. The first group keeps CAPZ's names."""

from cluster_model.resources.resource_type import Kind, Role
from cluster_model.resources.types import RESOURCES_READY, TYPES, with_role

READY = "Ready"
RESOURCE_GROUP = TYPES[Kind.GROUP].condition
VNET = TYPES[Kind.VNET].condition
SUBNETS = TYPES[Kind.SUBNET].condition
MANAGED_CLUSTER = TYPES[Kind.CLUSTER].condition
PRIVATE_ENDPOINTS = TYPES[Kind.PRIVATE_ENDPOINT].condition
FLEET = TYPES[Kind.FLEET_MEMBER].condition
EXTENSIONS = TYPES[Kind.EXTENSION].condition
NETWORK_INFRASTRUCTURE = "NetworkInfrastructureReady"
AGENT_POOLS = TYPES[Kind.POOL].condition

AVAILABLE = "Available"
RECONCILING = "Reconciling"
STALLED = "Stalled"
PAUSED = "Paused"
HELD = "Held"
KUBECONFIG = "KubeconfigReady"
MAINTENANCE = TYPES[Kind.MAINTENANCE].condition
LOAD_BALANCER = "LoadBalancerReady"
SUBNET_ACCESS = "SubnetAccessGranted"
RESOURCES = RESOURCES_READY
IN_SYNC = "InSync"
VERSION_SUPPORTED = "VersionSupported"

CLOUD_CONFIG = "CloudConfigReady"
VM_IDENTITIES = "VMIdentitiesReady"
_SELF_MANAGED = {Kind.NAT_GATEWAY: "NATGatewaysReady", Kind.ROLE_ASSIGNMENT: "RoleAssignmentReady"}
OF_SELF_MANAGED = {kind: record.condition for kind, record in TYPES.items()} | _SELF_MANAGED
"""The condition that reports on each type of a self-managed cluster's resources."""

OF_ATTACHMENTS = {kind: TYPES[kind].condition for kind in with_role(Role.ATTACHMENT)}

CONTROL_PLANE_PARTS = (
    RESOURCE_GROUP,
    VNET,
    SUBNETS,
    MANAGED_CLUSTER,
    KUBECONFIG,
    *OF_ATTACHMENTS.values(),
)
"""In the order of creation. The control plane is Ready when all of these are."""
