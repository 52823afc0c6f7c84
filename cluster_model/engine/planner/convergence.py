"""Brings one resource, of any type, to its declared state."""

from collections.abc import Sequence
from dataclasses import replace

from cluster_model import names
from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change, describe, describe_both
from cluster_model.contract import field_names
from cluster_model.contract.calls import Verb
from cluster_model.contract.declared import Resource
from cluster_model.contract.field_names import FieldNames
from cluster_model.contract.ledger import PENDING, Entry
from cluster_model.contract.report import Drift
from cluster_model.engine.planner import advice, secret_inputs
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, done, stalled
from cluster_model.engine.state import stalls
from cluster_model.engine.steps import Action, changes_digest
from cluster_model.resources import field_rules, live
from cluster_model.resources.paths import Path, from_id, show, to_id
from cluster_model.resources.refs import Ref
from cluster_model.resources.resource_type import Role
from cluster_model.resources.transition_table import is_fixed
from cluster_model.wire import Json, digest
from cluster_model.wording import abridged

_WRITES_BEFORE_GIVING_UP = 2
_CONFLICT = "FieldConflict"


def converge(ctx: PlanBuilder, resource: Resource) -> Result:
    """Creates or updates a resource that needs no sequencing of its own."""
    if blocker := ctx.await_operation(resource.ref):
        return blocker
    body = ctx.body(resource.ref)
    if body is None:
        return create(ctx, resource)
    changes = record_diff(ctx, resource, body)
    return finish_without_write(ctx, resource.ref, changes) or update(ctx, resource, changes)


def claim(ctx: PlanBuilder, resource: Resource) -> None:
    """Records in the ledger that we are about to create the resource, with all of its fields."""
    ref = resource.ref
    if not ctx.entry(ref).made:
        ctx.plan.claimed.add(ref.key)
    # When it is rebuilt, its dependents must count as not yet created, and not as drift.
    for entry in list(ctx.plan.ledger.entries.values()):
        is_its_own = ref.type.role is Role.CLUSTER or ref.contains(entry.ref)
        if entry.ref.type.requires is ref.kind and is_its_own:
            ctx.record(entry.ref, applied=dict.fromkeys(entry.applied, PENDING))
    fields = [*map(to_id, diff.owned_fields(resource, Entry(ref=ref, made=True)))]
    fields += _members_that_may_exist(ctx, ref)
    ctx.record(ref, made=True, declined=False, applied=dict.fromkeys(fields, PENDING))
    secret_inputs.assume_sent(ctx, resource)


def _members_that_may_exist(ctx: PlanBuilder, ref: Ref) -> list[str]:
    """Returns the tags, rules and the like of an earlier create, which may have taken effect.

    If an edit has dropped one since, only the ledger says that it is ours to remove.
    """
    if ref.key in ctx.state.unsent or ref.key in ctx.plan.claimed:
        return []
    pending = ctx.entry(ref).pending_fields
    return [field for field in pending if from_id(field)[:-1] in field_rules.COLLECTIONS]


def create(
    ctx: PlanBuilder, resource: Resource, body: Json | None = None, carries: Sequence[Ref] = ()
) -> Result:
    """Schedules the resource's creation. `carries` are the children that `body` creates too."""
    claim(ctx, resource)
    body = body or bodies.for_creation(resource)
    return ctx.write(resource.ref, Action.CREATE, Verb.PUT, body, also_claims=carries)


