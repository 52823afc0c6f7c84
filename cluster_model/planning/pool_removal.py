"""What the deletion of a pool's object means for the pool in Azure."""

from cluster_model import calls, live
from cluster_model.desired import Pool
from cluster_model.planning import ownership
from cluster_model.planning.draft import PAUSED, Draft, stand_in_for
from cluster_model.planning.rotation import stand_in_of
from cluster_model.refs import Ref
from cluster_model.verdicts import State, Verdict, busy
from cluster_model.wire import Json

_INTENT_GOOD_FOR = 10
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
        return Verdict(
            State.AWAITED,
            "LastSystemPool",
            f"Pool {ref.name} is the cluster's last System pool, so it cannot {to}. "
            "Add another System pool, or delete the cluster.",
        )


def release_those_that_need_no_call(d: Draft) -> None:
    """These go whatever else is wrong, even with no credentials."""
    for uid, pool in d.desired.pools.items():
        if not pool.deleting:
            continue
        if pool.paused or d.spec.paused:
            d.plan.pools[uid] = PAUSED
        elif d.spec.deleting or d.spec.going or not _is_managed(d, pool):
            _release(d, uid)
        elif pool.resource and ownership.is_unadopted(d, pool.resource.ref):
            name = pool.resource.ref.name
            d.note("Kept", f"Pool {name} stays in Azure, because it was neither made nor adopted")
            orphan(d, uid, tell=False)
        elif d.spec.orphan:
            orphan(d, uid)


def remove(d: Draft, uid: str, ref: Ref, system_pools: SystemPools) -> Verdict:
    """The pool, and its stand-in if a rotation was under way."""
    left = [stand_in_for(ref)] if stand_in_of(d, ref) else []
    left += [ref] if d.body(ref) is not None else []
    if not left:
        if not d.is_fresh(ref):
            return busy("Deleting", f"Deleting {ref}")
        return orphan(d, uid, tell=False)
    if last := system_pools.let_go(left[0], "be deleted"):
        return last
    # A whole manifest is often deleted at once, and the pool's turn may simply have come first.
    intent = d.ask(
        calls.READ_INTENT,
        d.desired.key,
        "Check that the cluster itself is staying",
        busy("Deleting", f"Deleting {ref}"),
        lane="intent",
        basis=d.edition,
        max_age=_INTENT_GOOD_FOR,
    )
    if isinstance(intent, Verdict):
        return intent
    if intent.paused:
        return PAUSED
    if intent.going:
        return _release(d, uid)
    return orphan(d, uid) if intent.orphan else d.delete(left[0])


def orphan(d: Draft, uid: str, *, tell: bool = True) -> Verdict:
    """Let the object go, and with it our claim on the pool."""
    if resource := d.desired.pools[uid].resource:
        d.forget(resource.ref)
        d.forget(stand_in_for(resource.ref))
        if tell:
            message = f"Pool {resource.ref.name} stays in Azure, as the deletion policy says"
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
