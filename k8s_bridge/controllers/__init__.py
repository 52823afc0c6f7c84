"""Reconcilers. They read the cache, write to Kubernetes and signal workflows."""
