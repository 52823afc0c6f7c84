"""Payloads are JSON, compressed when they are large. Temporal rejects any over 2 MiB."""

import zlib
from collections.abc import Sequence
from typing import Any

from temporalio.api.common.v1 import Payload
from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import DataConverter

PACK_ABOVE = 64 * 1024
"""Smaller payloads, which is all that most clusters have, stay readable in the Temporal UI."""
_ENCODING = b"binary/zlib"


class PackingConverter(PydanticPayloadConverter):
    def to_payloads(self, values: Sequence[Any]) -> list[Payload]:
        return [_pack(payload) for payload in super().to_payloads(values)]

    def from_payloads(
        self, payloads: Sequence[Payload], type_hints: list[type] | None = None
    ) -> list[Any]:
        return super().from_payloads([unpack(payload) for payload in payloads], type_hints)


DATA_CONVERTER = DataConverter(payload_converter_class=PackingConverter)


def _pack(payload: Payload) -> Payload:
    if len(payload.data) <= PACK_ABOVE:
        return payload
    packed = zlib.compress(payload.SerializeToString())
    return Payload(metadata={"encoding": _ENCODING}, data=packed)


def unpack(payload: Payload) -> Payload:
    if payload.metadata.get("encoding") != _ENCODING:
        return payload
    return Payload.FromString(zlib.decompress(payload.data))
