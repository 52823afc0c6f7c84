"""Chaos runs over AKS clusters. They add renames, stops, change policies and restores."""

from tests.chaos import faults, matching, restores
from tests.chaos.approver import Approver, unapproved
from tests.chaos.gitops import key_of
from tests.chaos.intent import Intent, unintended
from tests.chaos.outsider import Outsider
from tests.chaos.runner import CHECKED_FOR_DRIFT, ChaosRun
from tests.chaos.specs import SHARED_GROUP, RandomCluster, at
from tests.support import aso_translation
from tests.support.kube import ASO_KINDS, CLUSTER_KINDS, CONTROL_PLANE_KINDS
from tests.support.self_managed import annotated


class ManagedRun(ChaosRun):
    kinds = tuple(CLUSTER_KINDS)
    matching, fault_targets, outsider_class, intent_class = matching, faults.AKS, Outsider, Intent

    def __init__(self, env, options, say=print):
        super().__init__(env, options, say)
        self._restores = restores.Restores(env, self._gitops, self._rng, options.restores)
        self._approver = Approver(env)
        self._will_restore = False

    def run(self):
        try:
            super().run()
        finally:
            self._restores.close()
            self._approver.end()

    def _begin_round(self, is_last):
        options = self._options
        is_due = self.rounds > 1 and self.rounds % options.restore_every == 0
        self._will_restore = options.kills and is_due and not is_last
        if self._will_restore:
            self._restores.prepare()
        if is_last or self.rounds % options.policy_every == 0:
            self._approver.begin()

    def _end_round(self):
        if self._approver.since:
            self.changes["approvals"] += len(self._approver.approved)
            self._approver.end()
        if self._will_restore:
            self._restore()

    def _restore(self):
        if not self._clusters:
            return
        self._note("settled; a restore begins")
        done = self._restores.restore(self._expected.manifests)
        self._note(done)
        self.fired[done] += 1
        self._settle()
        self._stay_quiet()

    def _new_cluster(self, name):
        env, fields = self._env, self._outsider.shared_fields(self._rng)
        cluster = RandomCluster(self._rng, env.namespace, env.subscription, name, **fields)
        cluster.manifest.control_plane["metadata"]["annotations"] = dict(CHECKED_FOR_DRIFT)
        return cluster

    def _actions_for(self, cluster):
        rng = self._rng
        if cluster.is_stopped:
            self._apply(cluster, cluster.power("Running"))
        if rng.random() < 0.08:
            # Alone, because whatever came after the stop would have to wait for a start.
            return [(self._stop, cluster)]
        actions = super()._actions_for(cluster)
        actions += [(self._rename, cluster)] * (rng.random() < 0.25)
        return actions + [(self._replace, cluster)] * (rng.random() < 0.35)

    def _stop(self, cluster):
        self.changes["edits"] += 1
        return self._apply(cluster, f"{cluster.name} {cluster.power('Stopped')}")

    def _rename(self, cluster):
        self.fired["renamed pool"] += 1
        return self._apply(cluster, cluster.rename_pool(self._rng))

    def _replace(self, cluster):
        objects = [o for o in self.render(cluster.manifest) if o["kind"] in self.kinds]
        control_plane = next(o for o in objects if o["kind"] in CONTROL_PLANE_KINDS)
        item = self._rng.choice([self._rng.choice(objects), control_plane])
        # Only a running workflow can put the ledger back.
        if self._kills.has_disturbed(self._workflows[cluster.name]):
            return None
        self._note(f"replacing {' '.join(key_of(item))}")
        self._gitops.replace(cluster.name, item)
        self.fired["replaced object"] += 1
        return "its finalizers and ledger are back"

    def _attend(self):
        self._approver.approve_what_waits()
        self._approver.skip_failed_and_stopped()
        return self._approver.progress()

    def _on_listed(self, found):
        for (kind, name), item in found.items():
            reasons = {c["type"]: c.get("reason") for c in at(item, "status.conditions") or ()}
            if kind.endswith("ManagedMachinePool") and reasons.get("Ready") == "ReplacementRemoved":
                self._env.annotate(kind, name, {"aksflow.io/delete-now": "true"})
        for cluster in self._clusters:
            for pool in cluster.autoscaled & cluster.manifest.pools.keys():
                key = key_of(declared := cluster.manifest.machine_pools[pool])
                for item in (declared, self._gitops.applied[cluster.name][key]):
                    item["spec"]["replicas"] = found[key]["spec"]["replicas"]

    def _unintended(self, azure):
        yield from unintended(azure, self._intent)
        if since := self._approver.since:
            yield from unapproved(azure, self._approver.approved, since)


def _translated(manifest):
    """An entry for what is somebody else's has to say that it is only used."""
    result = aso_translation.translated(manifest)
    for entry in result.managed_cluster["spec"]["resources"]:
        if entry["spec"].get("azureName", entry["metadata"]["name"]) in (SHARED_GROUP, "theirs"):
            annotated(entry, {"serviceoperator.azure.com/reconcile-policy": "skip"})
    return result


class AsoRun(ManagedRun):
    """Applies the translation of each manifest, and checks Azure against the original."""

    kinds = ("Cluster", "MachinePool", *ASO_KINDS)
    render = staticmethod(_translated)
