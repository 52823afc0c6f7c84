"""Temporal helpers shared by every process, so that all encode payloads the same way."""

import asyncio
import dataclasses
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import structlog
from temporalio import activity
from temporalio.api.enums.v1 import IndexedValueType, TaskQueueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import (
    CountWorkflowExecutionsRequest,
    DescribeNamespaceRequest,
    DescribeTaskQueueRequest,
)
from temporalio.client import Client
from temporalio.common import SearchAttributeKey
from temporalio.converter import DataConverter, DefaultFailureConverterWithEncodedAttributes
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.runtime import Runtime
from temporalio.service import RPCError, RPCStatusCode

from plumbing.codec import EncryptionCodec
from plumbing.converter import DATA_CONVERTER
from plumbing.errors import UserError
from plumbing.settings import ServiceSettings
from plumbing.temporal_runtime import default_runtime

if TYPE_CHECKING:  # The command line runs no worker, and should not pay for the import.
    from temporalio.worker import Worker

DEFAULT_ADDRESS = "127.0.0.1:7233"
_RPC_TIMEOUT = timedelta(seconds=10)
_POLLS_WITHIN = timedelta(seconds=90)
"""A worker's long poll lasts a minute."""
# Temporal's front ends learn of a new search attribute through a cache.
_REGISTRATION_SECONDS = 15
NO_ANSWER = (
    RPCStatusCode.CANCELLED,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.RESOURCE_EXHAUSTED,
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.UNKNOWN,
)

log = structlog.get_logger()


def build_id() -> str:
    """Returns the worker's build ID. Without one, the SDK hashes every imported module at start."""
    return f"aksflow-{version('aksflow')}"


def data_converter(settings: ServiceSettings) -> DataConverter:
    if settings.encryption_keys_dir is None:
        return DATA_CONVERTER
    return dataclasses.replace(
        DATA_CONVERTER,
        payload_codec=EncryptionCodec(settings.encryption_keys_dir),
        failure_converter_class=DefaultFailureConverterWithEncodedAttributes,
    )


def non_retryable_error(error_type: str, detail: object, message: str = "") -> ApplicationError:
    """Returns an activity error that the workflow handles. Temporal neither retries nor logs it."""
    benign = ApplicationErrorCategory.BENIGN
    return ApplicationError(
        message or str(detail), detail, type=error_type, non_retryable=True, category=benign
    )


@asynccontextmanager
async def heartbeating(seconds: float) -> AsyncIterator[None]:
    """Sends a heartbeat for the current activity every `seconds`, until the block ends.

    A heartbeat shows only that the process is alive, so each request needs its own timeout.
    """
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def beat() -> None:
        nonlocal timer
        activity.heartbeat()
        timer = loop.call_later(seconds, beat)

    timer = loop.call_later(seconds, beat)
    try:
        yield
    finally:
        timer.cancel()


async def connect(
    settings: ServiceSettings, *, retry_for: float = 60, runtime: Runtime | None = None
) -> Client:
    """Connects as the TEMPORAL_* variables say, and keeps trying for `retry_for` seconds."""
    converter, runtime = data_converter(settings), runtime or default_runtime()
    try:
        config = ClientConfig.load_client_connect_config()
    except (RuntimeError, OSError, ValueError) as error:
        raise UserError(f"The TEMPORAL_* settings are unusable: {error}") from error
    address = config.setdefault("target_host", DEFAULT_ADDRESS)
    deadline, delay = time.monotonic() + retry_for, 0.1
    while True:
        try:
            return await Client.connect(**config, data_converter=converter, runtime=runtime)
        except ValueError as error:
            raise UserError(f"The TEMPORAL_* settings are unusable: {error}") from error
        except RuntimeError as error:
            if time.monotonic() + delay > deadline:
                raise UserError(
                    f"Cannot reach Temporal at {address}. Check TEMPORAL_ADDRESS and the "
                    f"TEMPORAL_TLS_* or TEMPORAL_API_KEY settings. ({error})"
                ) from error
            log.info("Waiting for Temporal", address=address, error=str(error))
        await asyncio.sleep(delay)
        delay = min(delay * 2, 2)


async def run_worker(worker: "Worker") -> None:
    """Runs the worker. If this is cancelled, it first shuts the worker down gracefully."""
    running = asyncio.create_task(worker.run())
    try:
        await asyncio.shield(running)
    finally:
        if not running.done():
            await worker.shutdown()
            await running


async def check_namespace(client: Client) -> None:
    """Raises `RPCError` unless Temporal serves the client's namespace.

    gRPC's own health check names no namespace, so Temporal Cloud refuses it to an API key.
    """
    request = DescribeNamespaceRequest(namespace=client.namespace)
    await client.workflow_service.describe_namespace(request, timeout=_RPC_TIMEOUT)


async def recent_pollers(client: Client, task_queue: str) -> list[str]:
    """Returns the identities of the processes that have lately polled the queue for activities."""
    request = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=task_queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )
    pollers = (await client.workflow_service.describe_task_queue(request)).pollers
    since = datetime.now(UTC) - _POLLS_WITHIN
    return [each.identity for each in pollers if each.last_access_time.ToDatetime(UTC) > since]


async def register_search_attributes(
    client: Client, keys: Iterable[SearchAttributeKey[Any]]
) -> list[str] | None:
    """Registers the missing ones. Returns the names that workflows must not set.

    None means that Temporal did not respond. Temporal Cloud rejects registration through this API,
    but an operator may have added them.
    """
    wanted, missing = list(keys), None
    try:
        missing = [key for key in wanted if not await _is_searchable(client, key.name)]
        if missing:
            await _register(client, missing)
    except (RPCError, TimeoutError) as error:
        log.debug("Search attributes are unavailable", error=str(error) or type(error).__name__)
        # Once one is known to be missing, setting it would stall a workflow whatever the cause.
        if missing is None and isinstance(error, RPCError) and error.status in NO_ANSWER:
            return None
        return [key.name for key in missing or wanted]
    return []


async def _register(client: Client, keys: Sequence[SearchAttributeKey[Any]]) -> None:
    types = {key.name: IndexedValueType.ValueType(key.indexed_value_type) for key in keys}
    request = AddSearchAttributesRequest(namespace=client.namespace, search_attributes=types)
    try:
        await client.operator_service.add_search_attributes(
            request, retry=True, timeout=_RPC_TIMEOUT
        )
    except RPCError as error:
        if error.status != RPCStatusCode.ALREADY_EXISTS:
            raise
    async with asyncio.timeout(_REGISTRATION_SECONDS):
        for name in types:
            while not await _is_searchable(client, name):  # noqa: ASYNC110 - nothing to wait on
                await asyncio.sleep(0.2)


async def _is_searchable(client: Client, name: str) -> bool:
    """Checks with a visibility query, which needs no operator permissions."""
    request = CountWorkflowExecutionsRequest(namespace=client.namespace, query=f"`{name}` = 'x'")
    try:
        await client.workflow_service.count_workflow_executions(
            request, retry=True, timeout=_RPC_TIMEOUT
        )
    except RPCError as error:
        if error.status == RPCStatusCode.INVALID_ARGUMENT:
            return False
        raise
    return True
