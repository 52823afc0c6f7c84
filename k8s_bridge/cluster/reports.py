"""Turns a workflow's report into writes: outputs first, then the status that announces them."""

from collections.abc import Iterator
from datetime import datetime
from typing import TypeVar

from cluster_model.contract.bridge_calls import ReportedStall
from cluster_model.contract.conditions import STALLED
from cluster_model.contract.failure import Failure
from cluster_model.contract.report import (
    Identity,
    PartReport,
    PoolReport,
    PrimaryReport,
    Report,
)
from cluster_model.frontends import capi, registry
from cluster_model.frontends.cluster_operations import has_ended
from cluster_model.frontends.metadata import is_deleting, status_of, uid_of
from cluster_model.wire import Json
from k8s_bridge.cluster import (
    conditions,
    entry_status,
    history,
    infrastructure,
    operation_status,
    report_status,
)
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.events import event_for
from k8s_bridge.cluster.report_status import follow_count, is_outdated, set_status
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.cluster.topology import version_before_creation
from k8s_bridge.kinds import workflow_finalizers
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch

API_SERVER_PORT = 443

PartT = TypeVar("PartT", bound=PartReport)


def outputs(scope: ClusterScope, report: Report) -> list[Patch]:
    """The patches to spec: the endpoint, provider IDs and autoscaled replica counts."""
    patches = []
    obj, own = scope.control_plane, report.primary
    if obj and own and own.host and not is_outdated(obj, report):
        patches += edits.patch(obj, {"spec": _endpoint_fields(obj, own, "spec")})
        if scope.managed_cluster and not capi.is_externally_managed(scope.managed_cluster):
            patches += edits.patch(scope.managed_cluster, capi.endpoint_patch(_endpoint(own)))
    for pool, reported in _pools(scope, report):
        patches += _pool_outputs(scope, pool, reported)
    return patches


def without_outputs(scope: ClusterScope, report: Report, refusal: Failure) -> Report:
    """The report to publish when Kubernetes refuses an output. A deletion needs no outputs."""
    deleting = is_deleting(scope.control_plane)

    def withheld(obj: Json | None, reported: PartT) -> PartT:
        stalled = any(c.type == STALLED and c.status == "True" for c in reported.conditions)
        reported = reported.model_copy(update={"provisioned": False})
        return reported if stalled or deleting or is_deleting(obj) else _refused(reported, refusal)

    pools = {
        uid_of(pool): withheld(pool, reported)
        for pool, reported in _pools(scope, report)
        if _pool_outputs(scope, pool, reported)
    }
    control_plane = report.primary and withheld(scope.control_plane, report.primary)
    return report.model_copy(update={"primary": control_plane, "pools": report.pools | pools})


def without_releases(scope: ClusterScope, report: Report, refusal: Failure) -> Report:
    """The report to publish when Kubernetes refuses to remove a finalizer."""
    released, own = _released(scope, report), report.primary
    pools = {
        uid: _refused(reported, refusal)
        for uid, reported in report.pools.items()
        if uid in released
    }
    control_plane = _refused(own, refusal) if own and own.released else None
    return report.model_copy(update={"primary": control_plane, "pools": pools})


def statuses(
    scope: ClusterScope, report: Report, now: datetime, authors: history.Authors | None = None
) -> list[Patch]:
    def of_control_plane(obj: Json, own: PrimaryReport) -> Json:
        fields = _control_plane(own, status_of(obj)) | version_before_creation(obj, own)
        fields |= _endpoint_fields(obj, own, "status")
        return fields | entry_status.fields(scope, obj, report)

    released = _released(scope, report)
    patches = report_status.workflow_object_status(scope, report, now, authors, of_control_plane)
    for pool in scope.pools:
        if is_outdated(pool, report):
            continue
        reported = report.pools.get(uid_of(pool))
        if reported is None and scope.digest(pool):
            # The entries beside its own are reported on with the control plane.
            patches += edits.set_status(pool, entry_status.fields(scope, pool, report))
        elif reported and not report_status.keeps_refusal(pool, reported, uid_of(pool) in released):
            fields = report_status.common_fields(scope, pool, reported, None, now)
            fields |= _pool(scope, pool, reported) | entry_status.fields(scope, pool, report)
            patches += set_status(pool, fields, report)
    patches += _infrastructure_status(scope, report, now)
    return patches + _operation_statuses(scope, report, now)


def pool_releases(scope: ClusterScope, report: Report) -> list[Patch]:
    released = _released(scope, report)
    return [
        patch
        for pool in scope.pools
        if uid_of(pool) in released and is_deleting(pool)
        for patch in edits.remove_finalizers(pool, registry.frontend_of(pool).pool_finalizer)
    ]


def control_plane_release(scope: ClusterScope) -> list[Patch]:
    obj = scope.control_plane
    if obj is None or not is_deleting(obj):
        return []  # A restore of etcd has undone the deletion.
    return edits.remove_finalizers(obj, *workflow_finalizers(obj))


