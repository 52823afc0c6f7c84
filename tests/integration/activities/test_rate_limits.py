"""Rate limits, 429s and shared reads."""

import uuid

from activities.arm.rate_limits import (
    DEFAULT_RETRY_AFTER,
    RATE_LIMITED,
)
from tests.support.activities.fixtures import failure_of


async def test_retry_after_blocks_the_subscription_in_real_seconds(harness):
    harness.fault(
        "GET", "", status=429, code="SubscriptionRequestsThrottled", retry_after=1, times=1
    )
    assert (await failure_of(harness.read(harness.cluster))).retry_after == 1
    await harness.read(harness.vnet)
    throttled, after = harness.requests()
    assert after["time"] - throttled["time"] >= 1


async def test_a_long_retry_after_blocks_only_its_own_scope(harness):
    harness.fault("GET", "", status=429, code="Throttled", retry_after=600, times=1)
    await failure_of(harness.read(harness.cluster))
    limited = await failure_of(harness.read(harness.pool))
    assert limited.code == RATE_LIMITED
    assert 500 < limited.retry_after <= 600
    assert await harness.read(harness.vnet) is None

    harness.fault("GET", "", status=429, code="SubscriptionRequestsThrottled", retry_after=600)
    await failure_of(harness.read(harness.vnet))
    assert (await failure_of(harness.read(harness.group))).code == RATE_LIMITED
    elsewhere = harness.group.model_copy(update={"subscription": str(uuid.uuid4())})
    assert await harness.read(elsewhere) is None
    assert len(harness.requests()) == 3


async def test_a_429_without_retry_after_gets_a_default(harness):
    harness.fault("GET", "", status=429, code="SubscriptionRequestsThrottled")
    assert (await failure_of(harness.read(harness.group))).retry_after == DEFAULT_RETRY_AFTER
