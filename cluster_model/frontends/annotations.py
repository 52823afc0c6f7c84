"""Reads and validates the annotations that configure aksflow. A CRD cannot validate them."""

import re
from collections.abc import Iterable, Mapping

from cluster_model import names
from cluster_model.api import Violation
from cluster_model.frontends.metadata import annotation, annotations_of
from cluster_model.wire import Json

CHOICES = {
    names.ADOPT_ANNOTATION: ("true", "false"),
    names.DELETE_NOW_ANNOTATION: ("true", "false"),
    names.DELETION_POLICY_ANNOTATION: ("Delete", "Orphan"),
    names.DELETION_PROTECTION_ANNOTATION: ("true", "false"),
    names.DRAIN_POLICY_ANNOTATION: ("Required", "BestEffort"),
    names.DRIFT_POLICY_ANNOTATION: ("Correct", "Report"),
    names.POWER_STATE_ANNOTATION: ("Running", "Stopped"),
    # ASO takes any other value as "manage", so that a misspelling deletes the resource.
    names.RECONCILE_POLICY_ANNOTATION: ("manage", "detach-on-delete", "skip"),
    names.REPLACEMENT_POLICY_ANNOTATION: ("Refuse", "Rotate"),
}
"""The values that each annotation can have."""
ALLOW_DELETION = {
    names.DELETION_POLICY_ANNOTATION: "Delete",
    names.DELETION_PROTECTION_ANNOTATION: "false",
}
"""The annotations that keep resources in Azure, each with its only value that does not."""

_SECONDS = re.compile(r"[0-9]{1,7}(\.[0-9]{1,3})?")


def field(name: str) -> str:
    """The path by which a message refers to the annotation."""
    return f"metadata.annotations[{name}]"


def violations(obj: Json, checked: Iterable[str]) -> list[Violation]:
    """A violation for each of the `checked` annotations that has an invalid value."""
    errors = {name: _error_in(name, value) for name in checked if (value := annotation(obj, name))}
    return [Violation(field(name), error) for name, error in errors.items() if error]


def contradicting_spec(obj: Json, fields: Mapping[str, tuple[str, str | None]]) -> list[Violation]:
    """A violation for each annotation that contradicts the field which this kind has instead.

    `fields` has the name and the value of that field, by annotation.
    """
    return [
        Violation(field(name), f"is not read on this kind; remove it, and use spec.{spec_field}")
        for name, (spec_field, value) in fields.items()
        if annotation(obj, name) not in ("", value)
    ]


def preventing_deletion(obj: Json | None) -> list[str]:
    """The annotations that ask to keep the resources in Azure. A misspelt value counts too."""
    found = annotations_of(obj)
    return [name for name, off in ALLOW_DELETION.items() if found.get(name) not in (None, "", off)]


def is_orphaned(obj: Json | None) -> bool:
    """Whether the object's deletion policy is anything but Delete."""
    return names.DELETION_POLICY_ANNOTATION in preventing_deletion(obj)


def is_protected(obj: Json | None) -> bool:
    """Whether the object's deletion protection is anything but false."""
    return names.DELETION_PROTECTION_ANNOTATION in preventing_deletion(obj)


def seconds(value: str) -> float | None:
    """The value of the drift check annotation. None if it is empty or invalid."""
    return float(value) if _SECONDS.fullmatch(value) else None


def _error_in(name: str, value: str) -> str:
    if name == names.DRIFT_CHECK_ANNOTATION:
        message = 'must be a number of seconds, such as "600", or "0" for no checks'
        return message if seconds(value) is None else ""
    return "" if value in CHOICES[name] else f"must be {' or '.join(CHOICES[name])}"
