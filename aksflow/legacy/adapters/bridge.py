"""Released functions and class members of the bridge."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cluster_model.contract.desired import ClusterKey
    from cluster_model.frontends.metadata import Key
    from cluster_model.wire import Json
    from k8s_bridge.cluster.scope import ClusterScope
    from k8s_bridge.temporal.client import WorkflowClient
    from k8s_bridge.temporal.signal_state import SignalState


def namespace_of(obj: Json) -> str:
    """Unlike today's, it does not assume the namespace "default"."""
    return str(obj["metadata"].get("namespace", ""))


def key_of(obj: Json) -> Key:
    from cluster_model.frontends import metadata

    return metadata.key_of(obj)._replace(namespace=namespace_of(obj))


async def prioritise(self: WorkflowClient, key: ClusterKey, first: bool) -> bool:
    from k8s_bridge.temporal import tuning

    return await tuning.set_priority(self, key, first)


async def offer_to_any_worker(self: WorkflowClient, key: ClusterKey) -> None:
    from k8s_bridge.temporal import tuning

    await tuning.reset_sticky_queue(self, key)


def should_hurry(self: SignalState, family: ClusterScope, now: datetime) -> bool:
    return self.tuning.should_prioritize(family, self.waits(now))


def _tuning_field(name: str) -> property:
    return property(
        lambda self: getattr(self.tuning, name), lambda self, new: setattr(self.tuning, name, new)
    )


missed = _tuning_field("reset_sticky_queue")
hurried = _tuning_field("prioritized")
