# Argo CD's health checks, and Applications for change policies and clusters. Merge the data into
# your own argocd-cm. See docs/how-to/gitops.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels:
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureManagedControlPlane: &health |
    local waits = {
      WaitingForApproval = true, WaitingForWindow = true, WaitingForStage = true,
      WaitingForSlot = true, RolloutHalted = true,
      Paused = true, PausedBeforeStart = true, Stopped = true,
    }
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation or status.conditions == nil then
      return {status = "Progressing", message = "Waiting for aksflow to report on this spec"}
    end

    local is, of = {}, {}
    for _, condition in ipairs(status.conditions) do
      is[condition.type], of[condition.type] = condition.status == "True", condition
    end
    local function health(name, condition)
      return {status = name, message = condition.message or condition.reason}
    end

    if is.Stalled then return health("Degraded", of.Stalled) end
    if is.Reconciling and not waits[of.Reconciling.reason] then
      return health("Progressing", of.Reconciling)
    end
    if not is.Ready and not waits[of.Ready.reason] then return health("Progressing", of.Ready) end
    if is.Held then return health("Suspended", of.Held) end
    if not is.Ready then return health("Suspended", of.Ready) end
    if is.Reconciling then return health("Suspended", of.Reconciling) end
    return health("Healthy", of.Ready)
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureManagedMachinePool: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureASOManagedControlPlane: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureASOManagedCluster: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureASOManagedMachinePool: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureCluster: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureMachine: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_AzureMachinePool: *health
  resource.customizations.health.aksflow.io_ChangePolicy: *health
  resource.customizations.health.aksflow.io_ClusterOperation: *health
  # Remove these two beside core Cluster API, which self-managed clusters need.
  resource.customizations.health.cluster.x-k8s.io_Cluster: *health
  resource.customizations.health.cluster.x-k8s.io_MachinePool: *health
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: policies
  namespace: argocd
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform/fleet.git", path: policies}
  destination: {name: in-cluster}
  syncPolicy:
    automated: {prune: false, selfHeal: true} # Deleting a policy releases every step that it holds.
---
# With no finalizer, so that deleting it with kubectl deletes no cluster.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: clusters
  namespace: argocd
spec:
  project: default
  source: {repoURL: "https://git.example.com/platform/fleet.git", path: clusters}
  destination: {name: in-cluster}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [RespectIgnoreDifferences=true]
  # Only for manifests that have these fields.
  ignoreDifferences:
    - group: cluster.x-k8s.io
      kind: Cluster
      jsonPointers: [/spec/controlPlaneEndpoint]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureManagedCluster
      jsonPointers: [/spec/controlPlaneEndpoint]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureManagedControlPlane
      jsonPointers: [/spec/controlPlaneEndpoint]
    - group: cluster.x-k8s.io
      kind: MachinePool
      jsonPointers: [/spec/providerIDList]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureManagedMachinePool
      jsonPointers: [/spec/providerIDList]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureASOManagedCluster
      jsonPointers: [/spec/controlPlaneEndpoint]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureASOManagedMachinePool
      jsonPointers: [/spec/providerIDList]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureCluster
      jsonPointers: [/spec/controlPlaneEndpoint]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureMachine
      jsonPointers: [/spec/providerID]
    - group: infrastructure.cluster.x-k8s.io
      kind: AzureMachinePool
      jsonPointers: [/spec/providerID, /spec/providerIDList]
    - group: cluster.x-k8s.io
      kind: MachinePool
      name: demo-apps # One entry for each autoscaled pool.
      jsonPointers: [/spec/replicas]
