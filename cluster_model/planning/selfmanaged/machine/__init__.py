"""Plans an AzureMachine. Start with `runbook`."""
