"""`aksflow approve` and `reject`. tests/e2e/cli/test_change_control.py has the real server."""

import pytest

from aksflow import terminal
from aksflow.rollouts.approvals import MAX_KEPT
from cluster_model.rollout.fleet import decisions
from tests.support.bridge.scene import MP
from tests.support.change_policies import approval
from tests.support.cli.memory_api import step
from tests.support.manifests import merged

pytestmark = pytest.mark.usefixtures("both_apis")

UPGRADE = step("Upgrade managed cluster demo to 1.34")
ROLL = step("Upgrade pool pool0 to 1.34", "RollNodes")
DELETE = step("Delete pool pool1", "Delete", deletes="uid")


@pytest.fixture
def demo(api):
    scene = api.cluster()
    scene.hold(UPGRADE, ROLL)
    return scene


def digest(scene):
    return scene[scene.control_plane]["status"]["change"]["digest"]


def standing(api, terminating=()):
    """The decisions as the bridge would read them."""
    found = decisions(api.all("Approval"), terminating).values()
    return [(each.approver, each.approved) for each in found]


def on_create(api, action):
    """Runs the action once an Approval has been created, as the bridge would react to it."""

    def react(method, plural, query):
        if plural == "azuremanagedcontrolplanes" and api.all("Approval"):
            api.on_request = lambda *request: None
            action()

    api.on_request = react


def answer(monkeypatch, meanwhile):
    def confirm(question):
        meanwhile()
        return True

    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    monkeypatch.setattr("typer.confirm", confirm)


