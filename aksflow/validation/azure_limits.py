"""Checks a declared cluster against Azure's limits and rules, and finds the field for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from aksflow.inventory import Key, key_of
from aksflow.manifests import entry_inputs
from cluster_model.arm import bodies
from cluster_model.contract.desired import Desired, Problem
from cluster_model.engine.planner import limit_checks
from cluster_model.frontends.entries import catalog
from cluster_model.frontends.entries.entry import Entry, first_of_kind
from cluster_model.frontends.entries.translation import spec_field
from cluster_model.frontends.metadata import name_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.planning.aks.modes import system_first
from cluster_model.planning.aks.preflight import combinations
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json


@dataclass(frozen=True)
class BrokenRule:
    key: Key
    """The key of the object that declares the resource."""
    field: str
    message: str
    enforced: bool


def in_cluster(objects: ClusterObjects, desired: Desired) -> Iterator[BrokenRule]:
    """The limits that the cluster exceeds, once each even if several resources share a field."""
    fields, declared, seen = desired.primary.fields, _declarations(objects, desired), set()
    for breach in (*limit_checks.in_declared(desired), *limit_checks.in_entries(desired)):
        obj, entry = declared.get(breach.ref, (objects.control_plane, None))
        field = f"spec.{getattr(fields, breach.setting, '').removeprefix('spec.')}".rstrip(".")
        if entry:
            field = f"{entry.path}.{_in_spec(breach.excess.path, field)}"
        if (cause := (key_of(obj), field, breach.excess.path)) not in seen:
            seen.add(cause)
            yield BrokenRule(key_of(obj), field, breach.message(fields), breach.limit.enforced)


def incompatible(objects: ClusterObjects, desired: Desired) -> Iterator[BrokenRule]:
    """The settings of the cluster's and pools' entries that AKS refuses together."""
    spec = desired.primary
    if not (spec.cluster and spec.cluster_entry) or spec.problems or spec.is_read_only:
        return
    declared, seen = _declarations(objects, desired), list[Problem]()
    body = bodies.for_creation(spec.cluster)
    settings = combinations.Settings(body, {}, {}, spec.fields, spec.preview)
    usable = (pool.resource for pool in desired.pools.values() if not pool.problems)
    pools = sorted((each for each in usable if each and not each.read_only), key=system_first)
    for resource in (spec.cluster, *pools):
        if resource is not spec.cluster:
            settings = settings.with_pool(resource.ref.name, bodies.for_creation(resource))
        obj, entry = declared[resource.ref]
        assert entry is not None
        for problem in [each for each in combinations.problems(settings) if each not in seen]:
            seen.append(problem)
            yield BrokenRule(key_of(obj), f"{entry.path}.spec", problem.message, enforced=True)


def _in_spec(path: tuple[str, ...], setting: str) -> str:
    """The field of an entry. A limit on a name, or on several pools, has no path in the body."""
    return spec_field(path) if path[:1] in (("properties",), ("tags",)) else setting


def _declarations(
    objects: ClusterObjects, desired: Desired
) -> dict[Ref, tuple[Json, Entry | None]]:
    """The object that declares each resource, and the entry if one does."""
    pools = {name_of(obj): obj for obj in objects.pools}
    entries = {(name_of(e.holder), e.title): e for e in entry_inputs.entries(objects)}
    found: dict[Ref, tuple[Json, Entry | None]] = {}
    for cluster in desired.primary.of_kind(Kind.CLUSTER):
        obj = objects.control_plane
        found[cluster.ref] = obj, first_of_kind(obj, catalog.CLUSTER)
    for pool in desired.pools.values():
        if pool.resource:
            obj = pools[pool.object_name]
            found[pool.resource.ref] = obj, first_of_kind(obj, catalog.POOL)
    for each in desired.primary.embedded:
        if each.resource:
            entry = entries[each.holder.name, each.name]
            found[each.resource.ref] = entry.holder, entry
    return found
