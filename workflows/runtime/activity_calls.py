"""Runs one activity, with timeouts that retry it soon after a process dies."""

from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, is_cancelled_exception

from cluster_model.contract import bridge_calls, calls, permits
from cluster_model.contract.failure import ERROR_TYPE, OPERATION_FAILED, ErrorClass, Failure
from cluster_model.wire import digest
from workflows.interface import bridge_queue

_HEARTBEAT = timedelta(seconds=calls.HEARTBEAT_TIMEOUT_SECONDS)
_MAX_DURATION = timedelta(minutes=20)
_MAX_SUMMARY_BYTES = 200
_BACKGROUND = Priority(priority_key=5)

# Azure activities report their own failures, so these attempts cover only crashes and bugs.
_IN_THE_WORKER: dict[str, Any] = {
    "start_to_close_timeout": _MAX_DURATION,
    "heartbeat_timeout": _HEARTBEAT,
    "retry_policy": RetryPolicy(
        initial_interval=timedelta(milliseconds=200), backoff_coefficient=1, maximum_attempts=3
    ),
}
_UNTIL_KUBERNETES_ANSWERS = RetryPolicy(
    initial_interval=timedelta(milliseconds=500), maximum_interval=timedelta(seconds=4)
)


async def attempt(
    signature: calls.Signature[calls.In, calls.Out], call: calls.In, summary: str, step_key: str
) -> calls.Out | Failure | None:
    """Returns the activity's result, its failure, or None if it was cancelled."""
    guarded = call if isinstance(call, calls.Guarded) and call.needs_permit else None
    if guarded and (refusal := permits.refusal(guarded.permit, workflow.now())):
        return refusal
    try:
        result: calls.Out = await workflow.execute_activity(
            signature.name,
            call,
            # Replay compares IDs but not inputs. Without this, a changed planner could be handed
            # the result of a step on one resource as that of a step on another.
            activity_id=digest([step_key, call.verb if isinstance(call, calls.Submit) else None]),
            result_type=signature.gives,
            summary=summary.encode()[:_MAX_SUMMARY_BYTES].decode(errors="ignore"),
            **_options(signature, call),
        )
    except ActivityError as error:
        if detail := _detail(error, OPERATION_FAILED):
            return signature.gives.model_validate(detail)
        return None if is_cancelled_exception(error) else _failure(error)
    return result


def _options(signature: calls.Signature[Any, Any], call: object) -> dict[str, Any]:
    if isinstance(call, calls.AzureCall):
        return _IN_THE_WORKER | ({"priority": _BACKGROUND} if call.access.background else {})
    heartbeats = signature is bridge_calls.PUBLISH
    return {
        "task_queue": bridge_queue(workflow.info().task_queue),
        "start_to_close_timeout": _MAX_DURATION if heartbeats else timedelta(seconds=10),
        "heartbeat_timeout": _HEARTBEAT if heartbeats else None,
        "retry_policy": _UNTIL_KUBERNETES_ANSWERS,
    }


def _detail(error: ActivityError, error_type: str) -> object:
    cause = error.cause
    if isinstance(cause, ApplicationError) and cause.type == error_type and cause.details:
        return cause.details[0]
    return None


def _failure(error: ActivityError) -> Failure:
    if detail := _detail(error, ERROR_TYPE):
        return Failure.model_validate(detail)
    return Failure(
        error_class=ErrorClass.TRANSIENT,
        code="StepInterrupted",
        message=str(error.cause or error)[:500],
        advice="If this goes on, look at the worker's log.",
    )
