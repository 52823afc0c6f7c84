"""`aksflow rollout`, and how `list`, `status` and `export` treat change policies."""

import itertools
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from plumbing.kube import KubeError
from tests.support.bridge.scene import CP
from tests.support.change_policies import approval, policy, stage
from tests.support.cli.memory_api import step
from tests.support.manifests import merged

UPGRADE, ROLL = step("Upgrade it"), step("Roll it", "RollNodes")
SATURDAY = {"days": ["Saturday"], "start": "02:00", "duration": "4h"}
SKIP = "aksflow.io/skip"


def fleet(api, *admissions, **status):
    stages = stage("dev", soak="1h"), stage("prod", approval="Required", windows=[SATURDAY])
    ready = {"type": "Ready", "status": "True", "message": "Rolling out to stage dev"}
    usual = {"phase": "RollingOut", "stage": "dev", "observedGeneration": 1, "conditions": [ready]}
    return api.put(policy(*stages) | {"status": usual | {"admissions": list(admissions)} | status})


def admission(name, state, scene=None, **fields):
    uid = scene[scene.control_plane]["metadata"]["uid"] if scene else "gone"
    long_ago = (datetime.now(UTC) - timedelta(days=2, minutes=5)).isoformat()
    named = {"namespace": "team", "cluster": name, "name": name, "uid": uid, "stage": "dev"}
    return named | {"state": state, "changedAt": long_ago, "admittedAt": long_ago} | fields


def states(api, *flags):
    stages = api.run.data("rollout", "fleet", *flags)["stages"]
    return {each["name"]: {c["name"]: c["state"] for c in each["clusters"]} for each in stages}


def skipped(api):
    return api.all("ChangePolicy")[0]["metadata"].get("annotations", {}).get(SKIP)


def annotate(api, text):
    api.put(merged(api.all("ChangePolicy")[0], {"metadata": {"annotations": {SKIP: text}}}))


def test_every_cluster_is_shown_in_its_stage_with_what_it_waits_for(api):
    names = ("running", "soaking", "failed", "idle", "stopped", "paused", "skipped")
    dev = {name: api.cluster(name, env="dev") for name in names}
    dev["running"].hold(step("Upgrade it", held=False), phase="Upgrading")
    dev["failed"].stall()
    dev["stopped"].hold(phase="Stopped")
    dev["paused"].hold(UPGRADE, phase="Paused")
    dev["skipped"].hold(UPGRADE)
    api.cluster("web", env="prod").hold(UPGRADE, ROLL, reason="WaitingForStage")
    api.cluster("lab")
    fleet(
        api,
        admission("running", "Running", dev["running"], approver="alice"),
        admission("soaking", "Soaking", dev["soaking"], readySince=datetime.now(UTC).isoformat()),
        admission("failed", "Failed", dev["failed"]),
        admission("deleted", "Done"),
    )
    annotate(api, "team/skipped, team/typo")

    assert states(api) == {
        "dev": {name: name.capitalize() for name in names}
        | {"idle": "UpToDate", "deleted": "Done"},
        "prod": {"web": "WaitingForStage"},
    }
    printed = api.run("rollout").stdout
    print(printed)
    for expected in (
        "fleet  RollingOut  gates Upgrade, RollNodes, Delete",
        "✗ Stage dev  8 clusters, 1 at a time, soak 1h",
        "● team/running  Running for 2d  approved by alice",
        "● team/soaking  Soaking, ",
        "Raise the quota.",
        "- team/stopped  Stopped",
        "`aksflow rollout fleet --unskip team/skipped`",
        "No change pending: team/idle",
        "○ Stage prod  1 cluster, 1 at a time, needs approval, Sat 02:00 UTC for 4h",
        "○ team/web  WaitingForStage, held for ",
        "Upgrade it, and 1 more step",
        "Why: WaitingForStage",
        "Also skipped: team/typo",
    ):
        assert expected in printed


def test_advised_commands_reach_the_same_context(api):
    api.cluster("skipped", env="dev")
    fleet(api, admission("failed", "Failed", api.cluster("failed", env="dev")))
    annotate(api, "team/skipped")
    dev, _ = api.run.data("rollout", "fleet", "--context", "memory")["stages"]
    assert [row["message"].split("`")[1] for row in dev["clusters"]] == [
        "aksflow status failed -n team --context memory",
        "aksflow rollout fleet --unskip team/skipped --context memory",
    ]


def test_a_stage_selects_by_the_labels_of_the_namespace(api):
    api.cluster()
    stages = {"name": "dev", "namespaceSelector": {"matchLabels": {"env": "dev"}}}, {"name": "rest"}
    api.put(policy(*stages))
    assert states(api) == {"dev": {}, "rest": {"demo": "UpToDate"}}
    api.put({"kind": "Namespace", "metadata": {"name": "team", "labels": {"env": "dev"}}})
    assert states(api) == {"dev": {"demo": "UpToDate"}, "rest": {}}
    assert "has not reported" in api.run("rollout").stdout


def test_it_shows_one_namespace_on_request_or_for_lack_of_rights(api):
    api.cluster(env="dev")
    fleet(api, admission("deleted", "Done"))
    assert states(api, "-n", "default")["dev"] == {}

    api.forbidden = lambda method, namespace, plural: plural == "clusters" and not namespace
    assert states(api)["dev"] == {"deleted": "Done", "demo": "UpToDate"}
    assert "showing namespace team" in api.run("rollout").stdout


