"""Holds a workflow's facts, and packs them while it sleeps, as most of a fleet does at any time."""

import base64
import zlib

from cluster_model.engine.state.cluster_state import ClusterState


class StateStore:
    def __init__(self, held: ClusterState | str) -> None:
        """From facts, or from what `pack` has returned."""
        self._held = held

    @property
    def state(self) -> ClusterState:
        """Not to be kept across a `pack`."""
        if isinstance(self._held, str):
            self._held = ClusterState.model_validate_json(
                zlib.decompress(base64.b64decode(self._held))
            )
        return self._held

    def pack(self) -> str:
        """Only while no step is running, since those are left out."""
        text = self.state.model_dump_json(exclude_defaults=True)
        self._held = base64.b64encode(zlib.compress(text.encode(), level=1)).decode()
        return self._held
