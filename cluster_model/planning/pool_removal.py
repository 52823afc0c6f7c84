"""What the deletion of a pool's object means for the pool in Azure."""

from datetime import timedelta

from cluster_model import live, names
from cluster_model.desired import Pool
from cluster_model.facts import nodes_lane
from cluster_model.ledger import PENDING
from cluster_model.planning import ownership
from cluster_model.planning.draft import PAUSED, Draft, stand_in_for
from cluster_model.planning.rotation import stand_in_of
from cluster_model.refs import Kind, Ref
from cluster_model.steps import Action
from cluster_model.verdicts import State, Verdict, busy, stalled
from cluster_model.wire import Json

_GRACE_SECONDS = 10
"""Argo CD prunes before it applies, so the object that renames or replaces a pool may follow."""
_CLOCK_SKEW = timedelta(minutes=1)
_TO_KEEP = (
    f"To keep the pool, annotate its object with {names.DELETION_POLICY_ANNOTATION}=Orphan, and "
    "apply its manifests again once it has gone."
)
RELEASED = busy("Deleted", "Nothing is left to do in Azure")


class SystemPools:
    """A cluster must keep a working System pool, also when several leave at once."""

    def __init__(self, d: Draft, cluster: Ref) -> None:
        self._d = d
        self._pools = {r: b for r, b in d.facts.pools_of(cluster).items() if _is_system(b)}

    def let_go(self, ref: Ref, to: str) -> Verdict | None:
        """None if this pool may stop being a System pool now."""
        d = self._d
        if not _is_system(d.body(ref)):
            return None
        # A pool and its stand-in leave together, so neither can cover for the other.
        own = d.pool_objects[ref.key]
        others = [other for other in self._pools if d.pool_objects.get(other.key) != own]
        if any(live.has_succeeded(d.body(o)) and not d.is_changing(o) for o in others):
            return None
        if any(map(d.is_changing, others)):
            return busy("WaitingForSystemPools", f"Pool {ref.name} waits for another System pool")
        advice = "Add another System pool, or set `mode: System` again."
        if own[1].deleting:
            advice = f"{_TO_KEEP} To remove it, add another System pool, or delete the cluster."
        return Verdict(
            State.AWAITED,
            "LastSystemPool",
            f"Pool {ref.name} is the cluster's last System pool, so it cannot {to}. {advice}",
        )


def release_those_that_need_no_call(d: Draft) -> None:
    """These go whatever else is wrong, even with no credentials."""
    for uid, pool in d.desired.pools.items():
        if not pool.deleting:
            continue
        if pool.paused or d.spec.paused:
            d.plan.pools[uid] = PAUSED
        elif pool.unverified:
            d.note(*unverified(f"Pool object {pool.object_name}"), warning=True, pool_uid=uid)
            _release(d, uid)
        elif d.spec.deleting or d.spec.going or not _is_managed(d, pool):
            _release(d, uid)
        elif pool.resource and ownership.is_unadopted(d, pool.resource.ref):
            name = pool.resource.ref.name
            d.note("Kept", f"Pool {name} stays in Azure, because it was neither made nor adopted")
            orphan(d, uid, tell=False)
        elif (d.spec.orphan or pool.orphan) and not _is_going(d, pool):
            orphan(d, uid)


def unverified(subject: str) -> tuple[str, str]:
    """The reason and the message of the Event for a restored object that is released."""
    return (
        "UnverifiedDeletion",
        f"{subject} was deleted before it was seen alive here with its owners in place, as happens "
        "to a backup with old owner references. Nothing was changed in Azure. To pick the cluster "
        "up, run `aksflow export -f BACKUP --paused | kubectl create -f -`, apply the current "
        "manifests, and run `aksflow plan` before `aksflow resume`.",
    )


def forget_those_that_are_gone(d: Draft, cluster: Ref) -> None:
    """Ledger entries of pools that no object declares and that Azure no longer has."""
    for ref in d.recorded(Kind.POOL) if d.is_fresh(cluster) else ():
        if ref.key not in d.pool_objects and d.body(ref) is None and not d.is_changing(ref):
            d.forget(ref)


def remove(d: Draft, uid: str, ref: Ref, system_pools: SystemPools) -> Verdict:
    """The pool, and its stand-in if a rotation was under way."""
    left = [stand_in_for(ref)] if stand_in_of(d, ref) else []
    left += [ref] if d.body(ref) is not None else []
    if not left:
        if not d.is_fresh(ref):
            return busy("Deleting", f"Deleting {ref}")
        return orphan(d, uid, tell=False)
    return (
        _replacements(d, d.desired.pools[uid], ref)
        or system_pools.let_go(left[0], "be deleted")
        or _grace(d, d.desired.pools[uid], ref)
        or d.delete(left[0])
    )


