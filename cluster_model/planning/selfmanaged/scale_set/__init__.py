"""Plans an AzureMachinePool. Start with `runbook`."""
