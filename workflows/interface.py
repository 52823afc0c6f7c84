"""How to reach a cluster's workflow. The bridge and the command line import only this."""

from temporalio.common import SearchAttributeKey

from cluster_model.desired import ClusterKey
from cluster_model.wire import Wire

WORKFLOW_TYPE = "Cluster"

DESIRE_SIGNAL = "desire"
"""Carries a `Desired`. One that changes nothing makes the workflow publish its status again."""
RECHECK_SIGNAL = "recheck"
"""Carries a `Recheck`."""

NAMESPACE = SearchAttributeKey.for_keyword("AksflowNamespace")
CLUSTER = SearchAttributeKey.for_keyword("AksflowCluster")
PHASE = SearchAttributeKey.for_keyword("AksflowPhase")
SEARCH_ATTRIBUTES = (NAMESPACE, CLUSTER, PHASE)


class Start(Wire):
    key: ClusterKey
    carried: str | None = None
    """The previous run's facts, packed, since a worker keeps several copies of a run's input."""


class Recheck(Wire):
    """News from Kubernetes that is no part of the desired state."""

    object_gone: bool = False
    """For whoever reads the history. The workflow asks Kubernetes itself, on any recheck."""
    outputs_lost: bool = False
    """A Secret or ConfigMap that we wrote has gone."""


def workflow_id(key: ClusterKey) -> str:
    return f"{key.namespace}/{key.name}/{key.uid}"


def cluster_key(workflow_id: str) -> ClusterKey:
    namespace, name, uid = workflow_id.split("/")
    return ClusterKey(namespace=namespace, name=name, uid=uid)


def bridge_queue(task_queue: str) -> str:
    return f"{task_queue}-bridge"
