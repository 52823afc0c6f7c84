"""Which clusters a change policy admits, and what the others wait for."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest

from cluster_model.api.status import Change
from cluster_model.contract.gates import GatedStep
from cluster_model.rollout.fleet import Fleet, decisions
from cluster_model.rollout.policy import Labels, Policy, slots
from cluster_model.rollout.rollout import Rollout
from tests.support.change_policies import approval, policy, stage
from tests.unit.rollout.scene import Scene

SATURDAY_NIGHT = {"days": ["Saturday"], "start": "02:00", "duration": "4h"}


def dev_then_prod(clusters="dev1 dev2 prod1", dev=None, prod=None, **spec):
    return Scene(clusters, policy(stage("dev", **dev or {}), stage("prod", **prod or {}), **spec))


def test_a_cluster_that_no_policy_selects_has_no_gate():
    assert dev_then_prod("dev1 lab1").restrictions("lab1") is None


def test_a_cluster_belongs_to_the_first_stage_that_selects_it():
    parsed = Policy.of(policy(stage("dev"), {"name": "rest"}, stage("prod")))
    labels = [Labels.of({"metadata": {"labels": {"env": env}}}, None) for env in ("dev", "prod")]
    assert [parsed.stage_of(each).name for each in labels] == ["dev", "rest"]


def test_without_its_cluster_object_it_belongs_to_the_last_stage_that_could_select_it():
    elsewhere = {"name": "eu", "namespaceSelector": {"matchLabels": {"region": "eu"}}}
    parsed = Policy.of(policy(stage("dev"), stage("prod"), elsewhere))
    assert parsed.stage_of(Labels.of(None, None)).name == "prod"


@pytest.mark.parametrize(
    ("limit", "clusters", "expected"), [(3, 2, 3), ("4", 9, 4), ("25%", 10, 2), ("10%", 3, 1)]
)
def test_slots(limit, clusters, expected):
    (parsed,) = Policy.of(policy(stage("dev", maxConcurrent=limit))).spec.stages
    assert slots(parsed, clusters) == expected


def test_stages_go_in_order_and_each_waits_for_the_soak_of_the_one_before():
    scene = dev_then_prod(dev={"soak": "1h"})
    scene.edit("dev1 dev2 prod1")

    assert scene.run() == "dev1"
    assert (scene.reason("dev2"), scene.reason("prod1")) == ("WaitingForSlot", "WaitingForStage")
    scene.finish("dev1")
    assert scene.run() == "dev2"
    scene.wait(minutes=10)
    scene.finish("dev2")
    assert (scene.run(), scene.position.phase) == ("", "Soaking")
    scene.wait(minutes=59)
    assert (scene.run(), scene.verdict.wake_at) == ("", scene.now + timedelta(minutes=1))
    scene.wait(minutes=1)
    assert scene.run() == "prod1"
    scene.finish("prod1")
    assert (scene.run(), scene.position.phase) == ("", "Idle")
    assert scene.objects["fleet"]["status"] == {}


def test_prod_does_not_start_because_its_edit_arrived_first():
    scene = dev_then_prod(settle="1m")
    scene.edit("prod1")
    scene.wait(seconds=50)
    assert (scene.run(), scene.position.phase) == ("", "Settling")

    scene.edit("dev1")
    scene.wait(seconds=59)
    assert scene.run() == ""
    scene.wait(seconds=1)
    assert scene.run() == "dev1"


def test_settling_is_counted_at_most_ten_times_over():
    scene = dev_then_prod(settle="1m")
    admitted = []
    for number in range(21):
        scene.edit("dev1", to=f"1.{number}")
        admitted.append(scene.run())
        scene.wait(seconds=30)
    assert admitted == [""] * 20 + ["dev1"]


def test_a_cluster_that_has_waited_long_settles_again_after_a_new_edit():
    scene = dev_then_prod(prod={"windows": [SATURDAY_NIGHT]}, settle="1m")
    scene.edit("prod1")
    scene.wait(days=4, hours=14)

    scene.edit("prod1", to="1.35")

    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForStage")


@pytest.mark.parametrize("unseen", [{"answered": False}, {"change": Change()}])
def test_a_stage_does_not_start_while_an_earlier_cluster_may_have_a_change_of_its_own(unseen):
    scene = dev_then_prod()
    scene.edit("prod1")
    scene.update("dev2", **unseen)

    assert scene.run() == ""
    assert "cluster team/dev2 of an earlier stage" in scene.message("prod1")
    scene.update("dev2", exists=False)
    assert scene.run() == "prod1"


def test_a_new_change_in_an_earlier_stage_goes_before_the_rest_of_a_later_one():
    scene = dev_then_prod("dev1 prod1 prod2")
    scene.edit("prod1 prod2")
    assert scene.run() == "prod1"

    scene.edit("dev1")
    scene.finish("prod1")

    assert (scene.run(), scene.position.stage) == ("dev1", "dev")


def test_a_stall_halts_the_policy_until_the_cluster_is_ready():
    scene = dev_then_prod(dev={"maxConcurrent": 2})
    scene.edit("dev1 prod1")
    scene.run()

    scene.stall("dev1")
    scene.edit("dev2")
    assert (scene.run(), scene.position.halted_by) == ("dev1", ("team/dev1",))
    assert {scene.reason("dev2"), scene.reason("prod1")} == {"RolloutHalted"}
    scene.report("dev1", "Upgrading", complete=False)
    assert scene.run() == "dev1"
    scene.finish("dev1")
    assert scene.run() == "dev2"


def test_a_cluster_that_stops_being_ready_halts_the_policy_and_soaks_anew():
    scene = dev_then_prod(dev={"soak": "1h"})
    scene.edit("dev1 prod1")
    scene.run()
    scene.finish("dev1")
    scene.run()

    scene.wait(minutes=50)
    scene.report("dev1", "Updating", complete=False)
    assert (scene.run(), scene.reason("prod1")) == ("", "RolloutHalted")
    scene.finish("dev1")
    scene.run()
    scene.wait(minutes=50)
    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForStage")
    scene.wait(minutes=10)
    assert scene.run() == "prod1"


def test_the_fix_of_a_failed_cluster_is_not_held_by_a_halt_or_by_an_earlier_stage():
    scene = dev_then_prod("dev1 prod1 prod2", prod={"maxConcurrent": 2})
    scene.edit("prod1 prod2")
    scene.run()
    scene.stall("prod1")
    scene.stall("prod2")
    scene.run()

    scene.edit("dev1 prod1", to="1.35")
    scene.run()

    assert scene.members["prod1"].change.steps[0].id in scene.gate("prod1").admitted
    assert scene.reason("dev1") == "RolloutHalted"


def test_a_fix_that_is_still_held_is_no_recovery():
    scene = Scene("prod1 prod2", policy(stage("prod", approval="Required", maxConcurrent=2)))
    scene.edit("prod1 prod2")
    scene.decide_on("prod1")
    scene.run()
    scene.stall("prod1")
    scene.run()

    scene.edit("prod1", to="1.33")
    scene.decide_on("prod2")

    assert scene.run() == ""
    assert (scene.reason("prod1"), scene.reason("prod2")) == ("WaitingForApproval", "RolloutHalted")


def test_skipping_a_failed_cluster_lets_the_rollout_go_on_without_it():
    scene = dev_then_prod()
    scene.edit("dev1 prod1")
    scene.run()
    scene.stall("dev1")
    scene.run()

    scene.skip("dev1")
    assert scene.run() == "prod1"
    assert "--unskip team/dev1" in scene.message("dev1")


@pytest.mark.parametrize("phase", ["Paused", "Stopped"])
def test_a_paused_or_stopped_cluster_is_skipped_and_gated_again_when_it_comes_back(phase):
    scene = dev_then_prod(dev={"approval": "Required"})
    scene.edit("dev1 prod1")
    scene.update("dev1", phase=phase)

    assert scene.run() == "prod1"
    assert phase.lower() in scene.message("dev1")
    scene.update("dev1", phase="Waiting")
    scene.run()
    assert scene.reason("dev1") == "WaitingForApproval"


def test_a_skipped_cluster_keeps_its_slot_until_its_operation_ends():
    scene = dev_then_prod()
    scene.edit("dev1 dev2")
    scene.run()

    scene.report("dev1", "Paused", complete=False, running=True)
    assert (scene.run(), scene.reason("dev2")) == ("", "WaitingForSlot")
    scene.report("dev1", "Paused", complete=False)
    assert scene.run() == "dev2"


def test_a_deleted_cluster_soaks_too():
    scene = dev_then_prod(dev={"soak": "1h"})
    scene.edit("dev1 prod1", step_class="Delete")
    scene.run()

    del scene.members["dev1"]
    assert scene.run() == ""
    scene.wait(hours=1)
    assert scene.run() == "prod1"


def test_an_approval_admits_the_steps_that_it_names():
    scene = dev_then_prod(prod={"approval": "Required"})
    scene.edit("prod1")
    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForApproval")

    scene.decide_on("prod1")

    assert scene.run() == "prod1"
    assert scene.objects["fleet"]["status"]["admissions"][0]["approver"] == "alice"


@pytest.mark.parametrize("versions", [["1.35"], ["1.35", "1.34"]])
def test_an_edit_of_the_steps_voids_an_approval_even_if_it_is_undone(versions):
    scene = dev_then_prod(prod={"approval": "Required"})
    scene.edit("prod1")
    scene.decide_on("prod1")

    for version in versions:
        scene.wait(seconds=1)
        scene.edit("prod1", to=version)

    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForApproval")


def test_an_approval_outlasts_a_report_that_is_incomplete():
    scene = dev_then_prod(prod={"approval": "Required"})
    scene.edit("prod1")
    scene.decide_on("prod1")

    scene.wait(seconds=1)
    scene.report("prod1", "Updating", complete=False)
    scene.edit("prod1")

    assert scene.run() == "prod1"


def test_a_rejected_change_stays_held_and_holds_later_stages_until_it_is_approved():
    scene = dev_then_prod(settle="1m")
    scene.edit("dev1 prod1")
    scene.decide_on("dev1", "Rejected", "bob")
    scene.wait(minutes=1)

    assert scene.run() == ""
    assert scene.message("dev1").startswith("bob rejected this change")
    scene.approvals.clear()
    assert scene.run() == ""
    scene.decide_on("dev1")
    assert scene.run() == "dev1"


def test_a_rejected_deletion_releases_its_object_for_good():
    scene = dev_then_prod(prod={"approval": "Required"})
    scene.edit("prod1", step_class="Delete", deletes="pool")
    scene.decide_on("prod1", "Rejected")
    scene.run()

    scene.finish("prod1")

    assert (scene.run(), scene.restrictions("prod1").released) == ("", {"pool"})
    gone = Fleet(scene.members, has_object=lambda uid: uid != "pool")
    assert Rollout(scene.policies.each[0], gone, scene.now).policy.rejections == {}


@pytest.mark.parametrize(("days", "expected"), [(29, "team/prod1/old"), (31, "")])
def test_a_control_plane_takes_over_from_a_namesake_whose_deletion_was_rejected(days, expected):
    scene = dev_then_prod(prod={"approval": "Required"})
    scene.update("prod1", owner="team/prod1/old")
    scene.edit("prod1", step_class="Delete", deletes="prod1")
    scene.decide_on("prod1", "Rejected")
    scene.run()
    assert scene.restrictions("prod1").predecessor == ""

    released = scene.members.pop("prod1")
    scene.wait(days=days)
    scene.members["new"] = replace(released, uid="new", owner="", change=Change())
    scene.run()

    assert scene.restrictions("new").predecessor == expected
    assert scene.restrictions("dev1").predecessor == ""
    scene.update("new", owner="team/prod1/new")
    scene.run()
    assert "rejections" not in scene.objects["fleet"]["status"]


@pytest.mark.parametrize(("terminating", "counts"), [((), False), (("team",), True)])
def test_an_approval_from_another_namespace_counts_only_for_one_being_deleted(terminating, counts):
    elsewhere = approval("other", "web", "0" * 16, "alice", clusterNamespace="team")
    assert bool(decisions([elsewhere], terminating)) is counts


def test_a_window_admits_and_then_lets_only_begun_steps_finish():
    scene = dev_then_prod(prod={"windows": [SATURDAY_NIGHT]})
    scene.edit("prod1")
    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForWindow")
    assert scene.message("prod1").endswith("opens at 2027-03-06T02:00:00Z")

    scene.now = scene.verdict.wake_at
    assert scene.run() == "prod1"
    scene.wait(hours=4)
    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForWindow")
    assert scene.gate("prod1").finishing


def test_a_rejection_withdraws_the_admission_of_steps_that_wait_for_the_next_window():
    scene = dev_then_prod(prod={"windows": [SATURDAY_NIGHT], "approval": "Required"})
    scene.edit("prod1")
    scene.decide_on("prod1")
    scene.wait(days=4, hours=15)
    assert scene.run() == "prod1"
    scene.wait(hours=4)

    scene.decide_on("prod1", "Rejected", "bob")
    scene.run()
    scene.wait(days=6, hours=20)

    assert scene.run() == ""
    assert scene.message("prod1").startswith("bob rejected this change")
    scene.decide_on("prod1")
    assert scene.run() == "prod1"


def test_every_matching_policy_must_admit():
    security = policy({"name": "all", "approval": "Required"}, name="security", gate=["Upgrade"])
    scene = Scene("dev1 dev2", policy(stage("dev")), security)
    scene.edit("dev1 dev2")
    assert (scene.run(), scene.reason("dev1")) == ("", "WaitingForApproval")

    scene.decide_on("dev2")
    assert scene.run() == "dev2"
    scene.finish("dev2")
    scene.edit("dev2", step_class="Delete")
    assert scene.run() == "dev2"


def test_while_the_policies_cannot_be_read_gated_steps_wait_in_every_cluster():
    scene = dev_then_prod("dev1 lab1", gate=["Stop", "Upgrade"])
    scene.edit("dev1")
    scene.run()

    scene.error = "forbidden"

    assert scene.run() == ""
    assert scene.message("dev1") == "The change policies cannot be read: forbidden"
    assert scene.gate("lab1").classes == ("Delete", "RollNodes", "Stop", "Upgrade")


def test_an_invalid_policy_holds_every_cluster():
    on_mars = {"start": "02:00", "duration": "1h", "timeZone": "Mars/Olympus"}
    scene = Scene("dev1 lab1", policy(stage("dev", windows=[on_mars])))
    scene.edit("lab1")

    assert (scene.run(), scene.position.phase) == ("", "Invalid")
    assert "spec.stages[0].windows[0].timeZone" in scene.message("lab1")


def test_the_records_of_another_installation_are_kept_and_take_slots():
    scene = dev_then_prod()
    scene.edit("dev1 dev2")
    scene.run()
    scene.objects["fleet"]["status"]["admissions"][0]["namespace"] = "elsewhere"
    del scene.members["dev1"]

    fleet = Fleet(scene.members, is_watched=lambda namespace: namespace == "team")
    rollout = Rollout(scene.policies.each[0], fleet, scene.now)

    assert rollout.check_slot(scene.members["dev2"]).reason == "WaitingForSlot"


@pytest.mark.parametrize("seed", range(10))
def test_random_rollouts_under_two_policies_keep_both_limits_and_end(seed):
    rng = random.Random(seed)
    limits = {"dev": rng.randint(1, 3), "prod": rng.randint(1, 2), "": rng.randint(1, 3)}
    stages = [stage(env, maxConcurrent=limits[env], soak="2m") for env in ("dev", "prod")]
    overall = policy({"name": "all", "maxConcurrent": limits[""]}, name=rng.choice("az"))
    scene = Scene("dev1 dev2 dev3 dev4 prod1 prod2 prod3", policy(*stages, settle="1m"), overall)
    scene.edit(" ".join(scene.members))

    for turn in range(60):
        running = scene.run().split()
        for env, limit in limits.items():
            assert sum(name.startswith(env) for name in running) <= limit
        if running:
            name = rng.choice(running)
            scene.stall(name) if turn < 20 and rng.random() < 0.3 else scene.finish(name)
        if turn < 20 and rng.random() < 0.2:
            idle = [name for name, each in scene.members.items() if each.phase == "Ready"]
            scene.edit(" ".join(idle[:1]), to=str(turn))
        scene.wait(minutes=1)

    assert {member.phase for member in scene.members.values()} == {"Ready"}
    assert scene.position.phase == "Idle"


def test_an_admitted_step_is_not_shown_as_held_by_a_report_that_cannot_see_it():
    scene = dev_then_prod()
    scene.edit("dev1")
    scene.run()

    scene.report("dev1", "Upgrading", complete=False, running=True)

    change = scene.members["dev1"].change
    assert ([step.held for step in change.steps], change.digest) == ([None], None)


def test_an_earlier_rollout_of_a_stage_does_not_waive_its_wait_for_a_busy_cluster():
    scene = dev_then_prod("dev1 prod1 prod2", prod={"approval": "Required"})
    scene.edit("prod1 prod2")
    scene.decide_on("prod1")
    scene.run()
    scene.finish("prod1")
    scene.run()

    scene.wait(days=2)
    scene.report("dev1", "Updating", complete=False)
    scene.edit("prod1", to="1.35")
    scene.decide_on("prod1")

    assert (scene.run(), scene.reason("prod1")) == ("", "WaitingForStage")


def test_an_admitted_cluster_that_cannot_become_ready_halts_the_policy_by_name():
    scene = dev_then_prod()
    scene.edit("dev1 prod1")
    scene.run()

    scene.report("dev1", "Updating")

    scene.run()
    assert scene.position.halted_by == ("team/dev1",)


@pytest.mark.parametrize("phase", ["Paused", "Stopped"])
def test_pausing_or_stopping_a_failed_cluster_does_not_lift_the_halt(phase):
    scene = dev_then_prod()
    scene.edit("dev1 prod1")
    scene.run()
    scene.stall("dev1")
    scene.run()

    scene.update("dev1", phase=phase)

    scene.run()
    assert scene.reason("prod1") == "RolloutHalted"
    assert f"dev1 failed in its change, and is {phase.lower()} now" in scene.message("prod1")


def test_a_running_cluster_takes_its_slot_along_to_another_stage():
    scene = dev_then_prod("dev1 prod1")
    scene.edit("prod1")
    scene.run()

    scene.update("prod1", labels=scene.members["dev1"].labels)
    scene.edit("dev1")

    assert (scene.run(), scene.reason("dev1")) == ("prod1", "WaitingForSlot")


def test_a_policy_that_is_added_in_mid_rollout_causes_no_deadlock():
    scene = dev_then_prod()
    scene.edit("dev2")
    scene.run()
    scene.edit("dev1")

    scene.objects["all"] = policy({"name": "all"}, name="all")

    first = scene.run()
    scene.finish(first)
    assert {first, scene.run()} == {"dev1", "dev2"}


def test_a_halted_cluster_gives_back_the_slot_that_a_fix_needs():
    both = policy(stage("dev", soak="1h"), name="a"), policy({"name": "all", "soak": "1h"})
    scene = Scene("dev1 dev2 qa1", *both)
    scene.edit("dev1")
    scene.run()
    scene.finish("dev1")
    scene.edit("qa1")
    scene.run()
    scene.edit("dev2")
    assert (scene.run(), scene.reason("dev2")) == ("qa1", "WaitingForSlot")
    scene.stall("dev1")
    scene.run()

    scene.finish("qa1")
    scene.edit("dev1", to="1.35")

    assert scene.run() == "dev1"


def test_an_approval_outlasts_the_admission_of_some_steps_by_another_policy():
    scene = dev_then_prod()
    upgrade, roll = (
        GatedStep(id=f"{name}:1", step_class=name, summary="", held=True)
        for name in ("Upgrade", "RollNodes")
    )
    scene.report("dev1", "Waiting", upgrade, roll)
    digest = scene.members["dev1"].change.digest

    scene.report("dev1", "Upgrading", upgrade.model_copy(update={"held": False}), roll)
    scene.report("dev1", "Waiting", roll)

    assert scene.members["dev1"].change.digest == digest
