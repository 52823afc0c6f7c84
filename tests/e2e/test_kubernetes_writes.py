"""The Kubernetes writes of one create, which docs/internals/architecture.md lists."""

from collections import Counter
from itertools import pairwise

from cluster_model.contract import bridge_calls
from k8s_bridge.cluster.conditions import Reason
from tests.support import histories

KINDS = ("cl", "amcp", "amc", "mp", "ammp")


def classify(old, new):
    if old.get("status") != new.get("status"):
        return "status"
    return "metadata" if old.get("spec") == new.get("spec") else "spec"


def is_unanswered(control_plane):
    conditions = control_plane.get("status", {}).get("conditions", ())
    return any(condition["reason"] == Reason.WAITING_FOR_WORKER for condition in conditions)


def test_a_create_writes_only_what_the_docs_list(env, disrupt):
    manifest = env.manifest()
    disrupt.terminate("bridge")  # So that it sees the whole manifest at once.
    start = {kind: env.resource_version(kind) for kind in KINDS}
    env.apply(manifest)
    disrupt.start("bridge")
    env.wait_ready(manifest)
    env.wait_for(lambda: "Ready" in [event["reason"] for event in env.events()])

    versions = {(k, name): v for k in KINDS for name, v in env.versions(k, start[k]).items()}
    writes = Counter(classify(*pair) for each in versions.values() for pair in pairwise(each))
    statuses = writes.pop("status")
    assert len(versions) == 7
    assert writes == {"metadata": 7 + 2, "spec": 7}  # Two save the ledger.
    assert len(env.events()) == 6

    # Two reports make 45 writes in all. A slow machine may need more, or be late with the first.
    (run,) = histories.runs(env.stack, env.workflow_id())
    steps = [each.activity_type.name for each in run.attributes("activity_task_scheduled")]
    rounds = steps.count(bridge_calls.PUBLISH.name) + any(
        map(is_unanswered, versions["amcp", "demo"])
    )
    assert statuses <= 7 * min(rounds, 4)
    assert len(versions["amc", "demo"]) <= 5
    env.assert_quiet()
