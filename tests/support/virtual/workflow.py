"""The driver as one cluster's workflow. Only this file overrides the driver's private methods."""

import random
import time
import uuid
from datetime import UTC, datetime, timedelta

from activities.aks.outputs import write_exports, write_kubeconfigs
from activities.errors import FailureError
from activities.sweep.fleet import sweep
from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.failure import Failure
from cluster_model.contract.sweeps import Passes
from cluster_model.engine.state import reducer
from cluster_model.engine.state.watch import watch_of
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.status import derive
from tests.support.azure import Subscription
from tests.support.model.base_driver import ACTIONS
from tests.support.model.driver import Driver
from tests.support.virtual.objects import WorkerClient

_IN_KUBERNETES = {calls.WRITE_KUBECONFIGS: write_kubeconfigs, calls.WRITE_EXPORTS: write_exports}
_LONGEST_IDLE = timedelta(minutes=1)
"""The most that the clock jumps at once, so that a test can act between distant timers."""
_LONG_AGO, _NEVER = datetime(2000, 1, 1, tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class Workflow(Driver):
    """Takes its desired state from a `Bridge`, and publishes its reports there.

    As in Azure, an operation is slower than any other step: it ends only once the workflow has
    nothing left to do but wait. So a write that does not wait for it is refused.
    """

    def __init__(self, sim, connection, store, bridge, subscription: Subscription):
        self._connection, self._store, self._bridge = connection, store, bridge
        self._subscription = subscription
        self._holds = {}
        """The ID of the fault that keeps each of this workflow's operations running."""
        self.is_waiting = False
        """Whether the last plan had nothing to do but wait. Status is current then."""
        self.failures = []
        self.payloads = []
        """The input and the outcome of each step, which Temporal would store."""
        self.clock = []
        """The real and the virtual time at the start of each step."""
        super().__init__(sim, connection, None, random.Random(1))
        self._swept_at = self._now
        self.state.fresh_owner += uuid.uuid4().hex[:12]
        annotations = bridge.scope().control_plane["metadata"].get("annotations", {})
        self._annotation = annotations.get(LEDGER_ANNOTATION)

    def signal_if_changed(self):
        if self._desired().digest != self.state.desired.digest:
            self.signal()

    async def step(self):
        """Runs one iteration of the loop. With nothing to do, jumps to the next timer."""
        is_idle = await self.run(turns=1)
        if self.plan.released:
            self._publish()
        elif is_idle:
            self._skip_to_timer()
        if not self.plan.checks:
            self._swept_at = self._now
        elif self._only_waits() and self._now >= self._next_pass():
            self._swept_at, swept_at = self._now, self._swept_at
            if steps := await self._sweep(self.state, since=swept_at):
                reducer.on_drift(self.state, steps)
                self.is_waiting = False

    async def sweep_everything(self):
        """Returns the steps for which a sweep would wake the workflow, if drift checks were on."""
        state = self.state.model_copy()
        spec = state.desired.primary.model_copy(update={"drift_check_seconds": 300})
        state.desired = state.desired.model_copy(update={"primary": spec})
        return await self._sweep(state, since=_LONG_AGO)

    async def _sweep(self, state, since):
        """Makes the checks that have come due. Returns the steps of those that differ."""
        watch, differing = watch_of(state, self.engine.plan(state, self._now)), []

        async def wake(key, steps):
            differing.extend(steps)

        if watch:
            passes = Passes.at(self._now, watch.seconds, Passes.at(since, watch.seconds).last)
            await sweep(self._connection, WorkerClient(self._store), [watch], passes, wake, 60)
        return differing

    def _next_pass(self):
        if not self.plan.checks:
            return _NEVER
        return self._swept_at + timedelta(seconds=self.state.desired.drift_check_seconds)

    def _wake_at(self):
        return min(self.plan.wake_at or _NEVER, self._next_pass())

    def _desired(self):
        return self._bridge.scope().desired

    def _publish(self):
        """Holds a report back while quick steps are running, as the workflow does."""
        self.is_waiting = self._only_waits() or self.plan.released
        if self.is_waiting and (report := derive.unpublished(self.state, self.plan)):
            derive.mark_published(self.state, report)
            self._bridge.publish(report.model_copy(update={"time": self._now}))
        return False

    async def _carry_out(self, step):
        self.clock.append((time.time(), self._now.timestamp()))
        if step.signature is calls.WAIT and not self._finish_operation(step.call.ref):
            return calls.Waited(ended=False)
        if step.signature in _IN_KUBERNETES:
            outcome = await self._write_objects(step)
        else:
            outcome = await super()._carry_out(step)
        if step.signature is bridge_calls.SAVE_LEDGER:
            saved = {LEDGER_ANNOTATION: self._annotation}
            self._store.annotate_control_plane(self.state.key.name, saved)
        elif step.signature is calls.SUBMIT:
            self._release_unused_holds()
        self.payloads += [step.call, outcome]
        if isinstance(outcome, Failure):
            self.failures.append(outcome)
        return outcome

    async def _write_objects(self, step):
        try:
            write = _IN_KUBERNETES[step.signature]
            return await write(WorkerClient(self._store), self._connection, step.call)
        except FailureError as error:
            return error.failure

    def _hold(self, ref):
        # It names no subscription, so a test's `clear_faults` leaves it.
        fault = {"path": f"^{ref.id}{ACTIONS}$", "hold": True, "times": 1}
        self._holds[self._subscription.control("POST", "faults", fault)["id"]] = ref.key

    def _release_unused_holds(self):
        """A write that was refused, or that the test itself holds, has not used its fault."""
        faults = self._subscription.control("GET", "faults")
        for fault_id in [each for each in self._holds if faults[each]["times"]]:
            self._release(fault_id)

    def _release(self, fault_id):
        del self._holds[fault_id]
        self._subscription.control("DELETE", f"faults/{fault_id}")

    def _finish_operation(self, ref):
        """Lets the operation on a resource end, if it is time. Returns whether it has ended."""
        if not self._only_waits():
            return False
        for fault_id in [each for each, key in self._holds.items() if _overlap(key, ref.key)]:
            self._release(fault_id)
        running = (each for each in self._subscription.operations() if each["end"] is None)
        if not any(each["resource"].lower() in _with_parents(ref) for each in running):
            return True
        self._skip_to_timer()
        return False

    def _skip_to_timer(self):
        latest = self._now + _LONGEST_IDLE
        self._now = max(self._now, min(self._wake_at(), latest))

    def _only_waits(self):
        return all(step.signature is calls.WAIT for step in self.state.running_steps())


def _overlap(one, other):
    return one == other or one.startswith(f"{other}/") or other.startswith(f"{one}/")


def _with_parents(ref):
    parts = ref.key.split("/")
    return {"/".join(parts[:length]) for length in range(len(parts) + 1)}
