"""A self-managed cluster is one member of a rollout, however many workflows it has."""

import pytest

from cluster_model.contract.gates import GatedStep, PendingChange
from cluster_model.contract.step_class import StepClass
from cluster_model.frontends.metadata import key_of
from cluster_model.rollout import whole_cluster
from cluster_model.rollout.decide import decide
from cluster_model.rollout.fleet import Decision, Fleet, Member, decision_key
from cluster_model.rollout.gates import Policies
from cluster_model.rollout.policy import Policy
from k8s_bridge.cluster.scope import under_policies
from k8s_bridge.selfmanaged import changes
from tests.support.bridge.scene import CL, NOW
from tests.support.bridge.self_managed_scene import AC, AM, AMP, SelfManagedScene
from tests.support.change_policies import policy, stage

ALL = (AC, AM, AMP)


def held(step_class, name, **more):
    return GatedStep(
        id=f"{step_class}:{name}", step_class=step_class, summary=name, held=True, **more
    )


class Gated(SelfManagedScene):
    """A Ready cluster, under a policy that needs an approval."""

    def __init__(self):
        self.rules = Policy.of(policy(stage("prod", approval="Required")))
        self.holds, self.decisions = {}, {}
        super().__init__()
        self.patch(CL, {"metadata": {"labels": {"env": "prod"}, "finalizers": ["core"]}})
        self.settle()
        for each in ALL:
            self.ask(each)

    def scope(self, key=None):
        return under_policies(super().scope(key), Policies([self.rules]), self.holds, NOW)

    def ask(self, key, *steps, phase=None):
        change = PendingChange(steps=steps, complete=True)
        self.publish(key, {"change": change, "phase": phase or ("Waiting" if steps else "Ready")})
        self.advance()

    @property
    def member(self):
        alone = Member.of(self[AC], self[CL], None, answered=True)
        parts = changes.parts_of(self.store, self[AC])
        return whole_cluster.member(alone, self[AC], self[CL], parts)

    def advance(self):
        for _ in range(3):
            self.apply(changes.needed(self.store, self.scope(AC), NOW))
            fleet = Fleet({self.member.uid: self.member}, self.decisions)
            verdict = decide(Policies([self.rules]), fleet, NOW)
            self.rules, self.holds = verdict.outcomes["fleet"].advanced, verdict.holds

    def decide(self, approved):
        key = decision_key("team/demo", self[AC]["status"]["change"]["digest"])
        self.decisions[key] = Decision(approved, "alice")
        self.advance()

    def admitted(self, key):
        return self.scope(key).desired.gate.admitted


def test_one_approval_and_one_slot_cover_the_steps_of_every_object():
    scene, steps = Gated(), (held("Delete", "machine"), held("RollNodes", "pool"))
    scene.ask(AM, steps[0])
    scene.ask(AMP, steps[1])
    assert scene.condition(AC, "Held")["reason"] == "WaitingForApproval"
    assert [each["summary"] for each in scene[AC]["status"]["change"]["steps"]] == [
        "machine",
        "pool",
    ]
    assert not scene.admitted(AMP)

    scene.decide(approved=True)
    assert scene.admitted(AM) == scene.admitted(AMP) == tuple(each.id for each in steps)
    assert list(scene.rules.admissions) == [scene[AC]["metadata"]["uid"]]


def test_a_step_that_appears_later_needs_its_own_approval():
    scene = Gated()
    scene.ask(AMP, held("RollNodes", "pool"))
    scene.decide(approved=True)
    scene.ask(AM, held("Delete", "machine"))
    assert scene.admitted(AM) == ("RollNodes:pool",)


def test_a_pool_that_stalls_after_its_admission_halts_the_policy():
    scene = Gated()
    scene.ask(AMP, held("RollNodes", "pool"))
    scene.decide(approved=True)
    scene.ask(AMP, phase="Stalled")
    assert [each.state for each in scene.rules.admissions.values()] == ["Failed"]


@pytest.mark.parametrize("approved", [True, False])
def test_one_decision_covers_the_deletion_of_the_whole_cluster(approved):
    scene = Gated()
    scene.delete(CL)
    scene.delete(AMP)
    scene.ask(AMP, held("Delete", "pool", deletes=scene[AMP]["metadata"]["uid"]))
    (step,) = scene[AC]["status"]["change"]["steps"]
    assert step["summary"] == "Delete cluster demo and its machines"

    scene.decide(approved)
    scene.delete(AM)
    scene.ask(AM, phase="Deleting")
    for each in map(scene.scope, ALL):
        assert (StepClass.DELETE not in each.desired.gate.classes) == approved
        assert each.desired.primary.orphan != approved, key_of(each.control_plane)
    assert [each.state for each in scene.rules.admissions.values()] == ["Running"] * approved
