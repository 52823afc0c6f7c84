"""The released `Rule`, which took a Python predicate beside its CEL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cluster_model.api import markers
from cluster_model.api.validation import RuleRoot


@dataclass(frozen=True)
class Named:
    """What the predicate of a kind's rule was given."""

    name: str
    spec: markers.Block


class _IncludesEveryRule(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, markers.Rule)


class Rule(markers.Rule, metaclass=_IncludesEveryRule):
    holds: Callable[[Any], object]

    def __init__(
        self, cel: str, holds: Callable[[Any], object], message: str, field: str = ""
    ) -> None:
        super().__init__(cel, message, field)
        vars(self)["holds"] = holds

    def fault(self, value: Any) -> str | None:
        if isinstance(value, RuleRoot):
            value = Named(value.metadata["name"], value.spec)
        return None if self.holds(value) else self.message
