"""Removes secret values from Azure's replies, before they reach history, status or logs."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import quote

from cluster_model.arm.diff import lookup, put
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

MESSAGE_LIMIT = 1000
_SECRETS = re.compile(
    r"""eyJ[\w-]{8,}\.[\w-]+\.[\w-]*
    | -----BEGIN\ [A-Z ]*PRIVATE\ KEY-----.*?(?:-----END\ [A-Z ]+-----|$)
    | (?P<label>Bearer\ (?=\S{20})|[?&]sig=|(?:secret|password|assertion)(?:=|\\?"\s*:\s*\\?"))
      [^\s"&\\]+
    | (?<=://)[^\s/@:]+:[^\s/@]+(?=@)""",
    re.I | re.S | re.X,
)
_SHORTEST_INSIDE_A_WORD = 6
_BASE64 = re.compile(r"[A-Za-z0-9+/]{12,}={0,2}")


def sanitize(text: str, limit: int = MESSAGE_LIMIT) -> str:
    """Returns the text as one short line with secrets redacted, for status, Events and logs."""
    line = " ".join(_SECRETS.sub(r"\g<label>[redacted]", text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def without_secret_fields(ref: Ref, body: Json) -> Json:
    """Returns the body without its type's secret fields. A map of secrets keeps its keys."""
    for path in ref.type.secrets:
        if value := lookup(body, path):
            body = put(body, path, dict.fromkeys(value, "") if isinstance(value, dict) else None)
    return body


def has_message(value: Any) -> bool:
    """Whether a reply has free text: an error, or a resource's status."""
    return bool(with_messages(value, lambda text: f"{text}.") != value)


def with_messages(value: Any, change: Callable[[str], str]) -> Any:
    """Returns a reply with `change` applied to each `message` in it.

    Other fields are left alone, since a setting's value may happen to equal a secret.
    """
    if isinstance(value, list):
        return [with_messages(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: change(item)
        if name.lower() == "message" and isinstance(item, str)
        else with_messages(item, change)
        for name, item in value.items()
    }


def redact(text: str, secrets: Iterable[str]) -> str:
    """Replaces each secret: as it is, quoted for JSON or a URL, in base64, or a line of it."""
    spellings = {spelling for secret in secrets for spelling in _spellings(secret)} - {""}
    patterns = [
        re.escape(each)
        if len(each) >= _SHORTEST_INSIDE_A_WORD
        else rf"(?<!\w){re.escape(each)}(?!\w)"
        for each in sorted(spellings, key=len, reverse=True)
    ]
    return re.sub("|".join(patterns), "[redacted]", text) if patterns else text


def redact_excerpts(text: str, encoded: Sequence[str]) -> str:
    """Replaces any part of these base64 values, since an error may quote only an excerpt."""
    return _BASE64.sub(lambda m: "[redacted]" if any(m[0] in e for e in encoded) else m[0], text)


def _spellings(secret: str) -> list[str]:
    bare, lines = secret.strip(), [line.strip() for line in secret.splitlines()]
    as_json = json.dumps(bare, ensure_ascii=False)[1:-1]
    # Go, in which AKS is written, also escapes these.
    as_go = re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", as_json)
    encoded = (
        json.dumps(bare)[1:-1],
        quote(bare, safe=""),
        base64.b64encode(secret.encode()).decode(),
    )
    return [
        bare,
        as_json,
        as_go,
        *encoded,
        *(x for x in lines if len(x) >= _SHORTEST_INSIDE_A_WORD),
    ]
