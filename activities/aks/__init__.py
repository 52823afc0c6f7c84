"""AKS-specific activities: nodes, kubeconfigs, roles and regional capabilities."""
