"""A cluster that has changed hands, and a credential that goes at the worst moment."""

import pytest

from activities.submit import may_send
from cluster_model import calls, progress, status
from cluster_model.facts import KUBECONFIG_LANE, Answer, Operation
from cluster_model.live import Reading, pools_of
from cluster_model.names import OWNER_TAG
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind
from cluster_model.steps import Action
from tests.model.test_runbook import CREATE_GROUP, Life, desired


def cluster(owner, uid="first"):
    properties = {"resourceUID": uid, "fqdn": f"{uid}.example"}
    properties["agentPoolProfiles"] = [{"name": "pool0", "count": 1}]
    return {"tags": {OWNER_TAG: owner} if owner else {}, "properties": properties}


def owning():
    life = Life()
    life.facts.ledger = life.facts.ledger.model_copy(update={"cluster_uid": "first"})
    return life, life.facts.desired.control_plane.cluster.ref, life.facts.ledger.owner


@pytest.mark.parametrize("pool", ["pool0", "new"])
@pytest.mark.parametrize(("now", "sent"), [("ours", True), ("other/demo/2", False), ("", False)])
def test_a_pool_is_written_only_while_its_cluster_has_the_owner_that_was_seen(pool, now, sent):
    life, ref, ours = owning()
    child, current = ref.child(Kind.POOL, pool), pools_of(cluster(ours)).get(pool)
    life.facts.bodies |= {ref.key: cluster(ours), child.key: current}
    draft = Draft(life.facts, life.facts.desired, life.now)
    draft.write(child, Action.UPDATE, calls.Verb.PUT, {})

    parent = Reading(ref=ref, body=cluster(ours if now == "ours" else now))
    assert may_send(draft.plan.steps[0].call, current, parent) is sent


@pytest.mark.parametrize(
    ("owner", "uid", "available", "host"),
    [
        ("ours", "first", "True", "first.example"),
        ("", "first", "True", "first.example"),
        ("other/demo/2", "first", "False", ""),
        ("", "namesake", "False", ""),
    ],
)
def test_status_tells_only_of_a_cluster_that_is_still_ours(owner, uid, available, host):
    life, ref, ours = owning()
    life.turn()
    life.facts.bodies[ref.key] = cluster(ours if owner == "ours" else owner, uid)
    written = {"secrets": ["demo-kubeconfig"]}
    life.facts.answers[KUBECONFIG_LANE] = Answer(basis="", at=life.now, result=written)

    assert life.conditions()["Available"].status == available
    assert status.unpublished(life.facts, life.plan).control_plane.host == host


def test_deletion_with_no_credential_waits_for_a_write_and_starts_nothing():
    life = Life().up_to_the_first_write()
    ref = life.facts.desired.control_plane.cluster.ref
    life.facts.operations[ref.key] = Operation(
        ref=ref, url=None, reason="Creating", doing="Creating", basis=""
    )
    life.manifest.control_plane["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    progress.desire(life.facts, desired(life.manifest, identity=None))

    life.turn()

    assert list(life.running) == [CREATE_GROUP]
    assert not life.plan.released
