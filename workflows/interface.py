"""The names, IDs and payloads with which the bridge and the CLI call a cluster's workflow."""

from collections.abc import Iterable
from datetime import timedelta
from typing import ClassVar

from temporalio.common import SearchAttributeKey

from cluster_model.contract import self_managed
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.sweeps import Passes
from cluster_model.wire import Wire, unstored_if_empty

WORKFLOW_TYPE = "Cluster"
REVISION = 2
"""Incremented for a release whose code cannot replay the previous release's histories."""
DESIRED_MEMO = "desiredDigest"
"""The memo with the digest of a run's desired state, so that the bridge can detect a stale one."""
WATCH_MEMO = "watch"
"""The memo with a run's packed `Watch`. Empty if it has nothing for the sweep to check."""
REVISION_MEMO = "revision"
"""A memo that is set only at a run's start, so it shows which key the run began under."""

DESIRE_SIGNAL = "desire"
"""Carries a `Desired`. One that changes nothing makes the workflow publish its status again."""
RECHECK_SIGNAL = "recheck"
"""Carries a `Recheck`."""
DRIFT_SIGNAL = "drift"
"""Carries a `Drift`."""

SWEEP_TYPE, SWEEP_ACTIVITY = "Sweep", "sweep"
SWEPT_MEMO = "sweptAt"
"""The memo with the end of a sweep's last pass, in seconds since the epoch."""
PASSES_PER_RUN = 24

ROLLOUT_TYPE, ROLLOUT_ACTIVITY = "Rollout", "advance_rollout"
LONGEST_ROLLOUT_RUN = timedelta(days=60)
"""This ends the run of a revision that has gone. The bridge starts another if one is needed."""
MAX_SUMMARY = 190

NAMESPACE = SearchAttributeKey.for_keyword("AksflowNamespace")
CLUSTER = SearchAttributeKey.for_keyword("AksflowCluster")
PHASE = SearchAttributeKey.for_keyword("AksflowPhase")
SEARCH_ATTRIBUTES = (NAMESPACE, CLUSTER, PHASE)
REASON = SearchAttributeKey.for_keyword("AksflowReason")
"""Why the cluster is Stalled."""
CHANGES = SearchAttributeKey.for_keyword_list("AksflowChanges")
"""The classes of the steps that a run has started."""
DRIFT_SECONDS = SearchAttributeKey.for_keyword("AksflowDriftSeconds")
"""The drift check interval, so that a sweep lists only its own clusters."""
OPTIONAL_SEARCH_ATTRIBUTES = (REASON, CHANGES, DRIFT_SECONDS)
"""Each is used if it is registered, since an operator may have added only the first three."""

STATE_QUERY, PLAN_QUERY = "state", "plan"


class Start(Wire):
    """A run's input. The Temporal UI shows it first, so it begins with words for a person."""

    HIDDEN_FIELD: ClassVar[str] = "carried"
    """`plumbing.converter` stores it where the UI does not show it."""

    cluster: str = ""
    at_start: tuple[str, ...] = unstored_if_empty(())
    """The phase when the run began, and what the cluster was waiting for."""
    now: str = "See the top of the Timeline, or the User Metadata tab."
    """Tells a reader that the fields above may be outdated."""
    key: ClusterKey
    carried: str | None = None
    """The previous run's state. Compressed, since a worker keeps several copies of its input."""
    replaces: str = unstored_if_empty("")
    """The ID of the run that was terminated for this one."""


class Recheck(Wire):
    """A change in Kubernetes that is not part of the desired state."""

    object_gone: bool = False
    """Only informational, for the history. The workflow queries Kubernetes on every recheck."""
    outputs_lost: bool = False
    """A Secret or ConfigMap that we wrote has gone."""


class Drift(Wire):
    """What a sweep has found."""

    steps: tuple[str, ...] = ()
    """The keys of the checks whose results differ from what the workflow last saw."""
    missed: Passes | None = None
    """No sweep has made these passes, so the workflow is to make their checks."""
    new_run: bool = False
    """The run began under an earlier encryption key, and is to continue as new when it can."""


class StartSweep(Wire):
    seconds: float
    after: int | None = None
    """The number of the last pass that was made."""


class StartRollout(Wire):
    policy: str


def workflow_id(key: ClusterKey) -> str:
    return "/".join(filter(None, (key.namespace, key.kind, key.name, key.uid)))


def workflow_type(key: ClusterKey) -> str:
    return key.kind or WORKFLOW_TYPE


def cluster_key(workflow_id: str) -> ClusterKey:
    namespace, *kind, name, uid = workflow_id.split("/")
    if kind and "/".join(kind) not in self_managed.KINDS:
        raise ValueError(f"{workflow_id} is not the ID of a cluster's workflow")
    return ClusterKey(namespace=namespace, name=name, uid=uid, kind="".join(kind))


def revision_queue(task_queue: str, revision: int = REVISION) -> str:
    """Returns the task queue of a workflow revision, given the configured queue's name."""
    return task_queue if revision == 1 else f"{task_queue}@{revision}"


def bridge_queue(task_queue: str) -> str:
    return f"{task_queue}-bridge"


def rollout_queue(task_queue: str) -> str:
    """Returns the queue of a rollout's activities, which last long and so have their own slots."""
    return f"{task_queue}-rollouts"


def rollout_id(task_queue: str, policy: str) -> str:
    return f"rollout:{task_queue}:{policy}"


def sweep_id(task_queue: str, seconds: float) -> str:
    return f"sweep:{task_queue}:{interval_label(seconds)}s"


def interval_label(seconds: float) -> str:
    return repr(float(seconds)).removesuffix(".0")


def running_on(queues: Iterable[str]) -> str:
    """Returns the visibility query for the running cluster workflows of these task queues."""
    quoted = (queue.replace("\\", "\\\\").replace("'", "\\'") for queue in queues)
    listed = ", ".join(f"'{queue}'" for queue in quoted)
    types = ", ".join(f"'{name}'" for name in (WORKFLOW_TYPE, *self_managed.KINDS))
    return f"WorkflowType IN ({types}) AND TaskQueue IN ({listed}) AND ExecutionStatus = 'Running'"


def having_interval(seconds: float) -> str:
    """Returns a query's term for the workflows that may have this drift check interval."""
    name = DRIFT_SECONDS.name
    return f"({name} = '{interval_label(seconds)}' OR {name} IS NULL)"
