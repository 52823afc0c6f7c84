"""The token buckets that Microsoft documents for ARM, AKS, Compute and Network."""

import math
from typing import Final, NamedTuple

from azure_sim.wire import ApiError, Call, aks_error, arm_error


class Limit(NamedTuple):
    burst: int
    per_second: float


LIMITS: Final = {
    "arm-reads": Limit(250, 25),
    "arm-writes": Limit(200, 10),
    "arm-deletes": Limit(200, 10),
    "arm-global-reads": Limit(3750, 375),
    "arm-global-writes": Limit(3000, 150),
    "arm-global-deletes": Limit(3000, 150),
    "aks-put-cluster": Limit(20, 1 / 60),
    "aks-put-pool": Limit(20, 1 / 60),
    "aks-get-cluster": Limit(60, 1),
    "aks-operations": Limit(200, 2),
    "aks-list-subscription": Limit(500, 1),
    "aks-list-group": Limit(60, 1),
    "aks-other": Limit(60, 1),
    "compute-list": Limit(1080, 6),
    "compute-scale-set": Limit(30, 10 / 60),
    "network-writes": Limit(1000, 1000 / 300),
    "network-reads": Limit(10_000, 10_000 / 300),
}


class Throttle:
    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._levels: dict[tuple[str, str, str], tuple[float, float]] = {}

    def consume(self, call: Call, bucket: str, scope: str = "") -> None:
        """Takes a token from the bucket for `scope` in the caller's subscription, or raises 429."""
        burst, per_second = LIMITS[bucket]
        rate = per_second * self._speed
        key = (bucket, call.subscription, scope.lower())
        level, since = self._levels.get(key, (burst, call.now))
        level = min(burst, level + max(0, call.now - since) * rate)
        call.buckets[bucket] = max(0, int(level - 1))
        if level < 1:
            raise _throttled(bucket, math.ceil((1 - level) / rate))
        self._levels[key] = (level - 1, call.now)


def _throttled(bucket: str, wait: int) -> ApiError:
    message = f"The request limit '{bucket}' was exceeded. Please try again after '{wait}' seconds."
    match bucket.partition("-")[0]:
        case "aks":
            error = aks_error(429, "Throttled", message)
        case "compute":
            details = [{"code": "TooManyRequests", "message": message}]
            error = arm_error(429, "OperationNotAllowed", message, details=details)
        case "network":
            error = arm_error(429, "RetryableError", message)
        case _:
            # ARM's own 429 was recorded without Retry-After.
            return arm_error(429, "SubscriptionRequestsThrottled", message)
    error.reply.headers["Retry-After"] = str(wait)
    return error
