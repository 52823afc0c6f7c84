"""Clusters caught in the middle of a step, and how each must end whatever happens there."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from tests.support import edits
from tests.support.env import Env

NEWER = "v1.34.2"
LARGER = "Standard_D4s_v3"
_CREATION = {"network_put": 1, "cluster_create": 1}
_REMOVAL = {"cluster_delete": 1, "group_delete": 1}


@dataclass(frozen=True)
class Script:
    fault: tuple[str, str]
    """The method and the path of the write at which the cluster is caught."""
    shown: str
    """A pattern for what status says meanwhile."""
    operations: dict[str, int]
    """All that Azure runs when nothing goes wrong."""
    edit: Callable | None = None
    """To a cluster that is Ready. Without one, the step is part of its creation."""
    outcome: dict | None = None
    """Of its pool. None if everything is to be gone."""


_AS_CREATED = {"count": 2, "vmSize": "Standard_D2s_v3", "currentOrchestratorVersion": "1.33.5"}
_CLUSTER = "/managedClusters/demo$"
SCRIPTS = {
    "group": Script(
        ("PUT", "/resourceGroups/demo$"), "resource group", _CREATION, None, _AS_CREATED
    ),
    "network": Script(("PUT", "/virtualNetworks/demo$"), "network", _CREATION, None, _AS_CREATED),
    "create": Script(("PUT", _CLUSTER), "Creating managed", _CREATION, None, _AS_CREATED),
    "scale": Script(
        ("PUT", "/agentPools/pool0$"),
        "Scaling",
        {"pool_scale": 1},
        lambda env: env.patch_spec("mp", "demo-pool0", replicas=3),
        _AS_CREATED | {"count": 3},
    ),
    "upgrade": Script(
        ("PUT", _CLUSTER),
        "Upgrading managed",
        {"control_plane_upgrade": 1, "pool_upgrade": 1},
        lambda env: env.patch_spec("amcp", "demo", version=NEWER),
        _AS_CREATED | {"currentOrchestratorVersion": NEWER[1:]},
    ),
    "rotation": Script(
        ("DELETE", "/agentPools/pool0$"),
        "Deleting pool pool0",
        {"pool_create": 2, "pool_delete": 2},
        lambda env: env.patch_spec("ammp", "demo-pool0", sku=LARGER),
        _AS_CREATED | {"vmSize": LARGER},
    ),
    "delete": Script(
        ("DELETE", _CLUSTER),
        "Deleting managed",
        _REMOVAL,
        lambda env: env.delete("cluster", "demo"),
    ),
    "namespace": Script(
        ("DELETE", _CLUSTER),
        "Deleting managed",
        _REMOVAL,
        lambda env: env.delete("Namespace", env.namespace),
    ),
}


class Scene:
    """One script, played in a namespace and a subscription of its own."""

    def __init__(self, env: Env, step):
        self.env, self.step, self._script = env, step, SCRIPTS[step]
        self._manifest = env.manifest(pools={"pool0": {"replacementPolicy": "Rotate"}})
        self._earlier = 0
        if self._script.edit:
            env.apply(self._manifest)

    def await_start(self):
        if self._script.edit:
            self.env.wait_ready(self._manifest)
            self._earlier = len(self.env.azure.operations())

    def begin(self, **fault):
        """By default Azure holds the write. A group is made at once, so its write is put off."""
        if not fault:
            put_off = {"status": 503, "code": "ServiceUnavailable", "times": None}
            fault = put_off if self.step == "group" else {"hold": True}
        self.await_start()
        self.env.azure.fault(*self._script.fault, **fault)
        if self._script.edit:
            self._script.edit(self.env)
        else:
            self.env.apply(self._manifest)

    def is_at_its_step(self):
        statuses = self.env.status("amcp", "demo"), self.env.status("ammp", "demo-pool0")
        shown = [each["summary"] for status in statuses for each in status.get("activities", ())]
        return any(re.search(self._script.shown, summary) for summary in shown)

    def await_its_step(self):
        self.env.wait_for(self.is_at_its_step, f"status to show the step {self.step}")
        self.env.wait_for(self._is_held, "Azure to hold it")

    def release(self):
        self.env.azure.clear_faults()

    def operations(self):
        return self.env.azure.operations()[self._earlier :]

    def assert_ends_as_if_undisturbed(self):
        env, script = self.env, self._script
        if script.outcome:
            env.wait_ready(self._manifest)
            cluster = edits.cluster(env)["properties"]
            (pool,) = cluster["agentPoolProfiles"]
            assert {name: pool[name] for name in script.outcome} == script.outcome
            assert (pool["name"], pool["provisioningState"]) == ("pool0", "Succeeded")
            assert cluster["provisioningState"] == "Succeeded"
            assert env.secret("demo-kubeconfig")
        else:
            env.wait_all_gone(
                self._manifest.without(self._manifest.secret, self._manifest.identity)
            )
            assert env.azure.resources() == {}
        if self.step == "namespace":
            env.wait_gone("Namespace", env.namespace)
        operations = self.operations()
        assert Counter(each["kind"] for each in operations) == script.operations, env.describe()
        assert {each["status"] for each in operations} == {"Succeeded"}
        group = env.azure.group_id().lower()
        puts = [w for w in env.azure.writes() if (w.method, w.path.lower()) == ("PUT", group)]
        assert [put.status for put in puts if put.status != 503] == [201]

    def _is_held(self):
        if self.step == "group":  # Status can name the step while the ledger is still being saved.
            return any(write.status == 503 for write in self.env.azure.writes())
        return any(each["status"] == "InProgress" for each in self.operations())
