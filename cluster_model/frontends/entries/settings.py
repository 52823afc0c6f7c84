"""The annotations on an entry that say how its resource is managed."""

from cluster_model import names
from cluster_model.frontends import annotations, capi, metadata
from cluster_model.frontends.entries.catalog import CLUSTER, POOL, EntryKind
from cluster_model.frontends.entries.entry import Entry, EntryError

MANAGE, DETACH, SKIP = annotations.CHOICES[names.RECONCILE_POLICY_ANNOTATION]
_OWN_PREFIX = "aksflow.io/"
_OF_ANY_ENTRY = (names.ADOPT_ANNOTATION, names.RECONCILE_POLICY_ANNOTATION)
_OF_POOL = (
    *_OF_ANY_ENTRY,
    names.DELETION_POLICY_ANNOTATION,
    names.DRAIN_POLICY_ANNOTATION,
    names.REPLACEMENT_POLICY_ANNOTATION,
)


def of_entry(entry: Entry, kind: EntryKind) -> dict[str, str]:
    """The entry's settings, by annotation. Raises `EntryError` for an invalid one.

    An aksflow.io annotation on the object that lists the entry takes precedence.
    """
    read = _OF_POOL if kind is POOL else _OF_ANY_ENTRY
    for name in metadata.annotations_of(entry.raw):
        if str(name).startswith(_OWN_PREFIX) and name not in read:
            message = f"is not read on a {kind.name}; {_fix_for_unread(name, kind)}"
            raise EntryError(annotations.field(name), message)
    settings = {name: entry.annotation(name) for name in read}
    if violations := annotations.violations(entry.raw, read):
        raise EntryError(violations[0].field, violations[0].message)
    inherited = {n: metadata.annotation(entry.holder, n) for n in read if n.startswith(_OWN_PREFIX)}
    if capi.is_externally_managed(entry.holder):
        inherited[names.RECONCILE_POLICY_ANNOTATION] = SKIP
    return {name: inherited.get(name) or value for name, value in settings.items()}


def _fix_for_unread(name: str, kind: EntryKind) -> str:
    if name in annotations.ALLOW_DELETION and kind is not CLUSTER:
        return f"to keep the resource, use {names.RECONCILE_POLICY_ANNOTATION}: {DETACH}"
    return "move it to the object's own metadata"
