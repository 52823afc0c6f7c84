"""Reads, merges and compares request bodies as AKS does."""

from functools import cache
from typing import Any

from azure.mgmt.containerservice import models

from azure_sim import sdk_models
from azure_sim.aks import api_fields
from azure_sim.sdk_models import Dialect
from azure_sim.wire import ApiError, Call, Json, invalid

# Objects that a PUT replaces whole. Any other keeps the members that were left out.
_REPLACED = {"tags", "nodeLabels", "userAssignedIdentities", "podIdentityProfile", "config"}


def read(call: Call, model: type, shown: Json | None) -> Json:
    """Returns the body. A field that the api-version lacks is refused, or before 2024 ignored."""
    return sdk_models.read(call.json(), model, shown, _dialect(model.__name__, call.api_version))


def merge(current: Json, sent: Json) -> Json:
    merged = dict(current)
    for name, value in sent.items():
        nested = isinstance(value, dict) and isinstance(current.get(name), dict)
        merged[name] = merge(current[name], value) if nested and name not in _REPLACED else value
    return merged


def same(left: Any, right: Any) -> bool:
    """Compares as Azure does: ignoring case and order, and treating empty as absent."""
    return bool(_comparable(left) == _comparable(right))


def _comparable(value: Any) -> Any:
    if isinstance(value, dict):
        value = {k: plain for k, v in value.items() if (plain := _comparable(v)) is not None}
    elif isinstance(value, list):
        value = sorted(map(_comparable, value), key=str)
    elif isinstance(value, str):
        value = value.lower()
    return value or None


def _unreadable(problem: str) -> ApiError:
    return invalid(f"Invalid request body: {problem}.", "UnmarshalError")


@cache
def _dialect(model: str, version: str) -> Dialect:
    offered = {f".{path.lower()}": has for path, has in api_fields.offered(model, version).items()}
    # The SDK's enums lack the values of previews, and those that old versions had.
    checks_enums = "preview" not in version and version >= api_fields.OLDEST
    return Dialect(
        models.__name__,
        _unreadable,
        invalid,
        offered,
        rejects_unknown_fields=version >= "2024-01",
        checks_enums=checks_enums,
        allows_empty_enums=True,
    )
