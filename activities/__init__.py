"""Side effects on Azure, on Secrets and on workload clusters."""
