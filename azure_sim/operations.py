"""Long-running operations. Each request first finishes those that are due, as a timer does."""

import heapq
import math
import uuid
from collections.abc import Callable, Sequence

from azure_sim import faults, store
from azure_sim.cloud import Cloud, Operation
from azure_sim.durations import SECONDS
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Call, Json

# Applies an operation's result. Raising `ApiError` fails the operation instead.
Effect = Callable[[Cloud, Operation, list[Resource]], None]
_EFFECTS: dict[str, Effect] = {}


class NotYet(Exception):  # noqa: N818
    """Raised by an effect, to keep its operation running and be applied again later."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


def on_finish(*kinds: str) -> Callable[[Effect], Effect]:
    def register(effect: Effect) -> Effect:
        _EFFECTS.update(dict.fromkeys(kinds, effect))
        return effect

    return register


def remove_on_finish(*kinds: str) -> None:
    """Makes operations of these kinds end by removing their resource."""
    on_finish(*kinds)(lambda cloud, operation, targets: cloud.resources.remove(targets[0]))


def begin(
    cloud: Cloud,
    call: Call,
    kind: str,
    state: str,
    targets: Sequence[Resource],
    *,
    seconds: float | None = None,
    failure: Json | None = None,
) -> Operation:
    """Saves the targets in `state` and starts the clock.

    With a `failure`, the operation ends with that error, unless an injected fault gives another.
    """
    operation = Operation(
        id=str(uuid.uuid4()),
        kind=kind,
        targets=[target.id for target in targets],
        client=call.client_id,
        start=call.now,
        due=call.now + (SECONDS[kind] if seconds is None else seconds) / cloud.speed,
        doom=failure,
    )
    if found := faults.take(cloud.faults, call, lambda fault: fault.hold):
        operation.held_by = found[0]
    if not (found and found[1].fail):
        found = faults.take(cloud.faults, call, lambda fault: fault.fail and not fault.hold)
    if found:
        fault = found[1]
        message = fault.message or f"The operation failed with {fault.fail}."
        operation.doom = {"code": fault.fail, "message": message}
        operation.heal_after = fault.heal_after
    for target in targets:
        target.last_operation = operation.id
        target.props["provisioningState"] = state
        cloud.resources.save(target)
    cloud.schedule(operation)
    return operation


def advance(cloud: Cloud, now: float) -> None:
    while cloud.due_queue and cloud.due_queue[0][0] <= now:
        due, operation_id = heapq.heappop(cloud.due_queue)
        operation = cloud.operations.rows[operation_id]
        if due != operation.due or operation.held_by:
            continue
        cloud.now = due
        try:
            if operation.running:
                _finish(cloud, operation)
            elif operation.heal_after is not None:
                _heal(cloud, operation)
        except NotYet as delay:
            operation.due += delay.seconds / cloud.speed
            cloud.schedule(operation)
    cloud.now = now


def release(cloud: Cloud, fault_id: str, now: float) -> None:
    for operation in cloud.operations.rows.values():
        if operation.held_by == fault_id:
            operation.held_by = ""
            operation.due = max(operation.due, now)
            cloud.schedule(operation)


def cancel(cloud: Cloud, resources: Sequence[Resource], now: float, code: str) -> None:
    """Cancels the operations running on these resources. Nothing is rolled back."""
    for resource in resources:
        if operation := cloud.running_on(resource):
            operation.status, operation.end, operation.heal_after = "Canceled", now, None
            operation.error = {"code": code, "message": "Another operation superseded this one."}
            cloud.operations.put(operation.id, operation)
            _set_final_state(cloud, operation, "Canceled", None)


def headers(
    cloud: Cloud, call: Call, operation: Operation, region: str, retry_after: int = 0
) -> dict[str, str]:
    """Returns the polling headers. Only a DELETE or a POST also gets a Location."""
    provider = store.type_of(operation.targets[0]).partition("/")[0]
    base = f"{call.origin}/subscriptions/{call.subscription}/providers/{provider}"
    version = "2025-03-01" if provider == "Microsoft.ContainerService" else None
    query = f"api-version={version or call.query['api-version']}&t={int(operation.start)}"
    found = {"Azure-AsyncOperation": f"{base}/locations/{region}/operations/{operation.id}?{query}"}
    if call.method in ("DELETE", "POST"):
        found["Location"] = f"{base}/locations/{region}/operationresults/{operation.id}?{query}"
    return found | (retry_header(cloud, retry_after) if retry_after else {})


def retry_header(cloud: Cloud, seconds: int) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(seconds / cloud.speed))}


def renew_etag(resource: Resource) -> None:
    if resource.type == store.CLUSTERS:
        resource.body["eTag"] = str(uuid.uuid4())
    elif resource.type == store.POOLS:
        resource.props["eTag"] = str(uuid.uuid4())
    elif resource.type in (store.MACHINES, store.SCALE_SETS, store.INSTANCES):
        resource.body["etag"] = f'"{int(resource.body["etag"][1:-1]) + 1}"'
    elif "etag" in resource.body:
        resource.body["etag"] = f'W/"{uuid.uuid4()}"'


def _finish(cloud: Cloud, operation: Operation) -> None:
    operation.error = operation.doom or _apply(cloud, operation)
    operation.status = "Failed" if operation.error else "Succeeded"
    operation.end = operation.due
    cloud.operations.put(operation.id, operation)
    state = "Canceled" if operation.kind == "abort" else operation.status
    _set_final_state(cloud, operation, state, operation.error)
    if operation.heal_after is not None:
        operation.due += operation.heal_after / cloud.speed
        cloud.schedule(operation)


def _heal(cloud: Cloud, operation: Operation) -> None:
    error = _apply(cloud, operation)
    operation.heal_after = None
    cloud.operations.put(operation.id, operation)
    if not error:
        _set_final_state(cloud, operation, "Succeeded", error)


def _apply(cloud: Cloud, operation: Operation) -> Json | None:
    targets = _targets(cloud, operation)
    if targets and targets[0].id == operation.targets[0] and operation.kind in _EFFECTS:
        try:
            _EFFECTS[operation.kind](cloud, operation, targets)
        except ApiError as error:
            return error.as_operation_error()
    return None


def _set_final_state(cloud: Cloud, operation: Operation, state: str, error: Json | None) -> None:
    for target in _targets(cloud, operation):
        # A group has no failed state: it is either Deleting or Succeeded.
        target.props["provisioningState"] = "Succeeded" if target.type == store.GROUPS else state
        if target.type in (store.CLUSTERS, store.POOLS):
            target.props.pop("status", None)
            if error:
                target.props["status"] = {"provisioningError": error}
        renew_etag(target)
        cloud.resources.save(target)


def _targets(cloud: Cloud, operation: Operation) -> list[Resource]:
    """Returns the targets that still exist and that no later operation has taken over."""
    found = map(cloud.resources.get, operation.targets)
    return [target for target in found if target and target.last_operation == operation.id]
