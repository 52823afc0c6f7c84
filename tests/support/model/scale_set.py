"""An AzureMachinePool's workflow in virtual time, with no other workflow beside it."""

import random
import uuid
from contextlib import asynccontextmanager

from activities.arm.connection import connect
from activities.sweep.checks import Checker, ClusterChecks
from activities.sweep.lists import Listed
from cluster_model.contract import calls, machine_calls
from cluster_model.contract.desired import Options
from cluster_model.engine.state import reducer
from cluster_model.engine.state.watch import watch_of
from cluster_model.resources.refs import Kind
from tests.support.manifests import merged
from tests.support.model.base_driver import BaseDriver, any_secret
from tests.support.model.pool_machines import FollowsInstances
from tests.support.self_managed import SelfManagedCluster


@asynccontextmanager
async def pools(sim, azure):
    """Yields a function that makes a `Pool`, whose objects the activities can read."""
    made = {}

    async def read_secret(namespace, name):
        if name.endswith("-bootstrap"):
            return made[namespace].objects.bootstrap_secrets.get("pool")
        return await any_secret(namespace, name)

    async def read_object(resource, namespace, name):
        return made[namespace].own

    def make(**options):
        pool = Pool(sim, connection, **options)
        return made.setdefault(pool.objects.namespace, pool)

    async with connect(azure.settings, read_secret, read_object) as connection:
        connection.scaled = azure.scaled
        yield make


class Pool(FollowsInstances, BaseDriver):
    def __init__(self, sim, azure, seed=0, replicas=2, **options):
        self.objects = SelfManagedCluster(uuid.uuid4().hex, str(uuid.uuid4()))
        self.own = self.objects.add_pool("pool", replicas=replicas, **options)
        self.follow(self.objects, self.own)
        self.unverified = set()
        self.options = Options(resync_seconds=0)
        self.has_faults = False
        self.steps, self.capacities = [], []
        """Each step that was planned, and each capacity that was written."""
        super().__init__(sim, azure, random.Random(seed))
        self.ref = self.state.desired.primary.main.ref

    def provision(self):
        """Does what the AzureCluster's workflow would."""
        resources = self.objects.desired().primary.resources
        group, vnet = (
            next(r for r in resources if r.ref.kind is k) for k in (Kind.GROUP, Kind.VNET)
        )
        subnets = [
            {"name": each.ref.name, "properties": {"addressPrefix": f"10.{number}.0.0/16"}}
            for number, each in enumerate(r for r in resources if r.ref.kind is Kind.SUBNET)
        ]
        network = {"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}, "subnets": subnets}
        place = {"location": self.own["spec"]["location"]}
        self.in_azure("PUT", place, group.ref.id)
        self.in_azure("PUT", place | {"properties": network}, vnet.ref.id)
        self.objects.provision()
        self.signal()

    def bootstrap(self, data="token: one"):
        self.objects.bootstrap(self.own, data)
        self.signal()

    def edit(self, replicas=None, version=None, **spec):
        self.own["spec"] = merged(self.own["spec"], spec)
        if replicas is not None:
            self.owner["spec"]["replicas"] = replicas
        if version:
            self.owner["spec"]["template"]["spec"]["version"] = version
        self.signal()

    async def settles(self):
        """Runs until nothing is left to do. Returns the writes, and checks that none follows."""
        before = len(self.writes())
        assert await self.run(), "\n".join([str(self.unfinished()), *self.trace[-30:]])
        done = self.writes()
        self.check_for_drift()
        assert await self.run()
        assert self.writes() == done
        assert [each for each in done[before:] if each["status"] >= 400] == [] or self.has_faults
        return [(each["method"], each["path"].split("/", 8)[-1]) for each in done[before:]]

    async def sweep(self):
        """Makes the checks of one pass of the sweep. Returns whether it wakes the workflow."""
        watch = watch_of(self.state, self.plan)
        checks = ClusterChecks(watch.access, [each for each in watch.checks if each.every == 1])
        await Checker(self._azure, kube=None).check(checks, Listed())
        reducer.on_drift(self.state, checks.step_keys())
        return bool(checks.step_keys())

    async def rests(self):
        """Runs for ten minutes or more, and returns the reasons of what is still unfinished."""
        start = self.now()
        await self.run_until(
            lambda: (
                not self._made_progress
                and (not self.plan.wake_at or (self.plan.wake_at - start).total_seconds() > 600)
            )
        )
        return {result.reason for result in self.unfinished()}

    # Azure

    def in_azure(self, method, body=None, path=None):
        """Calls Azure as someone else would. The default path is the scale set's."""
        for key in list(self._held) if method != "GET" else ():
            self._end_operation(key)
        response = self._sim.call(method, path or self.ref.id, body)
        assert response.status < 300, response.json
        if response.headers.get("Azure-AsyncOperation"):
            self._sim.finish(response)
        return response.json

    def listed(self):
        found = self.in_azure("GET", path=f"{self.ref.id}/virtualMachines")["value"]
        return {each["instanceId"]: each for each in found}

    def control(self, **settings):
        path = f"/_sim/subscriptions/{self.objects.subscription}"
        assert self._sim.call("PATCH", path, settings).status == 200

    def fault(self, method, path, **effect):
        self.has_faults = True
        fault = {"method": method, "path": path, "subscription": self.objects.subscription}
        assert self._sim.call("POST", "/_sim/faults", fault | effect).status == 200

    def writes(self):
        log = self._sim.call("GET", f"/_sim/requests?subscription={self.objects.subscription}").json
        return [e for e in log if e["client_id"] != "operator" and e["method"] != "GET"]

    def deleted_instances(self):
        return {e["path"].rpartition("/")[2] for e in self.writes() if e["method"] == "DELETE"}

    # The driver's parts

    def _desired(self):
        self._version += 1
        for each in (self.own, self.owner):
            each["metadata"] |= {"generation": self._version, "resourceVersion": str(self._version)}
        desired = self.objects.desired(self.own, unverified=frozenset(self.unverified))
        return desired.model_copy(update={"options": self.options, "gate": self.gate})

    async def execute(self, plan):
        self.steps += plan.steps
        return await super().execute(plan)

    async def _carry_out(self, step):
        if step.signature is machine_calls.WRITE_CLOUD_CONFIG:
            return calls.Exported()
        if step.is_write and (capacity := (step.call.body or {}).get("sku", {}).get("capacity")):
            self.capacities.append(capacity)
        return await super()._carry_out(step)
