"""Turns a workflow's report into writes: outputs first, then the status that announces them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from cluster_model import last_known
from cluster_model.calls import ReportedStall
from cluster_model.conditions import STALLED
from cluster_model.failure import Failure
from cluster_model.names import POOL_FINALIZER
from cluster_model.nested import dig
from cluster_model.report import ControlPlaneReport, Notice, PartReport, PoolReport, Report
from cluster_model.wire import Json, digest
from k8s_bridge import conditions, edits
from k8s_bridge.conditions import Reason
from k8s_bridge.edits import Patch
from k8s_bridge.family import Family
from k8s_bridge.holds import CONTROL_PLANE_FINALIZERS
from k8s_bridge.kinds import generation_of, is_deleting, key_of, status_of, uid_of
from workflows.interface import workflow_id

API_SERVER_PORT = 443
_MAX_EVENT_MESSAGE = 1024
_MAX_NAME = 253
_CLOCK_SKEW = timedelta(minutes=1)

Told = TypeVar("Told", bound=PartReport)


def outputs(family: Family, report: Report) -> list[Patch]:
    patches = []
    is_due = family.control_plane and not _is_outdated(family.control_plane, report)
    if is_due and report.control_plane and report.control_plane.host:
        endpoint = {"host": report.control_plane.host, "port": API_SERVER_PORT}
        for obj in filter(None, (family.control_plane, family.managed_cluster)):
            patches += edits.patch(obj, {"spec": {"controlPlaneEndpoint": endpoint}})
    for pool, told in _pools(family, report):
        patches += _pool_outputs(family, pool, told)
    return patches


def without_outputs(family: Family, report: Report, refusal: Failure) -> Report:
    """What status may say while Kubernetes refuses an output. A deletion needs none."""
    going = is_deleting(family.control_plane)

    def withheld(obj: Json | None, told: Told) -> Told:
        stalled = any(c.type == STALLED and c.status == "True" for c in told.conditions)
        told = told.model_copy(update={"provisioned": False})
        return told if stalled or going or is_deleting(obj) else _refused(told, refusal)

    pools = {
        uid_of(pool): withheld(pool, told)
        for pool, told in _pools(family, report)
        if _pool_outputs(family, pool, told)
    }
    control_plane = report.control_plane and withheld(family.control_plane, report.control_plane)
    return report.model_copy(update={"control_plane": control_plane, "pools": report.pools | pools})


def without_releases(family: Family, report: Report, refusal: Failure) -> Report:
    """What status says of the objects whose finalizer Kubernetes will not let go."""
    released, own = _released(family, report), report.control_plane
    pools = {uid: _refused(told, refusal) for uid, told in report.pools.items() if uid in released}
    control_plane = _refused(own, refusal) if own and own.released else None
    return report.model_copy(update={"control_plane": control_plane, "pools": pools})


def statuses(family: Family, report: Report, now: datetime) -> list[Patch]:
    released = _released(family, report)

    def is_due(obj: Json, told: PartReport) -> bool:
        """A refused release stays told while it is tried again, or Stalled would flap."""
        if _is_outdated(obj, report):
            return False
        said = conditions.stored(obj).get(STALLED, {}).get("reason")
        repeated = any(c.reason == Reason.WRITE_REFUSED for c in told.conditions)
        return uid_of(obj) not in released or said != Reason.WRITE_REFUSED or repeated

    patches = []
    if (obj := family.control_plane) and (own := report.control_plane) and is_due(obj, own):
        fields = _common(family, obj, own, now)
        fields |= _control_plane(own) | {"workflowID": workflow_id(report.key)}
        patches += _set_status(obj, fields, report)
    for pool, told in _pools(family, report):
        if is_due(pool, told):
            fields = _common(family, pool, told, now) | _pool(family, pool, told)
            patches += _set_status(pool, fields, report)
    return patches


def pool_releases(family: Family, report: Report) -> list[Patch]:
    released = _released(family, report)
    return [
        patch
        for pool in family.pools
        if uid_of(pool) in released and is_deleting(pool)
        for patch in edits.patch(pool, edits.finalizers(pool, drop=[POOL_FINALIZER]))
    ]


def control_plane_release(family: Family) -> list[Patch]:
    obj = family.control_plane
    if obj is None or not is_deleting(obj):
        return []  # A restore of etcd has undone the deletion.
    return edits.patch(obj, edits.finalizers(obj, drop=CONTROL_PLANE_FINALIZERS))


def reported_stalls(family: Family) -> dict[str, ReportedStall]:
    """The stalls that a workflow has reported, by UID, for the one that follows it."""
    return {
        uid_of(obj): ReportedStall(
            digest=status_of(obj).get("specDigest", ""), reason=stall.reason, message=stall.message
        )
        for obj in family.reported
        if (stall := conditions.read(obj, STALLED)) and stall.status == "True"
        if stall.reason not in (*conditions.IN_PLACE_OF_A_REPORT, Reason.WRITE_REFUSED)
    }


def events(family: Family, report: Report) -> list[Json]:
    pools = {uid_of(pool): pool for pool in family.pools}
    return [
        _event(subject, notice, report.key.uid)
        for notice in report.notices
        if (subject := pools.get(notice.pool_uid or "", family.control_plane))
    ]


def _released(family: Family, report: Report) -> set[str]:
    released = {uid for uid, told in report.pools.items() if told.released}
    if report.control_plane and report.control_plane.released:
        released |= {report.key.uid, *(uid_of(pool) for pool in family.pools if is_deleting(pool))}
    return released


def _refused(told: Told, refusal: Failure) -> Told:
    stall = conditions.stalled(refusal.code, str(refusal))
    replaced = {condition.type for condition in stall}
    rest = (condition for condition in told.conditions if condition.type not in replaced)
    phase = {"phase": "Stalled"} if isinstance(told, ControlPlaneReport) else {}
    return told.model_copy(update={"conditions": (*stall, *rest), **phase})


def _pools(family: Family, report: Report) -> Iterator[tuple[Json, PoolReport]]:
    for pool in family.pools:
        if (told := report.pools.get(uid_of(pool))) and not _is_outdated(pool, report):
            yield pool, told


def _is_outdated(obj: Json, report: Report) -> bool:
    """Whether a later report has been written, as while this process was frozen or cut off."""
    try:
        written = datetime.fromisoformat(status_of(obj).get("reportedAt", "")).astimezone(UTC)
    except ValueError:
        return False
    # A time in the future came from a wrong clock, and must not block every report until then.
    return report.time is not None and report.time < written <= datetime.now(UTC) + _CLOCK_SKEW


def _set_status(obj: Json, fields: Json, report: Report) -> list[Patch]:
    """The report's time alone is not worth a write."""
    if report.time and edits.set_status(obj, fields):
        fields = fields | {"reportedAt": report.time.isoformat()}
    return edits.set_status(obj, fields)


