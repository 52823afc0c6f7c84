"""Reads what Temporal has stored about a cluster, across continue-as-new."""

import json
from typing import NamedTuple

from temporalio.api.common.v1 import Payload

from cluster_model import wire
from cluster_model.contract.sweeps import Watch
from plumbing.converter import DATA_CONVERTER, unpack
from workflows.interface import WATCH_MEMO, Start
from workflows.runtime.state_store import StateStore

_ENDS = {
    "workflow_task_scheduled": [
        f"workflow_task_{end}" for end in ("completed", "failed", "timed_out")
    ],
    "activity_task_scheduled": [
        f"activity_task_{end}" for end in ("completed", "failed", "timed_out", "canceled")
    ],
    "timer_started": ["timer_fired", "timer_canceled"],
}


class Run(NamedTuple):
    id: str
    events: list

    def attributes(self, kind):
        """The attributes of each event of a kind, such as `activity_task_scheduled`."""
        field = f"{kind}_event_attributes"
        return [getattr(event, field) for event in self.events if event.HasField(field)]

    @property
    def inherited(self):
        """The state that the run before handed over. None for a first run."""
        carried = decode(self.attributes("workflow_execution_started")[0].input, Start).carried
        return carried and StateStore(carried).state

    @property
    def is_idle(self):
        """Whether every workflow task, activity and timer that it has started has ended."""
        return all(
            len(self.attributes(start)) == sum(len(self.attributes(end)) for end in ends)
            for start, ends in _ENDS.items()
        )

    def watches(self):
        """What it has asked the sweep to check, oldest first. Encrypted memos are left out."""
        memos = (
            each.upserted_memo.fields for each in self.attributes("workflow_properties_modified")
        )
        found = (unpack(memo[WATCH_MEMO]) for memo in memos if WATCH_MEMO in memo)
        texts = (
            json.loads(each.data) for each in found if each.metadata["encoding"] == b"json/plain"
        )
        return [wire.unpack(Watch, text) for text in texts if text]

    def payloads(self):
        return [found for event in self.events for found in _payloads(event)]


def decode(payloads, kind):
    return DATA_CONVERTER.payload_converter.from_payloads(payloads.payloads, [kind])[0]


def describe(stack, workflow_id, run_id=None):
    return stack.temporal(lambda c: c.get_workflow_handle(workflow_id, run_id=run_id).describe())


def runs(stack, workflow_id):
    """The latest run and those that it continues, oldest first."""

    async def fetch(client):
        found, run_id = [], None
        while run_id != "":
            history = await client.get_workflow_handle(workflow_id, run_id=run_id).fetch_history()
            started = history.events[0].workflow_execution_started_event_attributes
            found.insert(0, Run(started.original_execution_run_id, list(history.events)))
            run_id = started.continued_execution_run_id
        return found

    return stack.temporal(fetch)


def stored(runs):
    """Every byte, with the packed payloads and state unpacked too."""
    events = [event.SerializeToString() for run in runs for event in run.events]
    payloads = [unpack(payload).data for run in runs for payload in run.payloads()]
    inherited = (run.inherited for run in runs if not _is_encrypted(run))
    state = [each.model_dump_json().encode() for each in inherited if each]
    watches = [each.model_dump_json().encode() for run in runs for each in run.watches()]
    return b"\n".join(events + payloads + state + watches)


def _is_encrypted(run):
    (start,) = run.attributes("workflow_execution_started")[0].input.payloads
    return unpack(start).metadata["encoding"] != b"json/plain"


def _payloads(message):
    if isinstance(message, Payload):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is None or field.name == "search_attributes":
            continue
        if field.message_type.GetOptions().map_entry:
            children = [child for child in value.values() if hasattr(child, "ListFields")]
        else:
            children = [value] if hasattr(value, "ListFields") else value
        for child in children:
            yield from _payloads(child)
