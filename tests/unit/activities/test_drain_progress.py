"""What counts as progress in one attempt at a drain."""

from datetime import UTC, datetime

import pytest

from activities.workload.drain_progress import Progress

NOW = datetime(2030, 1, 1, 12, tzinfo=UTC)


def pod(uid, gone_by=None):
    return {"metadata": {"uid": uid, "deletionTimestamp": gone_by and f"2030-01-01T{gone_by}:00Z"}}


A, B, C = map(pod, "abc")
CASES = {
    "a pod is evicted": ([[A, B]], [A], True),
    "a pod finishes terminating": ([[pod("a", "11:00"), B], [B]], [], True),
    "a pod is within its grace period": ([[pod("a", "13:00"), B]] * 2, [], True),
    "a pod is past its grace period": ([[pod("a", "11:00")]] * 2, [], False),
    "nothing moves": ([[A, B]] * 2, [], False),
    "an evicted pod comes back": ([[A], [B], [C]], [A, B, C], False),
    "more leave than come back": ([[A, B], [C]], [A, B], True),
}


@pytest.mark.parametrize("case", CASES)
def test_what_counts_as_progress(case):
    passes, evicted, moving = CASES[case]
    progress = Progress()
    for pods in passes:
        progress.found(pods)
    for each in evicted:
        progress.evicted(each)
    assert progress.is_moving(NOW) is moving
