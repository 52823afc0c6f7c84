"""What the worker, the bridge and the command line all need: settings, clients, logs, health."""

import aksflow.legacy  # noqa: F401
