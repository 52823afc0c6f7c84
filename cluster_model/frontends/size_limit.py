"""Limits the size of a desired state, so that it fits in a payload along with Azure's copy."""

import json
import math

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired, Embedded, Part, Problem
from cluster_model.resources.live import prop

MAX_BYTES = 512 * 1024


def enforce_size_limit(desired: Desired) -> Desired:
    """Rejects the largest parts until the rest fit. They keep their addresses, for deletion."""
    control_plane, pools = desired.primary, dict(desired.pools)
    fields = control_plane.fields
    embedded = [each.resource for each in control_plane.embedded if each.resource]
    sizes = {uid: _size(pool.resource) for uid, pool in pools.items() if pool.resource}
    sizes[desired.key.uid] = sum(map(_size, [*control_plane.resources, *embedded]))
    total = remaining = sum(sizes.values())
    for uid in sorted(sizes, key=lambda uid: (-sizes[uid], uid)):
        if remaining <= MAX_BYTES:
            break
        remaining -= sizes[uid]
        if (pool := pools.get(uid)) and pool.resource:
            subject = f"{fields.pool_kind} {pool.object_name}"
            problems = _too_large(pool, subject, sizes[uid], total)
            pools[uid] = pool.model_copy(
                update={"problems": problems, "resource": _emptied(pool.resource)}
            )
        else:
            subject = f"{fields.control_plane_kind} {desired.key.name}"
            problems = _too_large(control_plane, subject, sizes[uid], total)
            update = {
                "problems": problems,
                "resources": tuple(map(_emptied, control_plane.resources)),
                "embedded": tuple(_rejected(each, problems[0]) for each in control_plane.embedded),
            }
            control_plane = control_plane.model_copy(update=update)
    return desired.model_copy(update={"primary": control_plane, "pools": pools})


def _size(resource: Resource) -> int:
    layers = [resource.body, resource.defaults, resource.initial]
    return len(json.dumps(layers, separators=(",", ":")))


def _emptied(resource: Resource) -> Resource:
    mode = prop(resource.body, "mode")
    body = {"properties": {"mode": mode}} if mode else {}
    return resource.model_copy(update={"body": body, "defaults": {}, "initial": {}, "omitted": ()})


def _rejected(each: Embedded, problem: Problem) -> Embedded:
    resource = _emptied(each.resource) if each.resource else None
    return each.model_copy(update={"resource": resource, "problems": (problem,)})


def _too_large(part: Part, subject: str, size: int, total: int) -> tuple[Problem, ...]:
    message = (
        f"{subject}: the settings of this cluster and its pools total {_kib(total)}, and the "
        f"limit is {_kib(MAX_BYTES)}. This object is among the largest, at {_kib(size)}. Shorten "
        "its overlay, patches, labels or extension settings, or another object's."
    )
    return (Problem(reason="SpecTooLarge", message=message), *part.problems)


def _kib(size: int) -> str:
    return f"{math.ceil(size / 1024)} KiB"
