"""Builds the bridge's components, starts them in order, and stops them together."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

import structlog
from prometheus_client import REGISTRY
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from cluster_model.api.kinds import MACHINE
from k8s_bridge import core, kinds
from k8s_bridge.activities.handlers import KubeActivities
from k8s_bridge.cluster import relations
from k8s_bridge.controllers.resync import WorkflowResync
from k8s_bridge.controllers.router import Router
from k8s_bridge.controllers.sweeps import SweepSupervisor
from k8s_bridge.manager import Manager
from k8s_bridge.metrics import FleetCollector
from k8s_bridge.own_kinds import OwnKindsWatcher
from k8s_bridge.rollouts.activity import RolloutActivity
from k8s_bridge.rollouts.controller import RolloutController
from k8s_bridge.runtime.client import KubeClient
from k8s_bridge.runtime.informer import Informer
from k8s_bridge.runtime.optional import OptionalKinds
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import WorkQueue
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.temporal.client import WorkflowClient
from plumbing import kube as kubernetes
from plumbing import temporal
from plumbing.kube import Kube, KubeError, Resource
from plumbing.service import Service, run_service
from plumbing.settings import load
from plumbing.tasks import until_one_ends, wait_at_most
from plumbing.temporal_runtime import MeteredRuntime
from workflows.interface import bridge_queue, revision_queue, rollout_queue

RECONCILERS = 32
ACTIVITY_SLOTS = 64
ROLLOUT_SLOTS = 1000
# Long enough that an ordinary start does not report Temporal as unreachable.
_CONNECT_GRACE_SECONDS = 5

Sources = Sequence[Informer | OptionalKinds | OwnKindsWatcher]

log = structlog.get_logger()


def run() -> None:
    settings = load(BridgeSettings)
    run_service(settings, lambda service: serve(settings, service))


async def serve(settings: BridgeSettings, service: Service) -> None:
    async with kubernetes.connect() as kube:
        await until_one_ends(service.stopping.wait(), _bridge(settings, service, kube))


async def _bridge(settings: BridgeSettings, service: Service, kube: Kube) -> None:
    found = await core.detect(kube)
    resources = kinds.resources(found.version)
    sdk = MeteredRuntime("bridge")
    service.add_metrics(sdk.metrics)
    store, workflows = Store(relations.index_keys), WorkflowClient(settings, sdk.runtime)
    machines = kinds.resource(MACHINE, found.version)
    optional_resources = (
        kinds.OWN_RESOURCES | kinds.SELF_MANAGED_RESOURCES | {machines.kind: machines}
    )
    client = KubeClient(kube, store, resources | optional_resources)
    queue = WorkQueue(expected=(KubeError,))
    manager = Manager(settings, store, client, workflows, queue, found.standalone)
    router = Router(manager)
    optional = [
        OptionalKinds(kube, store, group, settings.scopes) for group in kinds.optional_groups()
    ]
    optional += _self_managed_kinds(manager, kube, machines)
    informers = [
        Informer(kube, store, resource, scope)
        for kind, resource in resources.items()
        if kind not in store.unwatched
        for scope in (settings.scopes if resource.namespaced else [None])
    ]

    own_kinds, rollouts = OwnKindsWatcher(manager, kube), RolloutController(manager)
    sources: Sources = [*informers, *optional, own_kinds]

    async def watching() -> bool:
        watches: list[Informer | OptionalKinds] = [*informers, *optional]
        return all(watch.synced.is_set() and not watch.error for watch in watches)

    service.add_check("watches", watching)
    service.add_check("kubernetes", lambda: kube.request("GET", "/version"))
    service.add_check("temporal", workflows.healthy)
    collector = FleetCollector(store, manager.matches_filter)
    REGISTRY.register(collector)
    try:
        await until_one_ends(
            *(informer.run() for informer in informers),
            *(group.run(after=informers) for group in optional),
            own_kinds.run(),
            _reconcile(manager, router, rollouts, sources),
            _run_activities(manager, router, rollouts, sources),
            _follow_core(manager, router, kube),
        )
    finally:
        REGISTRY.unregister(collector)


def _self_managed_kinds(manager: Manager, kube: Kube, machines: Resource) -> list[OptionalKinds]:
    async def has_core() -> bool:
        return not manager.standalone

    watch = partial(OptionalKinds, kube, manager.store, scopes=manager.settings.scopes)
    resources = list(kinds.SELF_MANAGED_RESOURCES.values())
    return [
        watch(resources, only_if=partial(core.owns_self_managed, kube)),
        watch([machines], only_if=has_core),
    ]


async def _reconcile(
    manager: Manager, router: Router, rollouts: RolloutController, sources: Sources
) -> None:
    await _synced(sources)
    await wait_at_most(manager.workflows.connected, _CONNECT_GRACE_SECONDS)
    manager.store.on_change = router.on_change
    manager.store.on_restore = partial(_after_restore, router, sources)
    manager.store.on_kinds_changed = router.enqueue_all
    router.enqueue_all()
    log.info("Watching", standalone=manager.standalone)
    await until_one_ends(
        manager.queue.run(router.reconcile, RECONCILERS),
        WorkflowResync(manager).run(),
        SweepSupervisor(manager).run(),
        rollouts.run(),
    )


def _after_restore(router: Router, sources: Sources) -> None:
    log.warning("Kubernetes was restored to an earlier state; listing all objects again")
    for source in sources:
        source.relist()
    router.after_restore()


async def _run_activities(
    manager: Manager, router: Router, rollouts: RolloutController, sources: Sources
) -> None:
    await manager.workflows.connect()
    await _synced(sources)
    if manager.signal_states:
        router.enqueue_all()  # They were reconciled before the options were known.
    queue = revision_queue(manager.settings.task_queue)
    worker = partial(Worker, manager.workflows.client, build_id=temporal.build_id())
    for_clusters = worker(
        task_queue=bridge_queue(queue),
        activities=KubeActivities(manager).all,
        max_concurrent_activities=ACTIVITY_SLOTS,
        graceful_shutdown_timeout=timedelta(seconds=5),
    )
    for_rollouts = worker(
        task_queue=rollout_queue(queue),
        activities=[RolloutActivity(manager, rollouts).advance],
        max_concurrent_activities=ROLLOUT_SLOTS,
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
    )
    await until_one_ends(temporal.run_worker(for_clusters), temporal.run_worker(for_rollouts))


async def _follow_core(manager: Manager, router: Router, kube: Kube) -> None:
    """Leaves Clusters and MachinePools to core Cluster API whenever it is installed."""
    async for standalone in core.mode_changes(kube, manager.standalone):
        manager.standalone = standalone
        router.enqueue_all()


async def _synced(sources: Sources) -> None:
    for source in sources:
        await source.synced.wait()
