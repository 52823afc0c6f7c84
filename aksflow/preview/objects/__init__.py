"""Computes the objects that Kubernetes would have after an apply, a prune or a deletion."""
