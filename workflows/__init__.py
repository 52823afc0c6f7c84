"""Order and waiting: the cluster workflow. Deterministic, with no I/O."""

import aksflow.legacy  # noqa: F401
