"""Request budgets, 429s and shared reads."""

import asyncio
import uuid
from email.utils import formatdate

import pytest

from activities.arm.rate_limits import (
    DEFAULT_RETRY_AFTER,
    RATE_LIMITED,
    Limit,
    RateLimiter,
    Scope,
    scopes_of,
)
from activities.arm.singleflight import SingleFlight
from activities.errors import FailureError
from activities.responses import retry_after
from cluster_model.contract.failure import ErrorClass
from tests.activities.conftest import failure_of

AKS = "/subscriptions/s/providers/Microsoft.ContainerService"
GROUP = "/subscriptions/s/resourceGroups/g"
CLUSTER = f"{GROUP}/providers/Microsoft.ContainerService/managedClusters/c"
SCALE_SETS = f"{GROUP}/providers/Microsoft.Compute/virtualMachineScaleSets"
VNET = f"{GROUP}/providers/Microsoft.Network/virtualNetworks/v"


@pytest.mark.parametrize(
    ("method", "path", "limits"),
    [
        ("GET", GROUP, ["ARM reads"]),
        ("GET", CLUSTER, ["AKS cluster reads", "ARM reads"]),
        ("PUT", f"{CLUSTER}/agentPools/p", ["AKS writes", "ARM writes"]),
        ("DELETE", CLUSTER, ["other AKS calls", "ARM deletes"]),
        ("POST", f"{CLUSTER}/listClusterAdminCredential", ["other AKS calls", "ARM writes"]),
        ("GET", f"{AKS}/locations/l/kubernetesVersions", ["other AKS calls", "ARM reads"]),
        ("GET", f"{AKS}/locations/l/operations/1", ["AKS operation reads", "ARM reads"]),
        ("GET", f"{CLUSTER}/providers/Microsoft.KubernetesConfiguration/x/e", ["ARM reads"]),
        ("GET", SCALE_SETS, ["scale set lists", "ARM reads"]),
        ("GET", f"{SCALE_SETS}/s/virtualMachines", ["instance lists", "ARM reads"]),
        ("PUT", VNET, ["network writes", "ARM writes"]),
    ],
)
def test_what_a_call_draws_on(method, path, limits):
    assert [scope.limit.name for scope in scopes_of(method, path, "s", "l")] == limits


async def test_patient_calls_leave_a_reserve_and_the_rest_is_refused_with_a_time():
    rate_limiter, scopes = RateLimiter(max_wait=0), [Scope(Limit("test", 100, 0.001), "s")]

    async def drain(urgent):
        for taken in range(1000):
            try:
                await rate_limiter.acquire(scopes, urgent=urgent)
            except FailureError as error:
                return taken, error.failure
        raise AssertionError("the bucket never ran dry")

    patient, _ = await drain(urgent=False)
    urgent, failure = await drain(urgent=True)
    assert (patient, urgent) == (63, 27)
    assert (failure.code, failure.error_class, failure.refused) == (
        RATE_LIMITED,
        ErrorClass.TRANSIENT,
        True,
    )
    assert failure.retry_after == pytest.approx(2000, rel=0.05)


async def test_retry_after_holds_the_subscription_in_real_seconds(world):
    world.fault("GET", "", status=429, code="SubscriptionRequestsThrottled", retry_after=1, times=1)
    assert (await failure_of(world.read(world.cluster))).retry_after == 1
    await world.read(world.vnet)
    refused, after = world.requests()
    assert after["time"] - refused["time"] >= 1


async def test_a_long_retry_after_closes_only_its_own_scope(world):
    world.fault("GET", "", status=429, code="Throttled", retry_after=600, times=1)
    await failure_of(world.read(world.cluster))
    held = await failure_of(world.read(world.pool))
    assert held.code == RATE_LIMITED
    assert 500 < held.retry_after <= 600
    assert await world.read(world.vnet) is None

    world.fault("GET", "", status=429, code="SubscriptionRequestsThrottled", retry_after=600)
    await failure_of(world.read(world.vnet))
    assert (await failure_of(world.read(world.group))).code == RATE_LIMITED
    elsewhere = world.group.model_copy(update={"subscription": str(uuid.uuid4())})
    assert await world.read(elsewhere) is None
    assert len(world.requests()) == 3


async def test_a_429_without_retry_after_gets_a_default(world):
    world.fault("GET", "", status=429, code="SubscriptionRequestsThrottled")
    assert (await failure_of(world.read(world.group))).retry_after == DEFAULT_RETRY_AFTER


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("11", 11),
        ("", 0),
        ("soon", 0),
        ("-1", 0),
        ("9" * 30, 3600),
        (formatdate(0, usegmt=True), 0),
    ],
)
def test_retry_after_is_read_whatever_it_says(value, seconds):
    assert retry_after({"Retry-After": value}) == seconds


async def test_a_reader_never_joins_a_request_that_has_started():
    singleflight, started, release = SingleFlight(), asyncio.Event(), asyncio.Event()
    answers = iter(range(10))

    async def fetch():
        answer = next(answers)
        started.set()
        await release.wait()
        return answer

    def ask(within=0):
        return asyncio.ensure_future(singleflight.read("key", fetch, within))

    early = [ask(3600), ask(), ask()]
    await started.wait()
    late = [ask(), ask(3600)]
    early.pop().cancel()
    release.set()
    assert await asyncio.gather(*early, *late) == [0, 0, 1, 1]
