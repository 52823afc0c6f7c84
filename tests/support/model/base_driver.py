"""Runs the engine as the workflow does, with no Temporal and no Kubernetes.

The real activities answer its steps, against the simulator. Time is virtual and a seed picks
what happens next: a step is carried out, a result arrives, or an operation in Azure ends. So
every order of events can come up, and the seed reproduces it.
"""

import base64
import copy
from datetime import UTC, datetime, timedelta

from activities.aks.cluster_operations import get_authority, get_newest_node_image
from activities.aks.nodes import find_nodes
from activities.aks.region import get_region_capabilities
from activities.aks.roles import grant_subnet
from activities.aks.subnet_users import list_subnet_users
from activities.errors import FailureError
from activities.machines.backends import find_backend
from activities.machines.bootstrap_data import hash_secret
from activities.machines.instances import list_instances
from activities.observe import observe
from activities.resources.groups import list_group
from activities.resources.identities import list_federated_credentials
from activities.resources.role_lookup import find_role
from activities.resources.submit import submit
from activities.resources.wait import wait
from activities.workload.drain import drain
from activities.workload.health import check_nodes
from cluster_model.contract import bridge_calls, calls, ledger, machine_calls, permits
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.engine.state import reducer
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.planning.engines import engine_for
from cluster_model.status import derive
from workflows.runtime.state_store import StateStore

_IN_AZURE = {
    calls.OBSERVE: observe,
    calls.SUBMIT: submit,
    calls.WAIT: wait,
    calls.GET_REGION_CAPABILITIES: get_region_capabilities,
    calls.FIND_NODES: find_nodes,
    calls.GET_NEWEST_NODE_IMAGE: get_newest_node_image,
    calls.GET_AUTHORITY: get_authority,
    calls.GRANT_SUBNET: grant_subnet,
    calls.FIND_ROLE: find_role,
    calls.CHECK_NODES: check_nodes,
    calls.DRAIN: drain,
    calls.LIST_GROUP: list_group,
    calls.LIST_SUBNET_USERS: list_subnet_users,
    calls.LIST_FEDERATED_CREDENTIALS: list_federated_credentials,
    machine_calls.FIND_BACKEND: find_backend,
    machine_calls.HASH_SECRET: hash_secret,
    machine_calls.LIST_INSTANCES: list_instances,
}
ACTIONS = "(/start|/stop|/upgradeNodeImageVersion|/rotateClusterCertificates)?"
_MAX_ITERATIONS = 1500
_TIME_LIMIT = timedelta(hours=2)


async def any_secret(namespace, name):
    keys = ("clientSecret", "AZURE_CLIENT_SECRET")
    return {"data": dict.fromkeys(keys, base64.b64encode(b"secret").decode())}


