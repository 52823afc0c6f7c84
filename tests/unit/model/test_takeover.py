"""A cluster that has been taken over, and a credential that goes at the worst moment."""

import pytest

from activities.resources.submit import may_send
from cluster_model.contract import calls
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.state.cluster_state import OUTPUTS_KEY, CachedResult, Operation
from cluster_model.engine.steps import Action
from cluster_model.names import OWNER_TAG
from cluster_model.planning.aks.runbook import ENGINE
from cluster_model.resources.live import Reading, pools_of
from cluster_model.resources.refs import Kind
from cluster_model.status import derive
from tests.unit.model.test_runbook import CREATE_GROUP, Harness, desired


def cluster(owner, uid="first"):
    properties = {"resourceUID": uid, "fqdn": f"{uid}.example"}
    properties["agentPoolProfiles"] = [{"name": "pool0", "count": 1}]
    return {"tags": {OWNER_TAG: owner} if owner else {}, "properties": properties}


def owning():
    harness = Harness()
    harness.state.ledger = harness.state.ledger.model_copy(update={"cluster_uid": "first"})
    return harness, harness.state.desired.primary.cluster.ref, harness.state.ledger.owner


@pytest.mark.parametrize("pool", ["pool0", "new"])
@pytest.mark.parametrize(("now", "sent"), [("ours", True), ("other/demo/2", False), ("", False)])
def test_a_pool_is_written_only_while_its_cluster_has_the_owner_that_was_seen(pool, now, sent):
    harness, ref, ours = owning()
    child, current = ref.child(Kind.POOL, pool), pools_of(cluster(ours)).get(pool)
    harness.state.bodies |= {ref.key: cluster(ours), child.key: current}
    ctx = PlanBuilder(harness.state, harness.state.desired, harness.now)
    ctx.write(child, Action.UPDATE, calls.Verb.PUT, {})

    parent = Reading(ref=ref, body=cluster(ours if now == "ours" else now))
    assert may_send(ctx.plan.steps[0].call, current, parent) is sent


@pytest.mark.parametrize(
    ("owner", "uid", "available", "host"),
    [
        ("ours", "first", "True", "first.example"),
        ("", "first", "True", "first.example"),
        ("other/demo/2", "first", "False", ""),
        ("", "later cluster of the same name", "False", ""),
    ],
)
def test_status_reports_only_on_a_cluster_that_we_still_own(owner, uid, available, host):
    harness, ref, ours = owning()
    harness.advance()
    harness.state.bodies[ref.key] = cluster(ours if owner == "ours" else owner, uid)
    written = {"secrets": ["demo-kubeconfig"]}
    harness.state.cached_results[OUTPUTS_KEY] = CachedResult(
        input_hash="", at=harness.now, result=written
    )

    assert harness.conditions()["Available"].status == available
    assert derive.unpublished(harness.state, harness.plan).primary.host == host


def test_deletion_with_no_credential_waits_for_a_write_and_starts_nothing():
    harness = Harness().up_to_the_first_write()
    ref = harness.state.desired.primary.cluster.ref
    harness.state.operations[ref.key] = Operation(
        ref=ref, url=None, reason="Creating", doing="Creating", input_hash=""
    )
    harness.manifest.control_plane["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    ENGINE.on_desired_state(harness.state, desired(harness.manifest, identity=None))

    harness.advance()

    assert list(harness.running) == [CREATE_GROUP]
    assert not harness.plan.released
