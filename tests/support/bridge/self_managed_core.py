"""A fake of core Cluster API and its kubeadm providers, for one self-managed cluster.

It keeps their order: infrastructure, then control plane machines one at a time, and pools after the
first. Bootstrap data is made only once the azure.json Secret that it would embed exists.
"""

import contextlib
import copy

from cluster_model.contract.self_managed import KINDS
from cluster_model.frontends.metadata import is_deleting, labels_of, name_of, owners_of
from cluster_model.names import CLUSTER_NAME_LABEL, POOL_NAME_LABEL
from cluster_model.nested import dig
from tests.support.bridge.core_cluster_api import V1BETA2, Core, flag, installed
from tests.support.kube import INFRASTRUCTURE, SELF_MANAGED_KINDS, RefusedError

KUBEADM_SECRETS = ("ca", "etcd", "proxy", "sa", "kubeconfig")
_GROUP = INFRASTRUCTURE.partition("/")[0]
_CLONED_FROM = "cluster.x-k8s.io/cloned-from-name"
_FINALIZERS = {kind: [f"{kind.lower()}.cluster.x-k8s.io"] for kind in ("Cluster", "Machine")}
MACHINE_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "machines.cluster.x-k8s.io"},
    "spec": {
        "group": "cluster.x-k8s.io",
        "names": {"kind": "Machine", "plural": "machines"},
        "scope": "Namespaced",
        "versions": [
            {
                "name": version,
                "served": True,
                "storage": version == "v1beta2",
                "subresources": {"status": {}},
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
            for version in ("v1beta1", "v1beta2")
        ],
    },
}


@contextlib.contextmanager
def installed_with_machines(env, disrupt):
    """Like `installed`, with the CRD that only self-managed clusters need."""
    env.apply(MACHINE_CRD)
    env.described_kinds = SELF_MANAGED_KINDS
    try:
        with installed(env, disrupt):
            yield
    finally:
        for machine in env.list("Machine"):
            env.patch("Machine", name_of(machine), {"metadata": {"finalizers": None}})
        env.delete("crd", name_of(MACHINE_CRD))
        env.wait_gone("crd", name_of(MACHINE_CRD))


