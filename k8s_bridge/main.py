"""Builds the bridge's components, starts them in order, and stops them together."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

import structlog
from prometheus_client import REGISTRY
from temporalio.worker import Worker

from cluster_model.names import MANAGED_BY_LABEL
from k8s_bridge import core, kinds
from k8s_bridge.activities.handlers import KubeActivities
from k8s_bridge.cluster import relations
from k8s_bridge.controllers.resync import WorkflowResync
from k8s_bridge.controllers.router import Router
from k8s_bridge.manager import Manager
from k8s_bridge.metrics import FleetCollector
from k8s_bridge.runtime.client import KubeClient
from k8s_bridge.runtime.informer import Informer
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.tasks import until_one_ends
from k8s_bridge.runtime.work_queue import WorkQueue
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.temporal.client import WorkflowClient
from plumbing import kube as kubernetes
from plumbing import temporal
from plumbing.kube import Kube, KubeError
from plumbing.service import Service, run_service
from plumbing.settings import load
from workflows.interface import bridge_queue, revision_queue

RECONCILERS = 32
ACTIVITY_SLOTS = 64
# Long enough that an ordinary start does not report Temporal as unreachable.
_CONNECT_GRACE_SECONDS = 5
_CONFIG_MAP_SELECTOR = f"{MANAGED_BY_LABEL}=aksflow"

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
    store, workflows = Store(relations.index_keys), WorkflowClient(settings)
    client = KubeClient(kube, store, resources)
    queue = WorkQueue(expected=(KubeError,))
    manager = Manager(settings, store, client, workflows, queue, found.standalone)
    router = Router(manager)
    informers = [
        Informer(
            kube, store, resource, scope, _CONFIG_MAP_SELECTOR if kind == kinds.CONFIG_MAP else None
        )
        for kind, resource in resources.items()
        for scope in (settings.scopes if resource.namespaced else [None])
    ]

    async def watching() -> bool:
        return all(informer.synced.is_set() and not informer.error for informer in informers)

    service.add_check("watches", watching)
    service.add_check("kubernetes", lambda: kube.request("GET", "/version"))
    service.add_check("temporal", workflows.healthy)
    collector = FleetCollector(store, manager.matches_filter)
    REGISTRY.register(collector)
    try:
        await until_one_ends(
            *(informer.run() for informer in informers),
            _reconcile(manager, router, informers),
            _run_activities(manager, router, informers),
            _follow_core(manager, router, kube),
        )
    finally:
        REGISTRY.unregister(collector)


async def _reconcile(manager: Manager, router: Router, informers: Sequence[Informer]) -> None:
    await _synced(informers)
    with suppress(TimeoutError):
        await asyncio.wait_for(manager.workflows.connected.wait(), _CONNECT_GRACE_SECONDS)
    manager.store.on_change = router.on_change
    manager.store.on_rewind = partial(_after_rewind, router, informers)
    router.enqueue_all()
    log.info("Watching", standalone=manager.standalone)
    await until_one_ends(
        manager.queue.run(router.reconcile, RECONCILERS), WorkflowResync(manager).run()
    )


def _after_rewind(router: Router, informers: Sequence[Informer]) -> None:
    log.warning("Kubernetes was restored to an earlier state; listing all objects again")
    for informer in informers:
        informer.relist()
    router.after_rewind()


async def _run_activities(manager: Manager, router: Router, informers: Sequence[Informer]) -> None:
    await manager.workflows.connect()
    await _synced(informers)
    if manager.signal_states:
        router.enqueue_all()  # They were reconciled before the options were known.
    worker = Worker(
        manager.workflows.client,
        task_queue=bridge_queue(revision_queue(manager.settings.task_queue)),
        build_id=temporal.build_id(),
        activities=KubeActivities(manager).all,
        max_concurrent_activities=ACTIVITY_SLOTS,
        graceful_shutdown_timeout=timedelta(seconds=5),
    )
    running = asyncio.create_task(worker.run())
    try:
        await asyncio.shield(running)
    finally:
        if not running.done():
            await worker.shutdown()
            await running


async def _follow_core(manager: Manager, router: Router, kube: Kube) -> None:
    """Leaves Clusters and MachinePools to core Cluster API whenever it is installed."""
    async for standalone in core.mode_changes(kube, manager.standalone):
        manager.standalone = standalone
        router.enqueue_all()


async def _synced(informers: Sequence[Informer]) -> None:
    for informer in informers:
        await informer.synced.wait()
