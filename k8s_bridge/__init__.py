"""The bridge process: signals workflows from objects, and writes their reports to status."""

import aksflow.legacy  # noqa: F401
