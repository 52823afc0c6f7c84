"""The command line and the local stack."""

import aksflow.legacy  # noqa: F401
