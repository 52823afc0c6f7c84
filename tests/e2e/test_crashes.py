"""Whatever dies, at whatever step, Azure ends the same and no operation is started twice.

Restarts are slow, so each blow lands once, on clusters that are held at every kind of step.
Those of earlier blows may still be at work, and so are hit at steps that nobody chose.
`pytest -m exclusive -s` shows how long work took to resume.
"""

import contextlib
import signal
import time
from dataclasses import dataclass, field

import pytest

from tests.support import edits, histories
from tests.support.env import Env
from tests.support.kube import RefusedError
from tests.support.scenes import Scene
from tests.support.stack import Disruptor

# All the blows are played in one fixture, and count against the first test that asks for it.
pytestmark = pytest.mark.timeout(900)

STEPS = ("group", "network", "create", "scale", "upgrade", "rotation", "delete")
BLOWS = {
    "database": ("create", "rotation"),
    "worker": (*STEPS, "namespace"),
    "apiserver": STEPS,
    "bridge": STEPS,
    "temporal": STEPS,
    "one-of-two": ("network", "scale", "rotation"),
}


@dataclass
class Aftermath:
    bystander: Env
    """Its cluster was Ready before the first blow."""
    protected: Env
    """Its namespace was deleted as the worker was killed."""
    scenes: dict[str, dict[str, Scene]] = field(default_factory=dict)
    requests_at_rest: int = 0
    ran_during_outage: dict[str, list[str]] = field(default_factory=dict)


@pytest.fixture(scope="module")
def aftermath(stack):
    disrupt = Disruptor(stack)
    with contextlib.ExitStack() as cleanup:

        def corner(name):
            return cleanup.enter_context(contextlib.closing(Env(stack, name)))

        seen = Aftermath(corner("bystander"), corner("protected"))
        seen.protected.apply(seen.protected.manifest(control_plane={"deletionProtection": True}))
        seen.bystander.apply(seen.bystander.manifest())
        for blow, steps in BLOWS.items():
            seen.scenes[blow] = {step: Scene(corner(f"{blow}-{step}"), step) for step in steps}
        for env in (seen.bystander, seen.protected):
            env.wait_condition("amcp", "demo")
            env.wait_condition("amcp", "demo", "SubnetAccessGranted")
        seen.requests_at_rest = len(seen.bystander.azure.requests())
        try:
            for blow in BLOWS:
                _play(blow, seen, disrupt)
        finally:
            disrupt.restore()
        yield seen


def _play(blow, seen, disrupt):
    scenes = list(seen.scenes[blow].values())
    twins = [disrupt.second(name) for name in ("worker", "bridge") if blow == "one-of-two"]
    for scene in reversed(scenes):  # The longest run-ups first.
        scene.begin()
    if blow == "worker":
        seen.protected.delete("Namespace", seen.protected.namespace)
    for scene in scenes:
        scene.await_its_step()

    if twins:
        for twin in twins:
            twin.send(signal.SIGKILL)
    elif blow == "database":
        disrupt.wipe_temporal()
    else:
        disrupt.kill(blow)
    for scene in scenes:
        scene.release()
    if blow == "apiserver":
        seen.ran_during_outage = {
            step: _operations_in_the_outage(seen.scenes[blow][step])
            for step in ("upgrade", "delete")
        }
    if blow not in ("database", "one-of-two"):
        disrupt.start(blow)

    back = time.monotonic()
    for kind in ("amcp", "ammp"):  # A fresh API server says 404 for a kind it has yet to load.
        seen.bystander.wait_for(lambda k=kind: _is_served(seen.bystander, k), "the API server")
    for scene in scenes:
        scene.env.wait_for(lambda s=scene: not s.is_at_its_step(), f"{scene.step} to go on")
    print(f"\n{blow}: every cluster was past its step after {time.monotonic() - back:.1f} s")


def _is_served(env, kind):
    with contextlib.suppress(RefusedError):
        return env.list(kind)


