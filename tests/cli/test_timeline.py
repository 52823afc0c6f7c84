"""Cutting the last operation out of a history, and whose time it was."""

from datetime import UTC, datetime, timedelta

from aksflow.fleet import chart, history, timeline
from plumbing.converter import DATA_CONVERTER
from tests.replay.test_replay import load

START = datetime(2030, 1, 1, tzinfo=UTC)


def spans(*rows):
    return [
        timeline.Span(name, summary, *(START + timedelta(seconds=s) for s in times), "completed")
        for name, summary, *times in rows
    ]


EARLIER = spans(
    ("submit", "Create managed cluster a", 0, 1),
    ("wait", "Wait for managed cluster a", 1, 50),
    ("publish_status", "Write status: Ready", 50, 51),
    ("observe", "Check managed cluster a for drift", 400, 401),
)
LAST = spans(
    ("signal", "", 1000, 1000),
    ("observe", "Read managed cluster a", 1009, 1010),
    ("submit", "Scale pool <b> to 3", 1010, 1011),
    ("submit", "Scale pool c to 3", 1010, 1011),
    ("wait", "Wait for pool <b>", 1011, 1611),
    ("wait", "Wait for pool c", 1011, 1100),
    ("publish_status", "Write status: Stalled", 1100, 1101),
    ("wait", "Wait for pool <b>", 1611, 1700),
    ("publish_status", "Write status: Stalled", 1700, 1702),
    ("observe", "Check managed cluster a for drift", 2000, 2001),
)


def test_the_last_operation_runs_from_the_edit_to_rest_and_overlaps_count_once():
    operation = timeline.last_operation(EARLIER + LAST)
    assert (operation["result"], operation["seconds"]) == ("Stalled", 702)
    assert operation["secondsBy"] == {"azure": 689, "workloads": 0, "aksflow": 13}
    assert [(step["offset"], step["seconds"]) for step in operation["steps"]] == [
        (9, 1),
        (10, 1),
        (10, 1),
        (11, 689),
        (11, 89),
        (700, 2),
    ]


def test_earlier_runs_are_needed_until_the_rest_before_the_last_write_is_seen():
    assert timeline.last_operation(LAST[-1:]) is None
    assert not timeline.reaches_back_far_enough(LAST)
    assert timeline.reaches_back_far_enough(EARLIER + LAST)


def test_charts_fit_the_terminal_and_keep_text_as_text():
    operation = timeline.last_operation(LAST[:6])
    assert operation["result"] == "Running"
    assert max(line.cell_len for line in list(chart.lines("a", operation, 60))[1:]) <= 60
    assert "<b>" not in chart.page("<b>", operation)


async def test_a_create_is_found_in_the_run_before_a_continue_as_new():
    async def operation_in(runs):
        async def newest_first():
            for run in reversed(runs):
                yield list(run.events)

        return timeline.last_operation(await history.spans_in(newest_first(), DATA_CONVERTER))

    runs = load("create")
    assert await operation_in(runs[1:]) is None
    operation = await operation_in(runs)
    assert operation == await operation_in(runs[:1])
    assert operation["result"] == "Ready"
    assert "Create managed cluster demo" in [step["summary"] for step in operation["steps"]]
