"""Holds a workflow's facts, and packs them while it sleeps, as most of a fleet does at any time."""

import zlib

from cluster_model.facts import Facts


class Memory:
    def __init__(self, facts: Facts) -> None:
        self._held: Facts | bytes = facts

    @property
    def facts(self) -> Facts:
        """Not to be kept across a `pack`."""
        if isinstance(self._held, bytes):
            self._held = Facts.model_validate_json(zlib.decompress(self._held))
        return self._held

    def pack(self) -> None:
        """To about a thirtieth of the size. Only while no step is running: those are left out."""
        text = self.facts.model_dump_json(exclude_defaults=True)
        self._held = zlib.compress(text.encode(), level=1)
