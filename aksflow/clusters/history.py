"""Reads a workflow's history as time spans, following continue-as-new back as far as needed."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from temporalio.api.common.v1 import Payload
from temporalio.api.enums.v1 import EventType
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import Client
from temporalio.converter import DataConverter
from temporalio.service import RPCError, RPCStatusCode

from aksflow.clusters import timeline
from aksflow.clusters.timeline import Span
from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.report import Report
from plumbing import temporal
from plumbing.errors import UserError
from plumbing.settings import ServiceSettings, load
from workflows.interface import Start

T = TypeVar("T")

_MAX_RUNS = 1000
_UNREACHABLE = (RPCStatusCode.UNAVAILABLE, RPCStatusCode.DEADLINE_EXCEEDED)
_RUN_INTERRUPTED = (
    EventType.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW,
    EventType.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED,
)
_OUTCOMES = ("completed", "failed", "timed_out", "canceled")
_PORT_FORWARD = "The chart's built-in Temporal needs a port-forward: `helm get notes` shows it."


async def spans_of(workflow_id: str, request_timeout: float) -> list[Span]:
    try:
        async with asyncio.timeout(request_timeout):
            client = await temporal.connect(load(ServiceSettings), retry_for=0)
    except TimeoutError as error:
        raise UserError(
            f"Cannot reach Temporal: no response within {request_timeout:g} s. "
            f"Check TEMPORAL_ADDRESS. {_PORT_FORWARD}"
        ) from error
    except UserError as error:
        # Replace the transport's error details, which take several lines.
        message = re.sub(r"(?s)\(Failed client connect.*", _PORT_FORWARD, str(error))
        raise UserError(message) from error
    return await spans_in(_runs(client, workflow_id, request_timeout), client.data_converter)


async def spans_in(runs: AsyncIterator[list[HistoryEvent]], converter: DataConverter) -> list[Span]:
    """The spans of `runs`, which come newest first. Reads only the runs that the timeline needs."""
    spans: list[Span] = []
    async for events in runs:
        spans = await _spans(converter, events) + spans
        if timeline.covers_last_operation(spans):
            break
    return spans


async def _runs(
    client: Client, workflow_id: str, request_timeout: float
) -> AsyncIterator[list[HistoryEvent]]:
    run_id, rpc_timeout = None, timedelta(seconds=request_timeout)
    for _ in range(_MAX_RUNS):
        handle = client.get_workflow_handle(workflow_id, run_id=run_id)
        try:
            events = (await handle.fetch_history(rpc_timeout=rpc_timeout)).events
        except RPCError as error:
            if error.status in _UNREACHABLE:
                raise UserError(
                    f"Cannot reach Temporal: {error}. Check TEMPORAL_ADDRESS."
                ) from error
            if error.status != RPCStatusCode.NOT_FOUND:
                raise UserError(
                    f"Temporal rejected the request: {error}. Check the TEMPORAL_* settings."
                ) from error
            if run_id:
                break  # This run is older than the namespace's retention period.
            raise UserError(
                f"Temporal has no workflow {workflow_id} in namespace {client.namespace}. "
                "Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE."
            ) from error
        yield list(events)
        if not (run_id := await _previous_run(client.data_converter, events[0])):
            break


async def _previous_run(converter: DataConverter, first: HistoryEvent) -> str:
    """The ID of the run that this one continues, or that it replaced when aksflow was upgraded."""
    started = first.workflow_execution_started_event_attributes
    if started.continued_execution_run_id:
        return started.continued_execution_run_id
    start: Start = (await converter.decode(started.input.payloads, [Start]))[0]
    return start.replaces


async def _spans(converter: DataConverter, events: list[HistoryEvent]) -> list[Span]:
    ends = {
        getattr(event, field).scheduled_event_id: (_time(event), outcome)
        for event in events
        for outcome in _OUTCOMES
        if event.HasField(field := f"activity_task_{outcome}_event_attributes")  # type: ignore[arg-type]
    }
    is_open = events[-1].event_type not in _RUN_INTERRUPTED
    unfinished = (datetime.now(UTC), "running") if is_open else (_time(events[-1]), "canceled")
    spans = []
    for event in events:
        if event.HasField("workflow_execution_signaled_event_attributes"):
            spans.append(Span(timeline.SIGNAL, "", _time(event), _time(event), "completed"))
        elif event.HasField("activity_task_scheduled_event_attributes"):
            end, outcome = ends.get(event.event_id, unfinished)
            spans.append(await _activity_span(converter, event, end, outcome))
    return spans


async def _activity_span(
    converter: DataConverter, event: HistoryEvent, end: datetime, outcome: str
) -> Span:
    scheduled = event.activity_task_scheduled_event_attributes
    name, summary = scheduled.activity_type.name, ""
    if event.user_metadata.HasField("summary"):
        summary = await _decode(converter, event.user_metadata.summary, str)
    span = Span(name, summary or name, _time(event), end, outcome)
    if name == bridge_calls.PUBLISH.name:
        report = await _decode(converter, scheduled.input.payloads[0], Report)
        return replace(span, phase=report.primary.phase if report.primary else "")
    if name == calls.OBSERVE.name:
        observe = await _decode(converter, scheduled.input.payloads[0], calls.Observe)
        return replace(span, is_drift_check=observe.access.background)
    return span


async def _decode(converter: DataConverter, payload: Payload, as_type: type[T]) -> T:
    try:
        value: T = (await converter.decode([payload], [as_type]))[0]
    except (KeyError, ValueError, RuntimeError) as error:
        raise UserError(
            "The workflow's history is encrypted. Set AKSFLOW_ENCRYPTION_KEYS_DIR to the "
            "worker's keys."
        ) from error
    return value


def _time(event: HistoryEvent) -> datetime:
    return event.event_time.ToDatetime(UTC)
