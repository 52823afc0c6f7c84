"""Today's code must replay the committed histories: see docs/internals/changing-workflows.md."""

import dataclasses

import pytest
from temporalio.worker import Replayer
from temporalio.workflow import NondeterminismError

from cluster_model.contract.self_managed import KINDS
from cluster_model.engine.loop import Engine
from plumbing.converter import DATA_CONVERTER
from tests.replay.record import FOLDER
from tests.support import recordings
from worker.tuning import workflow_runner
from workflows import interface, self_managed
from workflows.cluster import ClusterWorkflow
from workflows.rollout import RolloutWorkflow
from workflows.sweep import SweepWorkflow

NAMES = sorted(path.name.partition(".")[0] for path in FOLDER.glob("*.json.gz"))
WORKFLOWS = [ClusterWorkflow, *self_managed.WORKFLOWS, RolloutWorkflow, SweepWorkflow]


def load(name):
    return recordings.load(FOLDER / f"{name}.json.gz")


async def replay(name):
    replayer = Replayer(
        workflows=WORKFLOWS,
        data_converter=DATA_CONVERTER,
        workflow_runner=workflow_runner(),
    )
    for run in load(name):
        await replayer.replay_workflow(run)


@pytest.mark.parametrize("name", NAMES)
async def test_a_recorded_history_replays(name):
    await replay(name)


def test_every_type_of_workflow_is_recorded():
    starts = (load(name)[0].events[0] for name in NAMES)
    recorded = {e.workflow_execution_started_event_attributes.workflow_type.name for e in starts}
    assert recorded == {
        interface.WORKFLOW_TYPE,
        interface.ROLLOUT_TYPE,
        interface.SWEEP_TYPE,
        *KINDS,
    }


def without_writes(steps):
    return [step for step in steps if not step.is_write]


def on_another_pool(steps):
    return [dataclasses.replace(step, key=step.key.replace("pool1", "pool2")) for step in steps]


@pytest.mark.parametrize(
    ("name", "change"),
    [("create", without_writes), ("create", on_another_pool), ("azure-machine", without_writes)],
)
async def test_a_changed_planner_is_noticed(monkeypatch, name, change):
    plan = Engine.plan

    def changed(engine, state, now):
        planned = plan(engine, state, now)
        planned.steps = change(planned.steps)
        return planned

    monkeypatch.setattr(Engine, "plan", changed)
    with pytest.raises(NondeterminismError):
        await replay(name)
