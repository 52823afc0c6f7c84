"""Waits for an operation by watching its resource.

Reads of an operation share a small budget across the subscription, so it is read only when the
resource looks finished: to confirm that it is, and to learn why it failed.
"""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

import structlog

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.reply import Reply
from activities.arm.routes import ROUTES
from activities.errors import FailureError
from activities.resources.reads import extract, read_source
from cluster_model.arm.errors import classify_operation, failure_shown_by
from cluster_model.contract.calls import Wait, Waited
from cluster_model.contract.failure import Failure
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind, Ref

TURN_SECONDS = 600
_OUTAGE_SECONDS = 120
"""After this long without a reading, the workflow hears of it, so that status can say so."""
_ATTEMPTS_AT_OPERATION = 8

log = structlog.get_logger()


@dataclass(frozen=True)
class OperationResult:
    failure: Failure | None = None


def operation_result(reply: Reply) -> OperationResult | None:
    """None while the operation runs. An `error` member also appears on ones that go well."""
    if reply.status == HTTPStatus.ACCEPTED:
        return None
    # A Location URL answers without a status once all is done.
    status = str(dig(reply.body, "status") or "Succeeded")
    if status.lower() in ("failed", "canceled", "cancelled"):
        return OperationResult(
            classify_operation(status, reply.body.get("error"), reply.request_id)
        )
    return OperationResult() if status.lower() == "succeeded" else None


class _Operation:
    def __init__(self, arm: ArmClient, ref: Ref, url: str | None) -> None:
        self._arm, self._ref, self._url = arm, ref, url
        self._errors = 0
        self.ending: OperationResult | None = None

    @property
    def pending(self) -> bool:
        return self._url is not None

    async def check(self) -> None:
        """One that is foreign, expired or unreadable stops being pending, with no ending."""
        assert self._url
        arm, self._arm = self._arm, self._arm.low_priority
        try:
            reply = await arm.request(ROUTES[self._ref.kind].service, "GET", self._url)
        except FailureError as error:
            self._errors += 1
            # A group has only a Location URL, which answers with the deletion's own error.
            if self._ref.kind is Kind.GROUP and error.status in (400, 409):
                self.ending = OperationResult(error.failure.model_copy(update={"refused": False}))
            elif error.is_transient and self._errors < _ATTEMPTS_AT_OPERATION:
                return
            else:
                log.info("Going by the resource's state alone", reason=str(error))
        else:
            self._errors, self.ending = 0, operation_result(reply)
            if self.ending is None:
                return
        self._url = None


async def wait(azure: Azure, call: Wait) -> Waited:
    arm = azure.arm(call.access, call.ref.subscription)
    operation = _Operation(arm, call.ref, call.operation)
    pauses = _pauses(azure)
    readings: tuple[Reading, ...] = ()
    was_busy, pause = False, next(pauses)
    try:
        async with asyncio.timeout(TURN_SECONDS):
            while True:
                readings = await _poll(arm.low_priority, call.ref, pause, pauses)
                body, pause = readings[0].body, next(pauses)
                if live.is_busy(body):
                    was_busy = True
                    continue
                if operation.pending:
                    await operation.check()
                    if operation.pending or not was_busy:
                        # That reading may be from before the operation, so take another.
                        was_busy, pause = False, pause if operation.pending else 0
                        continue
                failure = _failure(operation.ending, readings[0])
                return Waited(ended=True, readings=readings, failure=failure)
    except TimeoutError:
        return Waited(ended=False, readings=readings)


def _pauses(azure: Azure) -> Iterator[float]:
    pause, longest = 0.25, azure.scaled(1.5, at_least=0.2)
    while True:
        yield min(pause, longest)
        pause = min(pause * 1.5, longest)


async def _poll(
    arm: ArmClient, ref: Ref, pause: float, pauses: Iterator[float]
) -> tuple[Reading, ...]:
    """The resource, followed by its parent if that has vanished."""
    give_up = time.monotonic() + _OUTAGE_SECONDS
    while True:
        try:
            source = await read_source(arm, ref, within=pause)
        except FailureError as error:
            if not error.is_transient or time.monotonic() + error.failure.retry_after > give_up:
                raise
            await asyncio.sleep(error.failure.retry_after)
            pause = next(pauses)
        else:
            orphaned = source.body is None and source.ref.kind is not ref.kind
            return (extract(ref, source), source) if orphaned else (extract(ref, source),)


def _failure(ending: OperationResult | None, reading: Reading) -> Failure | None:
    return ending.failure if ending else failure_shown_by(reading.body)
