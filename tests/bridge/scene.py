"""Objects in a store, for asking the bridge's pure decisions what they would write."""

import copy
import itertools
from datetime import UTC, datetime

from cluster_model.contract.report import ControlPlaneReport, Nodes, PoolReport, Report
from cluster_model.frontends.objects import OperatorPolicy
from k8s_bridge.cluster import (
    cluster_metadata,
    conditions,
    identity_finalizers,
    provider_status,
    relations,
    reports,
)
from k8s_bridge.cluster.cluster_scope import gather
from k8s_bridge.kinds import CLUSTER, CONTROL_PLANE, IDENTITY, MACHINE_POOL, POOL, SECRET, Key
from k8s_bridge.kinds import MANAGED_CLUSTER as INFRASTRUCTURE
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Delete
from k8s_bridge.runtime.store import Store
from k8s_bridge.standalone import lifecycle, status
from tests.support.manifests import Manifest, merged

NAMESPACE = "team"
SUBSCRIPTION = "11111111-1111-4111-8111-111111111111"
NOW = datetime(2026, 1, 1, tzinfo=UTC)
POLICY = OperatorPolicy()


def key(kind, name="demo"):
    return Key(kind, NAMESPACE, name)


CP, CL, AMC = key(CONTROL_PLANE), key(CLUSTER), key(INFRASTRUCTURE)
MP, AMMP = key(MACHINE_POOL, "demo-pool1"), key(POOL, "demo-pool1")
ACI, CREDENTIAL = key(IDENTITY, "demo-identity"), key(SECRET, "demo-secret")


def manifest(name="demo", **overrides):
    return Manifest(NAMESPACE, SUBSCRIPTION, name, **overrides)


def nodes(count):
    return Nodes(scale_sets={"/scaleSets/s": tuple(map(str, range(count)))})


class Scene:
    def __init__(self, objects=None):
        self.store = Store(relations.index_keys)
        self._versions = itertools.count(1)
        self.add(*(manifest() if objects is None else objects))

    def __getitem__(self, key):
        return self.store.get(key)

    def add(self, *objects):
        for obj in objects:
            number = next(self._versions)
            born = {"uid": f"uid-{number}", "generation": 1, "creationTimestamp": f"{number:05}"}
            self._keep(merged(obj, {"metadata": born}))

    def patch(self, key, body):
        old = self[key]
        new = merged(copy.deepcopy(old), body)
        new["metadata"]["generation"] += new.get("spec") != old.get("spec")
        self._keep(new)

    def delete(self, key):
        if obj := self[key]:
            bump = {"generation": obj["metadata"]["generation"] + 1}
            self.patch(key, {"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z", **bump}})

    def apply(self, steps):
        for step in steps:
            target = relations.key_of(step.target)
            self.delete(target) if isinstance(step, Delete) else self.patch(target, step.body)
        return bool(steps)

    def scope(self, key=CP):
        return gather(self.store, key, POLICY)

    def settle(self):
        """Applies every decision of standalone mode until none is left."""
        decisions = (
            lambda scope: edits.combined(
                cluster_metadata.needed(scope) + lifecycle.links_needed(scope)
            ),
            lambda scope: provider_status.copy_endpoint(scope, scope.managed_cluster),
            lambda scope: provider_status.needed(scope, {}, NOW),
            lifecycle.cascade,
            lambda scope: status.needed(scope, NOW),
        )
        for _ in range(20):
            changed = self._hold()
            for home in self._homes():
                for decide in decisions:
                    changed |= self.apply(decide(self.scope(home)))
            if not changed:
                return self
        raise AssertionError("the decisions never come to rest")

    def report(self, control_plane=None, pool=None, state=None):
        """What a workflow with nothing left to do would say."""
        desired = self.scope().desired
        common = {"conditions": state or conditions.ready(), "provisioned": True}
        reported = {"digest": desired.control_plane.digest, "host": "demo.example", **common}
        pools = {
            uid: {"digest": part.digest, "object_name": part.object_name, "nodes": nodes(2)}
            for uid, part in desired.pools.items()
        }
        return Report(
            key=desired.key,
            control_plane=ControlPlaneReport(**reported | (control_plane or {})),
            pools={uid: PoolReport(**common | one | (pool or {})) for uid, one in pools.items()},
        )

    def publish(self, report=None):
        report = report or self.report()
        self.apply(reports.outputs(self.scope(), report))
        self.apply(reports.statuses(self.scope(), report, NOW))
        return self.settle()

    def release_deleted(self):
        """What a workflow does in the end about whatever is being deleted."""
        if desired := self.scope().desired:
            report = self.report({"released": desired.control_plane.deleting})
            pools = {
                uid: reported.model_copy(update={"released": desired.pools[uid].deleting})
                for uid, reported in report.pools.items()
            }
            report = report.model_copy(update={"pools": pools})
            self.apply(reports.pool_releases(self.scope(), report))
            if report.control_plane.released:
                self.apply(reports.control_plane_release(self.scope()))
        return self.settle()

    def metadata(self, key, field):
        return self[key]["metadata"].get(field) or {}

    def condition(self, key, type="Ready"):
        return conditions.stored(self[key])[type]

    def _homes(self):
        kinds = (CONTROL_PLANE, CLUSTER, INFRASTRUCTURE, MACHINE_POOL, POOL)
        objects = [obj for kind in kinds for obj in self.store.all(kind)]
        keys = {home for obj in objects for home in relations.touched(self.store, obj, obj)}
        return sorted(keys)

    def _hold(self):
        store, changed = self.store, False
        users = store.all(CONTROL_PLANE)
        for identity in store.all(IDENTITY):
            changed |= self.apply(
                identity_finalizers.identity_edits(store, identity, users, users, POLICY)
            )
        for secret in store.all(SECRET):
            changed |= self.apply(
                identity_finalizers.secret_edits(secret, store.all(IDENTITY), POLICY)
            )
        return changed

    def _keep(self, obj):
        obj["metadata"]["resourceVersion"] = str(next(self._versions))
        self.store.on_watch_event(obj["kind"], None, "MODIFIED", obj)
