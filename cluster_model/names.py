"""Names that users and other tools rely on: tags, annotations, labels and finalizers."""

OWNER_TAG = "aksflow-owner"
REPLACES_TAG = "aksflow-replaces"
"""On a temporary pool: the name of the pool that it replaces."""
BUILT_FOR_TAG = "aksflow-built-for"
"""On a temporary pool: a digest of the immutable settings that it was created with."""
CAPZ_TAG_PREFIX = "sigs.k8s.io_cluster-api-provider-azure_"
CAPZ_ROLE_TAG = f"{CAPZ_TAG_PREFIX}role"

LEDGER_ANNOTATION = "aksflow.io/ledger"
RETRY_ANNOTATION = "aksflow.io/retry"
ABORT_ANNOTATION = "aksflow.io/abort"
REBUILD_ANNOTATION = "aksflow.io/rebuild"
DELETION_POLICY_ANNOTATION = "aksflow.io/deletion-policy"
DELETE_NOW_ANNOTATION = "aksflow.io/delete-now"
VERIFIED_ANNOTATION = "aksflow.io/verified-uid"
DRIFT_CHECK_ANNOTATION = "aksflow.io/drift-check-seconds"
TAKE_OVER_ANNOTATION = "aksflow.io/take-over-from"
SKIP_ANNOTATION = "aksflow.io/skip"
ADOPT_ANNOTATION = "aksflow.io/adopt"
DELETION_PROTECTION_ANNOTATION = "aksflow.io/deletion-protection"
DRIFT_POLICY_ANNOTATION = "aksflow.io/drift-policy"
POWER_STATE_ANNOTATION = "aksflow.io/power-state"
POWER_SCHEDULE_ANNOTATION = "aksflow.io/power-schedule"
REPLACEMENT_POLICY_ANNOTATION = "aksflow.io/replacement-policy"
DRAIN_POLICY_ANNOTATION = "aksflow.io/drain-policy"
EXPORT_CLUSTER_IDENTITY_ANNOTATION = "aksflow.io/export-cluster-identity"
EXPORT_KUBELET_IDENTITY_ANNOTATION = "aksflow.io/export-kubelet-identity"
EXPORTED_KEYS_ANNOTATION = "aksflow.io/exported-keys"
CREDENTIAL_FROM_ANNOTATION = "serviceoperator.azure.com/credential-from"
RECONCILE_POLICY_ANNOTATION = "serviceoperator.azure.com/reconcile-policy"
LAST_APPLIED_ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration"
PAUSED_ANNOTATION = "cluster.x-k8s.io/paused"
EXTERNALLY_MANAGED_ANNOTATION = "cluster.x-k8s.io/managed-by"
REPLICAS_MANAGED_BY_ANNOTATION = "cluster.x-k8s.io/replicas-managed-by"

ASO_SETTINGS_SECRET = "aso-controller-settings"
KUBECONFIG_KEY = "value"
CA_KEYS = ("tls.crt", "tls.key")
OIDC_ISSUER_KEY = "oidc-issuer-profile-url"

CLUSTER_NAME_LABEL = "cluster.x-k8s.io/cluster-name"
CONTROL_PLANE_LABEL = "cluster.x-k8s.io/control-plane"
POOL_NAME_LABEL = "cluster.x-k8s.io/pool-name"
AZURE_POOL_LABEL = "azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool"
WATCH_FILTER_LABEL = "cluster.x-k8s.io/watch-filter"
MANAGED_BY_LABEL = "app.kubernetes.io/managed-by"
PROVIDER_LABEL = "cluster.x-k8s.io/provider"
PROVIDER_NAME = "infrastructure-aksflow"
"""The value of `PROVIDER_LABEL` on aksflow's own CRDs."""

CLUSTER_FINALIZER = "cluster.cluster.x-k8s.io"
MACHINE_POOL_FINALIZER = "machinepool.cluster.x-k8s.io"
CONTROL_PLANE_FINALIZER = "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io"
ASO_CONTROL_PLANE_FINALIZER = "azureasomanagedcontrolplane.infrastructure.cluster.x-k8s.io"
POOL_FINALIZER = "azurecluster.infrastructure.cluster.x-k8s.io"
"""CAPZ uses this name on pools, although it says azurecluster."""
AZURE_CLUSTER_FINALIZER = POOL_FINALIZER
AZURE_MACHINE_FINALIZER = "azuremachine.infrastructure.cluster.x-k8s.io"
AZURE_MACHINE_POOL_FINALIZER = MACHINE_POOL_FINALIZER
POOL_MACHINE_FINALIZER = "azuremachinepoolmachine.infrastructure.cluster.x-k8s.io"
SECRET_FINALIZER = "aksflow.io/in-use"


def capz_owned_tag(cluster_name: str) -> str:
    return f"{CAPZ_TAG_PREFIX}cluster_{cluster_name}"


def kubeconfig_secret(cluster_name: str) -> str:
    return f"{cluster_name}-kubeconfig"


def user_kubeconfig_secret(cluster_name: str) -> str:
    return f"{cluster_name}-kubeconfig-user"


def ca_secret(cluster_name: str) -> str:
    return f"{cluster_name}-ca"


def oidc_config_map(cluster_name: str) -> str:
    """The ConfigMap that holds the cluster's OIDC issuer, under OIDC_ISSUER_KEY."""
    return f"{cluster_name}-aso-oidc-issuer-profile"


def is_reserved_tag(key: str) -> bool:
    """Whether the tag records ownership, so that a manifest may not set it."""
    return key.lower().startswith(("aksflow-", f"{CAPZ_TAG_PREFIX}cluster_"))


def region_name(location: str) -> str:
    """A region's ARM name, such as eastus for East US."""
    return location.replace(" ", "").lower()
