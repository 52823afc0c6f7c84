"""The Secrets and ConfigMaps that entries name, and the part of each that assembly may see."""

import base64
from collections.abc import Iterator
from typing import Any, NamedTuple

from cluster_model.api.overlay import MAX_DEPTH
from cluster_model.api.values import MAX_OBJECT_NAME, OBJECT_NAME
from cluster_model.frontends import annotations
from cluster_model.frontends.entries.catalog import KINDS
from cluster_model.frontends.entries.entry import Entry, entries_of
from cluster_model.frontends.metadata import Key, annotation, namespace_of, text
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import ASO_SETTINGS_SECRET, CREDENTIAL_FROM_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json

SECRET, CONFIG_MAP = "Secret", "ConfigMap"
FROM_CONFIG = "FromConfig"
NAMESPACE_CREDENTIAL = "aso-credential"
CREDENTIAL_FIELD = annotations.field(CREDENTIAL_FROM_ANNOTATION)
_PUBLIC_KEYS = (
    "AUTH_MODE",
    "AZURE_CLIENT_ID",
    "AZURE_RESOURCE_MANAGER_ENDPOINT",
    "AZURE_SUBSCRIPTION_ID",
    "AZURE_TENANT_ID",
    "USE_WORKLOAD_IDENTITY_AUTH",
)
_METADATA = ("name", "namespace", "uid", "resourceVersion")


class Input(NamedTuple):
    """A field of an entry that names a Secret or a ConfigMap."""

    field: str
    source: Key
    key: str = ""
    """Empty if it stands for the whole object."""


def named_in(obj: Json) -> set[Key]:
    """The Secrets and ConfigMaps that the object's entries name. They need not exist."""
    return {each.source for entry in entries_of(obj) for each in of_entry(entry)}


def of_entry(entry: Entry) -> list[Input]:
    credential = {"name": annotation(entry.raw, CREDENTIAL_FROM_ANNOTATION)}
    references: list[tuple[str, str, Any]] = [(CREDENTIAL_FIELD, SECRET, credential)]
    references += _config_maps(entry.spec, "spec", MAX_DEPTH)
    kind = KINDS.get(entry.key.kind)
    for field in (*kind.secret_fields, *kind.secret_maps) if kind else ():
        references.append((f"spec.{field}", SECRET, dig(entry.spec, *field.split("."))))
    return [
        Input(field, Key(source, namespace_of(entry.holder), name), text(reference, "key"))
        for field, source, reference in references
        if is_object_name(name := text(reference, "name"))
    ]


def global_settings(policy: OperatorPolicy) -> Key:
    """The Secret with the credential for every namespace, and with the name of the cloud."""
    return Key(SECRET, policy.aso_namespace, ASO_SETTINGS_SECRET)


def is_object_name(name: str) -> bool:
    return len(name) <= MAX_OBJECT_NAME and OBJECT_NAME.accepts(name)


def public_part(obj: Json) -> Json:
    """The form in which `ClusterObjects.inputs` holds a Secret or a ConfigMap.

    `data` has each key that has a value. Of a Secret's values, it keeps only those that say who
    signs in and how. The others are empty.
    """
    is_secret = text(obj, "kind") == SECRET
    data = _strings(obj.get("data"))
    if is_secret:
        data = {key: _decoded(value) for key, value in data.items()}
        data |= _strings(obj.get("stringData"))
    return {
        "kind": text(obj, "kind"),
        "metadata": {name: value for name in _METADATA if (value := text(obj, "metadata", name))},
        "data": {
            key: (value.strip() if key in _PUBLIC_KEYS else "") if is_secret else value
            for key, value in data.items()
            if value.strip()
        },
    }


def _strings(data: Any) -> dict[str, str]:
    items = data.items() if isinstance(data, dict) else ()
    return {key: value for key, value in items if isinstance(value, str)}


def _decoded(value: str) -> str:
    try:
        return base64.b64decode(value).decode(errors="replace")
    except ValueError:
        return ""  # The API server refuses such a Secret, so it is from a file.


def _config_maps(value: Any, field: str, depth: int) -> Iterator[tuple[str, str, Any]]:
    if depth and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            here = f"{field}.{key}" if isinstance(value, dict) else f"{field}[{key}]"
            if str(key).endswith(FROM_CONFIG):
                yield here, CONFIG_MAP, item
            else:
                yield from _config_maps(item, here, depth - 1)
