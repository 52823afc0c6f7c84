"""An in-memory store of objects that applies the bridge's patches, with no API server."""

import copy
import itertools
from datetime import UTC, datetime

from cluster_model.api import kinds
from cluster_model.contract.report import (
    EmbeddedReport,
    Nodes,
    PoolReport,
    PrimaryReport,
    Report,
)
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, key_of
from cluster_model.frontends.objects import OperatorPolicy
from k8s_bridge.cluster import (
    conditions,
    credential_finalizers,
    identity_finalizers,
    inputs,
    metadata_patches,
    provider_status,
    relations,
    reports,
)
from k8s_bridge.cluster.scope import gather
from k8s_bridge.kinds import CLUSTER, IDENTITY, INPUTS, MACHINE_POOL, OPERATION, SECRET
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Delete
from k8s_bridge.runtime.store import Store
from k8s_bridge.standalone import lifecycle, status
from tests.support.aso import AsoManifest
from tests.support.manifests import Manifest, merged

NAMESPACE = "team"
SUBSCRIPTION = "11111111-1111-4111-8111-111111111111"
NOW = datetime(2026, 1, 1, tzinfo=UTC)
POLICY = OperatorPolicy()
CONTROL_PLANE, POOL = kinds.CONTROL_PLANE.name, kinds.POOL.name


def key(kind, name="demo"):
    return Key(kind, NAMESPACE, name)


CP, CL, AMC = key(CONTROL_PLANE), key(CLUSTER), key(kinds.MANAGED_CLUSTER.name)
MP, AMMP = key(MACHINE_POOL, "demo-pool1"), key(POOL, "demo-pool1")
ACI, CREDENTIAL = key(IDENTITY, "demo-identity"), key(SECRET, "demo-secret")
ASO_CP, ASO_CLUSTER = key(kinds.ASO_CONTROL_PLANE.name), key(kinds.ASO_CLUSTER.name)
ASO_POOL = key(kinds.ASO_POOL.name, "demo-pool1")


def aso_manifest(name="demo", **overrides):
    return AsoManifest(NAMESPACE, SUBSCRIPTION, name, **overrides)


def aso_scene(objects=None, **options):
    return Scene(objects or aso_manifest(), ASO_CP, **options)


def manifest(name="demo", **overrides):
    return Manifest(NAMESPACE, SUBSCRIPTION, name, **overrides)


def nodes(count):
    return Nodes(scale_sets={"/scaleSets/s": tuple(map(str, range(count)))})


