"""Runs the bridge's pure functions over in-memory objects, in place of its controllers."""

from dataclasses import replace
from datetime import UTC, datetime

from cluster_model.contract.desired import Options
from cluster_model.frontends.cluster_operations import has_ended
from cluster_model.frontends.entries.inputs import public_part
from cluster_model.frontends.grouping import control_plane_key
from cluster_model.frontends.metadata import cluster_label, key_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.registry import assemble, inputs_of
from cluster_model.frontends.topology import is_generated
from cluster_model.names import CLUSTER_NAME_LABEL
from cluster_model.nested import dig
from k8s_bridge.cluster import metadata_patches, provider_status, reports
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime.edits import Delete
from k8s_bridge.standalone import lifecycle
from k8s_bridge.standalone import status as core_status
from tests.support.manifests import merged

_MAX_PASSES = 20


class Bridge:
    """Reconciles the cluster of one control plane. Its Cluster has its name, or its label's."""

    def __init__(self, store, name, namespaces):
        self._store, self._name, self._namespaces = store, name, namespaces
        self._cluster_name, self._reconciled_at = name, None
        self._inputs = self._desired = None
        self._credentials, self._secrets = {}, {}

    def scope(self):
        store = self._store
        control_plane = store.stored("amcp", self._name) or store.stored("asocp", self._name)
        self._cluster_name = name = cluster_label(control_plane or {}) or self._cluster_name
        cluster = store.stored("Cluster", name)
        if is_generated(control_plane) and control_plane_key(cluster) != key_of(control_plane):
            cluster, name = None, self._name
        infra = dig(cluster, "spec", "infrastructureRef", "name") or name
        machine_pools = [m for m in store.all_stored("mp") if m["spec"]["clusterName"] == name]
        referred = {
            m["spec"]["template"]["spec"]["infrastructureRef"]["name"] for m in machine_pools
        }
        members = {
            "cluster": cluster,
            "control_plane": control_plane,
            "managed_cluster": store.stored("amc", infra) or store.stored("asoc", infra),
            "machine_pools": machine_pools,
            "pools": [
                pool
                for pool in (*store.all_stored("ammp"), *store.all_stored("asomp"))
                if pool["metadata"]["name"] in referred
                or pool["metadata"].get("labels", {}).get(CLUSTER_NAME_LABEL) == name
            ],
            "operations": [o for o in store.all_stored("clop") if o["spec"]["clusterName"] == name],
        }
        return ClusterScope(cluster_name=name, desired=self._assemble(members), **members)

    def reconcile(self):
        """Writes finalizers, cascading deletes and derived status, until nothing changes."""
        for _ in range(_MAX_PASSES):
            if self._reconciled_at == self._store.version:
                return
            self._reconciled_at, scope, now = self._store.version, self.scope(), datetime.now(UTC)
            self._write(
                metadata_patches.needed(scope)
                + lifecycle.links_needed(scope)
                + lifecycle.cascade(scope)
                + provider_status.needed(scope, {}, now)
                + core_status.needed(scope, now)
            )
        raise AssertionError(f"The bridge keeps changing the objects of {self._name}")

    def publish(self, report):
        self._write(reports.outputs(self.scope(), report))
        scope = self.scope()
        self._write(reports.statuses(scope, report, datetime.now(UTC)))
        for event in reports.events(scope, report):
            self._store.put(event | {"kind": "Event"})
        self._write(reports.pool_releases(scope, report))
        if report.primary and report.primary.released:
            self._write(reports.control_plane_release(scope))

    def _write(self, edits):
        for edit in edits:
            key = edit.target["kind"], edit.target["metadata"]["name"]
            if isinstance(edit, Delete):
                self._store.delete(*key)
            elif current := self._store.stored(*key):
                self._store.put(merged(current, edit.body))

    def _assemble(self, members):
        if (control_plane := members["control_plane"]) is None:
            return None
        # Credentials have no finalizers here, so a cluster keeps the last ones that it saw.
        identity = self._store.stored("aci", dig(control_plane, "spec", "identityRef", "name"))
        secret = self._store.stored("Secret", f"{self._cluster_name}-secret")
        if identity and secret:
            self._credentials = {"identity": identity, "secret": secret}
        objects = ClusterObjects(**members, **self._credentials)
        objects, policy = replace(objects, inputs=self._read_inputs(objects)), self._store.policy
        if (inputs := (_without_status(objects), objects.inputs, policy)) != self._inputs:
            update = {"pools_as_of": self._store.version, "options": Options(resync_seconds=0)}
            self._inputs = inputs
            self._desired = assemble(objects, policy).model_copy(update=update)
        return self._desired

    def _read_inputs(self, objects):
        found = {}
        for key in sorted(inputs_of(objects, self._store.policy)):
            namespace = self._namespaces.get(key.namespace)
            if item := namespace and namespace.stored(key.kind, key.name):
                found[key] = public_part(item)
        self._secrets |= {k: v for k, v in found.items() if "AZURE_CLIENT_ID" in v["data"]}
        return self._secrets | found


def _without_status(objects):
    """What assembly depends on. Most writes change only status, and assembly is slow."""
    single = objects.control_plane, objects.cluster, objects.managed_cluster
    members = *single, *objects.machine_pools, *objects.pools, objects.identity, objects.secret
    return [
        item and (item["metadata"] | {"resourceVersion": None}, item.get("spec"), item.get("data"))
        for item in members
    ] + [(item["metadata"]["uid"], has_ended(item)) for item in objects.operations]
