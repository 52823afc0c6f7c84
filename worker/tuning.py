"""The worker's performance settings. `make bench` measures the effect of changing one.

Python's own memory settings are the same for every service, and are in `plumbing.heap`.
"""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from temporalio.worker import WorkerConfig
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from worker.settings import WorkerSettings

PURE_PACKAGES = ("cluster_model", "workflows")
"""These keep no state between workflow runs, so all runs can share one import of them."""


def workflow_runner() -> SandboxedWorkflowRunner:
    """Returns the workflow sandbox. Importing for each run would take ten times the memory."""
    restrictions = SandboxRestrictions.default.with_passthrough_modules(*PURE_PACKAGES)
    return SandboxedWorkflowRunner(restrictions=restrictions)


def tuned_config(settings: WorkerSettings) -> WorkerConfig:
    """Returns the worker's cache size, slots, threads and failover timeouts."""
    return WorkerConfig(
        max_cached_workflows=settings.cached_workflows,
        max_concurrent_activities=settings.activity_slots,
        # More tasks would only queue for the GIL, which Temporal reports as a deadlock.
        max_concurrent_workflow_tasks=8,
        # More threads would take GIL time away from the calls to Azure.
        workflow_task_executor=ThreadPoolExecutor(2, thread_name_prefix="workflow"),
        max_heartbeat_throttle_interval=timedelta(seconds=4),
        default_heartbeat_throttle_interval=timedelta(seconds=4),
        # How long a killed worker's workflows wait before another worker picks them up.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
    )
