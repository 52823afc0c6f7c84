"""A self-managed cluster under the driver: one workflow for each object, in a seeded order."""

import base64
import copy
import random

import pytest

from activities.errors import FailureError
from activities.machines.cloud_config import write_cloud_config
from activities.sweep.fleet import sweep
from cluster_model.contract import machine_calls
from cluster_model.contract.desired import Options
from cluster_model.contract.sweeps import Passes
from cluster_model.engine.results import Status
from cluster_model.engine.state.watch import watch_of
from cluster_model.status import derive
from tests.support.manifests import merged
from tests.support.model.base_driver import BaseDriver
from tests.support.model.cluster import subscription_in
from tests.support.self_managed import SelfManagedCluster, annotated, deleted, name_of
from tests.support.virtual.objects import MemoryNamespace, WorkerClient

_MAX_TURNS = 3000


class ObjectDriver(BaseDriver):
    """The workflow of one object. It follows reports as the bridge does."""

    def __init__(self, world, obj):
        self.world, self.obj = world, obj
        self.plan = None
        self.is_settled = False
        """Whether its last turn found nothing to do, and everything Ready."""
        self.payloads = []
        """The input and the outcome of each step, which Temporal would store."""
        super().__init__(world.sim, world.connection, world.rng)
        self._held = world.held

    def forget(self):
        self._version = self.world.rng.randrange(10**9)  # It makes the owner ID.
        super().forget()

    def signal(self, lost=False):
        self.is_settled = False
        super().signal(lost)

    def check_for_drift(self):
        self.is_settled = False
        super().check_for_drift()

    @property
    def is_idle(self):
        return not self._made_progress

    def is_outdated(self):
        return self._desired().digest != self._live.digest

    def report(self):
        """What status is made from."""
        state = self.state.model_copy(update={"published": {}})
        return derive.unpublished(state, self.plan).primary

    def condition(self, name="Ready"):
        return next(each for each in self.report().conditions if each.type == name)

    def has(self, reason, status=None):
        results = self.unfinished() if self.plan else ()
        return any(each.reason == reason and status in (None, each.status) for each in results)

    def watch(self):
        """What it would ask the sweep to check, if drift checks were on."""
        desired = self.state.desired.model_copy(update={"options": Options(resync_seconds=300)})
        state = self.state.model_copy(update={"desired": desired})
        return watch_of(state, self.engine.plan(state, self._now))

    def _desired(self):
        desired = self.world.objects.desired(self.obj, unverified=self.world.unverified)
        return desired.model_copy(update={"options": Options(resync_seconds=0), "gate": self.gate})

    async def _carry_out(self, step):
        if step.is_wait:
            # The parts of a load balancer all look busy while another workflow writes one.
            for key in [
                key for key in self._held if key.startswith(f"{step.call.ref.source.key}/")
            ]:
                self._end_operation(key)
        if step.signature is machine_calls.WRITE_CLOUD_CONFIG:
            kube = WorkerClient(self.world.secrets)
            try:
                outcome = await write_cloud_config(kube, self._azure, step.call)
            except FailureError as error:
                outcome = error.failure
        else:
            outcome = await super()._carry_out(step)
        self.payloads += [step.call, outcome]
        return outcome

    def _hold(self, ref):
        # It names no subscription, so a test's `clear_faults` leaves it.
        fault = {"path": f"^{ref.id}$", "hold": True}
        self._held[ref.key] = self.world.azure.control("POST", "faults", fault)["id"]

    def _end_operation(self, key):
        self.world.azure.control("DELETE", f"faults/{self._held.pop(key)}")

    def _follow(self, report):
        part = report and report.primary
        if not part:
            return False
        before = copy.deepcopy(self.obj)
        if self.obj["kind"] == "AzureCluster" and part.provisioned:
            self.world.objects.provision(part.self_managed.failure_domains or ())
        if provider_id := part.self_managed.provider_id:
            self.obj["spec"]["providerID"] = provider_id
        if self.obj != before:
            self.world.signal()
        return self.obj != before


