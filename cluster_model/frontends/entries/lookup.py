"""Finds what one entry's references stand for: IDs, values in ConfigMaps, and Secrets."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from cluster_model.contract.credentials import SecretRef
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.desired import AWAITING_EXPORT
from cluster_model.frontends.entries import inputs
from cluster_model.frontends.entries.entry import EntryError, EntryKey
from cluster_model.frontends.entries.exports import Destination, name_and_key
from cluster_model.frontends.metadata import Key, secret_version, text
from cluster_model.nested import dig
from cluster_model.resources.paths import parse, to_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

ARM_ID = re.compile(r"/(subscriptions|providers)/\S+", re.IGNORECASE)


class EntryLookup:
    """The `translation.Lookup` of one entry.

    `follow` and `exporter_of` find the entry that a field names, and record it as a dependency.
    """

    def __init__(
        self,
        namespace: str,
        objects: Mapping[Key, Json],
        follow: Callable[[EntryKey, str], Ref],
        exporter_of: Callable[[Destination, str], EntryKey | None],
    ) -> None:
        self._namespace, self._objects = namespace, objects
        self._follow, self._exporter_of = follow, exporter_of
        self.missing: EntryError | None = None
        """The error for a missing input. It is not raised, so that all dependencies are found."""

    def id_of(self, reference: Any, field: str) -> str:
        arm_id = text(reference, "armId")
        key = EntryKey(text(reference, "kind"), text(reference, "name"))
        if arm_id and not key.name:
            if not ARM_ID.fullmatch(arm_id):
                raise EntryError(f"{field}.armId", "must be a resource ID, /subscriptions/...")
            return arm_id
        if arm_id or not all(key):
            raise EntryError(field, "must have either armId, or group, kind and name")
        return self._follow(key, field).id

    def config_value(self, reference: Any, field: str) -> str | None:
        if reference is None:
            return None
        return self._value(Destination(inputs.CONFIG_MAP, *name_and_key(reference, field)), field)

    def unknown(self, field: str) -> EntryError:
        return EntryError(field, "is not a reference that aksflow knows; correct its name")

    def secret(self, reference: Any, name: str, *, whole: bool) -> SecretInput:
        """The input for the secret field of this name, which is under `properties` in ARM."""
        field = f"spec.{name}"
        if not whole:
            source = Destination(inputs.SECRET, *name_and_key(reference, field))
        elif inputs.is_object_name(secret_name := text(reference, "name")):
            source = Destination(inputs.SECRET, secret_name, "")
        else:
            raise EntryError(field, "must name a Secret, as {name: a}")
        self._value(source, field)
        version = secret_version(self._object(source))
        return SecretInput(
            path=to_id(parse(f"properties.{name}")),
            secret=SecretRef(namespace=self._namespace, name=source.name, version=version),
            key=source.key,
        )

    def _object(self, source: Destination) -> Json | None:
        return self._objects.get(Key(source.kind, self._namespace, source.name))

    def _value(self, source: Destination, field: str) -> str | None:
        obj, exporter = self._object(source), self._exporter_of(source, field)
        value: str | None = dig(obj, "data", source.key)
        if value is not None or (obj and not source.key):
            return value
        what = f"{source.kind} {self._namespace}/{source.name}"
        if exporter:
            message = f"waits for {exporter} to export {source.key} to {what}"
            self.missing = self.missing or EntryError(field, message, AWAITING_EXPORT, awaited=True)
        else:
            lack = f"has no value for the key {source.key}" if obj else "does not exist"
            message = f"names {what}, which {lack}; create it, or have another entry export it"
            self.missing = EntryError(field, message, f"{source.kind}NotFound", awaited=True)
        return None
