"""Checks the main entry of an object: a control plane's ManagedCluster, or a pool's agent pool.

Other objects supply some of its fields, and its address is fixed once the resource exists.
"""

from typing import Any

from cluster_model.api import values
from cluster_model.contract.desired import Problem
from cluster_model.frontends import metadata
from cluster_model.frontends.entries import addresses
from cluster_model.frontends.entries.catalog import EntryKind
from cluster_model.frontends.entries.entry import EntryError, quoted
from cluster_model.frontends.entries.resolved import Resolved
from cluster_model.nested import dig
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json


def missing_entry(obj: Json, kind: EntryKind) -> Problem:
    message = (
        f"{metadata.title(obj)}: spec.resources has no {kind.name}. Add an entry with "
        f"apiVersion: {kind.api_version} and kind: {kind.name}."
    )
    return Problem(reason="InvalidSpec", message=message)


def conflict(main: Resolved, field: str, value: Any, source: str) -> list[Problem]:
    """A problem if the entry sets the field, and to another value than `source` gives it."""
    own = dig(main.entry.spec, *field.split("."))
    if own in (None, value) or value in (None, ""):
        return []
    message = f"is {quoted(own)}, but {source} is {value}; remove it from the entry"
    return [main.entry.problem(EntryError(f"spec.{field}", message, "ConflictingValue"))]


def take_version(main: Resolved, field: str, given: str, source: str) -> tuple[str, list[Problem]]:
    """Returns the version to run, which is `given` or else the entry's own, and any problems.

    It removes the version from the body, since the planner upgrades one minor version at a time.
    """
    own = main.body.get("properties", {}).pop(field, None)
    if own is None or given:
        return given, [] if own == f"v{given}" else conflict(main, field, given, source)
    if values.VERSION.accepts(own):
        return own.removeprefix("v"), []
    return "", [main.entry.problem(EntryError(f"spec.{field}", values.VERSION.message))]


def address(obj: Json, main: Resolved | None, kind: EntryKind) -> tuple[Ref | None, list[Problem]]:
    """The address of the object's cluster or pool. Once that exists, no edit moves it."""
    recorded = addresses.parse(metadata.text(obj, "status", "resourceID"), kind.kind)
    if main is None or main.ref is None:
        return recorded, []
    if recorded is None or recorded.key == main.ref.key:
        return main.ref, []
    message = (
        f"now describes {main.ref.id}, but this object manages {recorded.id}, which cannot be "
        "renamed or moved; restore the entry's azureName, owner and subscription"
    )
    return recorded, [main.entry.problem(EntryError("spec", message, "ImmutableFieldDiffers"))]
