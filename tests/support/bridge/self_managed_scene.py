"""A self-managed cluster in the in-memory store of scene.py."""

from cluster_model.contract.report import PrimaryReport, Report
from cluster_model.contract.self_managed import KINDS, Instance, SelfManagedReport
from cluster_model.frontends.metadata import key_of
from k8s_bridge.activities import report_writes
from k8s_bridge.cluster import conditions, metadata_patches, relations, reports, verification
from k8s_bridge.cluster.scope import gather
from k8s_bridge.kinds import CLUSTER
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Create
from k8s_bridge.selfmanaged import pool_machines
from k8s_bridge.selfmanaged import scope as self_managed
from tests.support.bridge.scene import NAMESPACE, NOW, SUBSCRIPTION, Scene, key
from tests.support.self_managed import SelfManagedCluster

AC, TEMPLATE = key("AzureCluster"), key("AzureMachineTemplate", "cp")
AM, MACHINE = key("AzureMachine", "cp-0"), key("Machine", "cp-0")
AMP, MP = key("AzureMachinePool", "pool"), key("MachinePool", "pool")


def manifest():
    objects = SelfManagedCluster(NAMESPACE, SUBSCRIPTION, stored=False)
    objects.add_template("cp")
    objects.add_machine("cp-0", control_plane=True)
    objects.add_pool("pool")
    return objects


def instances(*ids, state="Succeeded"):
    return [
        Instance(instance_id=str(id), provider_id=f"azure:///vms/{id}", state=state) for id in ids
    ]


def owner(obj):
    named = {field: obj["metadata"][field] for field in ("name", "uid")}
    return {"apiVersion": obj.get("apiVersion"), "kind": obj["kind"], **named}


class SelfManagedScene(Scene):
    now = NOW

    def __init__(self, objects=None):
        super().__init__(objects or manifest(), AC)

    def add(self, *objects):
        super().add(*objects)
        for obj in objects:
            self[key_of(obj)]["metadata"]["creationTimestamp"] = conditions.timestamp(NOW)

    def scope(self, key=None):
        read = gather if key and key.kind == CLUSTER else self_managed.gather
        return read(self.store, key or AC, self.policy)

    def apply(self, steps):
        self.add(*(step.target for step in steps if isinstance(step, Create)))
        super().apply([step for step in steps if not isinstance(step, Create)])
        return bool(steps)

    def settle(self):
        for _ in range(20):
            changed = self._reconcile_identities()
            for obj in self.store.all(CLUSTER):
                changed |= self.apply(self._metadata(self.scope(key_of(obj))))
            for one in {AMP, *(key_of(obj) for kind in KINDS for obj in self.store.all(kind))}:
                own = self._metadata(self.scope(one)) + pool_machines.metadata(self.scope(one))
                changed |= self.apply(edits.combined(own))
                changed |= self.apply(pool_machines.additions_and_removals(self.scope(one)))
                changed |= self.apply(pool_machines.statuses(self.scope(one), self.now))
            if not changed:
                return self
        raise AssertionError("the patches do not converge")

    def publish(self, key, own=None, **details):
        """Writes a report that says that the object is Ready, unless `own` says otherwise."""
        desired = self.scope(key).desired
        usual = {"conditions": conditions.ready(), "provisioned": True, "phase": "Ready"}
        usual |= {"digest": desired.primary.digest} | (own or {})
        reported = PrimaryReport(**usual, self_managed=SelfManagedReport(**details))
        report = Report(key=desired.key, primary=reported)
        self.apply(report_writes.outputs(self.scope(key), report))
        self.apply(report_writes.statuses(self.scope(key), report, NOW))
        while self.apply(report_writes.releases(self.scope(key), report)):
            pass
        if reported.released:
            self.apply(reports.control_plane_release(self.scope(key)))
        return self.settle()

    def add_machine_of(self, pool_machine, **status):
        """What core makes for an AzureMachinePoolMachine."""
        reference = {"kind": pool_machine.kind, "name": pool_machine.name}
        metadata = {"name": pool_machine.name, "namespace": NAMESPACE, "finalizers": ["core"]}
        self.add(
            {
                "apiVersion": "cluster.x-k8s.io/v1beta2",
                "kind": "Machine",
                "metadata": metadata | {"ownerReferences": [owner(self[MP])]},
                "spec": {"clusterName": "demo", "infrastructureRef": reference},
                "status": status,
            }
        )
        return key("Machine", pool_machine.name)

    def woken_by(self, change):
        """The objects with a workflow that are queued while `change` is made."""
        woken = set()
        self.store.on_change = lambda old, new: woken.update(
            relations.touched(self.store, old, new)
        )
        change()
        self.store.on_change = lambda old, new: None
        return {each for each in woken if each.kind in KINDS}

    def _metadata(self, scope):
        verified = verification.needed(self.store, scope.members, self.now)
        return edits.combined(metadata_patches.needed(scope) + verified)

    def _identity_users(self):
        return self.store.all(AC.kind)
