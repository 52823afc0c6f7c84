"""One small cluster under the driver, with ways to edit it and to break its Azure."""

import random
import re
import uuid
from types import SimpleNamespace

import pytest
import requests

from activities.workload import client as workload_client
from cluster_model.api.change_policy import DEFAULT_GATE
from cluster_model.contract import calls
from cluster_model.contract.desired import temp_pool_ref
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.contract.gates import Gate
from cluster_model.engine.results import Status
from cluster_model.resources.refs import Kind, Ref
from cluster_model.status import derive
from tests.support.azure import Subscription
from tests.support.manifests import Manifest, merged
from tests.support.model.driver import Driver

BIGGER = "Standard_D4s_v3"
ROTATES = {"replacementPolicy": "Rotate"}
AUTOSCALED = {"scaling": {"minSize": 1, "maxSize": 9}}
TEMP_POOL = temp_pool_ref(
    Ref(kind=Kind.POOL, subscription="s", group="g", names=("c", "pool0"))
).name


def subscription_in(sim):
    http = requests.Session()
    http.trust_env, http.verify = False, str(sim.ca_file)
    info = {"azure_url": sim.url, "azure_token": sim.operator_token}
    return Subscription(SimpleNamespace(http=http, info=info), str(uuid.uuid4()))


class SlowReader(Driver):
    reads_fail = False
    writes_queue_for = 0
    """Seconds."""

    async def _carry_out(self, step):
        if step.is_write:
            self.wait(seconds=self.writes_queue_for)
        if self.reads_fail and step.signature is calls.OBSERVE:
            return Failure(
                error_class=ErrorClass.TRANSIENT, code="Throttled", message="Too many reads"
            )
        return await super()._carry_out(step)


