"""Bugs that were reported against CAPZ and involve Kubernetes. The others are scenario tests."""

import random
import time

import pytest

from tests.support.edits import CREATE_WRITES, ONE_POOL, written_types
from tests.support.marks import long_case


@pytest.mark.parametrize("seed", [1, long_case(2), long_case(3)])
def test_objects_may_arrive_in_any_order(env, seed):
    """No drift checks run, and a missing object is never polled for: only events can wake it."""
    manifest = env.manifest(pools=ONE_POOL)
    *first, last = random.Random(seed).sample(list(manifest), k=len(list(manifest)))
    for item in first:
        env.apply(item)
        time.sleep(0.2)  # The pause is the scenario: each object is seen by itself.
    assert env.azure.writes() == []

    env.apply(last)
    env.wait_ready(manifest)
    assert written_types(env) == CREATE_WRITES


@pytest.mark.long
def test_the_identity_and_its_secret_outlast_their_last_cluster(env):
    first = env.create(pools=ONE_POOL)
    reference = {"identityRef": first.control_plane["spec"]["identityRef"]}
    second = env.manifest("other", pools=ONE_POOL, control_plane=reference)
    second = second.without(second.identity, second.secret)
    env.apply(second)
    env.wait_ready(second)

    env.delete_all(first)  # The Secret and the identity go first.
    env.wait_all_gone(first.without(first.identity, first.secret))
    assert env.get("AzureClusterIdentity", "demo-identity") and env.secret("demo-secret")

    env.delete_all(second)
    env.wait_all_gone(first, second)
    assert env.azure.resources() == {}


def test_there_is_no_webhook_and_every_object_that_waits_says_why(env):
    hooks = "validatingwebhookconfigurations,mutatingwebhookconfigurations"
    assert env.kubectl("get", hooks, "-o", "name").stdout == ""

    manifest = env.manifest()
    env.apply(manifest.without(manifest.identity))

    waiting = [("cl", "demo"), ("amcp", "demo")]
    waiting += [(kind, f"demo-{pool}") for kind in ("mp", "ammp") for pool in manifest.pools]
    for kind, name in waiting:
        env.wait_for(
            lambda k=kind, n=name: "demo-identity" in (env.condition(k, n) or {})["message"]
        )
