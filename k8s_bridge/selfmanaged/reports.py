"""Turns the report on a self-managed object into writes, for both Cluster API contracts."""

from datetime import datetime

from cluster_model.contract import self_managed
from cluster_model.contract.conditions import READY
from cluster_model.contract.report import PrimaryReport, Report
from cluster_model.contract.self_managed import Capacity, Instance, SelfManagedReport
from cluster_model.frontends import capi
from cluster_model.frontends.capi import is_externally_managed
from cluster_model.frontends.metadata import is_deleting, status_of, text, uid_of
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import history, report_status
from k8s_bridge.kinds import POOL_MACHINE
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Edit, Patch
from k8s_bridge.selfmanaged import pool_machines
from k8s_bridge.selfmanaged.scope import SelfManagedScope


def outputs(scope: SelfManagedScope, report: Report) -> list[Patch]:
    """The patches to spec. Core reads these as soon as status says that the object is ready."""
    obj, own = scope.control_plane, report.primary
    if not (obj and own and own.self_managed) or report_status.is_outdated(obj, report):
        return []
    details = own.self_managed
    if obj["kind"] == self_managed.CLUSTER:
        return (
            []
            if is_externally_managed(obj)
            else edits.patch(obj, _endpoint(obj, own.host, details.port))
        )
    spec: Json = {"providerID": details.provider_id} if details.provider_id else {}
    if details.instances is not None:
        spec["providerIDList"] = sorted(each.provider_id for each in details.instances)
    followed = report_status.follow_count(scope, obj, scope.owner, own, details.follow_count)
    return edits.patch(obj, {"spec": spec}) + followed


def statuses(
    scope: SelfManagedScope, report: Report, now: datetime, authors: history.Authors | None = None
) -> list[Patch]:
    own = report.primary
    if scope.control_plane is None or report_status.is_outdated(scope.control_plane, report):
        return []
    patches = report_status.workflow_object_status(
        scope, report, now, authors, lambda obj, reported: _fields(scope, obj, reported)
    )
    capacities = own.self_managed.capacities if own and own.self_managed else {}
    for template in scope.objects.templates if scope.objects else ():
        if capacity := capacities.get(uid_of(template)):
            patches += edits.set_status(template, _template(template, capacity))
    return patches


def pool_releases(scope: SelfManagedScope, report: Report) -> list[Edit]:
    """The next writes that let a pool's machines go."""
    if (own := report.primary) is None:
        return []
    if own.released and is_deleting(scope.control_plane):
        return pool_machines.removals_with_pool(scope)
    released = own.self_managed.released_machines if own.self_managed else ()
    return pool_machines.releases(obj for obj in scope.pool_machines if uid_of(obj) in released)


def _endpoint(obj: Json, host: str, port: int) -> Json:
    """The patch that completes the endpoint. A declared host stays: it may be the user's alias."""
    declared = dig(obj, "spec", "controlPlaneEndpoint") or {}
    endpoint = {"host": declared.get("host") or host, "port": declared.get("port") or port}
    return capi.endpoint_patch(endpoint) if host and endpoint["port"] else {}


def _fields(scope: SelfManagedScope, obj: Json, reported: PrimaryReport) -> Json:
    details = reported.self_managed or SelfManagedReport()
    if obj["kind"] == self_managed.CLUSTER and is_externally_managed(obj):
        return {"ready": status_of(obj).get("ready")}  # Its own controller says what core reads.
    if obj["kind"] == self_managed.CLUSTER:
        known = {"failureDomains": _failure_domains(scope, obj, details.failure_domains)}
    elif obj["kind"] == self_managed.MACHINE:
        known = _machine(reported, details)
    else:
        known = _pool(details)
    fields = {name: value for name, value in known.items() if value not in (None, "")}
    if obj["kind"] == self_managed.MACHINE_POOL:
        fields |= report_status.followed_count(scope.owner, details.follow_count)
    return fields | ({"initialization": {"provisioned": True}} if reported.provisioned else {})


def _failure_domains(scope: SelfManagedScope, obj: Json, zones: dict[str, bool] | None) -> object:
    """`status.failureDomains`: a map if core stores Clusters as v1beta1, and otherwise a list."""
    if zones is None:
        return None
    if not text(scope.cluster, "apiVersion").endswith("/v1beta1"):
        return [{"name": zone, "controlPlane": zones[zone]} for zone in sorted(zones)]
    before = dig(obj, "status", "failureDomains")
    # A merge patch removes only the keys that it sets to null.
    removed = dict.fromkeys(before if isinstance(before, dict) else ())
    return removed | {zone: {"controlPlane": allowed} for zone, allowed in zones.items()}


def _machine(reported: PrimaryReport, details: SelfManagedReport) -> Json:
    message = next((each.message for each in reported.conditions if each.type == READY), "")
    addresses = details.addresses
    return {
        "vmState": details.provisioning_state,
        "addresses": None if addresses is None else [each.model_dump() for each in addresses],
        "failureReason": details.failure_reason,
        "failureMessage": details.failure_reason and message,
    }


def _pool(details: SelfManagedReport) -> Json:
    fields: Json = {
        "provisioningState": details.provisioning_state,
        "infrastructureMachineKind": POOL_MACHINE,
    }
    if details.instances is not None:
        ordered = sorted(details.instances, key=lambda each: each.provider_id)
        fields |= {"replicas": len(ordered), "instances": list(map(_instance, ordered))}
    return fields


def _instance(instance: Instance) -> Json:
    return {
        "instanceID": instance.instance_id,
        "providerID": instance.provider_id,
        "provisioningState": instance.state,
        "latestModelApplied": instance.is_current,
    }


def _template(template: Json, capacity: Capacity) -> Json:
    mebibytes = round(capacity.memory_gib * 1024)
    system = text(template, "spec", "template", "spec", "osDisk", "osType") or "Linux"
    return {
        "capacity": {
            "cpu": str(capacity.vcpus),
            "memory": f"{mebibytes}Mi" if mebibytes % 1024 else f"{mebibytes // 1024}Gi",
        },
        "nodeInfo": {"architecture": capacity.architecture, "operatingSystem": system.lower()},
    }