class Cluster:
    """One System pool, `pool0`, which the edits and controls go to."""

    def __init__(self, sim, azure, control_plane=None, make=Manifest, **pool):
        self.azure, self._connection = subscription_in(sim), azure
        self.manifest = make(
            "team", self.azure.id, control_plane=control_plane, pools={"pool0": pool}
        )
        self.driver = SlowReader(sim, azure, self.manifest, random.Random(1))

    def edit(self, replicas=None, **spec):
        pool = self.manifest.pools["pool0"]
        pool["spec"] = merged(pool["spec"], spec)
        if replicas is not None:
            self.manifest.machine_pools["pool0"]["spec"]["replicas"] = replicas
        self.driver.signal()

    def edit_control_plane(self, **spec):
        self.manifest.control_plane["spec"] = merged(self.manifest.control_plane["spec"], spec)
        self.driver.signal()

    def set_pod_ranges(self, *blocks):
        self.manifest.cluster["spec"]["clusterNetwork"] = {"pods": {"cidrBlocks": list(blocks)}}
        self.driver.signal()

    def change_in_azure(self, patch):
        """Changes the cluster as a person would, and starts a drift check."""
        self.azure.put(self.azure.cluster_id(), merged(self.live(), patch))
        self.driver.check_for_drift()

    def live(self):
        return self.azure.get(self.azure.cluster_id())

    def bodies(self, name="demo", of="(managedClusters|agentPools)"):
        """The bodies of the engine's PUTs to one resource, oldest first."""
        return [
            entry["body"]
            for entry in self.azure.get(f"/_sim/requests?subscription={self.azure.id}")
            if entry["method"] == "PUT"
            and entry["client_id"] != "operator"
            and re.search(f"/{of}/{name}$", entry["path"])
        ]

    def report(self):
        """What status is made from."""
        self.driver.state.published.clear()
        return derive.unpublished(self.driver.state, self.driver.plan)

    def upgrade(self, version):
        self.manifest.control_plane["spec"]["version"] = version
        self.driver.signal()

    def control(self, **controls):
        self.azure.patch(f"/_sim{self.azure.pool_id('pool0')}", controls)

    def configure(self, **settings):
        self.azure.patch(f"/_sim/subscriptions/{self.azure.id}", settings)

    def gate(self, *classes):
        """As when a change policy selects the cluster."""
        self._set_gate(Gate(classes=classes or tuple(DEFAULT_GATE)))

    def held(self):
        """The class and the summary of each step that waits for a policy."""
        return [(s.step_class, s.summary) for s in self.driver.plan.change.steps if s.held]

    async def is_held(self):
        """Runs until only held steps are left, and returns them."""
        await self.driver.run(turns=1)
        await self.driver.run_until(lambda: self.driver.plan.change.complete)
        assert self.held(), self.driver.trace[-10:]
        return self.held()

    def admit(self):
        """Admits the held steps."""
        gate, steps = self.driver.gate, self.driver.plan.change.steps
        admitted = {*gate.admitted, *gate.finishing, *(step.id for step in steps)}
        self._set_gate(Gate(classes=gate.classes, admitted=tuple(sorted(admitted))))

    def close_window(self):
        self._set_gate(Gate(classes=self.driver.gate.classes, finishing=self.driver.gate.admitted))

    def _set_gate(self, gate):
        self.driver.gate = gate
        self.driver.signal()

    def pools(self):
        return {each["name"]: each for each in self.live()["properties"]["agentPoolProfiles"]}

    def resource_id(self, pool):
        """As its object's status has it."""
        return self.report().pools[f"demo-{pool}"].resource_id

    def add_pool(self, name, /, **settings):
        self.manifest.add_pool(name, **settings)
        self.driver.signal()

    def delete_pool(self, name, **annotations):
        """`delete_now="true"` is the annotation aksflow.io/delete-now."""
        self.annotate_pool(name, **annotations)
        del self.manifest.pools[name]
        self.driver.signal()

    def annotate_pool(self, name, **annotations):
        """Also once its object is being deleted."""
        pool = self.manifest.pools.get(name) or self.driver.pool_object(name)
        self._annotate(pool, annotations)

    def annotate_control_plane(self, **annotations):
        self._annotate(self.manifest.control_plane, annotations)

    def _annotate(self, obj, annotations):
        named = {f"aksflow.io/{k.replace('_', '-')}": v for k, v in annotations.items()}
        obj["metadata"].setdefault("annotations", {}).update(named)
        self.driver.signal()

    async def cordoned_nodes(self):
        desired = self.driver.state.desired
        spec = desired.primary
        access = calls.Access(key=desired.key, credential=spec.credential, location=spec.location)
        arm = self._connection.arm(access, self.azure.id)
        async with workload_client.connect(arm, spec.cluster.ref) as kube:
            nodes = await workload_client.list_nodes(kube, None)
        return [node["metadata"]["name"] for node in nodes if node["spec"].get("unschedulable")]

    def result(self, pool):
        return self.driver.plan.pools[f"demo-{pool}"]

    def writes_from_now(self):
        """Returns a function that lists them, as "PUT pool0"."""
        before = len(self.azure.requests())
        return lambda: [
            f"{w.method} {w.path.rpartition('/')[2]}" for w in self.azure.writes(before)
        ]

    async def is_stalled(self, pool, reason):
        """Runs until the pool is Stalled for this reason, and returns the result."""

        def reached():
            return (self.result(pool).status, self.result(pool).reason) == (Status.STALLED, reason)

        await self.driver.run_until(reached)
        return self.result(pool)

    async def settles(self):
        assert await self.driver.run(), self.driver.unfinished()

    async def stalls(self, reason):
        await self.driver.run(turns=70)
        for _ in range(60):  # It may be in the middle of another try.
            stalled = any(reason in result.reason for result in self.driver.unfinished())
            if stalled and not self.driver.state.being_written():
                return
            await self.driver.run(turns=1)
        pytest.fail(f"No {reason} in {self.driver.unfinished()}")

    async def stall_message(self, reason):
        """Runs until any part is Stalled for this reason."""
        for _ in range(200):
            await self.driver.run(turns=1)
            for result in self.driver.unfinished():
                if (result.status, result.reason) == (Status.STALLED, reason):
                    return result.message
        pytest.fail(f"No {reason} in {self.driver.unfinished()}")

    async def settles_with_no_write(self):
        before = self.azure.writes()
        await self.settles()
        assert self.azure.writes() == before

    async def works_from_an_old_reading(self):
        self.driver.reads_fail = True
        await self.driver.run(turns=60)
        self.driver.reads_fail = False
        await self.settles()
