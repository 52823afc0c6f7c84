apiVersion: v2
name: aksflow
description: Runs the life of AKS clusters as durable Temporal workflows, from CAPZ manifests.
type: application
version: 0.1.0
appVersion: 0.1.0
# 1.30 added ValidatingAdmissionPolicy, which deletionProtection uses.
kubeVersion: ">=1.30.0-0"
keywords: [aks, azure, cluster-api, temporal]
