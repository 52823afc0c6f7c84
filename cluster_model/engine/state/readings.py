"""Filing what was read from Azure: a body for each resource, children apart from their parents."""

from collections.abc import Iterable

from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json


def store(state: ClusterState, readings: Iterable[live.Reading], began: int | None = None) -> None:
    """`began` is the tick at which a read started that other steps may have overtaken."""
    state.tick += 1

    def keep(key: str, body: Json | None, *, listed: bool = False) -> None:
        if began is not None and state.touched.get(key, 0) > began:
            return
        state.bodies[key], state.touched[key] = body, state.tick
        if body is None and listed:
            del state.bodies[key], state.touched[key]

    for reading in readings:
        ref, body = reading.ref, reading.body
        for child, child_body in _children(state, ref, body).items():
            keep(child, child_body, listed=True)
        if body and ref.kind is Kind.CLUSTER:
            properties = dict(body.get("properties") or {})
            properties.pop("agentPoolProfiles", None)
            body = {**body, "properties": properties}
        keep(ref.key, body)


def _children(state: ClusterState, parent: Ref, body: Json | None) -> dict[str, Json | None]:
    if parent.kind is Kind.CLUSTER:
        kind, shown = Kind.POOL, live.pools_of(body)
        if body and not shown:
            return {}  # A cluster always has a pool, so this list proves nothing.
    elif parent.kind is Kind.VNET:
        kind, shown = Kind.SUBNET, live.subnets_of(body)
    else:
        return {}
    known: dict[str, Json | None] = {ref.key: None for ref in state.children(parent, kind)}
    return known | {parent.child(kind, name).key: child for name, child in shown.items()}