class SelfManagedCore(Core):
    moved = (
        *("AzureClusterIdentity", "Cluster", "AzureCluster", "AzureMachineTemplate"),
        *("MachinePool", "AzureMachinePool", "Machine", "AzureMachine"),
        *("AzureMachinePoolMachine", "Secret"),
    )

    def __init__(self, env, name="demo"):
        super().__init__(env, name)
        self.control_plane_machines = []
        """The names of those that are to exist. They are cloned from the first template."""
        self.bootstraps_pools = True
        self.bootstrap_data = "#cloud-config\n"

    def secret(self, name, value):
        return {
            "apiVersion": "v1",
            "kind": "Secret",
            "type": "cluster.x-k8s.io/secret",
            "metadata": {"name": name, "labels": {CLUSTER_NAME_LABEL: self._name}},
            "stringData": {"value": value},
        }

    def running_machines(self):
        return [name_of(each) for each in self._env.list("Machine") if _has_node(each)]

    def await_running(self, machines):
        """Acts until so many Machines have a Node, and every Azure object is Ready."""
        __tracebackhide__ = True

        def is_running():
            kinds = (*KINDS, "AzureMachinePoolMachine")
            objects = (each for kind in kinds for each in self._env.list(kind))
            return len(self.running_machines()) == machines and all(map(is_ready, objects))

        self.until(is_running, f"{machines} Machines to run, and every object to be Ready")

    def _reconcile(self):
        cluster = self._env.get("Cluster", self._name)
        if cluster is None or cluster["spec"].get("paused"):
            return
        with contextlib.suppress(_VanishedError):
            for machine in self._env.list("Machine"):
                self._machine(cluster, machine)
            for machine_pool in self._env.list("MachinePool"):
                self._machine_pool(cluster, machine_pool)
            self._cluster(cluster)

    def _cluster(self, cluster):
        infrastructure = self._get(cluster["spec"]["infrastructureRef"])
        if is_deleting(cluster):
            remaining = self._env.list("MachinePool") or self._env.list("Machine")
            self._delete_then_release(remaining or list(filter(None, [infrastructure])), cluster)
            return
        self._patch(cluster, metadata={"finalizers": _FINALIZERS["Cluster"]})
        self._own(infrastructure, cluster)
        templates = self._env.list("AzureMachineTemplate")
        for template in templates:
            self._own(template, cluster)
        if not flag(infrastructure, "ready", "provisioned"):
            return
        endpoint = infrastructure["spec"]["controlPlaneEndpoint"]
        assert endpoint["host"] and endpoint["port"], "Ready came before the endpoint"
        self._patch(cluster, spec={"controlPlaneEndpoint": endpoint})
        self._patch(cluster, status={"initialization": {"infrastructureProvisioned": True}})
        if not self._env.get("Secret", f"{self._name}-{KUBEADM_SECRETS[-1]}"):
            self._env.apply(self.secret(f"{self._name}-{s}", s) for s in KUBEADM_SECRETS)
        zones = [each["name"] for each in infrastructure["status"].get("failureDomains", ())]
        for index, name in enumerate(self.control_plane_machines):
            if not (machine := self._env.get("Machine", name)):
                self._clone(templates[0], name, zones[index % len(zones)])
            if not _has_node(machine):
                break

    def _clone(self, template, name, zone):
        labels = {CLUSTER_NAME_LABEL: self._name, "cluster.x-k8s.io/control-plane": ""}
        annotations = {
            _CLONED_FROM: name_of(template),
            "cluster.x-k8s.io/cloned-from-groupkind": f"AzureMachineTemplate.{_GROUP}",
        }
        clone = {
            "apiVersion": INFRASTRUCTURE,
            "kind": "AzureMachine",
            "metadata": {"name": name, "labels": labels, "annotations": annotations},
            "spec": copy.deepcopy(template["spec"]["template"]["spec"]),
        }
        spec = {"bootstrap": {}, "failureDomain": zone, "version": "v1.33.5"}
        self._env.apply(clone, self._new_machine(clone, labels, spec))

    def _new_machine(self, infrastructure, labels, spec, owners=()):
        kind, name = infrastructure["kind"], name_of(infrastructure)
        reference = {"apiGroup": _GROUP, "kind": kind, "name": name}
        metadata = {"name": name, "labels": labels, "finalizers": _FINALIZERS["Machine"]}
        return {
            "apiVersion": V1BETA2,
            "kind": "Machine",
            "metadata": metadata | {"ownerReferences": list(owners)},
            "spec": {"clusterName": self._name, "infrastructureRef": reference, **spec},
        }

    def _machine(self, cluster, machine):
        infrastructure = self._get(machine["spec"]["infrastructureRef"])
        if is_deleting(machine):
            self._delete_then_release(list(filter(None, [infrastructure])), machine)
            return
        if infrastructure is None:
            return
        owners = [each for each in owners_of(infrastructure) if each["kind"] != "Machine"]
        self._patch(infrastructure, metadata={"ownerReferences": [*owners, _owner(machine)]})
        template = dig(infrastructure, "metadata", "annotations", _CLONED_FROM)
        if template and (name := self._bootstrap(machine, machine["spec"], template)):
            self._patch(machine, spec={"bootstrap": {"dataSecretName": name}})
        if flag(infrastructure, "ready", "provisioned") and not _has_node(machine):
            self._patch(machine, spec={"providerID": infrastructure["spec"]["providerID"]})
            node = {
                "nodeRef": {"name": name_of(machine)},
                "nodeInfo": {"kubeletVersion": "v1.33.5"},
            }
            ready = [{"type": each, "status": "True"} for each in ("NodeReady", "NodeHealthy")]
            self._patch(machine, status=node | {"conditions": ready})

    def _machine_pool(self, cluster, machine_pool):
        spec = machine_pool["spec"]["template"]["spec"]
        pool = self._get(spec["infrastructureRef"])
        if is_deleting(machine_pool):
            self._delete_then_release(list(filter(None, [pool])), machine_pool)
            return
        self._patch(machine_pool, metadata={"finalizers": ["machinepool.cluster.x-k8s.io"]})
        self._own(machine_pool, cluster)
        if pool is None or is_deleting(pool):
            return
        self._own(pool, machine_pool, controller=True)
        is_initialized = not self.control_plane_machines or self.running_machines()
        may_join = self.bootstraps_pools and is_initialized
        if may_join and (name := self._bootstrap(machine_pool, spec, name_of(pool))):
            bootstrap = {"bootstrap": {"dataSecretName": name}}
            self._patch(machine_pool, spec={"template": {"spec": bootstrap}})
        labels = {CLUSTER_NAME_LABEL: self._name, POOL_NAME_LABEL: name_of(machine_pool)}
        known = set(map(name_of, self._env.list("Machine")))
        if kind := dig(pool, "status", "infrastructureMachineKind"):
            for each in self._env.list(kind):
                if labels.items() <= labels_of(each).items() and name_of(each) not in known:
                    unused = {"bootstrap": {"dataSecretName": ""}}
                    self._env.apply(self._new_machine(each, labels, unused, [_owner(machine_pool)]))
        if flag(pool, "ready", "provisioned"):
            self._patch(machine_pool, spec={"providerIDList": pool["spec"].get("providerIDList")})
            self._patch(machine_pool, status={"replicas": pool["status"]["replicas"]})

    def _bootstrap(self, owner, spec, config_of):
        """Returns the name of the Secret that it has just made, if it has."""
        if dig(spec, "bootstrap", "dataSecretName"):
            return None
        if not self._env.get("Secret", f"{config_of}-azure-json"):
            return None
        self._env.apply(self.secret(name := f"{name_of(owner)}-bootstrap", self.bootstrap_data))
        return name

    def _patch(self, item, **body):
        try:
            super()._patch(item, **body)
        except RefusedError as error:
            if error.status == 404:
                raise _VanishedError from error
            raise


class _VanishedError(Exception):
    """An object was deleted during a pass, which the next pass will see."""


def is_ready(obj):
    """Whether it is Ready at its current generation."""
    conditions = {each["type"]: each for each in dig(obj, "status", "conditions") or ()}
    ready, generation = conditions.get("Ready", {}), obj["metadata"]["generation"]
    return (ready.get("status"), ready.get("observedGeneration")) == ("True", generation)


def _has_node(machine):
    return bool(dig(machine, "status", "nodeRef"))


def _owner(item):
    named = {field: item["metadata"][field] for field in ("name", "uid")}
    return {"apiVersion": V1BETA2, "kind": item["kind"], "controller": True, **named}
