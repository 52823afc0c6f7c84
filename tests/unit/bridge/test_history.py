"""How reports become `status.history`, and whom it names."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from cluster_model.contract.gates import Gate
from cluster_model.contract.report import Report, TakenStep
from cluster_model.engine.state.taken_steps import edit_digest
from cluster_model.rollout.policy import Policy
from k8s_bridge.cluster import authors, conditions, history, reports
from tests.support.bridge.scene import AMMP, CP, MP, NOW, Scene
from tests.support.change_policies import policy, stage


class Reporter(Scene):
    """Its clock is in minutes."""

    def __init__(self):
        super().__init__()
        self.settle()

    def step(self, summary, at=0, **fields):
        edit = edit_digest(self.scope().desired)
        return TakenStep(summary=summary, time=NOW + timedelta(minutes=at), edit=edit, **fields)

    def send(self, phase, at, *steps, by=None):
        """Applies the report twice, as a retried activity would. Returns the first patches."""
        state = conditions.stalled("NoQuota", "") if phase == "Stalled" else None
        report = self.report({"phase": phase}, state=state)
        report = report.model_copy(update={"steps": steps, "time": NOW + timedelta(minutes=at)})
        self.apply(patches := reports.statuses(self.scope(), report, NOW, by))
        assert reports.statuses(self.scope(), report, NOW, by) == []
        return patches

    def edit(self, replicas):
        self.patch(MP, {"spec": {"replicas": replicas}})

    @property
    def changes(self):
        def minutes(time):
            return time and (time - NOW) / timedelta(minutes=1)

        return [
            (each.outcome, minutes(each.startedAt), minutes(each.finishedAt), *each.steps)
            for each in history.stored(self[CP])
        ]


@pytest.fixture
def scene():
    return Reporter()


@pytest.mark.parametrize("last", ["Ready", "Stopped", "Waiting"])
def test_a_change_lasts_until_nothing_more_may_be_done_and_takes_in_later_edits(scene, last):
    scene.send("Updating", 2, scene.step("A", 1))
    assert scene.changes == [("Running", 1, None, "A")]
    scene.edit(5)
    scene.send(last, 9, scene.step("B", 3))
    scene.send("Ready", 20, scene.step("A", 15))
    scene.send("Stalled", 30)
    assert scene.changes == [("Succeeded", 1, 9, "A", "B"), ("Succeeded", 15, 20, "A")]


def test_it_is_written_along_with_the_rest_of_the_status(scene):
    patches = scene.send("Updating", 2, scene.step("A", 1))
    (own,) = (patch for patch in patches if patch.target["kind"] == CP.kind)
    assert {"history", "phase"} <= own.body["status"].keys()


def test_a_report_on_pools_alone_adds_its_steps(scene):
    scene.send("Updating", 2, scene.step("A", 1))
    report = Report(key=scene.scope().desired.key, steps=(scene.step("B", 3),))
    scene.apply(reports.statuses(scene.scope(), report, NOW))
    assert scene.changes == [("Running", 1, None, "A", "B")]


def test_an_outdated_report_adds_nothing(scene):
    scene.send("Ready", 9)
    scene.send("Updating", 2, scene.step("A", 1))
    assert scene.changes == []


@pytest.mark.parametrize(("phase", "outcome"), [("Stalled", "Failed"), ("Paused", "Interrupted")])
def test_a_change_that_has_stopped_goes_on_unless_its_specs_are_edited(scene, phase, outcome):
    scene.send(phase, 2, scene.step("A", 1))
    assert scene.changes == [(phase, 1, 2, "A")]
    scene.patch(CP, {"metadata": {"annotations": {"aksflow.io/retry": "1"}}})
    scene.send("Updating", 4, scene.step("A", 3))
    assert scene.changes == [("Running", 1, None, "A")]

    scene.send(phase, 5)
    last_try = scene.step("A", 6)
    scene.edit(5)
    scene.send("Ready", 9, last_try, scene.step("B", 7))

    assert scene.changes == [(outcome, 1, 6, "A"), ("Succeeded", 7, 9, "B")]


def test_a_refused_step_that_is_reverted_before_any_report_has_failed(scene):
    refused = scene.step("A", 1, stall="Denied")
    scene.edit(5)
    scene.send("Ready", 2, refused)
    assert scene.changes == [("Failed", 1, 1, "A")]
    assert scene[CP]["status"]["history"][0]["reason"] == "Denied"


def test_its_size_is_bounded(scene):
    for change in range(history.MAX_CHANGES + 2):
        steps = [scene.step(f"{n:03}{'x' * 999}", 2 * change + 1) for n in range(50)]
        names = dict.fromkeys(steps, tuple(f"{n}{'x' * 999}" for n in range(9)))
        scene.send("Ready", 2 * change + 2, *steps, by=history.Authors(names, names))

    kept = scene[CP]["status"]["history"]
    assert [change[1] for change in scene.changes] == list(range(5, 45, 2))
    assert (len(kept[0]["steps"]), kept[0]["steps"][-1][:3]) == (history.MAX_STEPS, "049")
    assert kept[0]["truncated"]
    assert len(json.dumps(kept)) < 170_000


def test_an_entry_that_cannot_be_read_does_not_block_the_status(scene):
    scene.patch(CP, {"status": {"history": [{"startedAt": "soon", "edit": "1"}]}})
    scene.send("Ready", 2, scene.step("A", 1))
    assert scene.changes == [("Succeeded", 1, 2, "A")]


def managed(*entries):
    """Each entry is a manager, the minute of its last write, and a field that it manages."""

    def fields(path):
        name, _, rest = path.partition(".")
        return {f"f:{name}": fields(rest)} if name else {}

    listed = [
        {"manager": manager, "fieldsV1": fields(path)}
        | ({"time": f"2026-01-01T00:0{minute}:00Z"} if minute else {})
        for manager, minute, path in entries
    ]
    return {"metadata": {"managedFields": listed}}


LIVE = {
    CP: managed(
        ("flux", 1, "spec.version"),
        ("kubectl-edit", 2, "spec.sku"),
        ("kubectl-annotate", 3, "metadata.annotations"),
        ("aksflow", 4, "spec.controlPlaneEndpoint"),
    ),
    AMMP: managed(("helm", 1, "spec.sku"), ("argocd", 1, "spec.mode")),
    MP: managed(("kubectl", None, "spec.replicas"), ("pinner", 2, "spec.template.spec.version")),
}


@pytest.mark.parametrize(
    ("cause", "of_pool", "pinned", "expected"),
    [
        ("version", False, None, ["flux"]),
        ("version", True, None, ["flux"]),
        ("version", True, "v1.33.5", ["pinner"]),
        ("spec", False, None, ["kubectl-edit"]),
        ("spec", True, None, ["helm", "argocd"]),
        ("count", True, None, ["kubectl"]),
        ("power", False, None, []),
        (None, True, None, []),
    ],
)
def test_the_manager_is_that_of_the_edited_field(scene, cause, of_pool, pinned, expected):
    scene.patch(MP, {"spec": {"template": {"spec": {"version": pinned}}}})
    uid = scene[AMMP]["metadata"]["uid"] if of_pool else None
    steps, scope = [scene.step("A", cause=cause, pool_uid=uid)], scene.scope()
    live = {key: LIVE[key] for key in authors.objects_to_read(scope, steps)}
    assert authors.find(scope, steps, live, []).managers == {steps[0]: expected}


@pytest.mark.parametrize(
    ("step_class", "admitted", "is_open", "expected"),
    [
        ("Upgrade", ["Upgrade:1"], True, ["alice"]),
        ("Upgrade", ["Upgrade:1"], False, ["alice"]),
        ("Create", ["Upgrade:1"], False, []),
        ("Upgrade", [], True, []),
    ],
    ids=["admitted", "as the window closes", "ungated, between windows", "while it soaks"],
)
def test_the_approver_is_that_of_the_admission(scene, step_class, admitted, is_open, expected):
    scope = scene.scope()
    record = scope.desired.key.model_dump() | {"cluster": "demo", "stage": "a", "state": "Running"}
    record |= {"changedAt": NOW, "admittedAt": NOW, "approver": "alice", "steps": admitted}
    parsed = Policy.of(policy(stage("a")) | {"status": {"admissions": [record]}})
    gate = Gate(classes=("Upgrade",), admitted=admitted if is_open else ())
    scope = replace(scope, desired=scope.desired.model_copy(update={"gate": gate}))
    step = scene.step("A", step_class=step_class)
    assert authors.find(scope, [step], {}, [parsed]).approvers == {step: expected}
