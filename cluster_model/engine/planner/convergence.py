"""Bringing one resource, of any kind, to its declared state."""

from collections.abc import Sequence

from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change, describe, describe_both
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Resource
from cluster_model.contract.ledger import PENDING, Entry
from cluster_model.contract.report import Drift
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Status, done, stalled
from cluster_model.engine.state import stalls
from cluster_model.engine.steps import Action, attempt
from cluster_model.planning.aks import advice, ownership
from cluster_model.resources import field_rules, live
from cluster_model.resources.paths import Paths, show, to_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, digest

_WRITES_BEFORE_GIVING_UP = 2
_CONFLICT = "FieldConflict"
_TAKES_TAG_PATCH = (Kind.GROUP, Kind.VNET, Kind.CLUSTER)
_GO_WITH_THE_CLUSTER = (Kind.POOL, Kind.EXTENSION, Kind.MAINTENANCE, Kind.FLEET_MEMBER)


def converge(ctx: PlanBuilder, resource: Resource) -> Result:
    """The whole life of a resource that needs no sequencing of its own."""
    if waiting := ctx.await_operation(resource.ref):
        return waiting
    body = ctx.body(resource.ref)
    if body is None:
        return create(ctx, resource)
    changes = differences(ctx, resource, body)
    return result_without_write(ctx, resource.ref, changes) or update(ctx, resource, changes)


def claim(ctx: PlanBuilder, resource: Resource) -> None:
    """Enter in the ledger that we are about to make this, with all of its fields."""
    ref = resource.ref
    if not ctx.entry(ref).made:
        ctx.plan.claimed.add(ref.key)
    if ref.kind is Kind.CLUSTER:
        # In a rebuild, what the old cluster had is still to be made, and has not gone missing.
        for entry in list(ctx.plan.ledger.entries.values()):
            if entry.ref.kind in _GO_WITH_THE_CLUSTER:
                ctx.record(entry.ref, applied=dict.fromkeys(entry.applied, PENDING))
    fields = diff.owned_fields(resource, Entry(ref=ref, made=True))
    ctx.record(ref, made=True, declined=False, applied={to_id(path): PENDING for path in fields})


def create(
    ctx: PlanBuilder, resource: Resource, body: Json | None = None, carries: Sequence[Ref] = ()
) -> Result:
    claim(ctx, resource)
    body = body or bodies.for_creation(resource)
    return ctx.write(resource.ref, Action.CREATE, Verb.PUT, body, also_claims=carries)


def missing(ctx: PlanBuilder, ref: Ref) -> Result | None:
    """For a declared resource that Azure lacks. None if it is to be made, or made again."""
    if all(mark == PENDING for mark in ctx.entry(ref).applied.values()):
        return None
    ctx.plan.drift.append(
        Drift(resource=str(ref), field="state", declared="present", actual="gone")
    )
    if ctx.spec.correct_drift:
        return None
    return Result(
        Status.SUSPENDED,
        "DeletedInAzure",
        f"The {ref} was deleted outside aksflow, and the drift policy is only to report. Set "
        "`driftPolicy: Correct` to have it made again, or remove it from the manifest",
    )


def differences(ctx: PlanBuilder, resource: Resource, body: Json) -> list[Change]:
    """The changes to make. Drift is reported either way, and made good if the policy says so."""
    ref = resource.ref
    comparison = ctx.compare(resource, body, settled=live.has_succeeded(body))
    ctx.record(ref, applied=comparison.applied)
    if comparison.left:
        kept = "; ".join(f"{show(path)} stays {describe(v)}" for path, v in comparison.left[:10])
        message = f"No longer declared for the {ref}: {kept}"
        fixed = field_rules.IMMUTABLE.get(ref.kind, Paths())
        if not any(fixed.covers(path) for path, _ in comparison.left):
            message += ". To change it, declare another value"
        ctx.emit("ValueKept", message)
    changes = [ownership.enforce_owner_tag(change) for change in comparison.changes]
    ctx.plan.drift += [_drift(ref, change) for change in changes if change.drift]
    return [change for change in changes if ctx.spec.correct_drift or not change.drift]


