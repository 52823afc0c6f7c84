"""Assembles each pool's part, for any front end. An invalid pool does not affect the others."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from cluster_model import names
from cluster_model.api import ApiKind, Violation, values
from cluster_model.api.arm import Bodies
from cluster_model.api.pool import MAX_NODES
from cluster_model.contract.desired import Pool, Problem
from cluster_model.frontends import annotations, capi, metadata, parts, topology
from cluster_model.frontends.capi import Role
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.resources.limits import MAX_POOLS
from cluster_model.resources.live import is_above_zero, prop
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_ANNOTATIONS = (names.DELETION_POLICY_ANNOTATION, names.DELETE_NOW_ANNOTATION)
_VERSION = ("spec", "template", "spec", "version")


@dataclass(frozen=True)
class Declared:
    """What a pool object says by itself, before its MachinePool's count and version are added."""

    name: str
    """Its name in Azure. Empty if that is not known."""
    ref: Ref | None
    bodies: Bodies
    problems: list[Problem]
    version: str = ""
    """Used if the MachinePool has none."""
    rotate: bool = False
    drain_policy: str | None = None
    orphan: bool = False
    adopt: bool = False
    extras: Json = field(default_factory=dict)
    """Further fields of its `Resource`."""


@dataclass(frozen=True)
class PoolApi:
    """How a front end's pool objects are read."""

    kind: ApiKind
    name_field: str
    """The field that holds the pool's name in Azure."""
    system_mode: str
    """What makes a pool a System pool, for a message."""
    is_system: Callable[[Json], bool]
    replicas_manager: str = capi.REPLICAS_MANAGER

    def named_by(self, machine_pool: Json) -> str:
        link = capi.reference(machine_pool, Role.POOL, self.kind)
        return link.name if link and not link.unsupported else ""

    def is_counted_elsewhere(self, bodies: Bodies, machine_pool: Json | None) -> bool:
        """Whether an autoscaler, AKS's or another, decides the count."""
        return bool(prop(bodies.body, "enableAutoScaling")) or (
            machine_pool is not None
            and capi.replicas_managed_externally(machine_pool, self.replicas_manager)
        )


def assemble(
    objects: ClusterObjects, api: PoolApi, declare: Callable[[Json, Json | None], Declared]
) -> dict[str, Pool]:
    """Each pool's part, by UID. `declare` reads a pool object, given its MachinePool."""
    machine_pools = defaultdict(list)
    for machine_pool in sorted(objects.machine_pools, key=_precedence):
        machine_pools[api.named_by(machine_pool)].append(machine_pool)

    pools: dict[str, Pool] = {}
    claimed_by: dict[str, str] = {}
    for obj in in_order(objects):
        name = metadata.name_of(obj)
        owners = machine_pools[name] if name else []
        declared = declare(obj, next(iter(owners), None))
        pool, subject = _pool(obj, owners, objects, api, declared), f"{api.kind.name} {name}"
        if declared.name in claimed_by:
            message = (
                f"{subject}: the pool {declared.name} belongs to {api.kind.name} "
                f"{claimed_by[declared.name]}. Set {api.name_field} to another name, or delete "
                "that object to hand its pool over to this one."
            )
            pool = _with_problem(pool, "DuplicatePoolName", message)
            pool = pool.model_copy(update={"resource": None})
        elif declared.name:
            claimed_by[declared.name] = name
            if len(claimed_by) > MAX_POOLS:
                message = f"{subject}: AKS allows {MAX_POOLS} pools in a cluster. Remove one."
                pool = _with_problem(pool, "TooManyPools", message)
        pools[metadata.uid_of(obj)] = pool
    return pools


def in_order(objects: ClusterObjects) -> list[Json]:
    """The pool objects. A terminating one comes last, so that its replacement takes the pool."""
    unique = {metadata.uid_of(obj): obj for obj in objects.pools}
    return sorted(unique.values(), key=lambda obj: (metadata.is_deleting(obj), _precedence(obj)))


def missing_system_pool(objects: ClusterObjects, api: PoolApi, cluster_name: str) -> Problem | None:
    if any(map(api.is_system, objects.pools)):
        return None
    present = {"", *map(metadata.name_of, objects.pools)}
    dangling = ", ".join(sorted(set(map(api.named_by, objects.machine_pools)) - present)[:5])
    message = (
        f"Cluster {cluster_name} has no System pool. Add a MachinePool whose {api.kind.name} has "
        f"{api.system_mode}."
    )
    if topology.is_generated(objects.control_plane):
        message = topology.missing_system_pool(cluster_name, api.system_mode)
    if dangling:
        message += f" These are named by MachinePools but do not exist: {dangling}."
    return Problem(reason="NoSystemPool", message=message, awaited=True)


def version_of(machine_pool: Json | None) -> str:
    """The MachinePool's version, without its leading v. Empty if it has no valid one."""
    version = metadata.text(machine_pool, *_VERSION)
    return version.removeprefix("v") if values.VERSION.accepts(version) else ""


def _precedence(obj: Json) -> tuple[bool, str, str]:
    """A sort key. An object whose pool exists comes first, so an older one cannot take its name."""
    created = metadata.text(obj, "metadata", "creationTimestamp")
    return not metadata.text(obj, "status", "resourceID"), created, metadata.name_of(obj)


def _with_problem(pool: Pool, reason: str, message: str) -> Pool:
    problem = Problem(reason=reason, message=message)
    return pool.model_copy(update={"problems": (problem, *pool.problems)})


