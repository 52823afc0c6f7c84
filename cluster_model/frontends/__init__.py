"""Translates Kubernetes objects into desired state. Only a front end reads its kinds' specs.

To add one, implement `protocol.Frontend` in a subpackage and list it in `registry.FRONTENDS`.
"""
