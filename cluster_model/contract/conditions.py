"""The condition types that we write. The first group keeps CAPZ's names."""

from cluster_model.resources.refs import Kind

READY = "Ready"
RESOURCE_GROUP = "ResourceGroupReady"
VNET = "VNetReady"
SUBNETS = "SubnetsReady"
MANAGED_CLUSTER = "ManagedClusterRunning"
PRIVATE_ENDPOINTS = "PrivateEndpointsReady"
FLEET = "FleetReady"
EXTENSIONS = "AKSExtensionsReady"
NETWORK_INFRASTRUCTURE = "NetworkInfrastructureReady"
AGENT_POOLS = "AgentPoolsReady"

AVAILABLE = "Available"
RECONCILING = "Reconciling"
STALLED = "Stalled"
PAUSED = "Paused"
KUBECONFIG = "KubeconfigReady"
MAINTENANCE = "MaintenanceWindowsReady"
LOAD_BALANCER = "LoadBalancerReady"
SUBNET_ACCESS = "SubnetAccessGranted"
IN_SYNC = "InSync"

OF_EXTRAS = {
    Kind.PRIVATE_ENDPOINT: PRIVATE_ENDPOINTS,
    Kind.FLEET_MEMBER: FLEET,
    Kind.EXTENSION: EXTENSIONS,
    Kind.MAINTENANCE: MAINTENANCE,
}
"""The resources that follow the cluster."""

CONTROL_PLANE_PARTS = (
    RESOURCE_GROUP,
    VNET,
    SUBNETS,
    MANAGED_CLUSTER,
    KUBECONFIG,
    *OF_EXTRAS.values(),
)
"""In the order of creation. The control plane is Ready when all of these are."""
