"""The bridge process: objects become signals, progress becomes status."""

import aksflow.legacy  # noqa: F401
