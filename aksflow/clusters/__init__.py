"""Inspects running clusters, and pauses, resumes, retries or aborts their work."""