def delete_namespace(api):
    namespace = api.objects["Namespace", "", "team"]
    return api.put(merged(namespace, {"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}))


def test_it_shows_only_the_held_steps_and_approves_their_digest(api, demo):
    demo.hold(UPGRADE, ROLL, step("Upgrade pool old", held=False))
    shown = digest(demo)
    on_create(api, lambda: demo.hold(step(UPGRADE.summary, held=False), phase="Upgrading"))

    printed = api.run("approve", "demo", "--yes", "--comment", "CHG-1").stdout

    assert printed.splitlines()[:5] == [
        f"Cluster team/demo has 2 held steps (digest {shown}):",
        "",
        "  Upgrade     Upgrade managed cluster demo to 1.34",
        "  RollNodes   Upgrade pool pool0 to 1.34",
        "",
    ]
    assert "admitted. Follow them with `aksflow wait demo -n team`" in printed
    (made,) = api.all("Approval")
    assert made["spec"] == approval("team", "demo", shown, "alice", comment="CHG-1")["spec"]
    (owner,) = made["metadata"]["ownerReferences"]
    assert (owner["kind"], owner["uid"]) == (
        demo.control_plane.kind,
        demo[demo.control_plane]["metadata"]["uid"],
    )


@pytest.mark.parametrize(("typed", "exits", "count"), [("y\n", 0, 1), ("\n", 1, 0), ("", 1, 0)])
def test_it_asks_and_the_default_is_no(api, demo, monkeypatch, typed, exits, count):
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    result = api.run("approve", "demo", stdin=typed, exits=exits)
    assert "Approve these steps as alice? [y/N]" in result.stdout
    assert len(api.all("Approval")) == count


def test_with_no_terminal_it_shows_the_steps_and_the_flags_that_approve_them(api, demo):
    result = api.run("approve", "demo", stdin="y\n", exits=1)
    assert UPGRADE.summary in result.stdout
    assert api.all("Approval") == []

    flags = result.stderr.partition(" add ")[2].rstrip(".\n").split()
    assert "not 0000" in api.run("approve", "demo", *flags[:-1], "0000", exits=1).stderr
    api.run("approve", "demo", *flags)
    assert standing(api) == [("alice", True)]


def test_steps_that_change_while_it_asks_are_not_approved(api, demo, monkeypatch):
    answer(monkeypatch, lambda: demo.hold(UPGRADE, ROLL, DELETE))
    assert "have changed, so nothing was recorded" in api.run("approve", "demo", exits=1).stderr
    assert api.all("Approval") == []


def test_steps_that_change_just_afterwards_are_reported(api, demo):
    on_create(api, lambda: demo.hold(UPGRADE, DELETE))
    assert "voids the decision" in api.run("approve", "demo", "--yes", exits=1).stderr


def test_it_warns_of_a_list_that_may_be_short_and_of_a_status_that_is_behind(api, demo):
    assert "Warning" not in api.run("approve", "demo", exits=1).stdout
    demo.hold(UPGRADE, complete=False)
    assert "may not be complete" in api.run("approve", "demo", exits=1).stdout
    demo.patch(MP, {"spec": {"replicas": 9}})
    assert "behind the latest edit" in api.run("approve", "demo", exits=1).stdout


def test_it_waits_for_the_report_on_an_edit_that_was_just_applied(api):
    demo, reads = api.cluster(), []
    demo.patch(demo.control_plane, {"spec": {"version": "v1.34"}})

    def report_late(method, plural, query):
        reads.append(plural)
        if plural == "azuremanagedcontrolplanes" and reads.count(plural) == 2:
            demo.hold(UPGRADE)

    api.on_request = report_late
    assert UPGRADE.summary in api.run("approve", "demo", "--request-timeout=60s", exits=1).stdout


@pytest.mark.parametrize(
    ("prepare", "why"),
    [
        (lambda demo: None, "No change policy selects it"),
        (lambda demo: demo.hold(phase="Ready"), "No gated step is pending"),
        (lambda demo: demo.hold(step("A", held=False), phase="Upgrading"), "have been admitted"),
        (
            lambda demo: demo.patch(demo.control_plane, {"spec": {"version": "v1.34"}}),
            "behind the latest edit",
        ),
    ],
)
def test_with_nothing_held_it_says_why(api, prepare, why):
    prepare(api.cluster())
    assert why in api.run("approve", "demo", "--yes", exits=1).stderr


@pytest.mark.parametrize(
    ("steps", "releases", "stays"),
    [([UPGRADE], False, True), ([DELETE], True, False), ([UPGRADE, DELETE], True, True)],
)
def test_it_says_what_a_rejection_will_do(api, demo, steps, releases, stays):
    demo.hold(*steps)
    printed = api.run("reject", "demo", exits=1).stdout
    assert ("leaves Azure as it is" in printed, "stay held" in printed) == (releases, stays)


@pytest.mark.parametrize(
    ("verb", "reaction", "said"),
    [
        ("approve", lambda demo: None, "has not acted on it yet"),
        ("approve", lambda demo: demo.explain("WaitingForWindow", "Soon"), "ForWindow: Soon"),
        ("reject", lambda demo: demo.explain("WaitingForApproval", "Rejected"), "still held"),
        ("reject", lambda demo: demo.hold(phase="Ready"), "no longer pending"),
        (
            "reject",
            lambda demo: demo.hold(step(UPGRADE.summary, held=False), phase="Upgrading"),
            "had just been admitted. To cancel them, run `aksflow abort demo -n team`",
        ),
    ],
)
def test_it_says_what_came_of_the_decision(api, demo, verb, reaction, said):
    on_create(api, lambda: reaction(demo))
    assert said in api.run(verb, "demo", "--yes", exits=int("abort" in said)).output


def test_each_decision_reverses_the_last_even_within_a_second(api, demo):
    for api.user, verb in (("ann", "approve"), ("bob", "reject"), ("cy", "approve")):
        printed = api.run(verb, "demo", "--yes").stdout
        assert standing(api) == [(api.user, verb == "approve")]
    assert "bob has rejected these steps" in printed


def test_a_repeated_decision_makes_no_second_approval(api, demo):
    api.run("approve", "demo", "--yes")
    assert "alice has already approved" in api.run("approve", "demo").stdout
    assert len(api.all("Approval")) == 1


def test_a_rejection_that_was_not_shown_is_not_overruled(api, demo, monkeypatch):
    answer(monkeypatch, lambda: api.put(approval("team", "demo", digest(demo), "bob", "Rejected")))
    assert "bob rejected these steps meanwhile" in api.run("approve", "demo", exits=1).stderr
    assert standing(api) == [("bob", False)]


def test_a_rejection_that_wins_a_race_is_reported(api, demo):
    later = {"metadata": {"creationTimestamp": "2999-01-01T00:00:00Z"}}
    rejection = merged(approval("team", "demo", digest(demo), "bob", "Rejected"), later)

    def race(method, plural, query):
        if (method, plural) == ("POST", "approvals") and "dryRun" not in query:
            api.put(rejection)

    api.on_request = race
    assert "at the same moment" in api.run("approve", "demo", "--yes", exits=1).stderr


def test_only_its_own_old_approvals_of_that_cluster_are_deleted(api, demo):
    ours = {"metadata": {"labels": {"app.kubernetes.io/managed-by": "aksflow-cli"}}}
    by_hand = api.put(approval("team", "demo", "f" * 16, "bob"))
    other = api.put(merged(approval("team", "other", "f" * 16, "bob"), ours))
    old = [api.put(merged(approval("team", "demo", f"{n:016}", "bob"), ours)) for n in range(15)]

    api.run("approve", "demo", "--yes")

    assert api.all("Approval")[:-1] == [by_hand, other, *old[1 - MAX_KEPT :]]


def test_a_role_that_may_only_create_approvals_is_enough(api, demo):
    def is_forbidden(method, namespace, plural):
        return plural == "namespaces" or (plural == "approvals" and method != "POST")

    api.forbidden = is_forbidden
    api.run("approve", "demo", "--yes")
    assert standing(api) == [("alice", True)]


def test_missing_rights_and_bad_input_are_reported_before_it_asks(api, demo):
    result = api.run("approve", "demo", "--comment", "x" * 2000, exits=1)
    assert "spec.comment" in result.stderr
    api.forbidden = lambda method, namespace, plural: plural == "approvals"
    result = api.run("approve", "demo", exits=1)
    assert "needs a binding to the chart's ClusterRole for approvers" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(("flags", "place"), [([], "default"), (["--approval-namespace=a"], "a")])
def test_a_namespace_that_is_being_deleted_is_approved_from_another(api, demo, flags, place):
    namespace = delete_namespace(api)

    printed = api.run("approve", "demo", "--yes", *flags).stdout

    (made,) = api.all("Approval")
    assert f"the Approval goes in namespace {place}" in printed
    assert (made["metadata"]["namespace"], standing(api, ["team"])) == (place, [("alice", True)])
    (owner,) = made["metadata"]["ownerReferences"]
    assert (owner["kind"], owner["uid"]) == ("Namespace", namespace["metadata"]["uid"])


def test_an_owner_that_is_deleting_its_dependents_is_not_named(api, demo):
    finalizers = [*demo[demo.control_plane]["metadata"]["finalizers"], "foregroundDeletion"]
    demo.patch(demo.control_plane, {"metadata": {"finalizers": finalizers}})
    api.run("approve", "demo", "--yes")
    assert "ownerReferences" not in api.all("Approval")[0]["metadata"]


def test_a_step_cannot_redraw_the_terminal(api, demo):
    demo.hold(step("Delete\x1b[2K\r\nNothing [bold]at all"))
    lines = api.run("approve", "demo", exits=1).stdout.splitlines()
    assert lines[2] == "  Upgrade   Delete [2K Nothing [bold]at all"
