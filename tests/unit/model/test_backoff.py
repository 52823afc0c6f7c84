"""The backoff of each error class, and when it stalls."""

from datetime import UTC, datetime

import pytest

from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.engine.results import Status
from cluster_model.engine.state.backoff import Backoff

NOW = datetime(2026, 1, 1, tzinfo=UTC)
CONFLICT, TRANSIENT, SLOW_RETRY, NEEDS_OPERATOR, INVALID_SPEC = ErrorClass


def series(error_classes, *, speed=1, previous=None, input_hash="edit", code="Code", **fields):
    backoffs = []
    for error_class in error_classes:
        failure = Failure(error_class=error_class, code=code, message="It broke.", **fields)
        backoffs.append(previous := Backoff.after(previous, failure, input_hash, NOW, speed))
    return backoffs


def delays(backoffs):
    return [(backoff.retry_at - NOW).total_seconds() for backoff in backoffs]


@pytest.mark.parametrize(
    ("error_class", "first", "longest", "stalls_at"),
    [
        (CONFLICT, 2, 60, 180),
        (TRANSIENT, 2, 120, 15),
        (SLOW_RETRY, 20, 300, 5),
        (NEEDS_OPERATOR, 60, 600, 1),
        (INVALID_SPEC, 600, 1800, 1),
    ],
)
def test_the_wait_doubles_up_to_a_limit(error_class, first, longest, stalls_at):
    backoffs = series([error_class] * 2000)
    assert delays(backoffs)[:2] == [first, first * 2]
    assert max(delays(backoffs)) == delays(backoffs)[-1] == longest
    assert next((n for n, s in enumerate(backoffs, 1) if s.is_stalled), None) == stalls_at


def test_an_edit_resets_the_backoff():
    backed_off = series([SLOW_RETRY] * 9)[-1]
    (fresh,) = series([SLOW_RETRY], previous=backed_off, input_hash="another edit")
    assert (delays([fresh]), fresh.is_stalled) == ([20], False)


def test_conflicts_do_not_count_towards_the_limit_of_another_class():
    *_, last = series([CONFLICT] * 20 + [SLOW_RETRY])
    assert (delays([last]), last.is_stalled) == ([20], False)


def test_alternating_errors_still_back_off_and_stall():
    backoffs = series([TRANSIENT, SLOW_RETRY] * 5)
    assert delays(backoffs)[-1] == 300
    assert backoffs[-1].is_stalled


def test_retry_after_is_a_floor_in_real_seconds():
    assert delays(series([TRANSIENT], speed=100, retry_after=300)) == [300]
    assert delays(series([TRANSIENT], speed=100)) == [0.25]


@pytest.mark.parametrize(
    ("code", "reason"), [("ErrCode_Quota", "ErrCodeQuota"), ("429 x", "x"), ("!", "Failed")]
)
def test_a_result_has_a_valid_reason_the_request_id_and_the_advice(code, reason):
    (backoff,) = series([NEEDS_OPERATOR], code=code, request_id="r-1", advice="Fix it.")
    result = backoff.result("Create pool a")
    assert (result.status, result.reason) == (Status.STALLED, reason)
    assert result.message == f"Create pool a failed. {code}: It broke (request ID r-1). Fix it."


def test_each_error_class_is_counted_separately():
    *_, last = series([TRANSIENT] * 4 + [SLOW_RETRY])
    assert (delays([last]), last.is_stalled) == ([20], False)


@pytest.mark.parametrize("then", [CONFLICT, TRANSIENT, SLOW_RETRY])
def test_a_milder_error_does_not_end_a_stall(then):
    (stall,) = series([NEEDS_OPERATOR], code="QuotaExceeded")
    (later,) = series([then], previous=stall, code="Milder")
    assert (later.is_stalled, later.result("Scale").reason) == (True, "QuotaExceeded")


def test_a_repeated_failure_says_how_often_and_since_when():
    *_, last = series([NEEDS_OPERATOR, CONFLICT, NEEDS_OPERATOR, NEEDS_OPERATOR])
    assert last.result("Scale").message.startswith(
        "Scale failed 3 times since 2026-01-01T00:00:00Z"
    )


def test_a_conflict_that_lasts_for_hours_stalls():
    *_, last = series([CONFLICT] * 180)
    assert last.result("Scale").message.startswith("Scale failed 180 times since")
