"""The Temporal workflow that reconciles one cluster. It is deterministic, and does no I/O."""

import aksflow.legacy  # noqa: F401
