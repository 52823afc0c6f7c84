"""The status that the bridge keeps true by itself, between reports and without a workflow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from cluster_model.conditions import READY, RECONCILING, STALLED
from cluster_model.nested import dig
from cluster_model.report import Condition
from cluster_model.wire import Json
from k8s_bridge import conditions, edits
from k8s_bridge.conditions import Reason
from k8s_bridge.edits import Patch
from k8s_bridge.family import Family
from k8s_bridge.kinds import CONTROL_PLANE, generation_of, is_deleting, status_of, title, uid_of


@dataclass(frozen=True)
class Silence:
    """Why the workflow has not answered."""

    reason: Reason
    message: str
    overdue: bool = False


_QUEUED = Silence(
    Reason.QUEUED,
    "Waiting for its turn behind other new clusters. "
    "The bridge's AKSFLOW_STARTING_CLUSTERS sets how many start at once.",
)


def endpoint_of(obj: Json | None) -> Json | None:
    endpoint: Json | None = dig(obj, "spec", "controlPlaneEndpoint")
    return endpoint if endpoint and endpoint.get("host") else None


def copy_endpoint(family: Family, target: Json | None) -> list[Patch]:
    endpoint = endpoint_of(family.control_plane) if family.linked else None
    if target is None or endpoint is None:
        return []
    return edits.patch(target, {"spec": {"controlPlaneEndpoint": endpoint}})


def needed(family: Family, silences: Mapping[str, Silence], now: datetime) -> list[Patch]:
    """`silences` is by UID, and holds only those that are worth telling."""
    patches = []
    for obj in family.reported:
        if family.answered(obj):
            patches += _follow_generation(obj)
        elif silence := silences.get(uid_of(obj)):
            patches += _explain(obj, silence, now)
    if family.control_plane is None:
        for pool in family.pools:
            if not is_deleting(pool):
                state = conditions.stalled_if_overdue(pool, _homeless(family, pool), now)
                patches += _declare(pool, state, {}, now)
    return patches + managed_cluster_status(family, now)


def queued(control_plane: Json, now: datetime) -> list[Patch]:
    return _explain(control_plane, _QUEUED, now)


def managed_cluster_status(family: Family, now: datetime) -> list[Patch]:
    """It stands for nothing in Azure. It is ready once it has the endpoint to hand on."""
    if (obj := family.managed_cluster) is None:
        return []
    if family.cluster is None:
        state = conditions.stalled(
            Reason.NOT_REFERENCED,
            f"No Cluster refers to {title(obj)}. Name it in a Cluster's spec.infrastructureRef.",
        )
    elif not (family.linked and endpoint_of(obj) and endpoint_of(family.control_plane)):
        state = conditions.waiting(
            Reason.WAITING_FOR_CONTROL_PLANE,
            f"Waiting for the control plane of {title(family.cluster)} to have an endpoint.",
        )
    else:
        flags = {"ready": True, "initialization": {"provisioned": True}}
        return _declare(obj, conditions.ready(), flags, now)
    return _declare(obj, state, {}, now)


def hides_report(family: Family) -> bool:
    """Whether our words stand over a report that is current again, as after an undone edit."""
    return any(
        family.answered(obj)
        and dig(conditions.stored(obj), RECONCILING, "reason") in conditions.IN_PLACE_OF_A_REPORT
        for obj in family.reported
    )


def _follow_generation(obj: Json) -> list[Patch]:
    """A generation that changed nothing we want, such as one of our outputs, needs no report."""
    observed = {"observedGeneration": generation_of(obj)}
    entries = [entry | observed for entry in conditions.stored(obj).values()]
    return edits.set_status(obj, {**observed, "conditions": entries})


def _explain(obj: Json, silence: Silence, now: datetime) -> list[Patch]:
    """The rest of the last report stays, under its own generation. So does a Ready that is True."""
    stall = conditions.read(obj, STALLED)
    # A bridge that has restarted does not know how long the wait has lasted.
    overdue = silence.overdue or (
        stall and (stall.status, stall.reason) == ("True", silence.reason)
    )
    said = (conditions.stalled if overdue else conditions.waiting)(silence.reason, silence.message)
    if conditions.is_true(obj, READY):
        said = [condition for condition in said if condition.type != READY]
    rendered = conditions.render(obj, said, generation_of(obj), now)
    entries = conditions.stored(obj) | {entry["type"]: entry for entry in rendered}
    fields: Json = {"conditions": list(entries.values())}
    if obj["kind"] == CONTROL_PLANE:
        fields["phase"] = status_of(obj).get("phase") or "Pending"
    return edits.set_status(obj, fields)


def _homeless(family: Family, pool: Json) -> list[Condition]:
    if family.machine_pool_of(pool) is None:
        return conditions.stalled(
            Reason.NOT_REFERENCED,
            f"No MachinePool refers to {title(pool)}. "
            "Name it in a MachinePool's spec.template.spec.infrastructureRef.",
        )
    if family.cluster is None:
        missing = f"Cluster {family.cluster_name} does not exist. Create it, or correct"
        return conditions.waiting(
            Reason.NO_CONTROL_PLANE, f"{missing} the MachinePool's spec.clusterName."
        )
    return conditions.waiting(
        Reason.NO_CONTROL_PLANE,
        f"{title(family.cluster)} has no AzureManagedControlPlane. "
        "Create it, or correct the Cluster's spec.controlPlaneRef.",
    )


def _declare(obj: Json, state: Sequence[Condition], fields: Json, now: datetime) -> list[Patch]:
    generation = generation_of(obj)
    entries = conditions.render(obj, state, generation, now)
    return edits.set_status(
        obj, {**fields, "observedGeneration": generation, "conditions": entries}
    )
