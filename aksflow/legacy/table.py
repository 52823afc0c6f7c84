"""Reads the table of old names. Its format is described at the top of `names.toml`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Renames:
    """What has changed in one module or class."""

    moved_to: str = ""
    names: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    modules: dict[str, Renames]
    """By the module's name in the release."""
    classes: dict[str, dict[str, Renames]]
    """By today's module, then today's class name."""


def load() -> Table:
    table = Table({}, {})
    text = Path(__file__).with_name("names.toml").read_text(encoding="utf-8")
    for key, section in tomllib.loads(text).items():
        module, _, class_name = key.partition(":")
        if class_name:
            table.classes.setdefault(module, {})[class_name] = Renames(**section)
        else:
            table.modules[module] = Renames(**section)
    return table
