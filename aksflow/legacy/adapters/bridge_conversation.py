"""The released constructor of `SignalState`. As a subclass, it cannot load with the members."""

from datetime import datetime
from typing import Any

from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import Key
from k8s_bridge.temporal.signal_state import SignalState
from k8s_bridge.temporal.tuning import Tuning


class Conversation(SignalState):
    def __init__(
        self,
        key: ClusterKey,
        sent: str | None = None,
        unrecorded: bool = False,
        reminded: bool = False,
        missed: bool = False,
        hurried: bool | None = False,
        released: bool = False,
        lost_outputs: frozenset[Key] = frozenset(),
        unanswered_since: dict[tuple[str, str | None], datetime] | None = None,
        **current: Any,
    ) -> None:
        fields: dict[str, Any] = {
            "resent": reminded,
            "released": released,
            "lost_outputs": lost_outputs,
            "unanswered_since": {} if unanswered_since is None else unanswered_since,
            "tuning": Tuning(reset_sticky_queue=missed, prioritized=hurried),
        }
        super().__init__(key, sent, unrecorded, **(fields | current))
