"""An HTTPS stand-in for Azure Resource Manager, Entra and AKS clusters. See docs/simulator.md."""

import aksflow.legacy  # noqa: F401