class World:
    """Edit `objects`, and run. Each run first signals the workflows whose objects have changed."""

    driver_class = ObjectDriver

    def __init__(self, sim, seed=1, *, azure=None, namespace="team", **settings):
        self.sim, self.rng = sim, random.Random(seed)
        self.azure = azure or subscription_in(sim)
        self.objects = SelfManagedCluster(namespace, self.azure.id, **settings)
        self.secrets = MemoryNamespace(namespace)
        """Those that the workflows have written."""
        self.connection = None
        self.held = {}
        self.unverified = frozenset()
        self._drivers = {}

    async def read_secret(self, namespace, name):
        if name == name_of(self.objects.secret):
            value = self.objects.secret["stringData"]["clientSecret"]
            return {"data": {"clientSecret": base64.b64encode(value.encode()).decode()}}
        return next((each for each in self.objects if name_of(each) == name), None)

    def driver(self, obj=None):
        """The workflow of an object, by default the AzureCluster. It outlasts the object."""
        obj = obj or self.objects.azure_cluster
        key = obj["kind"], name_of(obj)
        if key not in self._drivers or self._drivers[key].obj is not obj:
            self._drivers[key] = self.driver_class(self, obj)
        return self._drivers[key]

    def drivers(self):
        """Those that are still running."""
        objects = self.objects
        each = map(self.driver, (objects.azure_cluster, *objects.machines, *objects.pools))
        return [driver for driver in each if not (driver.plan and driver.plan.released)]

    def signal(self):
        for driver in self.drivers():
            if driver.is_outdated():
                driver.signal()

    def add_machine(self, name, **settings):
        """Adds a machine whose bootstrap data is there."""
        machine = self.objects.add_machine(name, **settings)
        self.objects.bootstrap(machine)
        return machine

    def edit(self, obj=None, **spec):
        obj = obj or self.objects.azure_cluster
        obj["spec"] = merged(obj["spec"], spec)

    def annotate(self, obj=None, **annotations):
        """`deletion_policy="Orphan"` is the annotation aksflow.io/deletion-policy."""
        named = {f"aksflow.io/{k.replace('_', '-')}": v for k, v in annotations.items()}
        annotated(obj or self.objects.azure_cluster, named)

    def delete(self, *objects):
        """Deletes these objects or, by default, all."""
        for obj in objects or [driver.obj for driver in self.drivers()]:
            deleted(obj)

    def check_for_drift(self):
        for driver in self.drivers():
            driver.check_for_drift()

    async def sweep(self):
        """Makes every check. Returns the steps that it wakes, by the name of the object."""
        woken = {}

        async def wake(key, steps):
            woken[key.name] = list(steps)

        watches = [driver.watch() for driver in self.drivers()]
        passes = Passes(seconds=300, first=0, last=10**6)
        swept = await sweep(self.connection, WorkerClient(self.secrets), watches, passes, wake, 60)
        assert swept.read_one_by_one == 0, "A list differs from what a read shows"
        return woken

    async def run_until(self, reached, turns=_MAX_TURNS):
        self.signal()
        for _ in range(turns):
            if busy := [driver for driver in self.drivers() if not driver.is_settled]:
                await self._turn(self.rng.choice(busy))
            if reached():
                return
            if not busy:
                break
        lines = [
            f"{name_of(each.obj)}: {each.plan and each.unfinished()} after {each.trace[-12:]}"
            for each in self.drivers()
        ]
        pytest.fail("\n".join(["Never reached", *lines]))

    async def run_for(self, turns):
        count = iter(range(turns))
        await self.run_until(lambda: self._is_settled() or next(count, None) is None)

    async def settles(self):
        """Runs until every object is Ready or has been released."""
        await self.run_until(self._is_settled)
        self.end_operations()

    async def settles_with_no_write(self):
        writes = self.writes_from_now()
        await self.settles()
        assert writes() == []

    async def reaches(self, reason, obj=None, status=None):
        """Runs until the object has nothing to do and this reason. Returns its Ready condition."""
        driver = self.driver(obj)
        await self.run_until(lambda: driver.has(reason, status) and driver.is_idle)
        self.end_operations()
        return driver.condition()

    async def stalls(self, reason, obj=None):
        """Returns the message."""
        ready = await self.reaches(reason, obj, Status.STALLED)
        assert (ready.reason, self.driver(obj).condition("Stalled").status) == (reason, "True")
        return ready.message

    def end_operations(self):
        while self.held:
            self.azure.control("DELETE", f"faults/{self.held.popitem()[1]}")

    def writes_from_now(self):
        """Returns a function that lists them, as "PUT demo-vnet"."""
        before = len(self.azure.requests())
        return lambda: [
            f"{w.method} {w.path.rpartition('/')[2]}" for w in self.azure.writes(before)
        ]

    def resources(self):
        """Everything in the subscription, by its name in lower case."""
        return {key.rpartition("/")[2]: body for key, body in self.azure.resources().items()}

    def live(self, name):
        return self.resources()[name.lower()]

    def _is_settled(self):
        return all(driver.is_settled for driver in self.drivers())

    async def _turn(self, driver):
        driver.is_settled = await driver.run(turns=1)
        if driver.plan.released:
            for objects in (self.objects.machines, self.objects.pools):
                objects[:] = [each for each in objects if each is not driver.obj]
            self.signal()
