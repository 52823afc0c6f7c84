# Flux Kustomizations for change policies and clusters. See docs/how-to/gitops.md.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: policies
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./policies
  prune: false # Deleting a policy releases every step that it holds.
  wait: true
  healthCheckExprs:
    # A halted policy counts as ready, or Flux would not apply the fix for the failed cluster.
    - apiVersion: aksflow.io/v1alpha1
      kind: ChangePolicy
      failed: status.phase == 'Invalid'
      current: status.phase != 'Invalid'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: clusters
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./clusters
  dependsOn: [{name: policies}]
  prune: true
  deletionPolicy: Orphan # Deleting this Kustomization deletes no cluster.
  wait: true
  timeout: 30m
  healthCheckExprs:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureManagedControlPlane
      failed: &failed status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
      # Ready, or waiting for a policy, a resume or a start, which may take days.
      current: &current >-
        status.conditions.filter(c,
          c.type == 'Ready' && c.status != 'True' || c.type == 'Reconciling' && c.status == 'True'
        ).all(c, c.reason in [
          'WaitingForApproval', 'WaitingForWindow', 'WaitingForStage', 'WaitingForSlot',
          'RolloutHalted', 'Paused', 'PausedBeforeStart', 'Stopped'
        ])
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureManagedMachinePool
      failed: *failed
      current: *current
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedControlPlane
      failed: *failed
      current: *current
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedCluster
      failed: *failed
      current: *current
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedMachinePool
      failed: *failed
      current: *current
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureCluster
      failed: *failed
      current: *current
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachine
      failed: *failed
      current: *current
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachinePool
      failed: *failed
      current: *current
    - apiVersion: aksflow.io/v1alpha1
      kind: ClusterOperation
      failed: *failed
      current: *current
    # Remove these two beside core Cluster API, which self-managed clusters need.
    - apiVersion: cluster.x-k8s.io/v1beta2
      kind: Cluster
      failed: *failed
      current: *current
    - apiVersion: cluster.x-k8s.io/v1beta2
      kind: MachinePool
      failed: *failed
      current: *current
  # Only for manifests that have these fields. It needs kustomize-controller 1.9.
  ignore:
    - target: {kind: Cluster|AzureManagedCluster|AzureASOManagedCluster|AzureManagedControlPlane}
      paths: [/spec/controlPlaneEndpoint]
    - target: {kind: MachinePool|AzureManagedMachinePool|AzureASOManagedMachinePool}
      paths: [/spec/providerIDList]
    - target: {kind: AzureCluster}
      paths: [/spec/controlPlaneEndpoint]
    - target: {kind: AzureMachine}
      paths: [/spec/providerID]
    - target: {kind: AzureMachinePool}
      paths: [/spec/providerID, /spec/providerIDList]
    - target: {kind: MachinePool, name: demo-apps} # Name only the autoscaled pools.
      paths: [/spec/replicas]
