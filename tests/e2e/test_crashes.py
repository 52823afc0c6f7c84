"""Whatever crashes, at whatever step, Azure ends the same and no operation is started twice.

Restarts are slow, so each fault is injected once, with clusters held at several steps. The
clusters of earlier faults may still be changing, and so are hit at random steps too.
`pytest tests/e2e/test_crashes.py -s` shows how long work took to resume.
"""

import contextlib
import signal
import time
from dataclasses import dataclass, field

import pytest

from tests.support import edits, histories
from tests.support.env import Env
from tests.support.held_cluster import HeldCluster
from tests.support.kube import RefusedError
from tests.support.stack import Disruptor

# One fixture injects all the faults, and its time counts against the first test that uses it.
pytestmark = pytest.mark.timeout(900)

STEPS = ("group", "network", "create", "scale", "upgrade", "rotation", "delete")
# The steps at which each fault is injected.
SHORT_MATRIX = {"database": ("create",), "worker": ("rotation",), "bridge": ("delete",)}
FULL_MATRIX = {
    "database": ("create", "rotation"),
    "worker": (*STEPS, "namespace"),
    "apiserver": STEPS,
    "bridge": STEPS,
    "temporal": STEPS,
    "one-of-two": ("network", "scale", "rotation"),
}


@dataclass
class Outcome:
    clusters: dict[str, dict[str, HeldCluster]] = field(default_factory=dict)
    """By fault and step."""
    idle: Env | None = None
    """Its cluster was Ready before the first fault."""
    idle_requests: int = 0
    """How many calls that cluster had made by then."""
    protected: Env | None = None
    """Its namespace was deleted as the worker was killed."""
    ran_during_outage: dict[str, list[str]] = field(default_factory=dict)


@pytest.fixture(scope="module")
def new_env(stack):
    with contextlib.ExitStack() as cleanup:
        yield lambda name: cleanup.enter_context(contextlib.closing(Env(stack, name)))


@pytest.fixture(scope="module")
def short_outcome(stack, new_env):
    outcome = Outcome(_clusters_for(SHORT_MATRIX, new_env))
    _inject_all(stack, outcome)
    return outcome


@pytest.fixture(scope="module")
def outcome(stack, new_env):
    idle, protected = new_env("idle"), new_env("protected")
    protected.apply(protected.manifest(control_plane={"deletionProtection": True}))
    idle.apply(idle.manifest())
    clusters = _clusters_for(FULL_MATRIX, new_env)
    for env in (idle, protected):
        env.wait_condition("amcp", "demo")
        env.wait_condition("amcp", "demo", "SubnetAccessGranted")
    outcome = Outcome(clusters, idle, len(idle.azure.requests()), protected)
    _inject_all(stack, outcome)
    return outcome


def _clusters_for(matrix, new_env):
    return {
        fault: {step: HeldCluster(new_env(f"{fault}-{step}"), step) for step in steps}
        for fault, steps in matrix.items()
    }


def _cases(matrix):
    return [(fault, step) for fault, steps in matrix.items() for step in steps]


def _inject_all(stack, outcome):
    disrupt = Disruptor(stack)
    try:
        for fault in outcome.clusters:
            _inject(fault, outcome, disrupt)
    finally:
        disrupt.restore()


