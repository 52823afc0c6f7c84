"""The AKS runbook and its phases. Start with `runbook`."""