def test_no_policy_and_a_mistyped_one(api):
    assert api.run("rollout").stdout == "No change policies.\n"
    assert api.run.data("rollout") == {"items": []}
    fleet(api)
    assert "Did you mean fleet?" in api.run("rollout", "flet", exits=1).stderr


def test_watch_prints_each_change_once_and_outlasts_an_outage(api):
    demo, reads = api.cluster(env="dev"), itertools.count()
    fleet(api)

    def script(method, plural, query):
        match plural == "changepolicies" and next(reads) + 1:
            case 3:
                raise KubeError(503, "Unavailable", "etcd is down")
            case 4:
                demo.hold(UPGRADE)
            case 6:
                del api.objects["ChangePolicy", "", "fleet"]

    api.on_request = script
    result = api.run("rollout", "fleet", "--watch", "-o", "yaml", exits=1)

    shown = [each["stages"][0]["clusters"][0] for each in yaml.safe_load_all(result.stdout)]
    assert [each["state"] for each in shown] == ["UpToDate", "WaitingForApproval"]
    assert "etcd is down" in result.stderr
    assert "There is no ChangePolicy fleet" in result.stderr


def test_skip_and_unskip_keep_the_other_entries(api):
    for name in ("a", "b"):
        api.cluster(name, env="dev")
    fleet(api)
    annotate(api, "typo")

    api.run("rollout", "fleet", "--skip", "team/b", "--skip", "team/a")
    assert skipped(api) == "team/a,team/b,typo"
    assert "already skips team/a" in api.run("rollout", "fleet", "--skip", "team/a").stdout
    assert states(api, "--unskip", "team/a")["dev"] == {"a": "UpToDate", "b": "Skipped"}
    assert "did not skip team/a" in api.run("rollout", "fleet", "--unskip", "team/a").stdout
    api.run("rollout", "fleet", "--unskip", "team/b", "--unskip", "typo")
    assert skipped(api) is None


def test_a_skip_does_not_overwrite_one_that_is_made_meanwhile(api):
    api.cluster(env="dev")
    fleet(api)

    def race(method, plural, query):
        if method == "PATCH" and skipped(api) is None:
            annotate(api, "other/web")

    api.on_request = race
    api.run("rollout", "fleet", "--skip", "team/demo")
    assert skipped(api) == "other/web,team/demo"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--skip team/demo", "Name the policy"),
        ("fleet --skip demo", "is not NAMESPACE/NAME"),
        ("fleet --skip team/demo,team/lab", "is not NAMESPACE/NAME"),
        ("fleet --skip team/demo --skip team/dmeo", "has no cluster team/dmeo"),
        ("fleet --skip team/lab", "does not select cluster team/lab"),
        ("fleet --skip team/demo --unskip team/demo", "Choose one"),
    ],
)
def test_a_bad_skip_edits_nothing(api, arguments, advice):
    api.cluster(env="dev")
    api.cluster("lab")
    fleet(api)
    assert advice in api.run("rollout", *arguments.split(), exits=1).stderr
    assert skipped(api) is None


def test_list_and_status_show_the_held_steps_and_why(api):
    demo = api.cluster()
    assert api.run.data("status", "demo")["held"] is None
    demo.hold(UPGRADE, ROLL)

    row = api.run("list").stdout.splitlines()[1]
    assert row.endswith("WaitingForApproval: Upgrade it, and 1 more step. Why: WaitingForApproval")
    printed = api.run("status", "demo").stdout
    print(printed)
    for expected in ("● Held steps  WaitingForApproval", "Why: Waiting", "RollNodes   Roll it"):
        assert printed.count(expected) == 1
    held = api.run.data("list")["items"][0]["held"]
    assert held["digest"] == demo[CP]["status"]["change"]["digest"]
    assert held["steps"][1] == {"class": "RollNodes", "summary": "Roll it"}


def test_list_shows_a_hold_beside_other_work_and_on_a_deletion(api):
    demo = api.cluster()
    demo.hold(UPGRADE, phase="Updating", complete=False)
    assert "Updating: It is Updating. WaitingForApproval: Upgrade it." in api.run("list").stdout
    assert "More may follow" in api.run("status", "demo").stdout
    demo.delete(CP)
    demo.hold(step("Delete it", "Delete"))
    assert "being deleted. WaitingForApproval: Delete it." in api.run("list").stdout


def test_an_export_of_everything_starts_with_the_policies(api):
    api.cluster().hold(UPGRADE)
    declared = policy(stage("prod", windows=[{"start": "22:00", "duration": "1h"}]))
    declared["metadata"]["annotations"] = {SKIP: "team/demo"}
    api.put(declared | {"status": {"phase": "Idle"}})
    api.put(approval("team", "demo", "a" * 16, "alice"))

    result = api.run("export", "-A")

    first, *rest = yaml.safe_load_all(result.stdout)
    assert first == declared
    assert "Approval" not in [each["kind"] for each in rest]
    assert "Change policies" not in result.stderr
    assert api.run("export", "-f", "-", stdin=result.stdout).stdout == result.stdout


def test_an_export_without_the_policies_warns_if_they_matter(api):
    demo, warning = api.cluster(), "Change policies are not in this export"
    fleet(api)
    assert warning not in api.run("export").stderr

    demo.hold(phase="Ready")
    everything = api.run("export", "-A").stdout
    api.forbidden = lambda method, namespace, plural: plural == "changepolicies"
    for flags in (["demo"], ["-A"], ["-f", "-", "-n", "team"]):
        result = api.run("export", *flags, stdin=everything)
        assert warning in result.stderr
        assert "ChangePolicy" not in result.stdout
