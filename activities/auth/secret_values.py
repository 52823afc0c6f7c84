"""Reads the Secrets that a resource's fields come from. The values stay in one activity."""

import base64
import hashlib
from functools import partial
from typing import Any

from activities.auth.credentials import SecretReader, read_secret_data
from activities.auth.protected_settings import ObjectReader, protected_settings
from activities.errors import FailureError, fail
from cluster_model.arm import redaction
from cluster_model.arm.diff import lookup, put
from cluster_model.contract.calls import Access
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources.paths import Path, from_id
from cluster_model.wire import Json

_WITHHELD = "Azure's message is withheld, as it may quote a Secret that could not be read"


class SecretValues:
    def __init__(self, access: Access, read: SecretReader, read_object: ObjectReader) -> None:
        self.inputs = access.secrets
        self._namespace, self._read = access.key.namespace, read
        self._read_object = read_object
        self._values: dict[SecretInput, dict[str, str]] = {}

    async def added_to(self, body: Json, inputs: tuple[SecretInput, ...]) -> Json:
        for each in inputs:
            values = await self._load(each)
            body = _put(body, from_id(each.path), values[each.key] if each.key else values)
            if each.hash_tag:
                body = put(body, ("tags", each.hash_tag), await self.hash_of(each))
        return body

    async def hash_of(self, each: SecretInput) -> str:
        """Returns the value of the tag `each.hash_tag`."""
        return hashlib.sha256((await self._load(each))[each.key].encode()).hexdigest()

    async def redacted(self, body: Any, *, may_quote: bool) -> Any:
        """Returns a reply whose text quotes no value.

        With `may_quote`, the reply can be about values that an earlier request sent, so the Secrets
        are read if it has such a text.
        """
        try:
            for each in self.inputs if may_quote and redaction.has_message(body) else ():
                await self._load(each)
        except FailureError:
            return redaction.with_messages(body, lambda _: _WITHHELD)
        loaded = [(each, v) for each, values in self._values.items() for v in values.values()]
        encoded = [value for each, value in loaded if each.as_base64]
        secrets = [value for _, value in loaded]
        secrets += [base64.b64decode(value).decode(errors="replace") for value in encoded]
        body = redaction.with_messages(body, partial(redaction.redact_excerpts, encoded=encoded))
        return redaction.with_messages(body, partial(redaction.redact, secrets=secrets))

    async def _load(self, each: SecretInput) -> dict[str, str]:
        if each not in self._values:
            self._values[each] = await self._fetch(each)
        return self._values[each]

    async def _fetch(self, each: SecretInput) -> dict[str, str]:
        described = f"Secret {each.secret.namespace}/{each.secret.name}"
        if each.secret.namespace != self._namespace:
            message = f"A cluster in namespace {self._namespace} may not use {described}"
            advice = "Use a Secret in the cluster's own namespace."
            raise fail(ErrorClass.NEEDS_OPERATOR, "NamespaceNotTrusted", message, advice)
        if each.holder_kind:
            return await protected_settings(each, self._read_object)
        data = await read_secret_data(each.secret, self._read, described)
        if each.key and not data.get(each.key):
            message = f"{described} has no value for the key {each.key}"
            raise fail(ErrorClass.NEEDS_OPERATOR, "SecretKeyMissing", message, "Add it.")
        if each.as_base64:
            data = {key: base64.b64encode(value) for key, value in data.items()}
        try:
            return {key: value.decode() for key, value in data.items() if each.key in ("", key)}
        except UnicodeDecodeError:
            # Not chained: the error holds the value.
            message = f"{described} has a value that is not UTF-8 text, which Azure cannot take"
            advice = "Store the value as text."
            raise fail(ErrorClass.NEEDS_OPERATOR, "SecretUnusable", message, advice) from None


def _put(body: Json, path: Path, value: Any) -> Json:
    """Like `put`, but the path may lead through a list, by an index."""
    for depth, name in enumerate(path):
        if name.isdecimal() and isinstance(items := lookup(body, path[:depth]), list):
            items = [*items]
            items[int(name)] = _put(items[int(name)], path[depth + 1 :], value)
            return put(body, path[:depth], items)
    return put(body, path, value)
