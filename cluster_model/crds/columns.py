"""The columns that `kubectl get` prints for each kind."""

from cluster_model.api import kinds
from cluster_model.api.kinds import ApiKind
from cluster_model.names import CLUSTER_NAME_LABEL
from cluster_model.wire import Json


def _column(name: str, path: str, kind: str = "string", *, wide: bool = False) -> Json:
    return {"name": name, "type": kind, "jsonPath": path} | ({"priority": 1} if wide else {})


_READY = ".status.conditions[?(@.type=='Ready')]"
_STATE = [_column("Ready", f"{_READY}.status"), _column("Reason", f"{_READY}.reason")]
_MESSAGE = _column("Message", f"{_READY}.message", wide=True)
_AGE = _column("Age", ".metadata.creationTimestamp", "date")
_PHASE = _column("Phase", ".status.phase")
_VERSION = _column("Version", ".status.version")
_REPLICAS = _column("Replicas", ".status.replicas", "integer")
_PROVISIONING_STATE = _column("State", ".status.provisioningState")
_CLUSTER = _column("Cluster", ".metadata.labels." + CLUSTER_NAME_LABEL.replace(".", r"\."))
_COLUMNS = {
    kinds.CLUSTER.name: [_PHASE, *_STATE, _AGE, _MESSAGE],
    kinds.MACHINE_POOL.name: [
        _column("Cluster", ".spec.clusterName"),
        _PHASE,
        *_STATE,
        _column("Desired", ".spec.replicas", "integer"),
        _REPLICAS,
        _column("Version", ".spec.template.spec.version"),
        _AGE,
        _MESSAGE,
    ],
    kinds.CONTROL_PLANE.name: [
        _CLUSTER,
        _PHASE,
        *_STATE,
        _VERSION,
        _AGE,
        _column("Location", ".spec.location", wide=True),
        _MESSAGE,
    ],
    kinds.MANAGED_CLUSTER.name: [_CLUSTER, *_STATE, _AGE, _MESSAGE],
    kinds.POOL.name: [
        _CLUSTER,
        _column("Mode", ".spec.mode"),
        *_STATE,
        _REPLICAS,
        _VERSION,
        _AGE,
        _column("Size", ".spec.sku", wide=True),
        _MESSAGE,
    ],
    kinds.ASO_CONTROL_PLANE.name: [_CLUSTER, _PHASE, *_STATE, _VERSION, _AGE, _MESSAGE],
    kinds.ASO_CLUSTER.name: [_CLUSTER, *_STATE, _AGE, _MESSAGE],
    kinds.ASO_POOL.name: [_CLUSTER, *_STATE, _REPLICAS, _VERSION, _AGE, _MESSAGE],
    kinds.AZURE_CLUSTER.name: [
        _CLUSTER,
        _PHASE,
        *_STATE,
        _AGE,
        _column("Location", ".spec.location", wide=True),
        _column("Endpoint", ".spec.controlPlaneEndpoint.host", wide=True),
        _MESSAGE,
    ],
    kinds.AZURE_MACHINE.name: [
        _CLUSTER,
        *_STATE,
        _column("State", ".status.vmState"),
        _AGE,
        _column("Size", ".spec.vmSize", wide=True),
        _MESSAGE,
    ],
    kinds.AZURE_MACHINE_TEMPLATE.name: [_column("Size", ".spec.template.spec.vmSize"), _AGE],
    kinds.AZURE_MACHINE_POOL.name: [
        _CLUSTER,
        *_STATE,
        _REPLICAS,
        _PROVISIONING_STATE,
        _AGE,
        _column("Size", ".spec.template.vmSize", wide=True),
        _MESSAGE,
    ],
    kinds.POOL_MACHINE.name: [
        _CLUSTER,
        _column("Ready", ".status.ready", "boolean"),
        _PROVISIONING_STATE,
        _column("Current", ".status.latestModelApplied", "boolean"),
        _VERSION,
        _AGE,
    ],
    kinds.IDENTITY.name: [_column("Type", ".spec.type"), _AGE],
    kinds.CHANGE_POLICY.name: [_PHASE, _column("Stage", ".status.stage"), _AGE, _MESSAGE],
    kinds.APPROVAL.name: [
        _column("Cluster", ".spec.clusterName"),
        _column("Decision", ".spec.decision"),
        _column("Approver", ".spec.approver"),
        _AGE,
    ],
    kinds.CLUSTER_OPERATION.name: [
        _column("Cluster", ".spec.clusterName"),
        _column("Type", ".spec.type"),
        _PHASE,
        _column("Reason", f"{_READY}.reason"),
        _AGE,
        _MESSAGE,
    ],
}


def printer_columns(kind: ApiKind) -> list[Json]:
    return _COLUMNS.get(kind.name, [_AGE])