class BaseDriver:
    """One workflow of any kind. A subclass supplies its objects."""

    def __init__(self, sim, azure, rng):
        self._sim, self._azure, self._rng = sim, azure, rng
        self._now = datetime.now(UTC)
        self._version = 0
        self._annotation = None
        self._held = {}
        """The fault that keeps each operation running, by its resource."""
        self._published = []
        self._reported_stalls = {}
        self.stalled = []
        """The UID and the Stalled condition of each status that was written."""
        self.trace = []
        self.classes = []
        """The summary and class of each step that changes something, in order."""
        self.saves_are_refused = False
        self.gate = None
        """What change policies allow. Call `signal` after setting it."""
        self.forget()

    def forget(self):
        """As when Temporal's database is wiped: only Kubernetes and Azure remember."""
        self._results = {}
        key = self._desired().key
        self.engine = engine_for(key)
        self.state = ClusterState(key=key, fresh_owner=f"{ledger.owner_prefix(key)}{self._version}")
        self.trace.append("forget")
        self.signal()

    async def continue_as_new(self):
        """Finishes the writes and cancels the other steps. Returns the state before and after."""
        for step_key, running in list(self.state.running.items()):
            if running.step.is_write and step_key not in self._results:
                self._results[step_key] = await self._carry_out(running.step)
            self.engine.on_step_finished(
                self.state, running.step, self._results.pop(step_key, None), self._now
            )
        before = self.state
        self.state = StateStore(StateStore(before).pack()).state
        self.trace.append("continue as new")
        return before, self.state

    def has_result(self, step_key):
        """Whether a step has ended, and the workflow has yet to learn its result."""
        return step_key in self._results

    def backup(self):
        """A copy of the workflow's state, with the steps that are running and their results."""
        return copy.deepcopy((self.state, self._results))

    def restore(self, backup):
        """As when Temporal's database is restored, and the bridge has not noticed."""
        self.state, self._results = copy.deepcopy(backup)
        self._now += timedelta(minutes=5)
        self.trace.append("restore")

    def signal(self, lost=False):
        """Applies the manifest. If the signal is lost, only the objects change."""
        self._live = self._desired()
        if not lost:
            self.engine.on_desired_state(self.state, self._live)

    def check_for_drift(self):
        self.state.invalidate_bodies()

    async def run(self, turns=None):
        """Runs `turns` iterations at most, or until the plan is empty. Returns whether it is."""
        give_up = self._now + _TIME_LIMIT
        for _ in range(turns or _MAX_ITERATIONS):
            await self.engine.reconcile(self)
            if self.plan.released:
                return True
            if self._made_progress:
                continue
            if not self.plan.since and not self._will_retry():
                return True
            if not ((wake_at := self._wake_at()) and wake_at < give_up):
                break
            self._now = max(self._now, wake_at)
        return False

    def _wake_at(self):
        return self.plan.wake_at

    def now(self):
        return self._now

    async def execute(self, plan):
        self.plan, self._made_progress = plan, True
        for step in plan.steps:
            if step_class := self.engine.classify(step, self.state):
                self.classes.append((step.summary, step_class))
        if plan.released or self._publish():
            return []
        self._made_progress = bool(self.state.running)
        return await self._advance() if self.state.running else []

    async def run_until(self, reached):
        for _ in range(_MAX_ITERATIONS):
            await self.run(turns=1)
            if reached():
                return
        raise AssertionError("\n".join([f"Never reached: {self.unfinished()}", *self.trace[-30:]]))

    def rewind_objects(self):
        """The next signal's generations are lower than the last one's, as after an etcd restore."""
        self._version = 0

    def forge_ledger(self, ref, **fields):
        """As when an editor of the control plane changes an entry in the annotation."""
        stored = ledger.decode(self._annotation, self.state.key)
        entries = stored.entries | {ref.key: stored.entries[ref.key].model_copy(update=fields)}
        update = {"serial": stored.serial + 10, "entries": entries}
        self._annotation = ledger.encode(stored.model_copy(update=update))
        reducer.on_recheck(self.state, outputs_lost=False)

    def replan(self):
        """What the planner says now, without acting on it."""
        return self.engine.plan(self.state, self._now)

    def wait(self, **duration):
        self._now += timedelta(**duration)

    def events(self, reason):
        events = [*self._published, *self.state.events]
        return [event.message for event in events if event.reason == reason]

    def unfinished(self):
        results = [self.plan.overall, *self.plan.parts.values(), *self.plan.pools.values()]
        return [result for result in results if result and not result.is_done]

    def _will_retry(self):
        """Whether a retry is pending. No result shows a failed read while an older one exists."""
        retries = (backoff.retry_at for backoff in self.state.backoffs.values())
        return self.plan.wake_at and any(self._now < retry for retry in retries)

    async def _advance(self):
        self._now += timedelta(milliseconds=100)
        if self._held and self._rng.random() < 0.1:
            self._end_operation(self._rng.choice(list(self._held)))
        step = self._rng.choice(list(self.state.running.values())).step
        if step.key in self._results:
            return [(step, self._results.pop(step.key))]
        self._results[step.key] = outcome = await self._carry_out(step)
        self.trace.append(f"{step.summary}: {getattr(outcome, 'code', 'ok')}")
        return []

    async def _carry_out(self, step):
        call = step.call
        guarded = isinstance(call, calls.Guarded) and call.needs_permit
        if guarded and (refusal := permits.refusal(call.permit, self._now)):
            return refusal
        match step.signature:
            case bridge_calls.LOAD_LEDGER:
                return bridge_calls.LoadedLedger(
                    exists=True, annotation=self._annotation, stalls=self._reported_stalls
                )
            case bridge_calls.SAVE_LEDGER if self.saves_are_refused:
                return Failure(
                    error_class=ErrorClass.NEEDS_OPERATOR, code="WriteRefused", message="Denied"
                )
            case bridge_calls.SAVE_LEDGER:
                answer = self._answer(call.intent)
                if answer.ledger in (None, call.ledger):
                    self._annotation = ledger.encode(call.ledger)
                    return self._answer(call.intent, compare_ledger=False)
                return answer
            case bridge_calls.READ_INTENT:
                return self._answer(call)
            case calls.WRITE_KUBECONFIGS:
                return calls.Kubeconfigs(secrets=(f"{call.cluster_name}-kubeconfig",))
            case calls.WRITE_EXPORTS:
                return calls.Exported()
            case calls.SUBMIT if call.ref.key not in self._held:
                self._hold(call.ref)
            case calls.WAIT:
                ref = call.ref.key
                for key in [k for k in self._held if k.startswith(ref) or ref.startswith(k)]:
                    self._end_operation(key)
        try:
            return await _IN_AZURE[step.signature](self._azure, call)
        except FailureError as error:
            return error.failure

    def _answer(self, query, compare_ledger=True):
        """Answers an `IntentQuery` as the bridge does, from the objects as last applied."""
        stored = ledger.decode(self._annotation, query)
        differs = compare_ledger and ledger.fingerprint(stored) != query.ledger_digest
        outdated = query.reads_objects and self._live.digest != query.digest
        return bridge_calls.Intent(
            exists=True,
            read_at=self._now,
            desired=self._live if differs or outdated else None,
            ledger=stored if differs else None,
        )

    def _hold(self, ref):
        fault = {"path": f"^{ref.id}{ACTIONS}$", "hold": True}
        self._held[ref.key] = self._sim.call("POST", "/_sim/faults", fault).json["id"]

    def _end_operation(self, key):
        self._sim.call("DELETE", f"/_sim/faults/{self._held.pop(key)}")

    def _publish(self):
        """Writes status as the bridge does. Returns whether that changed an object."""
        if report := derive.unpublished(self.state, self.plan):
            self._published += report.events
            derive.mark_published(self.state, report)
            for uid, part in {report.key.uid: report.primary, **report.pools}.items():
                self._remember_stall(uid, part)
        return self._follow(report)

    def _remember_stall(self, uid, part):
        for condition in part.conditions if part else ():
            if condition.type == "Stalled":
                self.stalled.append((uid, condition))
                self._reported_stalls.pop(uid, None)
            if (condition.type, condition.status) == ("Stalled", "True"):
                self._reported_stalls[uid] = bridge_calls.ReportedStall(
                    digest=part.digest, reason=condition.reason, message=condition.message
                )

    def _desired(self):
        """Returns the desired state of the objects as they are now."""
        raise NotImplementedError

    def _follow(self, report):
        """Changes objects as the last plan asks. Returns whether any has changed."""
        raise NotImplementedError