def result_without_write(ctx: PlanBuilder, ref: Ref, changes: Sequence[Change]) -> Result | None:
    """None if a write is called for. Matching fields are not enough: it must have succeeded."""
    if not changes and live.has_succeeded(ctx.body(ref)):
        ctx.plan.converged.add(ref.key)
        if ctx.entry(ref).conflict:
            ctx.record(ref, conflict="")
        return done()
    if fixed := [change for change in changes if change.immutable]:
        frozen = advice.is_frozen(ctx.plan.ledger, ref)
        return stalled(
            "ImmutableFieldDiffers",
            f"Azure cannot change the {ref} in place: {_compared(fixed)}. "
            + advice.for_immutable_fields(ref.kind, fixed, frozen=frozen),
        )
    if changes and _has_given_up(ctx, ref, changes):
        ctx.record(ref, conflict=_conflict_id(ctx, changes))
        return conflict(ref, changes)
    return None


def _has_given_up(ctx: PlanBuilder, ref: Ref, changes: Sequence[Change]) -> bool:
    if ctx.entry(ref).conflict == _conflict_id(ctx, changes):
        return True
    if repeats := ctx.state.repeats.get(ref.key):
        return repeats.attempt == attempt(changes) and repeats.count >= _WRITES_BEFORE_GIVING_UP
    # A ledger that revision 1 saved does not record conflicts, but status does.
    uid, _ = ctx.pool_objects.get(ref.key, (ctx.desired.key.uid, None))
    stall = stalls.current(ctx.state, uid)
    reported = stall is not None and stall.reason == _CONFLICT
    return reported and not ctx.state.saved.serial


def _conflict_id(ctx: PlanBuilder, changes: Sequence[Change]) -> str:
    return digest([attempt(changes), ctx.spec.retry], 8)


def conflict(ref: Ref, changes: Sequence[Change]) -> Result:
    return stalled(
        _CONFLICT,
        f"Azure accepts our write to the {ref}, but it does not hold: {_compared(changes)}. "
        "A policy or another tool may be overriding it. Change that and run `aksflow retry`, or "
        "declare the value that Azure has"
        + (", in `spec.armOverlay` if its field is frozen." if ref.kind is Kind.CLUSTER else "."),
    )


def update(
    ctx: PlanBuilder,
    resource: Resource,
    changes: Sequence[Change],
    *,
    action: Action = Action.UPDATE,
    detail: str = "",
    properties: Json | None = None,
) -> Result:
    """One write for all the changes. With none, it writes a failed resource again."""
    ref, body = resource.ref, ctx.body(resource.ref) or {}
    only_tags = changes and all(change.path[0] == "tags" for change in changes)
    patch = action is Action.CLAIM or (only_tags and live.has_succeeded(body))
    if patch and ref.kind in _TAKES_TAG_PATCH:
        return ctx.write(ref, action, Verb.TAG, bodies.tags_after(body, changes), changes=changes)
    request = bodies.with_properties(bodies.for_update(resource, body, changes), **properties or {})
    action = action if changes else Action.RECOVER
    return ctx.write(ref, action, Verb.PUT, request, changes=changes, detail=detail)


def _drift(ref: Ref, change: Change) -> Drift:
    actual, declared = describe_both(change.have, change.want)
    return Drift(resource=str(ref), field=change.field, declared=declared, actual=actual)


def _compared(changes: Sequence[Change]) -> str:
    shown = [
        "{} is {}, declared {}".format(c.field, *describe_both(c.have, c.want)) for c in changes[:5]
    ]
    more = len(changes) - len(shown)
    return "; ".join(shown) + (f"; and {more} more" if more else "")
