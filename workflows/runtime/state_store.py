"""Holds a workflow's state, compressed while it is idle, as most of a fleet is at any time."""

from cluster_model import wire
from cluster_model.engine.state.cluster_state import ClusterState


class StateStore:
    def __init__(self, stored: ClusterState | str) -> None:
        """Takes a state, or what `pack` has returned."""
        self._stored = stored

    @property
    def state(self) -> ClusterState:
        """The unpacked state. Do not keep it across a call of `pack`."""
        if isinstance(self._stored, str):
            self._stored = wire.unpack(ClusterState, self._stored)
        return self._stored

    def peek(self) -> ClusterState:
        """Returns the state without keeping it unpacked. Do not change the result."""
        return StateStore(self._stored).state

    def pack(self) -> str:
        """Compresses the state. Call it only while no step is running, since those are left out."""
        self._stored = wire.pack(self.state)
        return self._stored
