"""The steps and checks that every teardown has."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta

from cluster_model.contract import calls
from cluster_model.engine.planner import persistence, refresh
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, done, in_progress, worst
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from cluster_model.engine.steps import Action
from cluster_model.resources.refs import Ref

RELEASED = in_progress("Deleted", "Nothing is left to do in Azure")
LISTING_MAX_AGE = 20
EMPTY_LISTING = "its listing is empty, and aksflow cannot verify that the listing is complete"
_USERS_MAX_AGE = 60
_GRACE_SECONDS = 10
_CLOCK_SKEW = timedelta(minutes=1)
_RESTORE_AKS = (
    "wait until the deleted objects are gone, set spec.paused on the Cluster, and run `aksflow "
    'export -f BACKUP --paused | kubectl create -f -`. "From kubectl get -o yaml" in '
    "docs/how-to/backup.md has every step."
)
_RESTORE_SELF_MANAGED = (
    'follow "After an UnverifiedDeletion Event" in docs/how-to/backup.md, which restores the '
    "backup with `clusterctl move --from-directory`. Until then, keep the Cluster and apply no "
    "manifests: without its Secrets and Machines, Cluster API would start a new control plane."
)


def release_after(ctx: PlanBuilder, tear_down: Callable[[PlanBuilder], Result]) -> Result:
    """Plans the teardown, and releases the object once that is DONE."""
    if ctx.spec.paused:
        return PAUSED
    result = tear_down(ctx)
    ctx.plan.released = result.is_done
    return RELEASED if ctx.plan.released else result


def check_wanted(ctx: PlanBuilder, subject: str, doing: Result) -> Blocker:
    """Waits for the writes that are being sent. DONE if the object is to go without Azure."""
    if any(step.is_write for step in ctx.state.running_steps()):
        written = ctx.state.being_written() if ctx.spec.credential else []
        return worst(filter(None, map(ctx.await_operation, written)), doing)
    if ctx.spec.unverified:
        ctx.emit(*unverified(subject, is_self_managed=bool(ctx.desired.key.kind)), warning=True)
        return done()
    if ctx.spec.orphan:
        ctx.emit("Orphaned", "Everything stays in Azure, as the deletion policy says")
        return done()
    return None


def check_anything_owned(ctx: PlanBuilder) -> Blocker:
    """DONE if Azure never accepted a write, so that the deletion needs no credential."""
    ledger = ctx.plan.ledger
    if ledger.cluster_uid or any(key not in ctx.state.unsent for key in ledger.entries):
        return None
    ctx.emit("Kept", "Nothing was created or adopted for this object, so Azure is left as it is")
    return done()


def await_grace_period(ctx: PlanBuilder, pool: Ref, deleted_at: datetime | None) -> Blocker:
    """Blocks briefly. Argo CD prunes before it applies, so a replacement may follow."""
    if deleted_at is None:
        return None
    due = deleted_at + timedelta(seconds=ctx.azure_time(_GRACE_SECONDS))
    if not deleted_at - _CLOCK_SKEW <= ctx.now < due:
        return None
    ctx.wake(due)
    return in_progress("Deleting", f"Deleting {pool}")


def unverified(subject: str, *, is_self_managed: bool = False) -> tuple[str, str]:
    """Returns the reason and the message of the Event for a restored object that is released."""
    return (
        "UnverifiedDeletion",
        f"{subject} was deleted before aksflow had seen it with valid owner references, as happens "
        "to a backup with old owner references. Nothing was changed in Azure. To pick the cluster "
        f"up, {_RESTORE_SELF_MANAGED if is_self_managed else _RESTORE_AKS}",
    )


def read_fresh(ctx: PlanBuilder, refs: Sequence[Ref], doing: Result) -> Blocker:
    """Blocks until every reading is fresh. Unlike an update, a deletion never uses a stale one."""
    if blocker := refresh.read(ctx, refs):
        return blocker
    if all(map(ctx.is_fresh, refs)):
        return None
    backoff = ctx.state.backoffs.get(MAIN_READ_KEY)
    return backoff.result("Read the remaining resources") if backoff else doing


def delete(ctx: PlanBuilder, ref: Ref, *, needs_save: bool = False) -> Result:
    """Deletes the resource, once the ledger's `verified_empty` and `kept` are saved.

    The group check cannot be repeated once the group is empty. A ledger that cannot be saved does
    not block the deletion, or the cluster would go on costing money.
    """
    ledger, saved = ctx.plan.ledger, ctx.state.saved
    needs_save |= (ledger.verified_empty, ledger.kept) != (saved.verified_empty, saved.kept)
    if not needs_save or persistence.save_now(ctx).status is Status.STALLED:
        return ctx.delete(ref)
    return in_progress(Action.DELETE.reason, f"{Action.DELETE.reason} {ref}")


def list_group(
    ctx: PlanBuilder, group: Ref, input_hash: str, max_age: float | None = LISTING_MAX_AGE
) -> calls.GroupContents | Result:
    return ctx.cached_result(
        calls.LIST_GROUP,
        calls.ListGroup(access=ctx.access_for(group), group=group),
        f"List what is in {group}",
        in_progress(Action.DELETE.reason, f"Checking that nothing else is in {group}"),
        step_key=contents_key(group),
        input_hash=input_hash,
        max_age=max_age,
    )


def contents_key(ref: Ref) -> str:
    return f"contents:{ref.key}"


def why_group_stays(
    contents: calls.GroupContents, expected: set[str], ignored: Collection[str]
) -> str:
    """Returns a clause, or nothing if every listing shows `expected`, and else only `ignored`."""
    for listing in map(set, contents.listings):
        if foreign := listing.difference(expected, ignored):
            return f"{min(foreign)} is in it"
        if not expected <= listing:
            return "its listing left out resources that are known to be in it"
    return ""


def list_clusters_in(ctx: PlanBuilder, network: Ref, subject: Ref) -> calls.SubnetUsers | Result:
    """Finds the AKS clusters in a network, before `subject`, which is it or a subnet, goes."""
    return ctx.cached_result(
        calls.LIST_SUBNET_USERS,
        calls.ListSubnetUsers(access=ctx.access_for(network), network=network),
        f"List the clusters in {network}",
        in_progress(Action.DELETE.reason, f"Checking that no other cluster uses {subject}"),
        step_key=f"users:{network.key}",
        input_hash="",
        max_age=_USERS_MAX_AGE,
    )


def gone(ctx: PlanBuilder) -> set[str]:
    """Returns the keys of the resources that were read, and do not exist."""
    return {key for key, body in ctx.state.bodies.items() if body is None}
