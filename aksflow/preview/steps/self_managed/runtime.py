"""The dry run of one object of a self-managed cluster. It also stands in for core Cluster API."""

from dataclasses import replace

from activities.machines.instances import list_instances
from aksflow.preview.outcome import Finding, Planned, Preview
from aksflow.preview.steps import credentials
from aksflow.preview.steps.runtime import DryRun, RunContext
from aksflow.terminal import count
from cluster_model.arm import bodies
from cluster_model.contract import calls, machine_calls
from cluster_model.contract.desired import Desired
from cluster_model.contract.region import Region
from cluster_model.contract.self_managed import ObjectRef, PoolMachine, Scaling
from cluster_model.engine.loop import Outcome
from cluster_model.engine.steps import Action, Plan, Step
from cluster_model.planning.aks.prediction import UNKNOWN
from cluster_model.planning.selfmanaged import region
from cluster_model.planning.selfmanaged.prediction import PredictedMachines
from cluster_model.planning.selfmanaged.scale_set.rolling_update import fewest_ready
from cluster_model.resources import live, scale_sets
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Wire
from plumbing.errors import UserError

_MAX_ROUNDS = 100
_NODES = (Kind.VIRTUAL_MACHINE, Kind.INSTANCE)


class ObjectRun(DryRun):
    _predicted: PredictedMachines
    transient_reasons = ("WaitingForNodes",)

    def __init__(
        self,
        context: RunContext,
        desired: Desired,
        ledger: str | None,
        predicted: PredictedMachines,
        preview: Preview,
        adds: int = 1,
    ) -> None:
        """`adds` is the number of VMs by which a new machine, and those like it, grow the group."""
        # Core deletes the object of an instance once it has drained the Node.
        machines = (
            each.model_copy(update={"deleting": each.deleting or each.is_draining})
            for each in desired.machines
        )
        desired = desired.model_copy(update={"machines": tuple(machines)})
        super().__init__(context, desired, ledger, predicted, preview)
        self._adds = adds
        self._plan: Plan | None = None
        self._removed: set[str] = set()
        self._replaced: set[str] = set()
        """This and `_removed` have the instances whose Machines were deleted in this round."""

    async def execute(self, plan: Plan) -> list[Outcome]:
        self._plan = plan
        return await super().execute(plan)

    @property
    def _main(self) -> Ref:
        assert self._desired.primary.main is not None
        return self._desired.primary.main.ref

    @property
    def _scaling(self) -> Scaling | None:
        declared = self._desired.primary.self_managed
        return declared.scaling if declared and self._desired.primary.main else None

    async def _run_until_idle(self) -> Plan:
        for _ in range(_MAX_ROUNDS):
            steps, machines = len(self._preview.steps), self._desired.machines
            plan = await super()._run_until_idle()
            if plan.released or (scaling := self._scaling) is None:
                return plan
            self._follow_instances(scaling)
            if (steps, machines) == (len(self._preview.steps), self._desired.machines):
                return plan
            self.state = self._new_state()
        raise UserError(f"The plan for cluster {self._preview.name} does not come to an end.")

    def _follow_instances(self, scaling: Scaling) -> None:
        """Lets deleted Machines go, and gives each new instance a Machine whose Node is Ready."""
        self._predicted.remove_instances(self._main, self._removed)
        if self._replaced:
            self._predicted.finish_update(self._main, self._replaced, scaling.replicas)
        self._removed, self._replaced = set(), set()
        if (ids := self._predicted.instance_ids(self._main)) is not None:
            known = {each.instance_id: each for each in self._desired.machines if each.machine}
            machines = tuple(known.get(each) or self._new_machine(each) for each in ids)
            if set(machines) != set(self._desired.machines):
                self._desired = self._desired.model_copy(update={"machines": machines})

    def _new_machine(self, instance_id: str) -> PoolMachine:
        name = f"{self._desired.key.name}-{instance_id}"
        return PoolMachine(
            instance_id=instance_id,
            name=name,
            uid=name,
            created_at=self.now(),
            machine=ObjectRef(kind="Machine", name=name, uid=name),
            is_ready=True,
        )

    async def _result_of(self, step: Step) -> Wire:
        match call := step.call:
            case machine_calls.HashSecret():
                # A plan does not read bootstrap data. New data would replace no node.
                tags = live.tags(self._main, self.state.body(self._main))
                return machine_calls.SecretHash(value=tags.get(call.secret.hash_tag, ""))
            case calls.FindRole(principal_id=principal) if principal == UNKNOWN:
                return self._predicted.answer(call)
            case machine_calls.ListInstances() if self._predicted.needs_instances(call.scale_set):
                usable = credentials.with_usable_login(call, self._context.inventory)
                listing = list_instances(self._context.azure, usable)
                listed = await self._ask(usable, listing)
                self._predicted.learn_instances(call.scale_set, listed)
        result = await super()._result_of(step)
        if isinstance(result, Region) and self._adds > 1:
            self._check_quota(result)
        return result

    def _check_quota(self, offered: Region) -> None:
        """Checks the quota for all of a group's new machines. The planner checks it for one."""
        spec = self._desired.primary
        assert spec.main is not None
        body = bodies.for_creation(spec.main)
        demand = region.Demand(
            name=f"AzureMachine {self._desired.key.name}",
            size=live.prop(body, "hardwareProfile", "vmSize"),
            count=self._adds,
            is_spot=live.prop(body, "priority") == "Spot",
        )
        if problem := region.check(offered, spec.location, demand):
            self._add([Finding(problem.reason, problem.message, blocks=True)])

    def _planned(self, step: Step) -> Planned | None:
        if isinstance(step.call, machine_calls.DeleteMachines):
            return self._of_machines(step, step.call)
        planned = super()._planned(step)
        if not (planned and isinstance(step.call, calls.Submit)):
            return planned
        ref, nodes = step.call.ref, 0
        if step.action is Action.DELETE:
            nodes = 1 if ref.kind in _NODES else scale_sets.capacity(self.state.body(ref))
        return replace(planned, nodes="removes" if nodes else "", node_count=nodes)

    def _of_machines(self, step: Step, call: machine_calls.DeleteMachines) -> Planned | None:
        """The step that deletes Machines. A rolling update is one step, whatever its rounds."""
        machines, scaling = self._desired.machines, self._scaling
        assert scaling is not None and self._plan is not None
        chosen = {each.instance_id for each in machines if each.machine in call.machines}
        if not call.is_replacement:
            self._removed |= chosen
            planned = Planned("Remove", step.summary, self._main.id, 0, nodes="removes")
            return replace(planned, node_count=len(chosen))
        if self._replaced:
            return None
        instances = self._plan.self_managed.instances or ()
        outdated = (each.instance_id for each in instances if not each.is_current)
        marked = (each.instance_id for each in machines if each.is_marked)
        self._replaced = chosen.union(outdated, marked) - self._removed
        summary = (
            f"Replace {count(len(self._replaced), 'instance')} of {self._main}, with up to "
            f"{scaling.max_surge} extra and {scaling.replicas - fewest_ready(scaling)} unavailable"
        )
        planned = Planned("Replace", summary, self._main.id, 0, nodes="replaces")
        return replace(planned, node_count=len(self._replaced))
