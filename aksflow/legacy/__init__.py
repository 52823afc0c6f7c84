"""Keeps the Python names of earlier releases working. Nothing in aksflow itself uses them.

`names.toml` maps each old name to today's. Importing this package installs an import hook that
applies the table, and each top-level package imports it first.
"""

import sys

from aksflow.legacy.importer import LegacyFinder
from aksflow.legacy.table import load

# Temporal's sandbox imports this again for each workflow run, with a new copy of the class.
if not any(type(finder).__module__ == LegacyFinder.__module__ for finder in sys.meta_path):
    sys.meta_path.insert(0, LegacyFinder(load()))
