"""Wires the workflows and the Azure activities into one Temporal worker."""

import math
from datetime import timedelta
from functools import partial

import structlog
from temporalio.client import Client
from temporalio.worker import Worker, WorkerConfig

from activities.arm import connection
from activities.temporal import definitions
from plumbing import kube, temporal
from plumbing.service import STOP_SECONDS, Service, run_service
from plumbing.settings import load
from plumbing.tasks import until_one_ends
from plumbing.temporal_runtime import MeteredRuntime
from worker import sweep
from worker.idle_runs import request_eviction
from worker.liveness import PollerCheck
from worker.nondeterminism import TerminatingRunner
from worker.settings import WorkerSettings
from worker.tuning import tuned_config
from workflows import self_managed
from workflows.cluster import ClusterWorkflow
from workflows.interface import revision_queue
from workflows.rollout import RolloutWorkflow
from workflows.sweep import SweepWorkflow

log = structlog.get_logger()


def run() -> None:
    settings = load(WorkerSettings)
    run_service(settings, partial(serve, settings))


async def serve(settings: WorkerSettings, service: Service) -> None:
    async with (
        kube.connect() as cluster,
        connection.connect(settings, partial(cluster.get, kube.SECRETS), cluster.get) as azure,
    ):
        await until_one_ends(service.stopping.wait(), _work(settings, service, azure, cluster))


async def _work(
    settings: WorkerSettings, service: Service, azure: connection.Azure, cluster: kube.Kube
) -> None:
    sdk = MeteredRuntime("worker")
    service.add_metrics(sdk.metrics)
    # With no limit: a pod that exited would be backing off by the time Temporal is up.
    client = await temporal.connect(settings, retry_for=math.inf, runtime=sdk.runtime)
    worker = build_worker(client, settings, azure, cluster)

    async def is_running() -> bool:
        return worker.is_running

    reach_temporal = partial(temporal.check_namespace, client)
    service.add_check("worker", is_running)
    service.add_check("poller", PollerCheck(sdk.metrics, reach_temporal), liveness=True)
    service.add_check("temporal", reach_temporal)
    service.add_check("kubernetes", partial(cluster.request, "GET", "/version"))
    log.info("Working", task_queue=worker.task_queue)
    await temporal.run_worker(worker)


def build_worker(
    client: Client, settings: WorkerSettings, azure: connection.Azure, cluster: kube.Kube
) -> Worker:
    config = WorkerConfig(
        client=client,
        task_queue=revision_queue(settings.task_queue),
        build_id=temporal.build_id(),
        workflows=[ClusterWorkflow, *self_managed.WORKFLOWS, RolloutWorkflow, SweepWorkflow],
        activities=[*definitions(azure, cluster), sweep.definition(azure, cluster)],
        graceful_shutdown_timeout=timedelta(seconds=STOP_SECONDS - 5),
    )

    def evict(run_id: str) -> None:
        request_eviction(worker, run_id)

    config |= tuned_config(settings, evict)
    config["workflow_runner"] = TerminatingRunner(config["workflow_runner"], client)
    worker = Worker(**config)
    return worker