class Scene:
    reads_inputs = True
    """Whether the content of a Secret or a ConfigMap is read as soon as it changes."""

    def __init__(self, objects=None, control_plane=CP, policy=POLICY):
        self._control_plane, self.policy, self._inputs = control_plane, policy, {}
        self.store = Store(relations.index_keys)
        self._versions = itertools.count(1)
        self.add(*(manifest() if objects is None else objects))

    def __getitem__(self, key):
        return self.store.get(key)

    def add(self, *objects):
        for obj in objects:
            number = next(self._versions)
            created = {"uid": f"uid-{number}", "generation": 1, "creationTimestamp": f"{number:05}"}
            self._put(merged(obj, {"metadata": created}))

    def patch(self, key, body):
        old = self._inputs.get(key) or self[key]
        new = merged(copy.deepcopy(old), body)
        new["metadata"]["generation"] += new.get("spec") != old.get("spec")
        self._put(new)

    def delete(self, key):
        if obj := self[key]:
            bump = {"generation": obj["metadata"]["generation"] + 1}
            self.patch(key, {"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z", **bump}})

    def apply(self, steps):
        for step in steps:
            target = key_of(step.target)
            self.delete(target) if isinstance(step, Delete) else self.patch(target, step.body)
        return bool(steps)

    def scope(self, key=None):
        return gather(self.store, key or self._control_plane, self.policy)

    def settle(self):
        """Applies the patches of standalone mode until there are none."""
        decisions = (
            lambda scope: edits.combined(
                metadata_patches.needed(scope) + lifecycle.links_needed(scope)
            ),
            lambda scope: credential_finalizers.needed(self.store, scope),
            lambda scope: provider_status.copy_endpoint(scope, scope.managed_cluster),
            lambda scope: provider_status.needed(scope, {}, NOW),
            lifecycle.cascade,
            lambda scope: status.needed(scope, NOW),
        )
        for _ in range(20):
            changed = self._reconcile_identities()
            for one in self._reconciled_keys():
                for decide in decisions:
                    changed |= self.apply(decide(self.scope(one)))
            if not changed:
                return self
        raise AssertionError("the patches do not converge")

    def report(self, control_plane=None, pool=None, state=None):
        """The report of a workflow that has nothing left to do."""
        desired = self.scope().desired
        common = {"conditions": state or conditions.ready(), "provisioned": True}
        reported = {"digest": desired.primary.digest, "host": "demo.example", **common}
        pools = {
            uid: {"digest": part.digest, "object_name": part.object_name, "nodes": nodes(2)}
            for uid, part in desired.pools.items()
        }
        reported["embedded"] = [
            EmbeddedReport(holder=each.holder, name=each.name, ready=True)
            for each in desired.primary.embedded
        ]
        return Report(
            key=desired.key,
            primary=PrimaryReport(**reported | (control_plane or {})),
            pools={uid: PoolReport(**common | one | (pool or {})) for uid, one in pools.items()},
        )

    def publish(self, report=None):
        report = report or self.report()
        self.apply(reports.outputs(self.scope(), report))
        self.apply(reports.statuses(self.scope(), report, NOW))
        return self.settle()

    def release_deleted(self):
        """Removes the finalizers of terminating objects, as a workflow's last report does."""
        if desired := self.scope().desired:
            report = self.report({"released": desired.primary.deleting})
            pools = {
                uid: reported.model_copy(update={"released": desired.pools[uid].deleting})
                for uid, reported in report.pools.items()
            }
            report = report.model_copy(update={"pools": pools})
            self.apply(reports.pool_releases(self.scope(), report))
            if report.primary.released:
                self.apply(reports.control_plane_release(self.scope()))
        return self.settle()

    def metadata(self, key, field):
        return self[key]["metadata"].get(field) or {}

    def condition(self, key, type="Ready"):
        return conditions.stored(self[key])[type]

    def _all(self, *roles):
        names = (name for role in roles for name in registry.kind_names(role))
        return [obj for name in names for obj in self.store.all(name)]

    def _reconciled_keys(self):
        objects = [*self.store.all(CLUSTER), *self.store.all(MACHINE_POOL), *self._all(*Role)]
        objects += self.store.all(OPERATION)
        keys = {one for obj in objects for one in relations.touched(self.store, obj, obj)}
        return sorted(keys)

    def _identity_users(self):
        return self._all(Role.CONTROL_PLANE)

    def _reconcile_identities(self):
        store, changed = self.store, False
        users = self._identity_users()
        for identity in store.all(IDENTITY):
            changed |= self.apply(
                identity_finalizers.identity_edits(store, identity, users, users, POLICY)
            )
        for secret in store.all(SECRET):
            in_use = inputs.has_finalizer(secret) and any(
                credential_finalizers.keeps(self.scope(key_of(user)), key_of(secret), self.policy)
                for user in users
            )
            changed |= self.apply(
                identity_finalizers.secret_edits(secret, store.all(IDENTITY), POLICY, in_use=in_use)
            )
        return changed

    def _put(self, obj):
        obj["metadata"]["resourceVersion"] = str(next(self._versions))
        self.store.on_watch_event(obj["kind"], None, "MODIFIED", obj)
        if obj["kind"] in INPUTS:
            self._inputs[key_of(obj)] = obj
            if self.reads_inputs:
                self.store.keep_content(obj["kind"], obj)
