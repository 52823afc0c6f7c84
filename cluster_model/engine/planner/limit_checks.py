"""Checks a declared cluster, and each write, against the table of Azure's limits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import Formatter

from cluster_model import names
from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired
from cluster_model.contract.field_names import DEFAULT, FieldNames
from cluster_model.engine.results import Blocker, stalled
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Step
from cluster_model.resources import limits, live
from cluster_model.resources.aks_limit_rules import nodes_now
from cluster_model.resources.limit_rules import Excess, Subject
from cluster_model.resources.limits import Limit
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import OwnedBy, Role
from cluster_model.wire import Json

_MERGED = [limit for limit in limits.LIMITS if limit.merged_on_update]


@dataclass(frozen=True)
class Breach:
    """A resource that would be over a limit."""

    ref: Ref
    limit: Limit
    excess: Excess

    @property
    def setting(self) -> str:
        """The attribute of `FieldNames` that the fix names first. Empty if it names none."""
        return next((name for _, name, _, _ in Formatter().parse(self.excess.fix) if name), "")

    def message(self, fields: FieldNames) -> str:
        fix = self.excess.fix.format_map({name: f"`{value}`" for name, value in fields})
        is_patched = self.ref.type.role in (Role.CLUSTER, Role.POOL) and not self.limit.is_shared
        note = f" If `{fields.overlay}` or a patch sets it, change it there."
        note *= is_patched and self.setting != "overlay" and fields.overlay == DEFAULT.overlay
        return f"The {self.ref} {self.excess.problem}. {fix}.{note}"


def in_declared(desired: Desired) -> Iterator[Breach]:
    """Yields every breach in a new cluster, beginning with those of the managed cluster itself."""
    spec = desired.primary
    if spec.cluster is None:
        return
    usable = (p.resource for p in desired.pools.values() if not p.problems and not p.deleting)
    pools = {pool.ref: _as_created(pool) for pool in usable if pool}
    for resource in sorted(spec.resources, key=lambda each: each.ref.kind is not Kind.CLUSTER):
        body = _as_created(resource)
        subject = Subject(resource.ref, body, body, list(pools.values()))
        yield from (Breach(resource.ref, *each) for each in limits.excesses(subject))
    for ref, body in pools.items():
        yield from (Breach(ref, *each) for each in limits.excesses(Subject(ref, body)))


def in_entries(desired: Desired) -> Iterator[Breach]:
    """Yields every breach in the other resources that valid entries would create."""
    for each in desired.primary.embedded:
        if (resource := each.resource) and not (each.problems or resource.read_only):
            found = limits.excesses(Subject(resource.ref, _as_created(resource)))
            yield from (Breach(resource.ref, *one) for one in found)


def check_new_cluster(state: ClusterState, desired: Desired) -> Blocker:
    """Blocks unless all that is yet to be created, but for single pools, is within limits."""
    breaches = (
        breach
        for breach in in_declared(desired)
        if breach.limit.enforced and breach.ref.kind is not Kind.POOL
        if state.bodies.get(breach.ref.key) is None
    )
    return _stall(breaches, desired)


def check_new_pool(desired: Desired, pool: Resource) -> Blocker:
    """Blocks unless a pool of a new cluster is within its own limits."""
    found = limits.refused(Subject(pool.ref, _as_created(pool)), None)
    return _stall((Breach(pool.ref, *each) for each in found), desired)


def check_write(
    state: ClusterState,
    desired: Desired,
    call: calls.Submit,
    changes: Sequence[Change],
    planned: Sequence[Step],
) -> Blocker:
    """Blocks a write that takes a resource over a limit, or further over one.

    `planned` are the steps that start along with it.
    """
    if call.body is None:
        return None
    ref = call.ref
    declared, refs = _declaration(desired, ref)
    # In a rotation, each pool is a copy of the other, whose settings Azure has accepted.
    current = next(filter(None, (state.bodies.get(each.key) for each in (ref, *refs))), None)
    request = {**(current or {}), **call.body} if call.verb is calls.Verb.TAG else call.body
    if ref.kind is Kind.POOL:
        request = _with_count(request, current)
    after, before = Subject(ref, request), Subject(ref, current) if current else None
    if _may_break_shared_limits(state, after):
        after, before = _with_siblings(state, after, before, planned)
    found = list(limits.refused(after, before))
    if declared and changes and current:
        found += _clashes(declared, changes)
    return _stall((Breach(ref, *each) for each in found), desired)


def _with_count(request: Json, current: Json | None) -> Json:
    """Adds the current count if the request has none, as Azure does for an autoscaled pool."""
    return {
        **request,
        "properties": {"count": live.prop(current, "count"), **request.get("properties", {})},
    }


def _may_break_shared_limits(state: ClusterState, after: Subject) -> bool:
    """Spares most writes a pass over all pools, since one plan may write a hundred of them."""
    if after.ref.kind is not Kind.POOL:
        return after.ref.kind is Kind.CLUSTER
    current = state.bodies.get(after.ref.key)
    return current is None or nodes_now(after.body) > nodes_now(current)


def _with_siblings(
    state: ClusterState, after: Subject, before: Subject | None, planned: Sequence[Step]
) -> tuple[Subject, Subject]:
    """Adds the cluster and all of its pools, as they will be when the writes under way are done."""
    ref = after.ref
    cluster_ref = ref.parent if ref.kind is Kind.POOL else ref
    cluster = state.bodies.get(cluster_ref.key) or {}
    pools = {pool.key: body for pool, body in state.children(cluster_ref, Kind.POOL).items()}
    for call in (step.call for step in (*state.running_steps(), *planned)):
        if isinstance(call, calls.Submit) and call.ref.kind is Kind.POOL and call.body:
            pools[call.ref.key] = _with_count(call.body, pools.get(call.ref.key))
    was = Subject(ref, before.body if before else {}, cluster, list(pools.values()))
    if ref.kind is Kind.CLUSTER:
        pools = pools or live.pools_of(after.body)
        return Subject(ref, after.body, after.body, list(pools.values())), was
    pools[ref.key] = after.body
    return Subject(ref, after.body, cluster, list(pools.values())), was


def _clashes(declared: Resource, changes: Sequence[Change]) -> Iterator[tuple[Limit, Excess]]:
    """Yields the declared entries that clash, where the write would have to choose between them."""
    changed = [tuple(name.lower() for name in change.path) for change in changes]
    for limit, excess in limits.excesses(Subject(declared.ref, declared.body), _MERGED):
        path = tuple(name.lower() for name in excess.path)
        if any(each[: len(path)] == path for each in changed):
            yield limit, excess


def _declaration(desired: Desired, ref: Ref) -> tuple[Resource | None, tuple[Ref, ...]]:
    """Returns the resource that declares `ref`, and the pools that a rotation of it uses."""
    for pool in desired.pools.values() if ref.kind is Kind.POOL else ():
        if ref in pool.refs:
            return pool.resource, pool.refs
    return desired.resources.get(ref.key), ()


def _as_created(resource: Resource) -> Json:
    body = bodies.for_creation(resource)
    is_tagged = resource.ref.type.owned_by is OwnedBy.TAG
    return diff.put(body, ("tags", names.OWNER_TAG), "") if is_tagged else body


def _stall(breaches: Iterable[Breach], desired: Desired) -> Blocker:
    for breach in breaches:
        return stalled(breach.limit.reason, breach.message(desired.primary.fields))
    return None
