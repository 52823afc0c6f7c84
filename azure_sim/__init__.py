"""Simulates Azure Resource Manager, Entra and AKS clusters. See docs/reference/simulator.md."""

import aksflow.legacy  # noqa: F401
