"""What a power schedule asks for, and until when."""

from datetime import UTC, datetime

import pytest

from aksflow import terminal
from aksflow.clusters import summaries, views
from aksflow.inventory import Inventory
from cluster_model.rollout import power
from k8s_bridge.cluster.scope import on_schedule
from tests.support.bridge.scene import CP, Scene, manifest

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
OFFICE = {"days": WEEKDAYS, "start": "07:00", "duration": "12h", "timeZone": "Europe/Berlin"}
EVENING = {"days": ["Monday"], "start": "17:00", "duration": "5h"}
ALWAYS = {"start": "00:00", "duration": "25h"}


def at(time):
    return datetime.fromisoformat(f"2026-{time}").replace(tzinfo=UTC)


def scene_with(*running, **spec):
    return Scene(manifest(control_plane={"powerSchedule": {"running": list(running)}, **spec}))


@pytest.mark.parametrize(
    ("running", "now", "state", "until"),
    [
        ([OFFICE], "03-23 05:59", "Stopped", "03-23 06:00"),
        ([OFFICE], "03-23 06:00", "Running", "03-23 18:00"),
        ([OFFICE], "03-23 18:00", "Stopped", "03-24 06:00"),
        # The clocks change during these two weekends, and the start stays at 07:00 in Berlin.
        ([OFFICE], "03-27 18:00", "Stopped", "03-30 05:00"),
        ([OFFICE], "10-23 17:00", "Stopped", "10-26 06:00"),
        ([OFFICE, EVENING], "03-23 12:00", "Running", "03-23 22:00"),
        ([ALWAYS], "03-23 12:00", "Running", None),
    ],
)
def test_the_state_lasts_until_the_next_real_change(running, now, state, until):
    found = power.scheduled(scene_with(*running)[CP], at(now))
    assert (found.power, found.until) == (state, until and at(until))
    assert at(now) < found.check_at <= (found.until or found.check_at)


def test_the_desired_state_changes_only_when_the_power_does():
    scope = scene_with(OFFICE, EVENING).scope()
    times = ("03-23 06:00", "03-23 17:30", "03-23 21:59", "03-23 22:00")
    digests = [on_schedule(scope, at(time)).desired.digest for time in times]
    assert digests[0] == digests[1] == digests[2] != digests[3]


@pytest.mark.parametrize(
    ("declared", "now"), [("Running", "03-23 02:00"), ("Stopped", "03-23 12:00")]
)
def test_a_declared_power_state_wins(declared, now):
    spec = on_schedule(scene_with(OFFICE, powerState=declared).scope(), at(now)).desired.primary
    assert (spec.power, spec.power_until) == (declared, None)


def test_an_invalid_schedule_is_reported_and_stops_nothing():
    scope = scene_with(OFFICE | {"timeZone": "Mars/Olympus"}).scope()
    spec = on_schedule(scope, at("03-23 02:00")).desired.primary
    assert spec.power is None
    assert "spec.powerSchedule.running[0].timeZone" in spec.problems[0].message


@pytest.mark.parametrize(
    ("window", "spec", "shown"),
    [
        (OFFICE, {}, " until 20"),
        (ALWAYS, {}, "Running at all times"),
        (OFFICE, {"powerState": "Running"}, "overridden by spec.powerState: Running"),
    ],
)
def test_status_shows_the_schedule(capsys, window, spec, shown):
    objects = manifest(control_plane={"powerSchedule": {"running": [window]}, **spec})
    (cluster,) = Inventory(objects).clusters()
    terminal.console().print(views.status_tree(summaries.details(cluster, []), datetime.now(UTC)))
    (line,) = (each for each in capsys.readouterr().out.splitlines() if "Power schedule" in each)
    assert shown in line
