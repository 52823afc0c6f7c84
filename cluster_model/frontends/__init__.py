"""Translates Kubernetes objects into desired state. Only front ends know the fields of a CRD."""
