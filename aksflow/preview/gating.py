"""Which change policies select a cluster, and what each would make its gated steps wait for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from aksflow.inventory import Inventory, cluster_name
from aksflow.preview.outcome import SelectingPolicy, Wait
from aksflow.terminal import listed
from cluster_model.api import kinds
from cluster_model.api.change_policy import Stage, duration
from cluster_model.contract.desired import Desired
from cluster_model.contract.gates import Gate, HoldReason
from cluster_model.engine import admission
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Step
from cluster_model.frontends.metadata import is_deleting, namespace_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.nested import merged
from cluster_model.planning.engines import engine_for
from cluster_model.rollout import gates, whole_cluster, windows
from cluster_model.rollout.policy import Labels, Policy
from k8s_bridge.kinds import cluster_key

_NAME_LABEL = "kubernetes.io/metadata.name"


@dataclass(frozen=True)
class Placement:
    """One cluster's place in the policies."""

    title: str
    labels: Labels
    policies: Sequence[Policy]

    @classmethod
    def of(
        cls, objects: ClusterObjects, inventory: Inventory, policies: Sequence[Policy]
    ) -> "Placement":
        name = namespace_of(objects.control_plane)
        # The API server adds this label, so it is known even of a namespace that is new or hidden.
        own = {"metadata": {"labels": {_NAME_LABEL: name}}}
        namespace = merged(inventory.get(("Namespace", "", name)) or {}, own)
        labels = Labels.of(objects.cluster, namespace)
        return cls(f"{name}/{cluster_name(objects)}", labels, policies)

    @property
    def stages(self) -> list[tuple[Policy, Stage]]:
        return [(p, stage) for p in self.policies if (stage := p.stage_of(self.labels))]

    def restrict(self, desired: Desired, now: datetime) -> Desired:
        """Adds the gate, as the bridge would."""
        found = gates.restrictions(gates.Policies(self.policies), desired.key, self.labels, now)
        return gates.restricted(desired, found) if found else desired

    def restrict_part(self, desired: Desired, objects: Objects, now: datetime) -> Desired:
        """Adds the gate of a self-managed cluster to the desired state of one of its objects."""
        key = cluster_key(objects.azure_cluster or objects.own)
        found = gates.restrictions(gates.Policies(self.policies), key, self.labels, now)
        return whole_cluster.restricted(desired, objects, found) if found else desired

    def describe(self, now: datetime) -> list[SelectingPolicy]:
        return [
            SelectingPolicy(
                p.name, stage.name, tuple(p.spec.gate), tuple(self._waits(p, stage, now))
            )
            for p, stage in self.stages
        ]

    def holding(
        self, step: Step, state: ClusterState, gate: Gate | None, now: datetime
    ) -> tuple[str, ...]:
        """The names of the policies that have yet to admit the step."""
        assert state.desired is not None
        if gate is None:
            return ()
        work = engine_for(state.key).work.of_step(PlanBuilder(state, state.desired, now), step)
        gated = filter(None, (admission.check(gate, each) for each in work))
        classes = {each.step_class for each in gated if each.held}
        return tuple(policy.name for policy, _ in self.stages if policy.classes & classes)

    def _waits(self, policy: Policy, stage: Stage, now: datetime) -> Iterator[Wait]:
        """What a held step waits for, in the order in which a rollout checks it."""
        if policy.error:
            yield Wait(HoldReason.HALTED, f"the policy to be made valid ({policy.error})")
            return
        if self.title in policy.skipped:
            yield Wait(HoldReason.STAGE, "the policy to stop skipping this cluster")
        failed = {each.title for each in policy.admissions.values() if each.state == "Failed"}
        if others := sorted(failed - {self.title}):
            yield Wait(HoldReason.HALTED, f"{listed(others)} to recover or be skipped")
        if policy.settle:
            yield Wait(HoldReason.STAGE, f"{policy.spec.settle} with no new change")
        for earlier in policy.spec.stages[: policy.spec.stages.index(stage)]:
            soak = f" and its soak of {earlier.soak}" if duration(earlier.soak) else ""
            yield Wait(HoldReason.STAGE, f"stage {earlier.name}{soak}")
        if stage.approval == "Required":
            yield Wait(HoldReason.APPROVAL, "an approval")
        if edge := windows.next_change(stage.windows, now):
            is_open = windows.is_open(stage.windows, now)
            state = "one is open now" if is_open else f"the next opens at {edge:%FT%TZ}"
            yield Wait(HoldReason.WINDOW, f"a window ({state})")
        yield Wait(HoldReason.SLOT, f"a slot ({stage.maxConcurrent} at a time)")


def policies_in(inventory: Inventory) -> list[Policy]:
    """The change policies that the plan does not delete."""
    return [
        Policy.of(obj) for obj in inventory.of_kind(kinds.CHANGE_POLICY) if not is_deleting(obj)
    ]