def reported_stalls(scope: ClusterScope) -> dict[str, ReportedStall]:
    """The stalls that an earlier run reported, by UID, for a new run to start from."""
    return {
        uid_of(obj): ReportedStall(
            digest=status_of(obj).get("specDigest", ""), reason=stall.reason, message=stall.message
        )
        for obj in scope.reported
        if obj is not scope.managed_cluster
        if (stall := conditions.read(obj, STALLED)) and stall.status == "True"
        if stall.reason not in (*conditions.PLACEHOLDER_REASONS, Reason.WRITE_REFUSED)
    }


def events(scope: ClusterScope, report: Report) -> list[Json]:
    pools = {uid_of(pool): pool for pool in scope.pools}
    return [
        event_for(subject, event, report.key.uid)
        for event in report.events
        if (subject := pools.get(event.pool_uid or "", scope.control_plane))
    ]


def _endpoint(reported: PrimaryReport) -> Json:
    return {"host": reported.host, "port": API_SERVER_PORT}


def _endpoint_fields(control_plane: Json, reported: PrimaryReport, section: str) -> Json:
    """What holds the endpoint in the control plane's spec or status. A front end uses one."""
    patch = registry.frontend_of(control_plane).endpoint_patch(_endpoint(reported))
    return patch.get(section, {}) if reported.host else {}


def _infrastructure_status(scope: ClusterScope, report: Report, now: datetime) -> list[Patch]:
    obj, own = scope.entry_holder, report.primary
    if not (obj and own) or capi.is_externally_managed(obj) or is_outdated(obj, report):
        return []
    fields = entry_status.fields(scope, obj, report)
    if scope.digest(obj):
        state, flags = infrastructure.from_report(scope, obj, report)
        fields |= flags | report_status.conditions_and_digest(scope, obj, own, state, None, now)
    return set_status(obj, fields, report)


def _operation_statuses(scope: ClusterScope, report: Report, now: datetime) -> list[Patch]:
    own = report.primary
    reported = {each.uid: each for each in own.operations} if own else {}
    return [
        patch
        for obj in scope.operations
        if (one := reported.get(uid_of(obj))) and not (has_ended(obj) or is_outdated(obj, report))
        for patch in set_status(obj, operation_status.from_report(scope, obj, one, now), report)
    ]


def _released(scope: ClusterScope, report: Report) -> set[str]:
    released = {uid for uid, reported in report.pools.items() if reported.released}
    if report.primary and report.primary.released:
        released |= {report.key.uid, *(uid_of(pool) for pool in scope.pools if is_deleting(pool))}
    return released


def _refused(reported: PartT, refusal: Failure) -> PartT:
    stall = conditions.stalled(refusal.code, str(refusal))
    replaced = {condition.type for condition in stall}
    rest = (condition for condition in reported.conditions if condition.type not in replaced)
    phase = {"phase": "Stalled"} if isinstance(reported, PrimaryReport) else {}
    return reported.model_copy(update={"conditions": (*stall, *rest), **phase})


def _pools(scope: ClusterScope, report: Report) -> Iterator[tuple[Json, PoolReport]]:
    for pool in scope.pools:
        if (reported := report.pools.get(uid_of(pool))) and not is_outdated(pool, report):
            yield pool, reported


def _pool_outputs(scope: ClusterScope, pool: Json, reported: PoolReport) -> list[Patch]:
    patches = []
    if reported.nodes is not None:
        patches += edits.patch(pool, capi.provider_ids_patch(reported.nodes.provider_ids()))
    machine_pool = scope.machine_pool_of(pool)
    return patches + follow_count(scope, pool, machine_pool, reported, reported.follow_count)


def _control_plane(reported: PrimaryReport, status: Json) -> Json:
    fields: Json = {
        "externalManagedControlPlane": True,
        "autoUpgradeVersion": reported.auto_upgrade_version or None,
        "oidcIssuerProfile": {"issuerURL": reported.oidc_issuer_url}
        if reported.oidc_issuer_url
        else None,
        "identity": _identity(reported.identity),
        "kubeletIdentity": _identity(reported.kubelet_identity),
        # A merge patch removes only the keys that it sets to null.
        "actual": dict.fromkeys(status.get("actual") or ()) | reported.actual
        if reported.actual
        else None,
        "upgrade": reported.upgrade.model_dump(mode="json") if reported.upgrade else None,
        "configMaps": list(reported.config_maps) or None,
    }
    if reported.version:
        fields["versions"] = [{"version": reported.version}]
    if reported.provisioned:
        fields |= {"initialized": True, "initialization": {"controlPlaneInitialized": True}}
    return fields


def _identity(identity: Identity | None) -> Json | None:
    if identity is None:
        return None
    return {
        "principalID": identity.principal_id or None,
        "clientID": identity.client_id or None,
        "resourceID": identity.resource_id or None,
    }


def _pool(scope: ClusterScope, pool: Json, reported: PoolReport) -> Json:
    fields = report_status.followed_count(scope.machine_pool_of(pool), reported.follow_count)
    if reported.node_image:
        fields["nodeImageVersion"] = reported.node_image
    if reported.nodes is not None:
        fields["replicas"] = reported.nodes.count
    if reported.provisioned:
        fields["initialization"] = {"provisioned": True}
    return fields
