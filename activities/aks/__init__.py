"""Activities that are particular to AKS: nodes, kubeconfigs, roles and regional capabilities."""
