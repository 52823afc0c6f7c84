"""Reading a workflow's history as spans of time, back over continue-as-new as far as is needed."""

import asyncio
import re
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

from temporalio.api.enums.v1 import EventType
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import Client
from temporalio.converter import DataConverter
from temporalio.service import RPCError, RPCStatusCode

from aksflow.fleet import timeline
from aksflow.fleet.timeline import Span
from plumbing import temporal
from plumbing.errors import UserError
from plumbing.settings import ServiceSettings, load
from workflows.interface import Start

_MOST_RUNS = 1000
_UNANSWERED = (RPCStatusCode.UNAVAILABLE, RPCStatusCode.DEADLINE_EXCEEDED)
_CUT_SHORT = (
    EventType.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW,
    EventType.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED,
)
_ENDINGS = ("completed", "failed", "timed_out", "canceled")


async def spans_of(workflow_id: str, patience: float) -> list[Span]:
    try:
        async with asyncio.timeout(patience):
            client = await temporal.connect(load(ServiceSettings), retry_for=0)
    except TimeoutError as error:
        raise UserError(
            f"Cannot reach Temporal: no answer in {patience:g} s. Check TEMPORAL_ADDRESS."
        ) from error
    except UserError as error:
        # Without the transport's own account, which runs to several lines.
        raise UserError(re.sub(r"(?s) \(Failed client connect.*", "", str(error))) from error
    return await spans_in(_runs(client, workflow_id, patience), client.data_converter)


async def spans_in(runs: AsyncIterator[list[HistoryEvent]], converter: DataConverter) -> list[Span]:
    """`runs` come newest first, and no more of them are asked for than the timeline needs."""
    spans: list[Span] = []
    async for events in runs:
        spans = await _spans(converter, events) + spans
        if timeline.reaches_back_far_enough(spans):
            break
    return spans


async def _runs(
    client: Client, workflow_id: str, patience: float
) -> AsyncIterator[list[HistoryEvent]]:
    run_id = None
    for _ in range(_MOST_RUNS):
        handle = client.get_workflow_handle(workflow_id, run_id=run_id)
        try:
            events = (await handle.fetch_history(rpc_timeout=timedelta(seconds=patience))).events
        except RPCError as error:
            if error.status in _UNANSWERED:
                raise UserError(
                    f"Cannot reach Temporal: {error}. Check TEMPORAL_ADDRESS."
                ) from error
            if error.status != RPCStatusCode.NOT_FOUND:
                raise UserError(
                    f"Temporal refused: {error}. Check the TEMPORAL_* settings."
                ) from error
            if run_id:
                break  # Past the namespace's retention.
            raise UserError(
                f"Temporal has no workflow {workflow_id} in its namespace {client.namespace}. "
                "Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE."
            ) from error
        yield list(events)
        if not (run_id := await _previous_run(client.data_converter, events[0])):
            break


async def _previous_run(converter: DataConverter, first: HistoryEvent) -> str:
    """The run that this one continues, or that it replaced when aksflow was upgraded."""
    started = first.workflow_execution_started_event_attributes
    if started.continued_execution_run_id:
        return started.continued_execution_run_id
    start: Start = (await converter.decode(started.input.payloads, [Start]))[0]
    return start.replaces


async def _spans(converter: DataConverter, events: list[HistoryEvent]) -> list[Span]:
    ends = {
        getattr(event, field).scheduled_event_id: (_time(event), ending)
        for event in events
        for ending in _ENDINGS
        if event.HasField(field := f"activity_task_{ending}_event_attributes")  # type: ignore[arg-type]
    }
    is_open = events[-1].event_type not in _CUT_SHORT
    otherwise = (datetime.now(UTC), "running") if is_open else (_time(events[-1]), "canceled")
    spans = []
    for event in events:
        if event.HasField("workflow_execution_signaled_event_attributes"):
            spans.append(Span(timeline.SIGNAL, "", _time(event), _time(event), "completed"))
        elif event.HasField("activity_task_scheduled_event_attributes"):
            name = event.activity_task_scheduled_event_attributes.activity_type.name
            end, ending = ends.get(event.event_id, otherwise)
            spans.append(
                Span(name, await _summary(converter, event) or name, _time(event), end, ending)
            )
    return spans


async def _summary(converter: DataConverter, event: HistoryEvent) -> str:
    if not event.user_metadata.HasField("summary"):
        return ""
    try:
        return str((await converter.decode([event.user_metadata.summary]))[0])
    except (KeyError, ValueError, RuntimeError) as error:
        raise UserError(
            "The workflow's history is encrypted. Set AKSFLOW_ENCRYPTION_KEYS_DIR to the "
            "worker's keys."
        ) from error


def _time(event: HistoryEvent) -> datetime:
    return event.event_time.ToDatetime(UTC)
