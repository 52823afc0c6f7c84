"""The base of every type that Temporal stores.

Replay reads old payloads with the current classes. So these types carry no validation rules,
ignore fields they do not know, and only ever gain fields that have a default.
"""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]


class Wire(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="ignore", validate_by_name=True, serialize_by_alias=True
    )


def stored_as(key: str) -> Any:
    """Annotates a field whose key in stored JSON differs from its name."""
    return Field(alias=key)


def digest(value: object, length: int = 16) -> str:
    """Returns a short, stable hash of a JSON value."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:length]
