"""Fleets at a hundred times Azure's speed, where only aksflow's CPU time limits them."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks import arm_log, histories, load
from benchmarks.harness import DRIFT_CHECK_SECONDS, SERVICES, Harness, running
from benchmarks.load import Cluster
from benchmarks.options import Options
from benchmarks.results import Converged, Fleet, Restart

_SPEED = 100
_SUBSCRIPTIONS = 10
_TIMEOUT_SECONDS = 60
_TIMEOUT_PER_CLUSTER = 1
_SECONDS_BETWEEN_EDITS = 5
_QUIET_SECONDS = 3
# The clusters turned Ready over many minutes, so their drift checks come at an even rate.
_IDLE_SECONDS = 200
_SAMPLES = 30


async def burst(options: Options) -> None:
    async with _warm(options, "burst") as (harness, bystander):
        edits: list[float] = []
        creating = asyncio.create_task(_create(harness, options.count(200)))
        try:
            while not (await asyncio.wait([creating], timeout=_SECONDS_BETWEEN_EDITS))[0]:
                edits.append(round((await load.edit(harness, bystander, "apps")).to_write, 3))
        finally:
            creating.cancel()
        options.record("burst", creating.result().model_copy(update={"edit_to_write": edits}))


async def hundred(options: Options) -> None:
    async with _warm(options, "hundred") as (harness, _):
        options.record("hundred", await _create(harness, options.count(100)))


async def thousand(options: Options) -> None:
    async with _warm(options, "thousand") as (harness, bystander):
        fleet = await _create(harness, options.count(1000))
        options.record("thousand", fleet)
        seconds = max(_IDLE_SECONDS * options.scale, _QUIET_SECONDS)
        options.record("converged", await _converged(harness, fleet.ready, seconds))
        options.record("restart", await _restart(harness, bystander))


async def two_workers(options: Options) -> None:
    async with _warm(options, "two-workers") as (harness, _):
        await harness.add_worker()
        options.record("two_workers", await _create(harness, options.count(20)))


@asynccontextmanager
async def _warm(options: Options, name: str) -> AsyncIterator[tuple[Harness, Cluster]]:
    """A stack with one cluster, so that what is paid only once is not charged to the fleet."""
    async with running(options.stacks / name, options.speed or _SPEED) as harness:
        yield harness, await load.bystander(harness)


async def _create(harness: Harness, count: int) -> Fleet:
    teams = [await load.new_team(harness, f"team-{n}") for n in range(min(count, _SUBSCRIPTIONS))]
    writes, steps = await harness.kubernetes_writes(), await harness.steps()
    cpu, memory = harness.cpu_seconds(), harness.memory_mb()
    max_seconds = _TIMEOUT_SECONDS + _TIMEOUT_PER_CLUSTER * count
    created = await load.create(harness, load.spread(count, teams), max_seconds)
    return Fleet(
        clusters=count,
        ready=created.ready,
        seconds=created.seconds,
        cpu_seconds=harness.cpu_seconds(since=cpu),
        grown_mb=harness.memory_mb(since=memory),
        kubernetes_writes=await harness.kubernetes_writes() - writes,
        steps={name: total - steps[name] for name, total in (await harness.steps()).items()},
    )


async def _converged(harness: Harness, clusters: int, seconds: float) -> Converged:
    await _until_quiet(harness)
    writes = await harness.kubernetes_writes()
    started, cpu, memory = time.time(), harness.cpu_seconds(), []
    for _ in range(_SAMPLES):
        await asyncio.sleep(seconds / _SAMPLES)
        memory.append(harness.memory_mb())
    seconds, cpu = time.time() - started, harness.cpu_seconds(since=cpu)
    requests = await harness.requests(since=started)
    return Converged(
        clusters=clusters,
        seconds=seconds,
        drift_checks=sum(arm_log.type_of(request) == "managedClusters" for request in requests),
        arm_reads=sum(request["method"] == "GET" for request in requests),
        arm_writes=len(arm_log.writes(requests)),
        kubernetes_writes=await harness.kubernetes_writes() - writes,
        cpu_seconds=cpu,
        peak_mb={name: max(sample.get(name, 0) for sample in memory) for name in memory[0]},
    )


async def _restart(harness: Harness, bystander: Cluster) -> Restart:
    """Restarts both services. The edit is made while they are down, so it includes startup."""
    temporal, stack = await harness.temporal(), harness.stack
    workflows = await histories.running(temporal)
    harness.watcher.changes.clear()
    for name in SERVICES:
        await asyncio.to_thread(stack.kill, name)
    started = time.time()
    async with asyncio.TaskGroup() as group:
        editing = group.create_task(load.edit(harness, bystander, "apps"))
        # Stack.start holds a lock only while it launches, so these come up side by side.
        await asyncio.gather(*(asyncio.to_thread(stack.start, name) for name in SERVICES))
        replayed = await histories.replay(temporal, workflows, DRIFT_CHECK_SECONDS)
    await _until_quiet(harness)
    team, log = bystander.team, stack.folder.log("worker").read_text()
    writes = arm_log.writes(await harness.requests(since=started))
    return Restart(
        clusters=len(workflows),
        replayed=replayed,
        seconds=time.time() - started,
        edit_to_write=editing.result().to_write,
        arm_writes=sum(team.subscription not in write["path"] for write in writes),
        objects_changed=sum(key.namespace != team.namespace for key in harness.watcher.changes),
        replay_failures=await histories.replay_failures(temporal, log),
    )


async def _until_quiet(harness: Harness) -> None:
    """Waits for the steps that follow Ready. If they never end, the figures will show it."""
    for _ in range(round(_TIMEOUT_SECONDS / _QUIET_SECONDS)):
        before = harness.watcher.changes.total()
        await asyncio.sleep(_QUIET_SECONDS)
        if harness.watcher.changes.total() == before:
            return