def report_missing(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Reports a resource that was deleted outside aksflow. Blocks if drift is only reported."""
    if ctx.entry(ref).is_pending:
        return None
    drift = Drift(resource=str(ref), field="state", declared="present", actual="gone")
    ctx.plan.drift.append(drift)
    if ctx.spec.correct_drift:
        return None
    return Result(
        Status.SUSPENDED,
        "DeletedInAzure",
        f"The {ref} was deleted outside aksflow, and the drift policy is only to report. Set "
        f"`{ctx.fields.correct_drift}` to create it again, or remove it from the manifest",
    )


def record_diff(ctx: PlanBuilder, resource: Resource, body: Json) -> list[Change]:
    """Like `record_changes`, but leaves out the changes that a change policy holds."""
    return admitted(ctx, resource.ref, record_changes(ctx, resource, body))


def admitted(ctx: PlanBuilder, ref: Ref, changes: Sequence[Change]) -> list[Change]:
    """Returns the changes that can be written without those that a change policy holds."""
    held = {_write_group(ref, change) for change in changes if ctx.hold_change(ref, change)}
    return [c for c in changes if c.immutable or _write_group(ref, c) not in held]


def _write_group(ref: Ref, change: Change) -> Path:
    """Returns what a change shares with those that Azure may refuse without it."""
    if not ref.type.echoed:
        return ()  # Its writes carry the whole declared body.
    return field_rules.COUNT if field_rules.SCALING.covers(change.path) else change.path[:2]


def record_changes(ctx: PlanBuilder, resource: Resource, body: Json) -> list[Change]:
    """Records what is applied and what has drifted, and returns the changes to write.

    Drift is among those only if the policy is to correct it. `ctx.compare` records nothing.
    """
    ref = resource.ref
    comparison = ctx.compare(resource, body, settled=live.has_succeeded(body))
    if not ctx.entry(ref).applied:
        secret_inputs.assume_sent(ctx, resource)  # It is being adopted.
    ctx.record(ref, applied=comparison.applied)
    if comparison.left:
        kept = "; ".join(f"{show(path)} stays {describe(v)}" for path, v in comparison.left[:10])
        message = f"No longer declared for the {ref}: {kept}"
        if not any(is_fixed(ref.kind, path) for path, _ in comparison.left):
            message += ". To change it, declare another value"
        ctx.emit("ValueKept", message)
    changes = [enforce_owner_tag(change) for change in comparison.changes]
    changes += secret_inputs.record_changes(ctx, resource)
    ctx.plan.drift += [_drift(ref, change) for change in changes if change.drift]
    return [change for change in changes if ctx.spec.correct_drift or not change.drift]


def enforce_owner_tag(change: Change) -> Change:
    """Makes a change to an ownership tag an edit, so that it is written under any drift policy."""
    is_tag = change.path[0] == "tags" and names.is_reserved_tag(change.path[-1])
    return replace(change, drift=False) if is_tag else change


def finish_without_write(ctx: PlanBuilder, ref: Ref, changes: Sequence[Change]) -> Blocker:
    """Records and returns the result if no write is needed, or if none can help.

    A resource that matches but has failed does need a write.
    """
    if not changes and live.has_succeeded(ctx.body(ref)):
        ctx.plan.converged.add(ref.key)
        if ctx.entry(ref).conflict:
            ctx.record(ref, conflict="")
        return secret_inputs.refusal(ctx, ref) or done()
    if immutable := [change for change in changes if change.immutable]:
        frozen = advice.is_frozen(ctx.plan.ledger, ref)
        fix = advice.for_immutable_fields(ref, immutable, ctx.fields, frozen=frozen)
        note = immutable[0].transition.note
        return refuse_in_place(ref, immutable, f"{note} {fix}" if note else fix)
    if changes and _has_given_up(ctx, ref, changes):
        ctx.record(ref, conflict=_conflict_id(ctx, changes))
        return conflict(ref, changes, ctx.fields)
    return None


def fixed_among(ref: Ref, changes: Sequence[Change]) -> list[Change]:
    """Returns the changes that Azure refuses on an existing resource, by its type's record."""
    fixed = ref.type.fixed | field_rules.PLACE
    return [change for change in changes if fixed.covers(change.path)]


def refuse_in_place(ref: Ref, refused: Sequence[Change], fix: str) -> Blocker:
    """Stalls if there are changes that Azure refuses on an existing resource."""
    if not refused:
        return None
    message = f"Azure cannot change the {ref} in place: {describe_changes(refused)}. {fix}"
    return stalled("ImmutableFieldDiffers", message)


def conflict(
    ref: Ref, changes: Sequence[Change], fields: FieldNames = field_names.DEFAULT
) -> Result:
    """Returns the stall for changes that Azure accepts and does not keep."""
    is_frozen = ref.type.role is Role.CLUSTER and fields.has_transition_rules
    where = f", in `{fields.overlay}` if the field is immutable" * is_frozen
    patched = (
        f"If `{fields.overlay}` or a patch sets it, it may be misspelt or read-only, which "
        "`aksflow validate` finds. "
    ) * (ref.type.role in (Role.CLUSTER, Role.POOL))
    return stalled(
        _CONFLICT,
        f"Azure accepts the write to the {ref}, but does not keep it: {describe_changes(changes)}. "
        f"{patched}A policy or another tool may be overriding it. Change that and run "
        f"`aksflow retry`, or declare the value that Azure has{where}.",
    )


def update(
    ctx: PlanBuilder,
    resource: Resource,
    changes: Sequence[Change],
    *,
    action: Action = Action.UPDATE,
    detail: str = "",
    properties: Json | None = None,
    copied_counts: dict[str, str] | None = None,
) -> Result:
    """Schedules one write for all the changes. With none, it recovers a failed resource."""
    ref, body = resource.ref, ctx.body(resource.ref) or {}
    only_tags = changes and all(change.path[0] == "tags" for change in changes)
    patch = action is Action.CLAIM or (only_tags and live.has_succeeded(body))
    if patch and ref.type.patches_tags:
        return ctx.write(ref, action, Verb.TAG, bodies.tags_after(body, changes), changes=changes)
    request = bodies.with_properties(bodies.for_update(resource, body, changes), **properties or {})
    action = action if changes else Action.RECOVER
    return ctx.write(
        ref, action, Verb.PUT, request, changes=changes, detail=detail, copied_counts=copied_counts
    )


def _has_given_up(ctx: PlanBuilder, ref: Ref, changes: Sequence[Change]) -> bool:
    if ctx.entry(ref).conflict == _conflict_id(ctx, changes):
        return True
    if repeats := ctx.state.repeats.get(ref.key):
        is_same = repeats.attempt == changes_digest(changes)
        # Nodes are not reimaged a second time for a setting that Azure did not keep.
        rolled = any(change.rolls_nodes for change in changes)
        return is_same and repeats.count >= (1 if rolled else _WRITES_BEFORE_GIVING_UP)
    # A ledger that revision 1 saved does not record conflicts, but status does.
    stall = stalls.current(ctx.state, ctx.pool_uid(ref) or ctx.desired.key.uid)
    reported = stall is not None and stall.reason == _CONFLICT
    return reported and not ctx.state.saved.serial


def _conflict_id(ctx: PlanBuilder, changes: Sequence[Change]) -> str:
    return digest([changes_digest(changes), ctx.spec.retry], 8)


def _drift(ref: Ref, change: Change) -> Drift:
    actual, declared = describe_both(change.have, change.want)
    return Drift(resource=str(ref), field=change.field, declared=declared, actual=actual)


def describe_changes(changes: Sequence[Change]) -> str:
    each = [
        "{} is {}, declared {}".format(c.field, *describe_both(c.have, c.want)) for c in changes
    ]
    return abridged(each, separator="; ")
