"""The types of the table in `transition_table`, which says how Azure makes each change."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from functools import cached_property
from typing import Any

from cluster_model.nested import dig
from cluster_model.resources import field_rules
from cluster_model.resources.paths import Path, parse
from cluster_model.wire import Json

UNSET = ("",)
ON = ("true",)


class Effect(StrEnum):
    IN_PLACE = "in place"
    ROLLS_NODES = "rolls nodes"
    NEEDS_NEW_POOL = "needs a new pool"
    IMPOSSIBLE = "impossible"

    @property
    def is_refused(self) -> bool:
        """Whether Azure refuses it on the existing resource."""
        return self in (Effect.NEEDS_NEW_POOL, Effect.IMPOSSIBLE)


class Stage(IntEnum):
    """The order of the changes that each need a write of their own."""

    NODE_PROVISIONING_OFF = auto()
    LOAD_BALANCER = auto()
    POLICY_OFF = auto()
    OVERLAY = auto()
    DATAPLANE = auto()
    POLICY_ON = auto()
    DUAL_STACK = auto()
    OUTBOUND = auto()
    NODE_PROVISIONING_ON = auto()

    @property
    def description(self) -> str:
        return _STAGES[self]


_STAGES = {
    Stage.NODE_PROVISIONING_OFF: "Turn node auto-provisioning off",
    Stage.LOAD_BALANCER: "Move to a Standard load balancer",
    Stage.POLICY_OFF: "Uninstall the network policy engine",
    Stage.OVERLAY: "Migrate to overlay",
    Stage.DATAPLANE: "Move the data plane to Cilium",
    Stage.POLICY_ON: "Install the network policy engine",
    Stage.DUAL_STACK: "Become dual stack",
    Stage.OUTBOUND: "Change the outbound type",
    Stage.NODE_PROVISIONING_ON: "Turn node auto-provisioning on",
}


def as_text(path: Path, value: Any) -> str:
    """A value as the table spells it: in lower case, and empty if it is unset or false."""
    value = field_rules.IMPLIED.get(path) if value in (None, "") else value
    if isinstance(value, list):
        return ",".join(sorted(str(item).lower() for item in value))
    return str(value).lower() if value else ""


@dataclass(frozen=True)
class Has:
    """A condition on another field of the same resource. CEL can test it too."""

    field: str
    values: tuple[str, ...]
    fix: str = ""

    @property
    def path(self) -> Path:
        return parse(f"properties.{self.field}")

    def is_true_of(self, body: Json) -> bool:
        return as_text(self.path, dig(body, *self.path)) in self.values


@dataclass(frozen=True)
class Check:
    """A condition on the resource before and after the write, which only the planner can test."""

    description: str
    holds: Callable[[Json, Json], bool]
    fix: str = ""


@dataclass(frozen=True)
class Transition:
    """One row. The first row that matches a change applies to it."""

    fields: str
    """Dotted paths below `properties`, separated by spaces. Each covers the fields inside it."""
    effect: Effect
    source: str
    """The name of the page of AKS's documentation that states it. Empty if there is none."""
    old: tuple[str, ...] = ()
    """The values that it applies to, as `as_text` spells them. Empty means any."""
    new: tuple[str, ...] = ()
    when: Has | Check | None = None
    """The row applies only if this holds. `Has` is tested on the resource as it is."""
    needs: tuple[Has | Check, ...] = ()
    """Azure refuses the change unless these hold. `Has` is tested on the resource as written."""
    stage: Stage | None = None
    note: str = ""
    """What a user should know before making the change."""

    @cached_property
    def paths(self) -> tuple[Path, ...]:
        return tuple(parse(f"properties.{field}") for field in self.fields.split())

    @property
    def is_unconditional(self) -> bool:
        return not (self.old or self.new or self.when)

    def covers(self, path: Path) -> bool:
        return any(_folded(path[: len(own)]) == _folded(own) for own in self.paths)

    def takes(self, old: str, new: str) -> bool:
        return (not self.old or old in self.old) and (not self.new or new in self.new)

    def applies(self, before: Json, after: Json) -> bool:
        if isinstance(self.when, Has):
            return self.when.is_true_of(before)
        return self.when is None or self.when.holds(before, after)

    def unmet(self, before: Json, after: Json) -> list[Has | Check]:
        return [
            need
            for need in self.needs
            if not (need.is_true_of(after) if isinstance(need, Has) else need.holds(before, after))
        ]


def _folded(path: Path) -> Path:
    return tuple(name.lower() for name in path)
