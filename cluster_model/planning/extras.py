"""What follows the cluster: private endpoints, the fleet member, extensions, maintenance."""

from datetime import timedelta

from cluster_model import conditions, diff, live, traits
from cluster_model.desired import Resource
from cluster_model.diff import Change
from cluster_model.ledger import PENDING
from cluster_model.paths import to_id
from cluster_model.planning import ownership, reading, resources
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind, Ref
from cluster_model.verdicts import Verdict, busy, done, stalled, worst
from cluster_model.wire import Json

_SCARCE_READS = (Kind.MAINTENANCE, Kind.FLEET_MEMBER)
"""Reading these draws on a budget that the whole subscription shares."""
_CHECKS_PER_SCARCE_READ = 288


def converge(d: Draft, cluster: Ref) -> None:
    for kind, condition in conditions.OF_EXTRAS.items():
        declared = {resource.ref.key: resource for resource in d.spec.of_kind(kind)}
        verdicts = [_converge(d, resource, cluster) for resource in declared.values()]
        verdicts += [remove(d, ref, cluster) for ref in d.recorded(kind) if ref.key not in declared]
        d.plan.parts[condition] = worst(verdicts, done("NoneDeclared"))


def remove(d: Draft, ref: Ref, cluster: Ref) -> Verdict:
    """Delete one that the ledger lists, if Azure agrees that it is ours."""
    if waiting := reading.read(d, [ref], _lane(ref)) or d.follow(ref):
        return waiting
    if d.body(ref) is not None and _is_ours(d, ref, cluster):
        return _held(d, ref, cluster) or d.delete(ref)
    if not d.is_fresh(ref):
        return busy("ReadingAzure", f"Reading {ref} from Azure")
    d.forget(ref)
    return done()


def _converge(d: Draft, resource: Resource, cluster: Ref) -> Verdict:
    ref = resource.ref
    if waiting := reading.read(d, [ref], _lane(ref)) or d.follow(ref):
        return waiting
    slower = _CHECKS_PER_SCARCE_READ if ref.kind in _SCARCE_READS else 1
    reading.check(d, [ref], d.drift_check_seconds * slower, _lane(ref))
    body = d.body(ref)
    if ref.kind is Kind.PRIVATE_ENDPOINT:
        resource = ownership.stamped(d, resource)
    if ref.kind is Kind.MAINTENANCE and not _is_ahead(d, resource.body):
        undated = diff.put(resource.body, traits.START_DATE, None)
        resource = resource.model_copy(update={"body": undated})
    if body is None:
        return _held(d, ref, cluster) or resources.missing(d, ref) or resources.create(d, resource)
    if not _is_ours(d, ref, cluster) and not _may_adopt(d, ref):
        fix = "Give ours another name."
        if ref.kind is Kind.FLEET_MEMBER:  # Apply refuses a change of its name.
            fix = "Remove `fleetsMember`, then add it again with another `name`."
        return stalled(
            "OwnershipConflict",
            f"The {ref} in resource group {ref.group} exists and is not this cluster's, so it is "
            f"left alone. {fix}",
        )
    compare = _window_differences if ref.kind is Kind.MAINTENANCE else resources.differences
    changes = compare(d, resource, body)
    return (
        resources.verdict_without_write(d, ref, changes)
        or _held(d, ref, cluster)
        or resources.update(d, resource, changes)
    )


def _is_ahead(d: Draft, window: Json) -> bool:
    """Whether the start date has yet to come, in the window's own time zone.

    Azure refuses a date that has passed, and takes no date to mean today.
    """
    offset = str(live.prop(window, "maintenanceWindow", "utcOffset") or "+00:00")
    hours, _, minutes = offset[1:].partition(":")
    shift = timedelta(hours=int(hours), minutes=int(minutes))
    today = (d.now - shift if offset.startswith("-") else d.now + shift).date()
    return str(diff.lookup(window, traits.START_DATE) or "") > today.isoformat()


def _window_differences(d: Draft, window: Resource, body: Json) -> list[Change]:
    """Azure always shows a start date, so one of ours needs taking back only while it is ahead."""
    ref, field = window.ref, to_id(traits.START_DATE)
    applied = dict(d.entry(ref).applied)
    if diff.lookup(window.body, traits.START_DATE) or applied.pop(field, None) is None:
        return resources.differences(d, window, body)
    d.record(ref, applied=applied)
    changes = resources.differences(d, window, body)
    if not _is_ahead(d, body):
        return changes
    d.record(ref, applied={**d.entry(ref).applied, field: PENDING})
    return [*changes, Change(traits.START_DATE, None, diff.lookup(body, traits.START_DATE))]


def _is_ours(d: Draft, ref: Ref, cluster: Ref) -> bool:
    if ref.kind is Kind.PRIVATE_ENDPOINT:
        return ownership.is_ours(d, ref)
    if ref.kind is Kind.FLEET_MEMBER:
        return str(live.prop(d.body(ref), "clusterResourceId")).lower() == cluster.key
    return ref.parent.key == cluster.key


def _may_adopt(d: Draft, ref: Ref) -> bool:
    unowned = ref.kind is Kind.PRIVATE_ENDPOINT and not live.owner(ref, d.body(ref))
    return unowned and d.spec.adopt_existing


def _held(d: Draft, ref: Ref, cluster: Ref) -> Verdict | None:
    if d.spec.deleting:
        return None
    body = d.body(cluster)
    if d.is_changing(cluster) or live.is_stopped(body) or not live.has_succeeded(body):
        return busy("WaitingForControlPlane", f"The {ref} waits for {cluster}")
    return None


def _lane(ref: Ref) -> str:
    return f"{reading.MAIN_LANE}:{ref.key}"
