"""A test environment in virtual time, with the interface of `tests.support.env.Env`.

The planner, the activities, the simulator and the bridge's status logic are real. Nothing runs in
the background: the clusters make progress only while the test waits for something.
"""

import bisect
import uuid

from cluster_model.frontends.objects import OperatorPolicy
from tests.support.base_env import BaseEnv
from tests.support.model.cluster import subscription_in
from tests.support.virtual.bridge import Bridge
from tests.support.virtual.objects import MemoryNamespace
from tests.support.virtual.workflow import Workflow

_MAX_PROBES = 300
_MAX_STEPS_BETWEEN_PROBES = 2000


class VirtualEnv(BaseEnv, MemoryNamespace):
    drift_interval = 30
    quiet_checks = 5

    def __init__(self, runtime):
        super().__init__(f"t{uuid.uuid4().hex[:6]}")
        self.azure = subscription_in(runtime.sim)
        self.subscription = self.azure.id
        self.policy = OperatorPolicy()
        """A test may replace it. Its `aso_namespace` can be a neighbour's."""
        self._runtime = runtime
        self._bridges, self._workflows = {}, {}
        runtime.envs[self.namespace] = self

    def neighbour(self):
        """Another namespace and subscription, whose clusters run whenever this one's do."""
        return type(self)(self._runtime)

    def assert_quiet(self, name="demo"):
        """Also asserts that the state causes no write after it has been stored and loaded, and
        that no check of a sweep would wake the workflow.
        """
        __tracebackhide__ = True
        super().assert_quiet(name)
        before = len(self.azure.requests())
        self._runtime.run(self._workflows[name].continue_as_new())
        self._workflows[name].check_for_drift()
        self.await_drift_checks(name, since=before)
        assert self.azure.writes(since=before) == [], f"{name} is not quiet after continue-as-new"
        assert self._runtime.run(self._workflows[name].sweep_everything()) == []

    def warnings(self):
        """The failures of steps, which the worker would log."""
        failures = (failure for each in self._workflows.values() for failure in each.failures)
        return [failure.model_dump() for failure in failures]

    def history(self, name="demo"):
        """What Temporal would store of the workflow's steps and state, as JSON."""
        workflow = self._workflows[name]
        return "".join(each.model_dump_json() for each in (*workflow.payloads, workflow.state))

    def azure_time(self, timestamp):
        """Converts a timestamp of the simulator to virtual seconds."""
        (workflow,) = self._workflows.values()
        return workflow.clock[bisect.bisect(workflow.clock, (timestamp,)) - 1][1]

    def describe(self):
        steps = [f"  {line}" for each in self._workflows.values() for line in each.trace[-15:]]
        return "\n".join([super().describe(), "Last steps:", *steps])

    def _attempts(self, timeout):
        for _ in range(_MAX_PROBES):
            for env in self._runtime.envs.values():
                self._runtime.run(env._run_until_waiting())
            yield

    async def _run_until_waiting(self):
        for item in (*self.all_stored("amcp"), *self.all_stored("asocp")):
            name = item["metadata"]["name"]
            self._bridges.setdefault(name, Bridge(self, name, self._runtime.envs))
        for name, bridge in self._bridges.items():
            for _ in range(_MAX_STEPS_BETWEEN_PROBES):
                if (workflow := self._reconcile(name, bridge)) is None:
                    break
                await workflow.step()
                if workflow.is_waiting:
                    self._reconcile(name, bridge)
                    break
            else:
                raise AssertionError(f"The workflow of {name} never waits\n{self.describe()}")

    def _reconcile(self, name, bridge):
        """Starts, signals or ends the cluster's workflow. Returns it, if it is running."""
        bridge.reconcile()
        if not bridge.scope().has_finalizer:
            self._workflows.pop(name, None)
        elif name in self._workflows:
            self._workflows[name].signal_if_changed()
        else:
            runtime = self._runtime
            self._workflows[name] = Workflow(
                runtime.sim, runtime.connection, self, bridge, self.azure
            )
        return self._workflows.get(name)
