"""Limits the size of a desired state, so that it fits in a payload along with Azure's copy."""

import json

from cluster_model.api import kinds
from cluster_model.contract.desired import Desired, Part, Problem, Resource
from cluster_model.resources.live import prop

MAX_BYTES = 512 * 1024


def enforce_size_limit(desired: Desired) -> Desired:
    """Rejects the largest parts until the rest fit. They keep their addresses, for deletion."""
    control_plane, pools = desired.control_plane, dict(desired.pools)
    sizes = {uid: _size(pool.resource) for uid, pool in pools.items() if pool.resource}
    sizes[desired.key.uid] = sum(map(_size, control_plane.resources))
    total = remaining = sum(sizes.values())
    for uid in sorted(sizes, key=lambda uid: (-sizes[uid], uid)):
        if remaining <= MAX_BYTES:
            break
        remaining -= sizes[uid]
        if (pool := pools.get(uid)) and pool.resource:
            subject = f"{kinds.POOL.name} {pool.object_name}"
            problems = _too_large(pool, subject, sizes[uid], total)
            pools[uid] = pool.model_copy(
                update={"problems": problems, "resource": _emptied(pool.resource)}
            )
        else:
            subject = f"{kinds.CONTROL_PLANE.name} {desired.key.name}"
            problems = _too_large(control_plane, subject, sizes[uid], total)
            resources = tuple(map(_emptied, control_plane.resources))
            control_plane = control_plane.model_copy(
                update={"problems": problems, "resources": resources}
            )
    return desired.model_copy(update={"control_plane": control_plane, "pools": pools})


def _size(resource: Resource) -> int:
    layers = [resource.body, resource.defaults, resource.initial]
    return len(json.dumps(layers, separators=(",", ":")))


def _emptied(resource: Resource) -> Resource:
    mode = prop(resource.body, "mode")
    return Resource(ref=resource.ref, body={"properties": {"mode": mode}} if mode else {})


def _too_large(part: Part, subject: str, size: int, total: int) -> tuple[Problem, ...]:
    message = (
        f"{subject}: the settings of this cluster and its pools total {_kib(total)}, and the "
        f"limit is {_kib(MAX_BYTES)}. This object is among the largest, at {_kib(size)}. Shorten "
        "its overlay, patches, labels or extension settings, or another object's."
    )
    return (Problem(reason="SpecTooLarge", message=message), *part.problems)


def _kib(size: int) -> str:
    return f"{-(-size // 1024)} KiB"
