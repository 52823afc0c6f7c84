"""Plans each cluster that the files touch, several at a time."""

from datetime import UTC, datetime

from aksflow import azure_access
from aksflow.inventory import cluster_name
from aksflow.preview.gating import Placement, policies_in
from aksflow.preview.objects.applied import Applied
from aksflow.preview.outcome import Preview
from aksflow.preview.steps import subject
from aksflow.preview.steps.concurrency import map_concurrently
from aksflow.preview.steps.runtime import DryRun, RunContext
from aksflow.preview.steps.self_managed.cluster import ClusterRun
from aksflow.selfmanaged.cluster import SelfManagedCluster
from cluster_model import names
from cluster_model.frontends.metadata import annotation, is_deleting, namespace_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.planning.aks.prediction import PredictedState
from cluster_model.resources import live
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json
from plumbing.errors import UserError

_NEVER_SHARED = (Kind.CLUSTER, Kind.LOAD_BALANCER, Kind.VIRTUAL_MACHINE, Kind.SCALE_SET)


async def dry_run(applied: Applied, timeout_seconds: float, *, destroy: bool) -> list[Preview]:
    async def read_secret(namespace: str, name: str) -> Json | None:
        return applied.inventory.get(("Secret", namespace, name))

    async def one(objects: ClusterObjects) -> Preview:
        placement = Placement.of(objects, applied.inventory, policies)
        reported = subject.last_reported(objects)
        context = RunContext(azure, applied.inventory, placement, timeout_seconds, reported)
        return await _plan(context, objects, applied, destroy=destroy)

    policies = policies_in(applied.inventory)
    async with azure_access.connect(read_secret) as azure:
        return await map_concurrently(one, applied.clusters())


async def _plan(
    context: RunContext, objects: ClusterObjects, applied: Applied, *, destroy: bool
) -> Preview:
    own, now = objects.control_plane, datetime.now(UTC)
    preview = Preview(namespace_of(own), cluster_name(objects))
    preview.policies = context.placement.describe(now)
    run: ClusterRun | DryRun
    predicted: PredictedState
    if isinstance(objects, SelfManagedCluster):
        preview.findings += subject.findings_of(objects, applied, destroy=destroy)
        run = ClusterRun(context, objects, applied, preview)
        predicted, is_deleted = run.predicted, is_deleting(own) or is_deleting(objects.cluster)
    else:
        desired, preview.findings = subject.desired_state(objects, applied, destroy=destroy)
        desired = context.placement.restrict(desired, now)
        counts = {key: s["replicas"] for key, s in context.reported.items() if "replicas" in s}
        predicted, is_deleted = PredictedState(desired, counts), is_deleting(own)
        ledger = annotation(own, names.LEDGER_ANNOTATION) or None
        run = DryRun(context, desired, ledger, predicted, preview)
    # A refused prune does not stop the apply that comes before it.
    if destroy and preview.is_blocked:
        return preview
    await run.run()
    if applied.offline and _has_an_owner(predicted):
        raise UserError(
            f"{applied.offline}\nCluster {preview.name} exists in Azure, so planning needs the "
            "record that Kubernetes keeps of it."
        )
    for ref in predicted.real if is_deleted else ():
        (preview.kept if predicted.exists(ref) else preview.removed).append(str(ref))
    return preview


def _has_an_owner(predicted: PredictedState) -> bool:
    real = predicted.real.items()
    return any(r.kind in _NEVER_SHARED and names.OWNER_TAG in live.tags(r, b) for r, b in real)
