"""The activities' metrics. No label names a cluster, to keep cardinality bounded."""

from prometheus_client import Counter, Histogram

ARM_REQUESTS = Counter(
    "aksflow_arm_requests", "Requests to ARM. Status 0 is a lost reply.", ["method", "status"]
)
ARM_THROTTLED = Counter("aksflow_arm_throttled", "429 replies, by rate limit.", ["limit"])
RATE_LIMIT_WAIT = Counter(
    "aksflow_arm_budget_wait_seconds",
    "Time that calls waited for a rate limit.",
    ["limit"],
)
STEP_DURATION = Histogram(
    "aksflow_step_duration_seconds",
    "How long activities took. The outcome is ok, cancelled or the error class.",
    ["step", "outcome"],
    buckets=(0.05, 0.25, 1, 2.5, 10, 30, 60, 120, 300, 600),
)
