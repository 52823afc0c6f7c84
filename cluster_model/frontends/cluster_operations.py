"""Adds a cluster's ClusterOperations to its desired state, whichever front end declares it."""

from collections.abc import Sequence

from cluster_model.api import Violation, kinds, validation
from cluster_model.api.cluster_operation import ClusterOperationSpec
from cluster_model.contract.cluster_operations import ClusterOperation, OperationType, Phase
from cluster_model.contract.desired import Desired
from cluster_model.frontends.metadata import is_deleting, name_of, oldest_first, text, uid_of
from cluster_model.wire import Json

MAX_UNFINISHED = 256
"""Any others wait until these have ended, so that the signal stays small."""
_MAX_FAILED = 16
_PLACEHOLDERS = {"clusterName": "unknown", "type": OperationType.UPGRADE_NODE_IMAGE.value}


def with_operations(desired: Desired, objects: Sequence[Json]) -> Desired:
    """The desired state with the unfinished operations, and the latest that have failed."""
    present = sorted((obj for obj in objects if not is_deleting(obj)), key=oldest_first)
    unfinished = [obj for obj in present if not has_ended(obj) and not violations_of(obj)]
    failed = [obj for obj in present if _phase(obj) == Phase.FAILED and not violations_of(obj)]
    chosen = sorted([*unfinished[:MAX_UNFINISHED], *failed[-_MAX_FAILED:]], key=oldest_first)
    if not chosen:
        return desired
    spec = desired.primary.model_copy(update={"operations": tuple(map(_operation, chosen))})
    return desired.model_copy(update={"primary": spec})


def has_ended(obj: Json) -> bool:
    return _phase(obj) in (Phase.SUCCEEDED, Phase.FAILED)


def violations_of(obj: Json) -> list[Violation]:
    """The errors in the spec. The API server refuses them, unless its CRD is another release's."""
    return _parse(obj).violations


def _parse(obj: Json) -> validation.ParsedSpec[ClusterOperationSpec]:
    return validation.read(kinds.CLUSTER_OPERATION, ClusterOperationSpec, obj, _PLACEHOLDERS)


def _operation(obj: Json) -> ClusterOperation:
    spec = _parse(obj).spec
    return ClusterOperation(
        name=name_of(obj),
        uid=uid_of(obj),
        type=OperationType(spec.type),
        pools=tuple(spec.pools or ()),
        failed=has_ended(obj),
    )


def _phase(obj: Json) -> str:
    return text(obj, "status", "phase")
