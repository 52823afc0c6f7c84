"""Runbooks: which steps bring a cluster to its desired state, and in which order."""
