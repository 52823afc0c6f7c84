"""For any valid spec, and any edit of it, applying the plan reaches a state whose plan is empty.

For a longer search: AKSFLOW_TEST_SEEDS=100-600 pytest tests/integration/model/test_convergence.py
"""

import os
import random
import re
from collections import Counter

import pytest

from cluster_model.engine.state.cluster_state import ClusterState
from tests.chaos import checker, matching
from tests.chaos.faults import Faults
from tests.chaos.outsider import Outsider
from tests.chaos.specs import RandomCluster
from tests.support.marks import long_case
from tests.support.model.cluster import subscription_in
from tests.support.model.driver import Driver

FIRST, LAST = map(int, os.environ.get("AKSFLOW_TEST_SEEDS", "1-8").split("-"))
SEEDS = [FIRST, FIRST + 1, *map(long_case, range(FIRST + 2, LAST + 1))][: LAST - FIRST + 1]
ROUNDS = 3
_MADE_UP_BY_AZURE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,}")


class Harness:
    """One cluster in a subscription of its own. The seed makes its edits, `order` their timing."""

    def __init__(self, sim, azure, seed, order):
        self._edits, self.order = random.Random(seed), random.Random(f"{seed} {order}")
        self._subscription = subscription_in(sim)
        self.expected = checker.Expected()
        self.faults = Faults(self._subscription)
        self.outsider = Outsider(self._subscription, self.expected)
        self.outsider.create_resources()
        theirs = self.outsider.shared_fields(self._edits)
        self.story = RandomCluster(self._edits, "team", self._subscription.id, "demo", **theirs)
        self.expected.manifests.append(self.story.manifest)
        self.driver = Driver(sim, azure, self.story.manifest, self.order)
        self.has_faults = False

    def look(self):
        return checker.Azure.read(self._subscription.get, self._subscription.id)

    def arm_faults(self):
        self.has_faults = True
        self.driver.trace += [self.faults.arm(self.order, self.story.manifest) for _ in range(8)]

    def change_from_outside(self):
        self.driver.trace.append(
            f"OUTSIDE {self.outsider.change_something(self.order, self.story)}"
        )

    def delete(self):
        self.outsider.on_cluster_deleted(self.story.manifest)
        self.expected.manifests.clear()
        self.driver.delete()

    def edit(self, may_stop=True):
        """Makes up to three edits at once. A stopped cluster is started too, so that they apply."""
        story, rng = self.story, self._edits
        may_stop &= not story.is_stopped
        done = [story.power("Running")] if story.is_stopped else []
        done += [story.edit(rng) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.2:
            done.append(story.power("Stopped" if may_stop else "Running"))
        self.driver.trace.append(f"EDIT {done}")
        self.driver.signal()

    async def interrupt(self):
        """Runs for a while and continues as new, then runs for a while and loses the state."""
        await self.driver.run(turns=self.order.randint(1, 40))
        before, after = await self.driver.continue_as_new()
        for name in ClusterState.model_fields:
            assert getattr(after, name) == getattr(before, name), name
        await self.driver.run(turns=self.order.randint(1, 40))
        self.driver.forget()

    async def converge(self):
        converged = await self.driver.run()
        azure = self.look()
        if self.faults.with_faulty_listing():
            self.expected.allow_groups_to_remain(self.story.manifest)
        checks = (
            checker.unmatched,
            checker.foreign_changes,
            checker.duplicate_writes,
            checker.leaks,
        )
        violations = [] if converged else [f"It never converged: {self.driver.unfinished()}"]
        violations += [each for check in checks for each in check(azure, self.expected)]
        self.fail_on([*violations, *(() if self.has_faults else checker.refusals(azure))])

    async def stays_quiet(self):
        """A second plan, from nothing but the ledger and Azure, writes nothing."""
        before = len(self.look().writes())
        self.driver.forget()
        assert await self.driver.run(), self.driver.unfinished()
        self.fail_on([f"The second plan wrote {w}" for w in self.look().writes()[before:]])

    def operations(self):
        """How often Azure has run each kind of operation on each resource."""
        ran = self._subscription.operations()
        return Counter((each["kind"], matching.short(each["resource"].lower())) for each in ran)

    def end_state(self):
        manifest, resources = self.story.manifest, self.look().resources
        return {
            matching.short(key): _comparable(resources[key]) for key in matching.declared(manifest)
        }

    def fail_on(self, violations):
        __tracebackhide__ = True
        if violations:
            pytest.fail("\n".join([*violations, "", *self.driver.trace[-150:]]), pytrace=False)


def _comparable(value):
    if isinstance(value, dict):
        kept = (k for k in value if k not in ("aksflow-owner", "ipConfigurations", "systemData"))
        return {key: _comparable(value[key]) for key in kept}
    if isinstance(value, list):
        return sorted((_comparable(item) for item in value), key=lambda item: str(_name(item)))
    return _MADE_UP_BY_AZURE.sub("*", value) if isinstance(value, str) else value


def _name(item):
    return item.get("name", item) if isinstance(item, dict) else item


@pytest.mark.parametrize("seed", SEEDS)
async def test_every_edit_converges_and_losing_the_state_changes_nothing(sim, azure, seed):
    calm, forgetful = Harness(sim, azure, seed, "calm"), Harness(sim, azure, seed, "forgetful")
    for round_ in range(ROUNDS):
        if round_:
            calm.edit()
            forgetful.edit()
        await calm.converge()
        await forgetful.interrupt()
        await forgetful.converge()
        assert forgetful.end_state() == calm.end_state()
        await calm.stays_quiet()


@pytest.mark.parametrize("seed", SEEDS)
async def test_edits_and_a_deletion_may_come_at_any_moment(sim, azure, seed):
    harness = Harness(sim, azure, f"hasty {seed}", "hasty")
    for _ in range(ROUNDS):
        await harness.driver.run(turns=harness.order.randint(1, 80))
        harness.edit()
    if harness.story.is_stopped:
        # Edits that come after the stop would wait for a start.
        harness.story.power("Running")
        harness.driver.signal()
    await harness.converge()
    await harness.stays_quiet()

    harness.edit()
    await harness.driver.run(turns=harness.order.randint(1, 20))
    harness.delete()
    await harness.interrupt()
    await harness.converge()


@pytest.mark.parametrize("seed", SEEDS)
async def test_faults_and_outside_changes_only_delay_it(sim, azure, seed):
    harness = Harness(sim, azure, f"troubled {seed}", "troubled")
    for _ in range(ROUNDS):
        harness.arm_faults()
        for _ in range(3):
            await harness.driver.run(turns=harness.order.randint(1, 40))
            harness.change_from_outside()
        await harness.driver.run()
        harness.driver.check_for_drift()
        await harness.converge()
        harness.faults.disarm()
        await harness.stays_quiet()
        harness.edit(may_stop=False)

    harness.arm_faults()
    await harness.driver.run(turns=harness.order.randint(1, 40))
    harness.delete()
    await harness.converge()


@pytest.mark.parametrize("seed", SEEDS)
async def test_losing_or_rewinding_the_state_causes_no_write_of_its_own(sim, azure, seed):
    calm, rewound = (Harness(sim, azure, f"rewound {seed}", order) for order in ("calm", "rewound"))
    driver, order, backups = rewound.driver, rewound.order, []
    for round_ in range(ROUNDS):
        if round_:
            calm.edit()
            rewound.edit()
        await calm.converge()
        for _ in range(4):
            await driver.run(turns=order.randint(1, 25))
            backups.append(driver.backup())
            await driver.run(turns=order.randint(1, 15))
            driver.restore(order.choice(backups)) if order.random() < 0.7 else driver.forget()
        await driver.run()
        driver.signal()  # The bridge's resync, for an edit that the last restore lost.
        await rewound.converge()
        extra = rewound.operations() - calm.operations()
        rewound.fail_on([f"Only the rewound workflow ran {each}" for each in extra])

    before = len(rewound.look().writes())
    for backup in backups:
        driver.restore(backup)
        driver.check_for_drift()
        await driver.run(turns=100)
    rewound.fail_on([f"An old state wrote {w}" for w in rewound.look().writes()[before:]])
