"""Replacing a pool whose fixed settings have changed, without losing capacity.

AKS cannot rename a pool, so the work moves to a stand-in and back:

    create the stand-in, drain and delete the pool, create the pool, drain and delete the stand-in.

No position is stored. Each step follows from which of the two exist and whether they fit the
manifest, so a crash, a second edit and an undone edit all need no handling of their own.
"""

from collections.abc import Sequence

from cluster_model import bodies, calls, diff, live, names
from cluster_model.calls import Verb
from cluster_model.desired import Pool, Resource
from cluster_model.diff import Change
from cluster_model.facts import Facts
from cluster_model.headroom import Demand
from cluster_model.ledger import PENDING
from cluster_model.nested import merged
from cluster_model.paths import to_id
from cluster_model.planning import health, resources, upgrades
from cluster_model.planning.draft import Draft, stand_in_for
from cluster_model.planning.offers import Market
from cluster_model.planning.pool_versions import PoolVersions
from cluster_model.refs import Ref
from cluster_model.steps import Action, attempt
from cluster_model.verdicts import Verdict, busy, done, stalled
from cluster_model.wire import Json, digest

_DRAIN_GOOD_FOR = 300
_AFTER_A_CORDON = ("DrainBlocked", "DrainUnfinished", "ClusterApiUnavailable")


def stand_in_of(known: Draft | Facts, pool: Ref) -> Json | None:
    """The pool's stand-in, if there is one that carries our tag."""
    ref = stand_in_for(pool)
    is_ours = live.tags(ref, known.body(ref)).get(names.REPLACES_TAG) == pool.name
    return known.body(ref) if is_ours else None


