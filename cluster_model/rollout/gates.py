"""Reduces the policies that select a cluster to the gate in its desired state."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from cluster_model.api.change_policy import DEFAULT_GATE, Rejection
from cluster_model.contract.desired import ClusterKey, Desired, Holder
from cluster_model.contract.gates import Gate, class_of
from cluster_model.contract.step_class import StepClass
from cluster_model.rollout import windows
from cluster_model.rollout.policy import Labels, Policy


@dataclass(frozen=True)
class Policies:
    """Every policy, in the order of their names."""

    each: Sequence[Policy] = ()
    error: str = ""
    """Why they cannot be read now. `each` is then what was last read."""


@dataclass(frozen=True)
class Restrictions:
    """What the policies mean for one cluster."""

    gate: Gate
    released: frozenset[str] = frozenset()
    """The UIDs of its objects whose deletion has been rejected."""
    settle: timedelta = timedelta()
    predecessor: str = ""
    """The owner ID of an earlier control plane of its name, whose deletion was rejected."""


def restrictions(
    policies: Policies, key: ClusterKey, labels: Labels, now: datetime
) -> Restrictions | None:
    """Returns what the policies allow the cluster. None if no policy selects it."""
    uid = key.uid
    if policies.error:
        # A policy that has never been read may select any cluster.
        known = (each for policy in policies.each for each in policy.classes)
        return Restrictions(Gate(classes=tuple(sorted({*map(StepClass, DEFAULT_GATE), *known}))))
    stages = [(policy, stage) for policy in policies.each if (stage := policy.stage_of(labels))]
    if not stages:
        return None
    admitted: list[str] = []
    finishing: list[str] = []
    for step_id in sorted({each for policy, _ in stages for each in policy.admitted(uid)}):
        gating = [
            (policy, stage) for policy, stage in stages if class_of(step_id) in policy.classes
        ]
        if all(step_id in policy.admitted(uid) for policy, _ in gating):
            is_open = all(windows.is_open(stage.windows, now) for _, stage in gating)
            (admitted if is_open else finishing).append(step_id)
    classes = sorted({each for policy, _ in stages for each in policy.classes})
    rejections = filter(None, (policy.rejections.get(uid) for policy, _ in stages))
    return Restrictions(
        Gate(classes=tuple(classes), admitted=tuple(admitted), finishing=tuple(finishing)),
        frozenset(each for rejection in rejections for each in rejection.released or ()),
        max(policy.settle for policy, _ in stages),
        _predecessor(key, (each for policy, _ in stages for each in policy.rejections.values())),
    )


def _predecessor(key: ClusterKey, rejections: Iterable[Rejection]) -> str:
    place = key.namespace, key.name
    earlier = (r for r in rejections if (r.namespace, r.name) == place and r.uid != key.uid)
    return next(filter(None, (record.ownerID for record in earlier)), "")


def restricted(desired: Desired, by: Restrictions) -> Desired:
    """Adds the gate, and what follows from a rejected deletion.

    Its objects get the Orphan deletion policy, as do the entries of a pool's object. A control
    plane that replaces one takes over.
    """
    orphan, spec = {"orphan": True}, desired.primary
    if desired.key.uid in by.released:
        spec = spec.model_copy(update=orphan)
    if by.predecessor and not spec.take_over_from:
        spec = spec.model_copy(update={"take_over_from": by.predecessor})
    released = (pool for uid, pool in desired.pools.items() if uid in by.released)
    if holders := {Holder(role="pool", name=pool.object_name) for pool in released}:
        embedded = (
            e.model_copy(update=orphan) if e.holder in holders else e for e in spec.embedded
        )
        spec = spec.model_copy(update={"embedded": tuple(embedded)})
    pools = {
        uid: pool.model_copy(update=orphan) if uid in by.released else pool
        for uid, pool in desired.pools.items()
    }
    return desired.model_copy(update={"gate": by.gate, "primary": spec, "pools": pools})
