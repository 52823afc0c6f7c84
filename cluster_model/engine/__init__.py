"""The reconcile engine. It schedules, retries and guards the steps that a runbook asks for."""
