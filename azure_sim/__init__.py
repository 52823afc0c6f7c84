"""Simulates Azure Resource Manager, Entra ID and AKS clusters over HTTPS."""

import aksflow.legacy  # noqa: F401
