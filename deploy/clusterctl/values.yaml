# Turns the chart into infrastructure-components.yaml. clusterctl fills in the variables.
image:
  repository: ${AKSFLOW_IMAGE_REPOSITORY}
crds:
  standalone: false
commonLabels:
  cluster.x-k8s.io/provider: infrastructure-aksflow
temporal:
  address: ${AKSFLOW_TEMPORAL_ADDRESS}
  namespace: ${AKSFLOW_TEMPORAL_NAMESPACE:=default}
trustedNamespaces: ["${AKSFLOW_TRUSTED_NAMESPACES:=aksflow-system}"]
worker: &service
  # Further settings, such as TEMPORAL_API_KEY, come from this Secret if it exists.
  envFrom:
    - secretRef: {name: aksflow-settings, optional: true}
bridge: *service
