"""Keeps the Python names of earlier releases working. Nothing in aksflow itself uses them.

`names.toml` maps each old name to today's. Importing this package installs an import hook that
applies the table, and each top-level package imports it first.
"""

import sys

from aksflow.legacy.importer import LegacyFinder
from aksflow.legacy.table import load

sys.meta_path.insert(0, LegacyFinder(load()))
