"""Plans a self-managed cluster: one dry run for each of its objects, in the order of their work."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from aksflow.inventory import cluster_name, key_of
from aksflow.preview.objects.applied import Applied
from aksflow.preview.objects.deletions import terminating
from aksflow.preview.outcome import Finding, Planned, Preview
from aksflow.preview.steps import credentials, subject
from aksflow.preview.steps.concurrency import map_concurrently
from aksflow.preview.steps.runtime import RunContext
from aksflow.preview.steps.self_managed import machine_groups
from aksflow.preview.steps.self_managed.runtime import ObjectRun
from aksflow.selfmanaged.cluster import SelfManagedCluster, control_plane_key
from aksflow.selfmanaged.groups import MachineGroup, Member
from cluster_model import names
from cluster_model.contract.desired import Desired
from cluster_model.engine.steps import Plan
from cluster_model.frontends.metadata import annotation, is_deleting, is_paused, text, title
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.frontends.selfmanaged.assembly import assemble
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.nested import dig, merged
from cluster_model.planning.selfmanaged.prediction import PredictedMachines
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.types import TYPES
from cluster_model.wire import Json


class ClusterRun:
    """Plans one self-managed cluster. Its objects share one predicted state of Azure."""

    def __init__(
        self, context: RunContext, cluster: SelfManagedCluster, applied: Applied, preview: Preview
    ) -> None:
        self._context, self._applied, self._preview = context, applied, preview
        self._policy = credentials.policy_for(cluster)
        self._cluster = credentials.without_unusable_identity(cluster, applied)
        desired = self._desired(self._cluster.for_assembly(self._cluster.control_plane))
        credentials.require_subscription(cluster, applied, desired)
        self.predicted = PredictedMachines(desired)

    async def run(self) -> None:
        if is_deleting(self._cluster.cluster):
            await self._tear_down()
        elif await self._infrastructure():
            for group in self._cluster.groups:
                await self._group(group)
            await self._machines(self._cluster.ungrouped)
            for pool in self._cluster.pool_objects:
                await self._object(pool.own, pool.owner)
        self._preview.findings = list(dict.fromkeys(self._preview.findings))

    async def _tear_down(self) -> None:
        """Plans a deletion in core's order: the workers, the control plane, the AzureCluster."""
        cluster = self._cluster
        for pool in cluster.pool_objects:
            await self._object(terminating(pool.own), pool.owner)
        first = [m for group in cluster.groups if group.is_control_plane for m in group.members]
        for member in sorted(cluster.machines, key=first.__contains__):
            await self._object(terminating(member.own), member.owner)
        await self._object(terminating(cluster.control_plane))

    async def _infrastructure(self) -> bool:
        """Plans the AzureCluster, and returns whether its machines and pools can be planned."""
        cluster, own = self._cluster, self._cluster.control_plane
        users = list(filter(grouping.has_finalizer, cluster.provider_objects[1:]))
        objects = replace(cluster.for_assembly(own), users=users)
        plan, preview = await self._run(objects)
        self._add_to_preview(preview)
        if plan.provisioned:
            zones = plan.self_managed.failure_domains
            status = {"ready": True} | ({} if zones is None else {"failureDomains": zones})
            self._cluster = replace(cluster, control_plane=merged(own, {"status": status}))
        kind = text(cluster.cluster, "spec", "controlPlaneRef", "kind")
        if kind and control_plane_key(cluster.cluster) is None:
            self._note("Unchecked", f"The machines that a {kind} adds or replaces are not shown.")
        is_there = dig(self._cluster.control_plane, "status", "ready") or not preview.is_blocked
        has_problems = self._desired(objects).primary.problems
        return bool(is_there) and not has_problems and not is_deleting(own)

    async def _group(self, group: MachineGroup) -> None:
        obj = group.object
        change = machine_groups.of(group, self._applied.before.get(key_of(obj)))
        if note := machine_groups.describe(group, change):
            if is_paused(obj) or dig(obj, "spec", "paused"):
                note += " It is paused, so those steps are not shown."
                change = machine_groups.GroupChange()
            self._note("ClusterAPI", note)
        leaving = [*change.replaced, *change.removed]
        await self._machines(each for each in group.members if each not in leaving)
        if change.created and (group.template is None or is_deleting(group.template)):
            message = f"{title(obj)} needs its AzureMachineTemplate, which is missing or deleted."
            self._preview.findings.append(Finding("TemplateNotFound", message, blocks=True))
        elif change.created and not await self._add_machines(group, change.created, change.added):
            leaving = list(change.removed)  # No machine is deleted for one that cannot come.
        for member in leaving:
            _, preview = await self._run(self._objects(terminating(member.own), member.owner))
            if member in change.replaced:
                preview.steps = [replace(s, nodes=s.nodes and "replaces") for s in preview.steps]
            self._add_to_preview(preview)

    async def _add_machines(self, group: MachineGroup, created: int, added: int) -> bool:
        """Plans one new machine, and repeats its steps for the rest. False if it is blocked."""
        objects = self._objects(*group.next_member(cluster_name(self._cluster)))
        if vm := self._desired(objects).primary.main:
            self.predicted.count_as(vm.ref, added)
        _, preview = await self._run(objects, added)
        preview.steps = [_repeated(step, created) for step in preview.steps]
        self._add_to_preview(preview)
        return not preview.is_blocked

    async def _machines(self, members: Iterable[Member]) -> None:
        """Plans these machines. Those that exist and stay are independent, so run concurrently."""
        staying = []
        for member in members:
            if member.is_deleting or not text(member.own, "spec", "providerID"):
                await self._object(*member)
            else:
                staying.append(member)
        for _, preview in await map_concurrently(self._run, (self._objects(*m) for m in staying)):
            self._add_to_preview(preview)

    async def _object(self, own: Json, owner: Json | None = None) -> None:
        self._add_to_preview((await self._run(self._objects(own, owner)))[1])

    def _objects(self, own: Json, owner: Json | None) -> Objects:
        objects = self._cluster.for_assembly(terminating(own) if is_deleting(owner) else own, owner)
        return _with_bootstrap_data(objects)

    def _desired(self, objects: Objects) -> Desired:
        desired = subject.for_dry_run(assemble(objects, self._policy))
        return self._context.placement.restrict_part(desired, objects, datetime.now(UTC))

    async def _run(self, objects: Objects, adds: int = 1) -> tuple[Plan, Preview]:
        preview = Preview(self._preview.namespace, self._preview.name)
        ledger = annotation(objects.own, names.LEDGER_ANNOTATION) or None
        desired = self._desired(objects)
        run = ObjectRun(self._context, desired, ledger, self.predicted, preview, adds)
        return await run.run(), preview

    def _add_to_preview(self, preview: Preview) -> None:
        """Adds one object's plan, without times: booting and draining nodes take most of them."""
        untimed = (replace(s, starts_after_seconds=0, typical_seconds=None) for s in preview.steps)
        self._preview.steps += untimed
        self._preview.findings += preview.findings

    def _note(self, reason: str, message: str) -> None:
        self._preview.findings.append(Finding(reason, message))


def _with_bootstrap_data(objects: Objects) -> Objects:
    """The objects as they are once the bootstrap provider has written its Secret."""
    if (owner := objects.owner) is None:
        return objects
    key = grouping.bootstrap_key(owner)
    name = key.name if key else text(owner, "metadata", "name")
    spec: Json = {"spec": {"bootstrap": {"dataSecretName": name}}}
    patch = {"spec": {"template": spec}} if owner["kind"] == "MachinePool" else spec
    secret = {"kind": "Secret", "metadata": {"name": name}}
    return replace(objects, owner=merged(owner, patch), bootstrap_secret=secret)


def _repeated(step: Planned, times: int) -> Planned:
    """The step for `times` machines. They share an availability set, so its step is taken once."""
    is_shared = TYPES[Kind.AVAILABILITY_SET].path.format("") in step.resource
    return step if is_shared else replace(step, times=times)
