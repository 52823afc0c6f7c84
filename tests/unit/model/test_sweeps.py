"""When a sweep's checks are due, and which differences in a body count."""

import random
from collections import Counter
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from cluster_model.contract.desired import ClusterKey, Desired, Options, PrimaryPart
from cluster_model.contract.sweeps import Check, Passes
from cluster_model.nested import merged
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from k8s_bridge.controllers.sweeps import SweepSupervisor, is_overdue
from k8s_bridge.temporal.errors import TemporalError
from k8s_bridge.temporal.signal_state import SignalState

GROUP = Ref(kind=Kind.GROUP, subscription="s", group="g")
CLUSTER, VNET = GROUP.child(Kind.CLUSTER, "c"), GROUP.child(Kind.VNET, "n")
POOLS = [{"name": "a", "count": 1, "eTag": "1"}, {"name": "b", "count": 2, "eTag": "2"}]
SUBNET = {"name": "a", "etag": "1", "properties": {"addressPrefix": "10.0.0.0/24"}}
BODIES = {
    CLUSTER: {"id": CLUSTER.id, "eTag": "1", "properties": {"agentPoolProfiles": POOLS}},
    VNET: {"id": VNET.id, "etag": "1", "properties": {"subnets": [SUBNET]}},
}


def check(every):
    return Check(key="read", activity="observe", call={}, expected=(), every=every)


def is_due(uid, every, first, last=None):
    passes = Passes(seconds=300, first=first, last=last or first)
    return bool(passes.due(ClusterKey(namespace="n", name="c", uid=uid), [check(every)]))


@pytest.mark.parametrize("seed", range(20))
def test_a_check_is_due_once_in_its_period_and_a_missed_pass_is_made_up(seed):
    rng = random.Random(seed)
    uid, every, start = str(rng.random()), rng.choice([1, 12, 24, 288]), rng.randrange(1, 10**7)
    due = [number for number in range(start, start + every) if is_due(uid, every, number)]
    assert len(due) == 1
    last = start + rng.randrange(2 * every)
    assert is_due(uid, every, start, last) == (due[0] <= last)


def test_a_fleets_slow_checks_are_spread_over_the_passes():
    passes = Counter(n for uid in range(1200) for n in range(1, 13) if is_due(str(uid), 12, n))
    assert all(70 < passes[number] < 130 for number in range(1, 13)), passes


@pytest.mark.parametrize(
    ("timestamp", "after", "expected"),
    [
        (3000, None, (10, 10)),
        (3299, 9, (10, 10)),
        (3299, 10, (11, 11)),  # It has not begun yet.
        (4500, 10, (11, 15)),
    ],
)
def test_the_clock_numbers_the_passes(timestamp, after, expected):
    passes = Passes.at(datetime.fromtimestamp(timestamp, UTC), 300, after)
    assert (passes.first, passes.last) == expected


@pytest.mark.parametrize(
    ("seconds", "age", "overdue"),
    [(300, 300, False), (300, 460, False), (300, 470, True), (30, 70, False), (30, 110, True)],
)
def test_a_sweep_is_overdue_once_its_next_pass_should_have_ended(seconds, age, overdue):
    assert is_overdue(1000, seconds, 1000 + age) == overdue


def subnets(**properties):
    return {"properties": {"subnets": [merged(SUBNET, {"etag": "2", "properties": properties})]}}


@pytest.mark.parametrize(
    ("ref", "patch", "differs"),
    [
        (CLUSTER, {"id": CLUSTER.id.lower()}, False),
        (CLUSTER, {"systemData": {"lastModifiedAt": "now"}}, False),
        (CLUSTER, {"properties": {"agentPoolProfiles": POOLS[::-1]}}, False),
        (CLUSTER, {"eTag": "2"}, True),
        (CLUSTER, {"tags": {"a": "b"}}, True),
        (CLUSTER, {"properties": {"powerState": {"code": "Stopped"}}}, True),
        (CLUSTER, {"properties": {"agentPoolProfiles": POOLS[:1]}}, True),
        (CLUSTER, {"properties": {"agentPoolProfiles": [POOLS[0] | {"count": 3}, POOLS[1]]}}, True),
        (VNET, {"etag": "2"} | subnets(ipConfigurations=[{"id": "/a"}]), False),
        (VNET, subnets(addressPrefix="10.0.1.0/24"), True),
        (VNET, {"properties": {"subnets": []}}, True),
    ],
)
def test_only_a_change_that_somebody_made_differs(ref, patch, differs):
    before, after = BODIES[ref], merged(BODIES[ref], patch)
    assert (live.comparable(ref, before) != live.comparable(ref, after)) == differs


@pytest.mark.parametrize(
    ("own", "expected"),
    [(None, 450), (0, 0), (5, 30), (59, 30), (301, 300), (500, 450), (7200, 3600), (1e9, 604800)],
)
def test_a_clusters_own_interval_is_rounded_down(own, expected):
    spec = PrimaryPart(cluster_name="c", drift_check_seconds=own)
    desired = Desired(key=key("c"), primary=spec, options=Options(resync_seconds=450))
    assert desired.drift_check_seconds == expected


def key(name):
    return ClusterKey(namespace="team", name=name, uid=name)


class Workflows:
    """Temporal, with one workflow, `b`, that takes no signal."""

    def __init__(self):
        self.swept_at, self.woken = 0, []

    async def ensure_sweep(self, seconds):
        return self.swept_at

    async def has_workers(self, revision):
        return True

    async def start_sweep(self, seconds, replace):
        pass

    async def report_drift(self, key, drift):
        if key.name == "b":
            raise TemporalError("no response")
        self.woken.append(key.name)


def supervisor(workflows, unlisted=()):
    states = {name: SignalState(key(name), drift_check_seconds=300) for name in "abc"}
    fields = {"signal_states": states, "unlisted": set(map(key, unlisted))}
    return SweepSupervisor(SimpleNamespace(workflows=workflows, **fields))


async def test_with_no_sweep_every_cluster_is_woken_in_each_interval_though_one_signal_fails():
    workflows = Workflows()
    watching = supervisor(workflows)
    for now in range(1000, 1800, 15):
        await watching.run_once(now)
    assert workflows.woken == ["a", "c"] * 2


async def test_a_workflow_that_temporal_does_not_list_is_woken_in_each_interval():
    workflows = Workflows()
    watching = supervisor(workflows, unlisted="bc")
    for now in range(1000, 1800, 15):
        workflows.swept_at = now
        await watching.run_once(now)
    assert workflows.woken == ["c"] * 2
