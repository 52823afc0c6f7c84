"""The pure core: API types, desired state, diff, plan and status. No I/O."""

import aksflow.legacy  # noqa: F401
