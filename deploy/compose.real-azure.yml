# Points the compose stack at a real subscription. THIS COSTS MONEY: clusters keep running in Azure
# after `docker compose down`, until their objects are deleted. See docs/how-to/real-azure.md.
#
#   docker compose -f docker-compose.yml -f deploy/compose.real-azure.yml up --build --wait

# A separate project, so that manifests applied to the simulator are never created in Azure.
name: aksflow-real

x-real: &real
  environment: &environment
    AKSFLOW_LOCAL_AZURE: real
    AZURE_SUBSCRIPTION_ID: ${AZURE_SUBSCRIPTION_ID:?set it to the subscription to bill. Real clusters cost money}

x-principal: &principal
  environment:
    <<: *environment
    AZURE_TENANT_ID: ${AZURE_TENANT_ID:?set it to the tenant ID of a service principal}
    AZURE_CLIENT_ID: ${AZURE_CLIENT_ID:?set it to the client ID of a service principal}
    AZURE_CLIENT_SECRET: ${AZURE_CLIENT_SECRET:?containers need a service principal, as they cannot use az login}

services:
  bootstrap: *real
  etcd: *real
  bridge: *real
  kubectl: *real
  aksflow: *principal
  install:
    command: [install, .aksflow/compose-real/kubeconfig]
  simulator:
    profiles: [never]
  worker:
    <<: *principal
    depends_on:
      simulator: {condition: service_healthy, required: false}
