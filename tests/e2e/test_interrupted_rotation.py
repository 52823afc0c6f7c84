"""A pool rotation resumes wherever it is interrupted."""

import pytest

from tests.support.rotation import BIGGER, ROTATES, rotation_steps, wait_settled
from tests.support.timeline import Timeline

pytestmark = pytest.mark.long


def interrupt_each_step(env, interrupt):
    env.create(pools={"pool0": ROTATES})
    azure = Timeline(env)
    steps = rotation_steps("pool0")
    holds = [azure.hold("PUT" if kind == "pool_create" else "DELETE", name) for kind, name in steps]

    env.patch_spec("ammp", "demo-pool0", sku=BIGGER)
    for step, release in zip(steps, holds, strict=True):
        azure.wait_step(*step)
        interrupt(release)
    wait_settled(env, azure, "pool0", vmSize=BIGGER)
    assert azure.steps() == steps
    azure.assert_one_at_a_time()
    env.assert_quiet()


def test_a_rotation_resumes_when_its_workflow_is_lost_at_each_step(env):
    def terminate(release):
        workflow_id = env.workflow_id()
        env.stack.temporal(lambda client: client.get_workflow_handle(workflow_id).terminate())
        release()
        env.annotate("amcp", "demo", {"aksflow.io/retry": str(len(env.azure.requests()))})

    interrupt_each_step(env, terminate)


def test_a_rotation_resumes_when_the_worker_is_killed_at_each_step(env, disrupt):
    def kill(release):
        disrupt.kill("worker")
        release()
        disrupt.start("worker")

    interrupt_each_step(env, kill)
