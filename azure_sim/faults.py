"""Injected faults, and how requests are matched to them."""

import re
from collections.abc import Callable
from typing import Self

from pydantic import Field, model_validator

from azure_sim.settings import Strict
from azure_sim.store import Table
from azure_sim.wire import Call


class Fault(Strict):
    path: str = ""
    method: str | None = None
    client_id: str | None = None
    subscription: str | None = None
    times: int | None = Field(default=None, ge=0)
    after: int = Field(default=0, ge=0)

    status: int | None = Field(default=None, ge=400, le=599)
    code: str = "InjectedFault"
    message: str | None = None
    retry_after: int | None = Field(default=None, ge=0)
    fail: str | None = None
    heal_after: float | None = Field(default=None, ge=0)
    hold: bool = False
    empty: bool = False
    drop: bool = False
    next_link: str | None = None
    operation_url: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            re.compile(self.path)
        except re.error as error:
            raise ValueError(f"path is not a regular expression: {error}") from error
        if not (self.status or self.changes_operation or self.changes_reply):
            raise ValueError(
                "give one of status, fail, hold, empty, drop, next_link or operation_url"
            )
        return self

    @property
    def changes_operation(self) -> bool:
        return bool(self.fail or self.hold)

    @property
    def changes_reply(self) -> bool:
        return bool(self.empty or self.drop or self.next_link or self.operation_url)

    def matches(self, call: Call) -> bool:
        return (
            self.times != 0
            and (self.method or "*").upper() in ("*", call.method)
            and (self.client_id or call.client_id).lower() == call.client_id.lower()
            and (self.subscription or call.subscription).lower() == call.subscription
            and re.search(self.path, call.path, re.IGNORECASE) is not None
        )


def take(
    faults: Table[Fault], call: Call, wanted: Callable[[Fault], object]
) -> tuple[str, Fault] | None:
    """Returns the oldest fault that matches the request and `wanted`, and counts one use."""
    for fault_id, fault in faults.rows.items():
        if not (wanted(fault) and fault.matches(call)):
            continue
        faults.put(fault_id, fault)
        if fault.after:
            fault.after -= 1
            continue
        if fault.times is not None:
            fault.times -= 1
        return fault_id, fault
    return None
