"""Writes the objects of an AzureManaged cluster as the AzureASOManaged ones that mean the same.

The first front end's assembly gives the ARM resources, and each becomes an entry.
"""

import copy
import json

from cluster_model import names
from cluster_model.frontends.entries import writing
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.registry import assemble
from cluster_model.resources.refs import Kind
from tests.support.manifests import Manifest, merged
from tests.support.virtual.objects import MemoryNamespace

KINDS = {
    f"AzureManaged{role}": f"AzureASOManaged{role}"
    for role in ("ControlPlane", "Cluster", "MachinePool")
}
_INFRASTRUCTURE = (Kind.GROUP, Kind.VNET, Kind.SUBNET, Kind.PRIVATE_ENDPOINT)


def credential_name(control_plane):
    return f"{control_plane['metadata']['name']}-credential"


def credential(control_plane, identity, secret):
    """The Secret that stands for the identity, its Secret and the cluster's subscription."""
    values = {
        "AZURE_SUBSCRIPTION_ID": control_plane["spec"]["subscriptionID"],
        "AZURE_TENANT_ID": identity["spec"]["tenantID"],
        "AZURE_CLIENT_ID": identity["spec"]["clientID"],
        "AZURE_CLIENT_SECRET": secret["clientSecret"],
    }
    metadata = {"name": credential_name(control_plane)}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values}


def with_references(item):
    """A Cluster or a MachinePool that refers to the other API's kinds."""
    return json.loads(json.dumps(item).replace('"kind": "AzureManaged', '"kind": "AzureASOManaged'))


def as_stored(item, spec, settings):
    """The object of the other API, given what `translate` has yielded."""
    metadata = {field: item["metadata"].get(field) for field in ("name", "labels", "annotations")}
    metadata = merged(merged({}, metadata), {"annotations": settings})
    kind = KINDS[item["kind"]]
    return {"apiVersion": item["apiVersion"], "kind": kind, "metadata": metadata, "spec": spec}


def translated(manifest):
    """A copy of a `Manifest` that has the other API's objects, and no identity."""
    view, result = MemoryNamespace(manifest.namespace), copy.copy(manifest)
    view.apply(manifest)
    members = [view.stored(kind, manifest.name) for kind in ("Cluster", "amcp", "amc")]
    members += [view.all_stored("mp"), view.all_stored("ammp")]
    result.control_plane, result.managed_cluster, *pools = (
        as_stored(*each) for each in translate(*members)
    )
    result.pools = dict(zip(manifest.pools, pools, strict=True))
    result.cluster = with_references(manifest.cluster)
    result.machine_pools = with_references(manifest.machine_pools)
    secret = manifest.secret["stringData"]
    result.secret = credential(manifest.control_plane, manifest.identity, secret)
    result.identity = None
    return result


def translate(cluster, control_plane, infrastructure, machine_pools, pools):
    """Yields each provider object, with the spec and the annotations of its translation."""
    anyone = Manifest(control_plane["metadata"]["namespace"], "")
    objects = ClusterObjects(
        control_plane, cluster, infrastructure, machine_pools, pools, anyone.identity, anyone.secret
    )
    desired = assemble(objects, OperatorPolicy())
    part = desired.primary
    declared = {resource.ref.key for resource in part.resources}
    # The scenarios that set a proxy use fields that the usual version lacks.
    needs_newest = "httpProxyConfig" in control_plane["spec"]

    def entry(resource):
        parent = resource.ref.parent
        is_named = resource.ref.kind is not Kind.GROUP and parent.key in declared
        is_named &= resource.ref.kind is not Kind.FLEET_MEMBER
        item = writing.from_resource(resource, owner=writing.entry_name(parent) if is_named else "")
        if resource.ref.kind is Kind.POOL:
            del item["spec"]["count"]  # The MachinePool has it.
        if needs_newest and resource.ref.kind in (Kind.CLUSTER, Kind.POOL):
            item["apiVersion"] = "containerservice.azure.com/v1api20260901"
        for tag in list(filter(names.is_reserved_tag, item["spec"].get("tags", ()))):
            del item["spec"]["tags"][tag]
        source = {names.CREDENTIAL_FROM_ANNOTATION: credential_name(control_plane)}
        return merged(item, {"metadata": {"annotations": source}})

    around = [each for each in part.resources if each.ref.kind in _INFRASTRUCTURE]
    own = [entry(each) for each in part.resources if each not in around]
    version = control_plane["spec"]["version"]
    yield control_plane, {"version": version, "resources": own}, _settings(control_plane, part)
    if infrastructure:
        yield infrastructure, {"resources": list(map(entry, around))}, {}
    for pool in pools:
        found = desired.pools[pool["metadata"]["uid"]]
        settings = {
            names.REPLACEMENT_POLICY_ANNOTATION: pool["spec"].get("replacementPolicy"),
            names.DRAIN_POLICY_ANNOTATION: pool["spec"].get("drainPolicy"),
        }
        yield pool, {"resources": [entry(found.resource)]}, settings


def _settings(control_plane, part):
    spec = control_plane["spec"]
    schedule = spec.get("powerSchedule")
    return {
        names.ADOPT_ANNOTATION: "true" if part.adopt_existing else None,
        names.DELETION_POLICY_ANNOTATION: spec.get("deletionPolicy"),
        names.DELETION_PROTECTION_ANNOTATION: "true" if spec.get("deletionProtection") else None,
        names.DRIFT_POLICY_ANNOTATION: spec.get("driftPolicy"),
        names.POWER_STATE_ANNOTATION: spec.get("powerState"),
        names.POWER_SCHEDULE_ANNOTATION: schedule and json.dumps(schedule),
    }
