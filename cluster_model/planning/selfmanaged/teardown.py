"""The checks that come before an object's resources are deleted."""

from collections.abc import Callable

from cluster_model import names
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import (
    Blocker,
    Result,
    done,
    from_problems,
    in_progress,
    stalled,
    waiting,
)
from cluster_model.engine.steps import Action
from cluster_model.planning.selfmanaged import compute
from cluster_model.planning.selfmanaged.resources import gated_work, inventory, ownership
from cluster_model.planning.shared import deletion
from cluster_model.wording import abridged


def tear_down(ctx: PlanBuilder, remove: Callable[[PlanBuilder], Result]) -> Result:
    """Returns DONE once nothing is left to do in Azure."""
    subject = f"{ctx.desired.key.kind} {ctx.desired.key.name}"
    doing = in_progress(Action.DELETE.reason, f"Deleting {subject}")
    if inventory.is_external(ctx):
        return done()
    blocker = deletion.check_wanted(ctx, subject, doing) or _await_users(ctx)
    if blocker := blocker or _check_anything_owned(ctx):
        return blocker
    if ctx.spec.credential is None or not inventory.known(ctx):
        return from_problems(ctx.spec.problems)
    if blocker := deletion.read_fresh(ctx, inventory.to_read(ctx), doing):
        return blocker
    if lost := ownership.lost_to_another(ctx):
        ctx.emit("Kept", f"Another object has taken over the {lost}, so everything stays in Azure")
        return done()
    ownership.record(ctx)
    return _check_protection(ctx) or ctx.hold([gated_work.teardown(ctx)]) or remove(ctx)


def _check_protection(ctx: PlanBuilder) -> Blocker:
    """Blocks the deletion of a protected cluster's last control plane VM.

    Deleting the control plane's own object would lose etcd, and no admission policy covers that
    object.
    """
    if not (compute.declared(ctx).is_protected and ctx.spec.main):
        return None
    vm = ctx.spec.main.ref
    if ctx.body(vm) is None or ctx.is_being_deleted(vm):
        return None
    return stalled(
        "DeletionProtection",
        f"The {vm} stays, since protected cluster {ctx.spec.cluster_name} would have no control "
        f"plane machine left. To delete it, remove {names.DELETION_PROTECTION_ANNOTATION} from the "
        "AzureCluster. To release it and keep the VM, annotate the AzureMachine with "
        f"{names.DELETION_POLICY_ANNOTATION}=Orphan.",
    )


def _check_anything_owned(ctx: PlanBuilder) -> Blocker:
    """DONE if nothing was created or adopted. A provider ID shows that a VM exists, even unread."""
    if compute.declared(ctx).provider_id and ctx.spec.main:
        return None
    return deletion.check_anything_owned(ctx)


def _await_users(ctx: PlanBuilder) -> Blocker:
    if not (users := inventory.infrastructure(ctx).users):
        return None
    return waiting("WaitingForMachines", f"Waiting for the deletion of {abridged(users)}")