def _operations_in_the_outage(scene):
    """What Azure has run, some time after the operation that was under way has ended."""
    env = scene.env
    env.wait_for(lambda: scene.operations()[0]["status"] == "Succeeded", "the operation to end")
    time.sleep(3)  # Undisturbed, the next write follows within a second.
    return [operation["kind"] for operation in scene.operations()]


@pytest.mark.exclusive
@pytest.mark.parametrize(("blow", "step"), [(b, s) for b, steps in BLOWS.items() for s in steps])
def test_a_crash_changes_nothing(aftermath, blow, step):
    aftermath.scenes[blow][step].assert_ends_as_if_undisturbed()


@pytest.mark.exclusive
def test_no_destructive_step_starts_while_kubernetes_is_down(aftermath):
    assert aftermath.ran_during_outage == {
        "upgrade": ["control_plane_upgrade"],
        "delete": ["cluster_delete"],
    }


@pytest.mark.exclusive
def test_a_cluster_at_rest_is_picked_up_with_no_write(aftermath):
    env = aftermath.bystander
    env.await_drift_checks(since=aftermath.requests_at_rest)  # The new workflow's first look.
    env.assert_quiet()
    assert env.azure.writes(since=aftermath.requests_at_rest) == []


@pytest.mark.exclusive
def test_a_protected_cluster_outlives_its_namespace_and_the_worker(aftermath):
    env = aftermath.protected
    env.wait_gone("Namespace", env.namespace)
    assert edits.cluster(env)["properties"]["provisioningState"] == "Succeeded"
    assert [write for write in env.azure.writes() if write.method == "DELETE"] == []


@pytest.mark.long
def test_a_lost_reply_changes_nothing(env):
    scenes = [Scene(env.neighbour(), step) for step in STEPS]
    for scene in scenes:
        scene.begin(drop=True)
    for scene in scenes:
        scene.assert_ends_as_if_undisturbed()


@pytest.mark.long
def test_every_reply_to_a_write_may_be_lost(env):
    for method in ("PUT", "PATCH", "DELETE"):
        env.azure.fault(method, ".", times=None, drop=True)
    env.azure.fault("POST", "/(start|stop)$", times=None, drop=True)
    manifest = env.create(pools=edits.ONE_POOL)
    edits.edit(env, "amcp", "demo", additionalTags={"team": "a"})
    env.apply(manifest.add_pool("pool1"))
    env.wait_condition("ammp", "demo-pool1")
    env.patch_spec("amcp", "demo", powerState="Stopped")
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Stopped", "the stop")
    edits.edit(env, "amcp", "demo", powerState="Running")
    env.assert_quiet()
    env.delete("cluster", "demo")
    env.wait_gone("amcp", "demo")

    started = [(each["kind"], each["resource"]) for each in env.azure.operations()]
    # The network is written once to make it, and once for the tag.
    once = [each for each in started if each[0] != "network_put"]
    assert len(once) == len(set(once)) >= len(started) - 2, started
    assert env.azure.resources() == {}


@pytest.mark.long
def test_a_terminated_workflow_is_picked_up_where_it_was(env):
    scenes = [Scene(env.neighbour(), step) for step in ("network", "create", "rotation", "delete")]
    env.create(pools=edits.ONE_POOL)
    for scene in scenes:
        scene.begin()
    for scene in scenes:
        scene.await_its_step()
    env.wait_condition("amcp", "demo", "SubnetAccessGranted")
    before = len(env.azure.requests())

    ids = [each.workflow_id() for each in (env, *(scene.env for scene in scenes))]
    for workflow_id in ids:
        env.stack.temporal(lambda c, id=workflow_id: c.get_workflow_handle(id).terminate())
    for workflow_id in ids:
        env.wait_for(lambda id=workflow_id: not histories.describe(env.stack, id).close_time)

    for scene in scenes:
        scene.release()
    for scene in scenes:
        scene.assert_ends_as_if_undisturbed()
    env.assert_quiet()
    assert env.azure.writes(since=before) == []