def _pool_outputs(family: Family, pool: Json, told: PoolReport) -> list[Patch]:
    patches = []
    if told.nodes is not None:
        patches += edits.patch(pool, {"spec": {"providerIDList": told.nodes.provider_ids()}})
    machine_pool = family.machine_pool_of(pool)
    # Only when Azure's count moves, so that a GitOps tool that puts its own back is left alone.
    moved = told.follow_count not in (None, status_of(pool).get("followedCount"))
    # A report on an earlier spec must not undo a count that a person has set since.
    if machine_pool and moved and told.digest == family.digest(pool):
        patches += edits.patch(machine_pool, {"spec": {"replicas": told.follow_count}})
    return patches


def _common(family: Family, obj: Json, told: PartReport, now: datetime) -> Json:
    status = status_of(obj)
    current = told.digest == family.digest(obj)
    observed = generation_of(obj) if current else max(status.get("observedGeneration", 0), 0)
    activities = [
        {"summary": conditions.cut(one.summary, 1024), "since": conditions.timestamp(one.since)}
        for one in told.activities
    ]
    before = conditions.stored(obj)
    said = [last_known.carried_over(one, before.get(one.type, {})) for one in told.conditions]
    return {
        "specDigest": told.digest,
        "observedGeneration": observed,
        "conditions": conditions.render(obj, said, observed, now),
        "ready": told.provisioned or status.get("ready", False),
        "resourceID": told.resource_id or None,
        "version": told.version or status.get("version"),
        "activities": activities or None,
    }


def _control_plane(told: ControlPlaneReport) -> Json:
    fields: Json = {
        "phase": told.phase,
        "ownerID": told.owner or None,
        "externalManagedControlPlane": True,
        "autoUpgradeVersion": told.auto_upgrade_version or None,
        "oidcIssuerProfile": {"issuerURL": told.oidc_issuer_url} if told.oidc_issuer_url else None,
        "upgrade": told.upgrade.model_dump(mode="json") if told.upgrade else None,
        "drift": [drift.model_dump() for drift in told.drift] or None,
        "secrets": list(told.secrets) or None,
        "configMaps": list(told.config_maps) or None,
    }
    if told.provisioned:
        fields |= {"initialized": True, "initialization": {"controlPlaneInitialized": True}}
    return fields


def _pool(family: Family, pool: Json, told: PoolReport) -> Json:
    fields: Json = {}
    if told.follow_count in (None, dig(family.machine_pool_of(pool), "spec", "replicas")):
        fields["followedCount"] = told.follow_count
    if told.nodes is not None:
        fields["replicas"] = told.nodes.count
    if told.provisioned:
        fields["initialization"] = {"provisioned": True}
    return fields


def _event(subject: Json, notice: Notice, cluster_uid: str) -> Json:
    """Named after the notice, so that the API server refuses a second copy."""
    kind, namespace, name = key_of(subject)
    suffix = f".{digest([cluster_uid, notice.id])}"
    time = conditions.timestamp(notice.time)
    return {
        "metadata": {
            "namespace": namespace,
            "name": name[: _MAX_NAME - len(suffix)].rstrip(".-") + suffix,
        },
        "involvedObject": {
            "apiVersion": subject["apiVersion"],
            "kind": kind,
            "namespace": namespace,
            "name": name,
            "uid": uid_of(subject),
        },
        "type": "Warning" if notice.warning else "Normal",
        "reason": notice.reason,
        "message": conditions.cut(notice.message, _MAX_EVENT_MESSAGE),
        "source": {"component": "aksflow"},
        "firstTimestamp": time,
        "lastTimestamp": time,
        "count": 1,
    }
