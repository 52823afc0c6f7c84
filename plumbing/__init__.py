"""Code shared by the worker, the bridge and the CLI: settings, clients, logs, health."""

import aksflow.legacy  # noqa: F401
