"""The wrapper that turns plain functions into activities."""

import asyncio
import dataclasses

import pytest
from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from activities.temporal import definitions
from cluster_model.contract import calls
from cluster_model.contract.failure import ERROR_TYPE


def named(harness, signature):
    everything = definitions(harness.azure, kube=None)
    return next(each for each in everything if each.__annotations__["call"] is signature.takes)


@pytest.mark.parametrize(("attempt", "refused"), [(1, True), (2, False)])
async def test_an_error_reaches_the_workflow_as_a_failure(harness, attempt, refused):
    harness.fault("PUT", "", status=403, code="RequestDisallowedByPolicy")
    call = calls.Submit(
        access=harness.access, ref=harness.group, verb=calls.Verb.PUT, expect="absent", body={}
    )
    environment = ActivityEnvironment()
    environment.info = dataclasses.replace(environment.info, attempt=attempt)
    with pytest.raises(ApplicationError) as caught:
        await environment.run(named(harness, calls.SUBMIT), call)
    assert (caught.value.type, caught.value.non_retryable) == (ERROR_TYPE, True)
    (failure,) = caught.value.details
    assert (failure.code, failure.refused) == ("RequestDisallowedByPolicy", refused)


async def test_a_wait_heartbeats_and_ends_when_the_worker_stops(harness, monkeypatch):
    monkeypatch.setattr("activities.temporal.HEARTBEAT_SECONDS", 0.05)
    harness.given_group()
    harness.fault("DELETE", "", hold=True)
    await harness.submit(harness.group, calls.Verb.DELETE)
    environment = ActivityEnvironment()
    environment.on_heartbeat = environment.worker_shutdown
    call = calls.Wait(access=harness.access, ref=harness.group)
    async with asyncio.timeout(30):
        assert not (await environment.run(named(harness, calls.WAIT), call)).ended