class Rotation:
    def __init__(
        self, d: Draft, pool: Pool, ref: Ref, versions: PoolVersions, market: Market
    ) -> None:
        self._d, self._pool, self._versions, self._market = d, pool, versions, market
        self._ref, self._spare = ref, stand_in_for(ref)
        self.stand_in = stand_in_of(d, ref)

    def differences(self, resource: Resource) -> tuple[list[Change], list[Change]]:
        """What the pool lacks, and what its stand-in does."""
        d, ref, stand_in = self._d, self._ref, self.stand_in
        entry, body = d.entry(ref), d.body(ref)
        changes = resources.differences(d, resource, body) if body else []
        if body is None and entry.cordoned:
            d.record(ref, cordoned=False)
        if stand_in is None:
            return changes, []
        to_fit = diff.compare(resource, entry, stand_in, settled=False).changes
        # The new pool is copied from the stand-in, so a field is ours until it has left both.
        owed = {to_id(change.path): PENDING for change in to_fit}
        d.record(ref, applied=owed | d.entry(ref).applied)
        return changes, list(to_fit)

    def is_called_for(self, changes: Sequence[Change]) -> bool:
        return self.stand_in is not None or (self._pool.rotate and bool(_fixed(changes)))

    def serving(
        self, changes: Sequence[Change], to_fit: Sequence[Change]
    ) -> tuple[Ref, list[Change]]:
        """The one of the two that the work is on or moving to, and what it can take in place."""
        leaving = self._pool.rotate and _fixed(changes) and not _fixed(to_fit)
        unfit = leaving or not live.has_succeeded(self._d.body(self._ref))
        pool, temporary = self.both(changes, to_fit)
        return temporary if unfit and live.has_succeeded(self.stand_in) else pool

    def both(
        self, changes: Sequence[Change], to_fit: Sequence[Change]
    ) -> list[tuple[Ref, list[Change]]]:
        """The pool and its temporary pool, each with the changes that it can take in place."""
        wanted = [c for c in to_fit if self._d.spec.correct_drift or not c.drift]
        return [(self._ref, _in_place(changes)), (self._spare, _in_place(wanted))]

    def lift_cordons(self) -> Verdict:
        """For a pool that stays, after a rotation that had begun to drain it."""
        d, ref = self._d, self._ref
        if not d.entry(ref).cordoned:
            return done()
        # Each drain follows a health check, so this differs after each.
        checked = d.facts.answers.get(f"health:{ref.key}")
        call = calls.Drain(
            access=d.access, pool=self._spare, onto=ref.name, must_reach=True, uncordon_only=True
        )
        lifted = d.ask(
            calls.DRAIN,
            call,
            f"Uncordon the nodes of {ref}",
            busy("Uncordoning", f"Uncordoning the nodes of {ref}"),
            lane=f"uncordon:{ref.key}",
            basis=checked.at.isoformat() if checked else "",
            about=ref,
        )
        if isinstance(lifted, Verdict):
            return lifted
        d.record(ref, cordoned=False)
        return done()

    def advance(
        self, resource: Resource, changes: Sequence[Change], to_fit: Sequence[Change]
    ) -> Verdict:
        d, ref, spare = self._d, self._ref, self._spare
        body, stand_in = d.body(ref), self.stand_in
        if stand_in is None:
            assert body is not None
            return self._create_stand_in(resource, body, changes)

        if body is None:
            return self._create(resource, ref, stand_in, to_fit, {})
        if not _fixed(changes) or not self._pool.rotate:
            # The second half, or an edit that was undone.
            if live.has_succeeded(body):
                return self._retire(spare, onto=ref)
            return resources.update(d, resource, _in_place(changes))
        if _fixed(to_fit) and live.has_succeeded(body):
            if live.tags(spare, stand_in).get(names.BUILT_FOR_TAG) == _built_for(changes):
                return resources.conflict(spare, _fixed(to_fit))
            return self._retire(spare, onto=ref)  # Made for an earlier edit.
        if not live.has_succeeded(stand_in):
            if _fixed(to_fit):
                return self._retire(spare, onto=ref)
            return resources.update(d, Resource(ref=spare), to_fit)
        return self._retire(ref, onto=spare)

    def _create_stand_in(
        self, resource: Resource, body: Json, changes: Sequence[Change]
    ) -> Verdict:
        if self._d.body(self._spare) is not None:
            return stalled(
                "RotationBlocked",
                f"Rotating pool {self._ref.name} needs the name {self._spare.name} for a while, "
                "but a pool that is not ours has it. Remove that pool.",
            )
        tags = {names.REPLACES_TAG: self._ref.name, names.BUILT_FOR_TAG: _built_for(changes)}
        return self._create(resource, self._spare, body, changes, tags)

    def _create(
        self, resource: Resource, new: Ref, like: Json, changes: Sequence[Change], tags: Json
    ) -> Verdict:
        version = self._versions.for_replacement(self._pool, self._ref.name, upgrades.running(like))
        if isinstance(version, Verdict):
            return version
        body = merged(
            bodies.for_replacement(resource, like, changes),
            {"properties": {"orchestratorVersion": str(version), "tags": tags}},
        )
        demand = Demand(
            self._ref.name,
            body,
            live.prop(body, "count"),
            new_pool=True,
            replaces=self._d.body(self._ref),
        )
        detail = f"to stand in for {self._ref.name}" if tags else "with its new settings"
        if refusal := self._market.admit(demand):
            return refusal
        if self._d.must_reread(new):
            return busy("ReadingAzure", f"Reading the size that {new} must have")
        return self._d.write(
            new,
            Action.CREATE,
            Verb.PUT,
            body,
            changes=_fixed(changes),
            also_claims=[self._ref],
            detail=detail,
        )

    def _retire(self, old: Ref, onto: Ref) -> Verdict:
        """Move the work off a pool, then delete it."""
        d = self._d
        basis = digest([old.name, *(live.fingerprint(d.body(ref)) for ref in (old, onto))])
        # A failed pool may still be serving. A stand-in that failed is only in the way.
        serves = old == self._ref or live.has_succeeded(d.body(old))
        if serves and (unready := self._unready(onto, "health", basis)):
            return unready
        lane = f"drain:{self._ref.key}"
        summary = f"Drain pool {old.name} onto {onto.name}"
        last = d.facts.setbacks.get(lane)
        cordoned = old == self._spare and last is not None and last.failure.code in _AFTER_A_CORDON
        nodes = d.facts.last_answer(f"health:{self._ref.key}", calls.CHECK_NODES)
        if old == self._ref and nodes and nodes.reachable:
            d.record(old, cordoned=True)  # Saved first, so that any later workflow lifts them.
        drained = d.ask(
            calls.DRAIN,
            calls.Drain(access=d.access, pool=old, onto=onto.name, must_reach=cordoned),
            summary,
            busy("Draining", summary.replace("Drain", "Draining", 1)),
            lane=lane,
            basis=basis,
            max_age=_DRAIN_GOOD_FOR,
            about=self._ref,
            claims=[self._ref],
        )
        if isinstance(drained, Verdict):
            return drained
        if not drained.reachable:
            message = (
                f"The cluster's API server cannot be reached from here, so draining {old.name} is "
                "left to AKS's delete, which is told to honour disruption budgets"
            )
            d.note("DrainLeftToAKS", message, pool_uid=d.pool_objects[old.key][0])
        elif serves:
            # A drain can take hours, and the work that it moved can bring the new nodes down.
            since_drain = digest([basis, d.facts.answers[lane].at.isoformat()])
            if unready := self._unready(onto, "health-after-drain", since_drain):
                return unready
        return d.delete(old)

    def _unready(self, pool: Ref, check: str, basis: str) -> Verdict | None:
        summary = f"Check that the nodes of pool {pool.name} are Ready"
        waiting = busy("WaitingForNodes", f"Waiting for the nodes of pool {pool.name} to be Ready")
        return health.unready(self._d, pool, summary, waiting, f"{check}:{self._ref.key}", basis)


def _fixed(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.immutable]


def _in_place(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if not change.immutable]


def _built_for(changes: Sequence[Change]) -> str:
    return attempt(_fixed(changes))