def _replacements(d: Draft, pool: Pool, ref: Ref) -> Verdict | None:
    """A pool that is being created may be where this one's pods have to go."""
    if pool.delete_now:
        return None
    staying = {uid: other for uid, other in d.desired.pools.items() if not other.deleting}
    new, unready = dict.fromkeys(pool.missing_pools, State.AWAITED), {}
    for uid, other in staying.items():
        if other.resource is None:
            new[other.object_name] = State.STALLED
        elif _is_new(d, other.resource.ref):
            new[other.resource.ref.name] = d.plan.pools[uid].state
        elif d.plan.pools[uid].is_done and _lacks_nodes(d, other.resource.ref):
            unready[other.resource.ref.name] = State.BUSY
    awaited = tuple(sorted({*d.entry(ref).replacements, *new}))
    d.record(ref, replacements=awaited)
    go_ahead = f"To delete it now, annotate its object with {names.DELETE_NOW_ANNOTATION}=true."
    if pending := new | unready:
        state = max(State.BUSY, *pending.values())
        stuck = state > State.AWAITED
        return Verdict(
            State.STALLED if stuck else state,
            "WaitingForNewPools",
            f"Pool {ref.name} is deleted once the new pool {', '.join(pending)} is Ready"
            f"{', and that is held up' * stuck}. {go_ahead} {_TO_KEEP}",
        )
    present = {other.object_name for other in staying.values()}
    present |= {other.resource.ref.name for other in staying.values() if other.resource}
    if awaited and present.isdisjoint(awaited):
        # As after `git revert`, which cannot take back the deletion of this pool's object.
        return stalled(
            "ReplacementRemoved",
            f"Pool {ref.name} was to be deleted once the new pool {', '.join(awaited)} was Ready, "
            f"but that was removed first. {_TO_KEEP} {go_ahead}",
        )
    return None


def _is_new(d: Draft, ref: Ref) -> bool:
    """Whether the pool is still to be created, or has never succeeded."""
    entry = d.entry(ref)
    if any(mark != PENDING for mark in entry.applied.values()):
        return False
    return entry.made or (d.body(ref) is None and stand_in_of(d, ref) is None)


def _lacks_nodes(d: Draft, ref: Ref) -> bool:
    """Whether its nodes are still being looked for. A pool is Ready once they are found."""
    lane = nodes_lane(ref.key)
    setback = d.facts.setbacks.get(lane)
    return lane not in d.facts.answers and not (setback and setback.is_stalled)


def _grace(d: Draft, pool: Pool, ref: Ref) -> Verdict | None:
    if pool.deleted_at is None or pool.delete_now:
        return None
    due = pool.deleted_at + timedelta(seconds=d.azure_time(_GRACE_SECONDS))
    if not pool.deleted_at - _CLOCK_SKEW <= d.now < due:
        return None
    d.wake(due)
    return busy("Deleting", f"Deleting {ref}")


def _is_going(d: Draft, pool: Pool) -> bool:
    """Whether Azure has been told to delete it, which cannot be taken back."""
    key = pool.resource.ref.key if pool.resource else ""
    running, operation = d.facts.running.get(key), d.facts.operations.get(key)
    sending = running is not None and running.step.action is Action.DELETE
    return sending or (operation is not None and operation.reason == Action.DELETE.reason)


def orphan(d: Draft, uid: str, *, tell: bool = True) -> Verdict:
    """Let the object go, and with it our claim on the pool."""
    if resource := d.desired.pools[uid].resource:
        d.forget(resource.ref)
        d.forget(stand_in_for(resource.ref))
        if tell:
            message = f"Pool {resource.ref.name} stays in Azure. Apply its objects to manage it."
            d.note("Orphaned", message)
    return _release(d, uid)


def _release(d: Draft, uid: str) -> Verdict:
    d.plan.released_pools.add(uid)
    d.plan.pools[uid] = RELEASED
    return RELEASED


def _is_managed(d: Draft, pool: Pool) -> bool:
    if pool.resource is None:
        return False
    ref = pool.resource.ref
    may_exist = ref.key not in d.facts.unsent or d.body(ref) is not None
    return may_exist and ref.key in d.plan.ledger.entries


def _is_system(body: Json | None) -> bool:
    return str(live.prop(body, "mode")).lower() == "system"
