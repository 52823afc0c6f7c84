"""Plans an AzureCluster. Start with `runbook`."""
