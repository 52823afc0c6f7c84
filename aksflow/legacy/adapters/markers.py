"""Released members of the classes in `cluster_model.api.markers`."""

from collections.abc import Callable
from typing import Any


def _holds(rule: Any) -> Callable[[Any], object]:
    from aksflow.legacy.adapters.rules import Named
    from cluster_model.api.validation import RuleRoot

    def is_valid(value: Any) -> bool:
        if isinstance(value, Named):
            value = RuleRoot.model_construct(metadata={"name": value.name}, spec=value.spec)
        return rule.error_for(value) is None

    return vars(rule).get("holds", is_valid)  # type: ignore[no-any-return]


def _init_subclass(cls: Any) -> None:
    """Keeps enforcing a subclass that overrides the released method name."""
    if "fault" in vars(cls):
        cls.error_for = cls.fault


holds = property(_holds)
init_subclass: Any = classmethod(_init_subclass)
