"""Records the histories that test_replay.py replays. `make histories` runs it."""

import gzip
import json
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory

from tests.support import histories
from tests.support.scenes import SCRIPTS

FOLDER = Path(__file__).parent / "histories"
# These name the machine, its processes or its folders, and replay needs none of them.
_LOCAL = {"identity", "stackTrace", "lastWorkerIdentity", "workerVersion", "binaryChecksum"}


@pytest.mark.parametrize("name", ["create", "upgrade", "rotation", "delete"])
def test_record(env, name):
    manifest = env.create(pools={"pool0": {"replacementPolicy": "Rotate"}, "pool1": {}})
    workflow_id = env.workflow_id()
    if edit := SCRIPTS[name].edit:
        edit(env)
    if name == "delete":
        env.wait_for(lambda: histories.describe(env.stack, workflow_id).close_time, "the end")
    else:
        env.wait_ready(manifest)
        env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Ready", "the pools")
    if name == "create":  # Go on into a second run, which starts from carried facts.
        env.check_for_drift()
        env.wait_for(lambda: len(histories.runs(env.stack, workflow_id)) > 1, "a second run")
        env.await_drift_checks(count=2)

    runs = [
        _scrubbed(WorkflowHistory(workflow_id, run.events).to_json_dict())
        for run in histories.runs(env.stack, workflow_id)
    ]
    text = json.dumps({"workflowId": workflow_id, "runs": runs}, separators=(",", ":"))
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def _scrubbed(value):
    if isinstance(value, list):
        return [_scrubbed(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("kind") == "TASK_QUEUE_KIND_STICKY":
        return {**value, "name": "sticky"}
    return {key: _scrubbed(item) for key, item in value.items() if key not in _LOCAL}
