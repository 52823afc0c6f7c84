"""What happens to an embedded resource that exists and is not ours: it is used, or adopted."""

from collections.abc import Sequence

from cluster_model import names
from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Embedded
from cluster_model.engine.planner import convergence, read_only
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, stalled
from cluster_model.engine.steps import Action
from cluster_model.planning.aks import origins, ownership
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.resources.resource_type import OwnedBy

_READ_ONLY = f"annotate the entry with {names.RECONCILE_POLICY_ANNOTATION}: skip"
TO_REPLACE = (
    "To replace it, give the entry another metadata.name and another name in Azure. The old "
    "resource is then treated as removed."
)


def differences(ctx: PlanBuilder, resource: Resource) -> tuple[Change, ...]:
    return ctx.compare(resource, ctx.body(resource.ref) or {}, settled=False).changes


def other_owner(ctx: PlanBuilder, ref: Ref) -> str:
    """Returns the other control plane that owns it or, if it has no tags, its parent."""
    is_child = ref.type.owned_by is not OwnedBy.TAG and ref.type.one_at_a_time
    tagged = ref.parent if is_child else ref
    owner = live.owner(tagged, ctx.body(tagged))
    return "" if ownership.owns(ctx, tagged) else owner


def use_as_it_is(ctx: PlanBuilder, entry: Embedded, resource: Resource) -> Result:
    ref, owner = resource.ref, other_owner(ctx, resource.ref)
    whose = f"belongs to {owner}" if owner else "was not created by aksflow"
    if not (changes := differences(ctx, resource)):
        return read_only.check_state(ref, ctx.body(ref)) or done(
            "NotManaged", f"The {ref} {whose}, so it is never changed or deleted"
        )
    fix = f"Declare the values that Azure has, or {_READ_ONLY}."
    if not owner and not convergence.fixed_among(ref, changes):
        fix += f' To have it changed, annotate the entry with {names.ADOPT_ANNOTATION}: "true".'
    return stalled(
        "OwnershipConflict" if owner else "AdoptionRequired",
        f"The {ref} {whose}, so it is left alone, but it differs from {entry.name}: "
        f"{convergence.describe_changes(changes)}. {fix}",
    )


def adopt(ctx: PlanBuilder, entry: Embedded, resource: Resource) -> Blocker:
    """Puts our owner tag on it. For a type without tags, a record in the ledger does that."""
    ref = resource.ref
    if ref.type.owned_by is not OwnedBy.TAG:
        origins.remember(ctx, entry)
        origins.update(ctx, ref, signature=origins.signature(ref, ctx.body(ref)))
        ctx.emit("Adopted", f"Adopted {ref}")
        return None
    origins.remember(ctx, entry)
    path = ("tags", names.OWNER_TAG)
    changes = [Change(path, ctx.plan.ledger.owner, diff.lookup(ctx.body(ref), path))]
    if not ref.type.patches_tags:  # The write carries the whole declared body.
        changes += differences(ctx, resource)
    return convergence.finish_without_write(ctx, ref, changes) or convergence.update(
        ctx, resource, changes, action=Action.CLAIM
    )


def check_fixed(ref: Ref, changes: Sequence[Change]) -> Blocker:
    fix = f"To keep it, declare the value that Azure has. {TO_REPLACE}"
    return convergence.refuse_in_place(ref, convergence.fixed_among(ref, changes), fix)
