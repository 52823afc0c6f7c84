"""Predicts which machines Cluster API adds, replaces and removes in a group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aksflow.selfmanaged.groups import MachineGroup, Member
from aksflow.terminal import count
from cluster_model.frontends.metadata import annotations_of, is_deleting, name_of, text, title
from cluster_model.nested import dig
from cluster_model.wire import Json

_DELETE_MACHINE = "cluster.x-k8s.io/delete-machine"
_BOOTSTRAP = (("spec", "kubeadmConfigSpec"), ("spec", "template", "spec", "bootstrap"))
_STRATEGY = (("spec", "strategy", "type"), ("spec", "rollout", "strategy", "type"))


@dataclass(frozen=True)
class GroupChange:
    added: int = 0
    """The number of new machines, not counting those that replace another."""
    replaced: Sequence[Member] = ()
    removed: Sequence[Member] = ()

    @property
    def created(self) -> int:
        return self.added + len(self.replaced)


def of(group: MachineGroup, before: Json | None) -> GroupChange:
    """The change to the group. `before` is its object as it is now, in the same API version."""
    obj, staying = group.object, group.staying
    wanted = 0 if is_deleting(obj) else group.replicas
    has_new_bootstrap = before is not None and any(
        _declared(dig(before, *path)) != _declared(dig(obj, *path)) for path in _BOOTSTRAP
    )
    outdated = [each for each in staying if has_new_bootstrap or group.is_outdated(each)]

    def order_of_removal(member: Member) -> tuple[bool, bool, str, str]:
        is_marked = _DELETE_MACHINE in annotations_of(member.owner)
        created = text(member.own, "metadata", "creationTimestamp")
        return not is_marked, member not in outdated, created, name_of(member.own)

    removed = sorted(staying, key=order_of_removal)[: max(len(staying) - wanted, 0)]
    is_manual = any(dig(obj, *path) == "OnDelete" for path in _STRATEGY)
    replaced = [each for each in outdated if each not in removed and not is_manual]
    return GroupChange(max(wanted - len(staying), 0), replaced, removed)


def describe(group: MachineGroup, change: GroupChange) -> str:
    """What the plan assumes of Cluster API. Empty if the group stays as it is."""
    numbers = {"add": change.added, "replace": len(change.replaced), "remove": len(change.removed)}
    if not (done := [f"{verb} {count(n, 'machine')}" for verb, n in numbers.items() if n]):
        return ""
    choices = ["the names and zones of new machines"] * bool(change.created)
    choices += ["which to remove"] * (0 < len(change.removed) < len(group.staying))
    chooses = f" It chooses {' and '.join(choices)}." if choices else ""
    return f"For {title(group.object)}, Cluster API would {' and '.join(done)}.{chooses}"


def _declared(value: Any) -> Any:
    """The value without the empty fields, which the API server may drop."""
    if isinstance(value, list):
        return list(map(_declared, value))
    if not isinstance(value, dict):
        return value
    fields = {name: _declared(item) for name, item in value.items()}
    return {name: item for name, item in fields.items() if item not in (None, "", [], {})}
