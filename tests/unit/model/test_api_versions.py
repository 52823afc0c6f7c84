"""What a request loses when it goes with an older api-version."""

import pytest

from cluster_model.arm.api_versions import may_lack_fields_of, without_unknown_fields

READ = {"old": 1, "new": 2, "block": {"a": 1, "b": [1]}, "mixed": {"old": 1, "new": 2}}
SHOWN = {"old": 1, "mixed": {"old": 1}}


@pytest.mark.parametrize(
    ("request_", "sent"),
    [
        (READ, SHOWN),
        ({"old": 5, "added": 1, "empty": {}}, {"old": 5, "added": 1, "empty": {}}),
        ({"new": 3}, {"new": 3}),
        ({"NEW": 2}, {}),
        ({"block": {"a": 2, "b": [1]}}, {"block": {"a": 2}}),
        ({"block": {"b": [1, 2]}}, {"block": {"b": [1, 2]}}),
        ({"block": {}}, {}),
        ({"mixed": {"new": 2}}, {"mixed": {}}),
    ],
)
def test_only_what_is_repeated_and_hidden_is_dropped(request_, sent):
    assert without_unknown_fields(request_, [READ], [SHOWN]) == sent


def test_the_items_of_a_list_may_come_in_any_order():
    read = {"pools": [{"name": "a", "new": 1}, {"name": "b", "zones": [1], "new": 2}]}
    shown = {"pools": [{"name": "b", "zones": [1]}, {"name": "a"}]}
    assert without_unknown_fields(read, [read], [shown]) == {"pools": shown["pools"][::-1]}


def test_a_request_may_be_a_copy_of_any_sibling():
    read = [{"size": "s"}, {"size": "m", "new": 2}]
    assert without_unknown_fields({"size": "l", "new": 2}, read, [{"size": "s"}]) == {"size": "l"}


@pytest.mark.parametrize(
    ("version", "other", "may_lack"),
    [
        ("2024-09-01", "2024-09-01", False),
        ("2024-09-01", "2025-08-01", True),
        ("2025-08-01", "2024-09-01", False),
        ("2025-08-01", "2024-04-02-preview", True),
        ("2025-10-02-preview", "2025-08-01", False),
        ("", "", False),
    ],
)
def test_which_version_may_lack_fields(version, other, may_lack):
    assert may_lack_fields_of(version, other) is may_lack
