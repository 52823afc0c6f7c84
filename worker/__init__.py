"""The worker process: runs the workflows and the Azure activities."""

import aksflow.legacy  # noqa: F401