def _inject(fault, outcome, disrupt):
    clusters = list(outcome.clusters[fault].values())
    replicas = [disrupt.second(name) for name in ("worker", "bridge") if fault == "one-of-two"]
    for cluster in reversed(clusters):  # Those that take longest to reach their step go first.
        cluster.begin()
    if fault == "worker" and outcome.protected:
        outcome.protected.delete("Namespace", outcome.protected.namespace)
    for cluster in clusters:
        cluster.await_step()

    if replicas:
        for replica in replicas:
            replica.send(signal.SIGKILL)
    elif fault == "database":
        disrupt.wipe_temporal()
    else:
        disrupt.kill(fault)
    for cluster in clusters:
        cluster.release()
    if fault == "apiserver":
        outcome.ran_during_outage = {
            step: _operations_in_the_outage(outcome.clusters[fault][step])
            for step in ("upgrade", "delete")
        }
    if fault not in ("database", "one-of-two"):
        disrupt.start(fault)

    back, env = time.monotonic(), clusters[0].env
    for kind in ("amcp", "ammp"):  # A fresh API server says 404 for a kind it has yet to load.
        env.wait_for(lambda k=kind: _is_served(env, k), "the API server")
    for cluster in clusters:
        cluster.env.wait_for(lambda c=cluster: not c.is_at_step(), f"{cluster.step} to go on")
    print(f"\n{fault}: every cluster was past its step after {time.monotonic() - back:.1f} s")


def _is_served(env, kind):
    with contextlib.suppress(RefusedError):
        env.list(kind)
        return True
    return False


def _operations_in_the_outage(cluster):
    """What Azure has run, some time after the operation that was under way has ended."""
    env = cluster.env
    env.wait_for(lambda: cluster.operations()[0]["status"] == "Succeeded", "the operation to end")
    time.sleep(3)  # Undisturbed, the next write follows within a second.
    return [operation["kind"] for operation in cluster.operations()]


@pytest.mark.exclusive
@pytest.mark.parametrize(("fault", "step"), _cases(SHORT_MATRIX))
def test_a_crash_changes_nothing(short_outcome, fault, step):
    short_outcome.clusters[fault][step].assert_ends_as_if_undisturbed()


@pytest.mark.long
@pytest.mark.exclusive
@pytest.mark.parametrize(("fault", "step"), _cases(FULL_MATRIX))
def test_a_crash_at_any_step_changes_nothing(outcome, fault, step):
    outcome.clusters[fault][step].assert_ends_as_if_undisturbed()


@pytest.mark.long
@pytest.mark.exclusive
def test_no_destructive_step_starts_while_kubernetes_is_down(outcome):
    assert outcome.ran_during_outage == {
        "upgrade": ["control_plane_upgrade"],
        "delete": ["cluster_delete"],
    }


@pytest.mark.long
@pytest.mark.exclusive
def test_an_idle_cluster_is_picked_up_with_no_write(outcome):
    env = outcome.idle
    env.await_drift_checks(since=outcome.idle_requests)  # The new workflow's first read.
    env.assert_quiet()
    assert env.azure.writes(since=outcome.idle_requests) == []


@pytest.mark.long
@pytest.mark.exclusive
def test_a_protected_cluster_outlives_its_namespace_and_the_worker(outcome):
    env = outcome.protected
    env.wait_gone("Namespace", env.namespace)
    assert edits.cluster(env)["properties"]["provisioningState"] == "Succeeded"
    assert [write for write in env.azure.writes() if write.method == "DELETE"] == []


@pytest.mark.long
def test_a_terminated_workflow_is_picked_up_where_it_was(env):
    clusters = [
        HeldCluster(env.neighbour(), step) for step in ("network", "create", "rotation", "delete")
    ]
    env.create(pools=edits.ONE_POOL)
    for cluster in clusters:
        cluster.begin()
    for cluster in clusters:
        cluster.await_step()
    env.wait_condition("amcp", "demo", "SubnetAccessGranted")
    before = len(env.azure.requests())

    ids = [each.workflow_id() for each in (env, *(cluster.env for cluster in clusters))]
    for workflow_id in ids:
        env.stack.temporal(lambda c, id=workflow_id: c.get_workflow_handle(id).terminate())
    for workflow_id in ids:
        env.wait_for(lambda id=workflow_id: not histories.describe(env.stack, id).close_time)

    for cluster in clusters:
        cluster.release()
    for cluster in clusters:
        cluster.assert_ends_as_if_undisturbed()
    env.assert_quiet()
    assert env.azure.writes(since=before) == []
