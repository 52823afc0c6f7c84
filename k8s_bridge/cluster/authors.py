"""Finds who asked for a step and who approved it, for the cluster's history."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from cluster_model.contract.gates import class_of
from cluster_model.contract.report import Cause, TakenStep
from cluster_model.frontends.metadata import Key, key_of, text, uid_of
from cluster_model.names import POWER_STATE_ANNOTATION
from cluster_model.nested import dig
from cluster_model.rollout.policy import Policy
from cluster_model.status.readiness import BRIDGE_FIELD_MANAGER
from cluster_model.wire import Json
from k8s_bridge.cluster.history import Authors
from k8s_bridge.cluster.scope import ClusterScope

Path = tuple[str, ...]

_SPEC = ("spec",)
_IN_CONTROL_PLANE = {
    Cause.VERSION: ((*_SPEC, "version"), (*_SPEC, "resources")),
    Cause.POWER: ((*_SPEC, "powerState"), ("metadata", "annotations", POWER_STATE_ANNOTATION)),
}
"""The usual field, and the one that the AzureASOManaged kinds can have instead."""
_REPLICAS = (*_SPEC, "replicas")
_POOL_VERSION = (*_SPEC, "template", "spec", "version")


def objects_to_read(scope: ClusterScope, steps: Sequence[TakenStep]) -> set[Key]:
    """The objects whose managed fields `find` needs. The store drops those."""
    return {key_of(obj) for step in steps for obj, _ in _edited(scope, step)}


def find(
    scope: ClusterScope,
    steps: Sequence[TakenStep],
    live: Mapping[Key, Json | None],
    policies: Sequence[Policy],
) -> Authors:
    def managers(step: TakenStep) -> Iterator[str]:
        yield from _last_managers((live.get(key_of(o)), path) for o, path in _edited(scope, step))

    return Authors(
        {step: list(managers(step)) for step in steps},
        {step: list(_approvers(scope, step, policies)) for step in steps},
    )


def _edited(scope: ClusterScope, step: TakenStep) -> Iterator[tuple[Json, Path]]:
    """Yields each object and field that may have asked for the step."""
    if step.cause is None or scope.control_plane is None:
        return
    pool = next((pool for pool in scope.pools if uid_of(pool) == step.pool_uid), None)
    machine_pool = scope.machine_pool_of(pool or scope.control_plane)
    if step.cause is Cause.COUNT:
        if pool and dig(machine_pool, *_REPLICAS) is None:
            yield pool, _SPEC
        elif machine_pool:
            yield machine_pool, _REPLICAS
    elif step.cause is Cause.OPERATION:
        # They run oldest first, and this is called before the report can end one.
        listed = scope.desired.primary.operations if scope.desired else ()
        uid = next((each.uid for each in listed if not each.failed), None)
        yield from ((obj, _SPEC) for obj in scope.operations if uid_of(obj) == uid)
    elif step.cause is Cause.VERSION and machine_pool and dig(machine_pool, *_POOL_VERSION):
        yield machine_pool, _POOL_VERSION
    elif step.cause in _IN_CONTROL_PLANE:
        usual, other = _IN_CONTROL_PLANE[step.cause]
        is_elsewhere = dig(scope.control_plane, *usual) is None and dig(scope.control_plane, *other)
        yield scope.control_plane, other if is_elsewhere else usual
    else:
        edited = [pool] if step.pool_uid else [scope.control_plane, scope.entry_holder]
        yield from ((obj, _SPEC) for obj in edited if obj)


def _last_managers(fields: Iterable[tuple[Json | None, Path]]) -> list[str]:
    """Of the fields' managers, those that wrote last. Times have whole seconds, so they can tie."""
    entries = [
        entry
        for obj, path in fields
        for entry in dig(obj, "metadata", "managedFields") or ()
        if dig(entry, "fieldsV1", *(f"f:{name}" for name in path)) is not None
        if entry.get("manager") not in (None, "", BRIDGE_FIELD_MANAGER)
    ]
    last = max((text(entry, "time") for entry in entries), default="")
    return [entry["manager"] for entry in entries if text(entry, "time") == last]


def _approvers(scope: ClusterScope, step: TakenStep, policies: Sequence[Policy]) -> Iterator[str]:
    """Yields who approved the step.

    While a window is closed, an admission covers only steps of its own classes.
    """
    key = scope.member_key
    if scope.desired is None or key is None or (gate := scope.desired.gate) is None:
        return
    for policy in policies:
        admission = policy.admissions.get(key.uid)
        if admission and admission.approver:
            ids = admission.steps or ()
            if any(each in gate.admitted or class_of(each) is step.step_class for each in ids):
                yield admission.approver
