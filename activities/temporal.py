"""Wraps this package's plain functions as Temporal activities."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

import structlog
from temporalio import activity

from activities import metrics
from activities.aks.cluster_operations import get_authority, get_newest_node_image
from activities.aks.nodes import find_nodes
from activities.aks.outputs import write_exports, write_kubeconfigs
from activities.aks.region import get_region_capabilities
from activities.aks.roles import grant_subnet
from activities.aks.subnet_users import list_subnet_users
from activities.arm.connection import Azure
from activities.arm.rate_limits import RATE_LIMITED
from activities.errors import FailureError, fail
from activities.machines.backends import find_backend
from activities.machines.bootstrap_data import hash_secret
from activities.machines.cloud_config import write_cloud_config
from activities.machines.instances import list_instances
from activities.machines.pool_machines import delete_machines
from activities.observe import observe
from activities.resources.groups import list_group
from activities.resources.identities import list_federated_credentials
from activities.resources.role_lookup import find_role
from activities.resources.submit import submit
from activities.resources.wait import wait
from activities.workload.drain import drain
from activities.workload.health import check_nodes
from cluster_model.contract import calls, machine_calls, permits
from cluster_model.contract.failure import ERROR_TYPE, OPERATION_FAILED, ErrorClass, Failure
from cluster_model.wire import Wire
from plumbing.kube import Kube
from plumbing.temporal import heartbeating, non_retryable_error

HEARTBEAT_SECONDS = 3

In = TypeVar("In", bound=calls.AzureCall)
Out = TypeVar("Out", bound=Wire)
log = structlog.get_logger()


def definitions(azure: Azure, kube: Kube) -> list[Callable[..., Any]]:
    return [
        _define(azure, calls.OBSERVE, observe),
        _define(azure, calls.SUBMIT, _submit),
        _define(azure, calls.WAIT, _wait_until_shutdown),
        _define(azure, calls.GET_REGION_CAPABILITIES, get_region_capabilities),
        _define(azure, calls.FIND_NODES, find_nodes),
        _define(azure, calls.WRITE_KUBECONFIGS, partial(write_kubeconfigs, kube)),
        _define(azure, calls.WRITE_EXPORTS, partial(write_exports, kube)),
        _define(azure, calls.GET_NEWEST_NODE_IMAGE, get_newest_node_image),
        _define(azure, calls.GET_AUTHORITY, get_authority),
        _define(azure, calls.GRANT_SUBNET, grant_subnet),
        _define(azure, calls.FIND_ROLE, find_role),
        _define(azure, calls.CHECK_NODES, check_nodes),
        _define(azure, calls.DRAIN, _drain_until_shutdown),
        _define(azure, calls.LIST_GROUP, list_group),
        _define(azure, calls.LIST_SUBNET_USERS, list_subnet_users),
        _define(azure, calls.LIST_FEDERATED_CREDENTIALS, list_federated_credentials),
        _define(azure, machine_calls.WRITE_CLOUD_CONFIG, partial(write_cloud_config, kube)),
        _define(azure, machine_calls.HASH_SECRET, hash_secret),
        _define(azure, machine_calls.FIND_BACKEND, find_backend),
        _define(azure, machine_calls.LIST_INSTANCES, list_instances),
        _define(azure, machine_calls.DELETE_MACHINES, partial(delete_machines, kube)),
    ]


def _define(
    azure: Azure, signature: calls.Signature[In, Out], work: Callable[[Azure, In], Awaitable[Out]]
) -> Callable[..., Any]:
    async def run(call: In) -> Out:
        key, started, outcome = call.access.key, time.monotonic(), "cancelled"
        context = {"cluster": f"{key.namespace}/{key.name}", "step": signature.name}
        with structlog.contextvars.bound_contextvars(**context):
            try:
                _check_permit(call)
                async with heartbeating(HEARTBEAT_SECONDS):
                    result = await work(azure, call)
            except Exception as error:
                failure = _report(error)
                if activity.info().attempt > 1:
                    # Azure may have accepted the write of the attempt that died.
                    failure = failure.model_copy(update={"refused": False})
                outcome = failure.error_class
                raise non_retryable_error(ERROR_TYPE, failure) from None
            else:
                if isinstance(result, calls.Waited) and result.failure:
                    # Raised, so that Temporal shows the step as failed.
                    outcome = result.failure.error_class
                    raise non_retryable_error(OPERATION_FAILED, result, str(result.failure))
                outcome = "ok"
                return result
            finally:
                seconds = time.monotonic() - started
                metrics.STEP_DURATION.labels(signature.name, outcome).observe(seconds)

    # Temporal decodes the input using these annotations.
    run.__annotations__ = {"call": signature.takes, "return": signature.gives}
    return activity.defn(name=signature.name)(run)


def _check_permit(call: calls.AzureCall) -> None:
    permit = call.permit if isinstance(call, calls.Guarded) else None
    if permit and (failure := permits.refusal(permit, datetime.now(UTC))):
        raise FailureError(failure)


def _report(error: Exception) -> Failure:
    if not isinstance(error, FailureError):
        log.error("A step failed with an unexpected error", exc_info=error)
        # Only the type: the text could quote a secret, and this goes into history and status.
        message = f"The worker failed with an unexpected {type(error).__name__}"
        advice = "See the worker's log, and report this as a bug."
        return fail(ErrorClass.SLOW_RETRY, "InternalError", message, advice, refused=False).failure
    failure = error.failure
    routine = failure.error_class is ErrorClass.CONFLICT or failure.code in (
        RATE_LIMITED,
        "WorkerStopping",
    )
    (log.info if routine else log.warning)(
        "A step did not succeed",
        code=failure.code,
        remedy=failure.error_class.value,
        reason=failure.message,
        request_id=failure.request_id,
    )
    return failure


async def _submit(azure: Azure, call: calls.Submit) -> calls.Submitted:
    submitted = await submit(azure, call, partial(_check_permit, call))
    return submitted.model_copy(update={"repeated": activity.info().attempt > 1})


async def _wait_until_shutdown(azure: Azure, call: calls.Wait) -> calls.Waited:
    return await _until_shutdown(wait(azure, call)) or calls.Waited(ended=False)


async def _drain_until_shutdown(azure: Azure, call: calls.Drain) -> calls.Drained:
    if drained := await _until_shutdown(drain(azure, call)):
        return drained
    raise fail(
        ErrorClass.TRANSIENT, "WorkerStopping", "The worker stopped during a drain", refused=False
    )


async def _until_shutdown(work: Awaitable[Out]) -> Out | None:
    """Returns None as soon as the worker starts to stop, so that another worker can take over."""
    working = asyncio.ensure_future(work)
    stopping = asyncio.ensure_future(activity.wait_for_worker_shutdown())
    try:
        await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        working.cancel()
        stopping.cancel()
