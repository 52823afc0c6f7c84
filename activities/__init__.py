"""Side effects on Azure, on Secrets and on workload clusters."""

import aksflow.legacy  # noqa: F401
