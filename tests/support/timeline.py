"""The operations that the engine started in Azure, and ways to hold one while a test looks."""

from itertools import pairwise
from typing import NamedTuple

import yaml

from tests.support import edits


class Operation(NamedTuple):
    kind: str
    name: str
    status: str
    start: float
    end: float | None


class Timeline:
    """One cluster's operations since this object was created or last `restart`ed."""

    def __init__(self, env, name="demo"):
        self._env, self._azure, self._name = env, env.azure, name
        self.restart()

    def restart(self):
        self._operations = len(self._azure.operations())
        self._writes = len(edits.writes(self._env))
        self._calls = len(self._azure.requests())

    def operations(self):
        return [
            Operation(o["kind"], o["resource"].split("/")[-1], o["status"], o["start"], o["end"])
            for o in self._azure.operations()[self._operations :]
            if o["client"] != "operator"
        ]

    def steps(self):
        return [(operation.kind, operation.name) for operation in self.operations()]

    def writes(self):
        return self._azure.writes(since=self._calls)

    def refused(self):
        return self._azure.refused(since=self._calls)

    def sent(self):
        """The name and the properties of each PUT."""
        return [
            (write.target.split("/")[-1], write.body.get("properties", {}))
            for write in edits.writes(self._env, self._writes)
            if write.method == "PUT"
        ]

    def versions(self):
        return [
            (name, sent.get("kubernetesVersion") or sent["orchestratorVersion"])
            for name, sent in self.sent()
        ]

    def wait_step(self, kind, name, count=1):
        __tracebackhide__ = True
        self._env.wait_for(lambda: self.steps().count((kind, name)) >= count, f"{kind} of {name}")

    def assert_one_at_a_time(self):
        """Each operation succeeded before the next began, and no call was refused."""
        operations = self.operations()
        assert {operation.status for operation in operations} == {"Succeeded"}, operations
        assert all(first.end <= then.start for first, then in pairwise(operations)), operations
        assert self.refused() == []

    def hold(self, method, name, after=0):
        """Keeps the next operation on the cluster or pool running. Returns what releases it."""
        fault = {"method": method, "path": f"/{name}$", "times": 1, "after": after, "hold": True}
        made = self._azure.control("POST", "faults", {**fault, "subscription": self._azure.id})
        return lambda: self._azure.control("DELETE", f"faults/{made['id']}")

    def configure(self, **settings):
        self._azure.configure(**settings)

    def control(self, pool=None, **controls):
        cluster = self._azure.cluster_id(self._name)
        self._azure.control("PATCH", f"{cluster}/agentPools/{pool}" if pool else cluster, controls)

    def cluster(self):
        return self._azure.get(self._azure.cluster_id(self._name))["properties"]

    def pools(self):
        return {pool["name"]: pool for pool in self.cluster()["agentPoolProfiles"]}

    def cordoned(self):
        """The pool of each cordoned node."""
        nodes = self._list("nodes")
        return sorted(_pool_of(node) for node in nodes if node["spec"].get("unschedulable"))

    def hosts(self):
        """The pools that run pods other than DaemonSets'. None stands for a pod with no node."""
        pools = {node["metadata"]["name"]: _pool_of(node) for node in self._list("nodes")}
        return {
            pools.get(pod["spec"].get("nodeName"))
            for pod in self._list("pods")
            if all(o["kind"] != "DaemonSet" for o in pod["metadata"].get("ownerReferences", ()))
        }

    def _list(self, plural):
        config = yaml.safe_load(self._env.secret(f"{self._name}-kubeconfig")["value"])
        url = f"{config['clusters'][0]['cluster']['server']}/api/v1/{plural}"
        headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}"}
        return self._azure.http.get(url, headers=headers, timeout=30).json()["items"]


def pin(env, machine_pool, version):
    env.patch_spec("mp", machine_pool, template={"spec": {"version": version}})


def _pool_of(node):
    return node["metadata"]["labels"]["kubernetes.azure.com/agentpool"]
