"""Wires the cluster workflow and the Azure activities into one Temporal worker."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import structlog
from temporalio import workflow
from temporalio.client import Client
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.arm import connection
from activities.temporal import definitions
from plumbing import kube, temporal
from plumbing.service import STOP_SECONDS, Service, run_service
from plumbing.settings import load
from worker.settings import WorkerSettings
from workflows.cluster import ClusterWorkflow
from workflows.interface import revision_queue

# They keep no state between runs. Importing them anew for each would cost ten times the memory.
PURE_PACKAGES = ("cluster_model", "workflows")

log = structlog.get_logger()


def run() -> None:
    settings = load(WorkerSettings)
    run_service(settings, partial(serve, settings))


async def serve(settings: WorkerSettings, service: Service) -> None:
    async with (
        kube.connect() as cluster,
        connection.connect(settings, partial(cluster.get, kube.SECRETS)) as azure,
    ):
        client = await temporal.connect(settings)
        worker = build_worker(client, settings, azure, cluster)
        running = asyncio.create_task(worker.run())
        stopping = asyncio.create_task(service.stopping.wait())

        async def is_polling() -> bool:
            return worker.is_running

        service.add_check("worker", is_polling)
        service.add_check("temporal", client.service_client.check_health)
        service.add_check("kubernetes", partial(cluster.request, "GET", "/version"))
        log.info("Working", task_queue=worker.task_queue)
        try:
            await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
            if not running.done():
                await worker.shutdown()
            await running
        finally:
            stopping.cancel()


def workflow_runner() -> SandboxedWorkflowRunner:
    restrictions = SandboxRestrictions.default.with_passthrough_modules(*PURE_PACKAGES)
    return SandboxedWorkflowRunner(restrictions=restrictions)


def build_worker(
    client: Client, settings: WorkerSettings, azure: connection.Azure, cluster: kube.Kube
) -> Worker:
    return Worker(
        client,
        task_queue=revision_queue(settings.task_queue),
        build_id=temporal.build_id(),
        workflows=[ClusterWorkflow],
        activities=definitions(azure, cluster),
        workflow_runner=workflow_runner(),
        # A history that no longer replays fails, and the bridge starts the cluster's workflow anew.
        workflow_failure_exception_types=[workflow.NondeterminismError],
        max_cached_workflows=settings.cached_workflows,
        max_concurrent_activities=settings.activity_slots,
        # More would only queue for the one interpreter, and look like a deadlock to Temporal.
        max_concurrent_workflow_tasks=8,
        # Each further thread would take turns at the interpreter away from the calls to Azure.
        workflow_task_executor=ThreadPoolExecutor(2, thread_name_prefix="workflow"),
        max_heartbeat_throttle_interval=timedelta(seconds=4),
        default_heartbeat_throttle_interval=timedelta(seconds=4),
        # How long a killed worker's clusters wait before another takes them.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        graceful_shutdown_timeout=timedelta(seconds=STOP_SECONDS - 5),
    )
