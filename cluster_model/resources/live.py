"""Reading ARM bodies: state, ETags and children. The same answers serve planner and activities."""

from typing import Any

from cluster_model.names import OWNER_TAG
from cluster_model.nested import dig
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, Wire, digest

_AT_REST = {"succeeded", "failed", "canceled", "cancelled"}


class Reading(Wire):
    ref: Ref
    body: Json | None = None
    """None only after a definite 404, or when the parent's body shows no such child."""


def prop(body: Json | None, *path: str) -> Any:
    return dig(body, "properties", *path)


def tags(ref: Ref, body: Json | None) -> dict[str, str]:
    """With keys in lower case, as Azure compares them."""
    found = prop(body, "tags") if ref.kind is Kind.POOL else dig(body, "tags")
    return {key.lower(): value for key, value in (found or {}).items()}


def owner(ref: Ref, body: Json | None) -> str:
    return tags(ref, body).get(OWNER_TAG, "")


def state(body: Json | None) -> str:
    """The provisioning state. A type that has none is done as soon as it exists."""
    return str(prop(body, "provisioningState") or "Succeeded")


def is_busy(body: Json | None) -> bool:
    """The set of states is open, so anything that is not known to be over is still running."""
    return body is not None and state(body).lower() not in _AT_REST


def has_succeeded(body: Json | None) -> bool:
    return body is not None and state(body).lower() == "succeeded"


def has_failed(body: Json | None) -> bool:
    return body is not None and not is_busy(body) and not has_succeeded(body)


def is_stopped(body: Json | None) -> bool:
    return str(prop(body, "powerState", "code")).lower() == "stopped"


def is_being_deleted(body: Json | None) -> bool:
    return state(body).lower() == "deleting"


def is_spot(pool: Json | None) -> bool:
    return str(prop(pool, "scaleSetPriority")).lower() == "spot"


def etag(body: Json | None) -> str | None:
    found = dig(body, "eTag") or dig(body, "etag") or prop(body, "eTag")
    return str(found) if found else None


def fingerprint(body: Json | None) -> str:
    """Differs if the resource has changed. A write goes out only while this is as planned."""
    if body is None:
        return "absent"
    if tag := etag(body):
        # Tags, and a count that an autoscaler moves, change with no new ETag.
        return digest([tag, state(body), _unordered(body.get("tags")), prop(body, "count")])
    own = {**(body.get("properties") or {}), "agentPoolProfiles": None}
    return digest(_unordered({**body, "properties": own}))


def pools_of(cluster: Json | None) -> dict[str, Json]:
    """A cluster's pools by name, each shaped as the pool's own GET would give it."""
    return {
        profile["name"].lower(): {"properties": {k: v for k, v in profile.items() if k != "name"}}
        for profile in prop(cluster, "agentPoolProfiles") or ()
    }


def subnets_of(vnet: Json | None) -> dict[str, Json]:
    return {subnet["name"].lower(): subnet for subnet in prop(vnet, "subnets") or ()}


def _unordered(value: Any) -> Any:
    """Azure returns lists in any order and IDs in any case."""
    if isinstance(value, dict):
        return {key.lower(): _unordered(item) for key, item in value.items()}
    if isinstance(value, list):
        return sorted(digest(_unordered(item)) for item in value)
    return value.lower() if isinstance(value, str) and value.startswith("/") else value