def _pool(
    obj: Json, owners: list[Json], objects: ClusterObjects, api: PoolApi, declared: Declared
) -> Pool:
    name, machine_pool, bodies = metadata.name_of(obj), next(iter(owners), None), declared.bodies
    subject = f"{api.kind.name} {name}"
    counted_elsewhere = api.is_counted_elsewhere(bodies, machine_pool)
    problems = [
        *declared.problems,
        *_owner_problems(subject, owners, bodies, checks_count=not counted_elsewhere),
        *parts.invalid(subject, _annotation_violations(obj, objects.control_plane)),
    ]
    _put_count(bodies, machine_pool, counted_elsewhere=counted_elsewhere)
    _put_surge(bodies)
    if prop(bodies.body, "scaleSetPriority") != "Spot":
        bodies.body["properties"].pop("spotMaxPrice", None)  # Azure keeps none for regular VMs.

    keeps = bool(annotations.preventing_deletion(obj))
    return Pool(
        sources=parts.sources(obj, machine_pool, objects.control_plane),
        problems=tuple(problems),
        version=version_of(machine_pool) or declared.version or None,
        paused=metadata.is_paused(obj) or metadata.is_paused(machine_pool),
        deleting=metadata.is_deleting(obj),
        unverified=parts.is_unverified(objects, obj, machine_pool),
        orphan=keeps or declared.orphan or _has_new_machine_pool(obj, owners),
        delete_now=metadata.annotation(obj, names.DELETE_NOW_ANNOTATION) == "true",
        deleted_at=metadata.deleted_at(obj),
        missing_pools=_missing_pools(objects, api) if metadata.is_deleting(obj) else (),
        object_name=name,
        resource=parts.resource(declared.ref, bodies, **declared.extras) if declared.ref else None,
        rotate=declared.rotate,
        adopt_existing=declared.adopt,
        drain_optional=declared.drain_policy == "BestEffort",
        drain_required=declared.drain_policy == "Required",
    )


def _annotation_violations(obj: Json, control_plane: Json) -> list[Violation]:
    found = annotations.violations(obj, _ANNOTATIONS)
    if annotations.is_protected(obj) and not annotations.is_protected(control_plane):
        message = (
            "is not read on a pool; remove it, and protect the control plane or keep this pool "
            f"with {names.DELETION_POLICY_ANNOTATION}: Orphan"
        )
        found.append(Violation(annotations.field(names.DELETION_PROTECTION_ANNOTATION), message))
    return found


def _has_new_machine_pool(obj: Json, machine_pools: list[Json]) -> bool:
    """Whether a MachinePool that names this object was created after its deletion began.

    This happens when a MachinePool is renamed by pruning first, which cascades to this object.
    """
    created, deleted = (
        metadata.text(obj, "metadata", f"{t}Timestamp") for t in ("creation", "deletion")
    )
    times = (
        metadata.text(machine_pool, "metadata", "creationTimestamp")
        for machine_pool in machine_pools
        if not metadata.is_deleting(machine_pool)
    )
    return bool(deleted) and any(time > created and time >= deleted for time in times)


def _missing_pools(objects: ClusterObjects, api: PoolApi) -> tuple[str, ...]:
    """Pools that MachinePools refer to but that never existed, as when apply rejected them."""
    named = {
        api.named_by(machine_pool)
        for machine_pool in objects.machine_pools
        if not metadata.is_deleting(machine_pool)
        and not dig(machine_pool, "status", "infrastructureReady")
        and not dig(machine_pool, "status", "initialization", "infrastructureProvisioned")
    }
    return tuple(sorted(named - {"", *map(metadata.name_of, objects.pools)}))


def _put_surge(bodies: Bodies) -> None:
    """Turns AKS's default surge off for a pool that takes nodes away instead, as AKS requires."""
    settings = dig(bodies.body, "properties", "upgradeSettings")
    if is_above_zero(dig(settings, "maxUnavailable")):
        settings.setdefault("maxSurge", "0")


def _put_count(bodies: Bodies, machine_pool: Json | None, *, counted_elsewhere: bool) -> None:
    properties = bodies.body.setdefault("properties", {})
    replicas = properties.pop("count", dig(machine_pool, "spec", "replicas"))
    declared = type(replicas) is int
    count = replicas if declared else 1
    if counted_elsewhere:
        low = properties.get("minCount", _fewest_nodes(bodies))
        count = max(low, min(count, properties.get("maxCount", MAX_NODES)))
    bodies.put(
        "body" if declared and not counted_elsewhere else "initial", "properties.count", count
    )


def _mode(bodies: Bodies) -> str:
    return str(prop(bodies.merged(), "mode") or "User")


def _fewest_nodes(bodies: Bodies) -> int:
    return int(_mode(bodies) == "System")


def _owner_problems(
    subject: str, owners: list[Json], bodies: Bodies, *, checks_count: bool
) -> list[Problem]:
    field = Role.POOL.value
    if not owners:
        message = (
            f"No MachinePool of this cluster names {subject} in {field}. Create one that does."
        )
        return [Problem(reason="MachinePoolNotFound", message=message, awaited=True)]
    machine_pool, *others = owners
    owner = f"MachinePool {metadata.name_of(machine_pool)}"
    errors = [
        f"{owner} and MachinePool {metadata.name_of(other)} both name {subject} in {field}. "
        "Give each its own."
        for other in others[:1]
    ]
    if dig(machine_pool, *_VERSION) and not version_of(machine_pool):
        errors.append(f"{owner}: {'.'.join(_VERSION)} {values.VERSION.message}.")
    replicas, minimum = dig(machine_pool, "spec", "replicas"), _fewest_nodes(bodies)
    is_valid = replicas is None or (type(replicas) is int and minimum <= replicas <= MAX_NODES)
    if checks_count and not is_valid:
        errors.append(
            f"{owner}: spec.replicas must be from {minimum} to {MAX_NODES} for a "
            f"{_mode(bodies)} pool."
        )
    return [Problem(reason="InvalidSpec", message=error) for error in errors]
