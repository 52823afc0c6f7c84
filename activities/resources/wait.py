"""The Wait activity: waits for a long-running operation by polling its resource.

Operation reads have a low subscription-wide rate limit. So the operation is read only when the
resource looks finished, to confirm that and to get the error if it failed.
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
from activities.arm.routes import ROUTES, Service
from activities.errors import FailureError
from activities.resources.reads import extract, read_source
from cluster_model.arm.errors import classify_operation, failure_shown_by
from cluster_model.contract.calls import Wait, Waited
from cluster_model.contract.failure import Failure
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind, Ref

MAX_WAIT_SECONDS = 600
"""After this long, the activity returns with `ended=False`."""
_OUTAGE_SECONDS = 120
"""After this long without a successful read, the activity fails, so that status shows it."""
_MAX_OPERATION_ERRORS = 8

log = structlog.get_logger()


@dataclass(frozen=True)
class OperationResult:
    failure: Failure | None = None


def operation_result(reply: Reply) -> OperationResult | None:
    """Returns None while the operation runs. Uses `status`: a success can have an `error`."""
    if reply.status == HTTPStatus.ACCEPTED:
        return None
    # A Location URL returns no status once the operation has finished.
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
        self.result: OperationResult | None = None

    @property
    def pending(self) -> bool:
        return self._url is not None

    async def check(self) -> None:
        """Polls once. A foreign, expired or unreadable URL ends polling with no result."""
        assert self._url
        arm, self._arm = self._arm, self._arm.low_priority
        try:
            reply = await arm.request(ROUTES[self._ref.kind].service, "GET", self._url)
        except FailureError as error:
            self._errors += 1
            # A group has only a Location URL, which returns the deletion's own error.
            if self._ref.kind is Kind.GROUP and error.status in (400, 409):
                self.result = OperationResult(error.failure.model_copy(update={"refused": False}))
            elif error.is_transient and self._errors < _MAX_OPERATION_ERRORS:
                return
            else:
                log.info("Cannot read the operation; using the resource's state", reason=str(error))
        else:
            self._errors, self.result = 0, operation_result(reply)
            if self.result is None:
                return
        self._url = None


async def wait(azure: Azure, call: Wait) -> Waited:
    arm = azure.arm(call.access, call.ref.subscription)
    operation = _Operation(arm, call.ref, call.operation)
    intervals = _poll_intervals(azure, call)
    readings: tuple[Reading, ...] = ()
    was_busy, interval = False, next(intervals)
    try:
        async with asyncio.timeout(MAX_WAIT_SECONDS):
            while True:
                readings = await _poll(arm.low_priority, call.ref, interval, intervals)
                body, interval = readings[0].body, next(intervals)
                if live.is_busy(body):
                    was_busy = True
                    continue
                if operation.pending:
                    await operation.check()
                    if operation.pending or not was_busy:
                        # That read may predate the operation, so read again.
                        was_busy, interval = False, interval if operation.pending else 0
                        continue
                failure = _failure(operation.result, readings[0])
                return Waited(ended=True, readings=readings, failure=failure)
    except TimeoutError:
        return Waited(ended=False, readings=readings)


def _poll_intervals(azure: Azure, call: Wait) -> Iterator[float]:
    ref = call.ref
    if call.access.key.kind and ROUTES[ref.kind].service is Service.NETWORK:
        # These take about three seconds, and several follow one another, so delays add up.
        yield from (azure.scaled(seconds, at_least=0.2) for seconds in (0.25, 0.75, 1, 1, 0.25))
    # Compute allows each resource twelve reads a minute.
    seconds = 6 if ROUTES[ref.kind].service is Service.COMPUTE else 1.5
    interval, longest = 0.25, azure.scaled(seconds, at_least=0.2)
    while True:
        yield min(interval, longest)
        interval = min(interval * 1.5, longest)


async def _poll(
    arm: ArmClient, ref: Ref, interval: float, intervals: Iterator[float]
) -> tuple[Reading, ...]:
    """Reads the resource. If its parent no longer exists, returns that reading too."""
    deadline = time.monotonic() + _OUTAGE_SECONDS
    while True:
        try:
            source = await read_source(arm, ref, within=interval)
        except FailureError as error:
            if not error.is_transient or time.monotonic() + error.failure.retry_after > deadline:
                raise
            await asyncio.sleep(error.failure.retry_after)
            interval = next(intervals)
        else:
            orphaned = source.body is None and source.ref.kind is not ref.kind
            return (extract(ref, source), source) if orphaned else (extract(ref, source),)


def _failure(result: OperationResult | None, reading: Reading) -> Failure | None:
    return result.failure if result else failure_shown_by(reading.body)
