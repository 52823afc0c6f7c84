"""The worker's settings: Azure's, and how much work one process takes on."""

from pydantic import Field

from activities.settings import AzureSettings


class WorkerSettings(AzureSettings):
    cached_workflows: int = Field(
        2000,
        ge=2,
        description="Clusters kept in memory. Any beyond this are replayed when they wake.",
    )
    cached_idle_workflows: int = Field(
        150, ge=1, description="How many of those may be idle. The longest idle are dropped first."
    )
    sticky_seconds: float = Field(
        10,
        ge=1,
        allow_inf_nan=False,
        description="How long a workflow waits for the worker that has it in memory. After a kill, "
        "that is a delay. Under load, a shorter wait costs a replay.",
    )
    activity_slots: int = Field(
        5000, ge=1, description="Steps that may run at once. Each awaited operation uses one."
    )
