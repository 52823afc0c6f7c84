"""A chaos run: rounds of trouble over several clusters, each followed by the checks.

The seed fixes what is done and in which order. It cannot fix how far the engine has got at each
moment, so a failure may need a few tries to show again.
"""

import contextlib
import copy
import json
import random
import time
from collections import Counter
from dataclasses import dataclass

from tests.chaos import checker, matching
from tests.chaos.faults import Faults
from tests.chaos.kills import Kills
from tests.chaos.outsider import Outsider
from tests.chaos.specs import Story
from tests.support.env import TIMEOUT
from tests.support.kube import CLUSTER_KINDS

_DRIFT_CHECK_SECONDS = 2
_PAUSE = 0.15
_MOST_FAULTS_EACH = 24


class ChaosError(AssertionError):
    pass


@dataclass(frozen=True)
class Options:
    seed: int
    faults: int = 500
    clusters: int = 6
    kills: bool = True
    edits: int = 3
    """The most that a cluster gets in a round."""

    @property
    def command(self):
        flags = f"--seed {self.seed} --faults {self.faults} --clusters {self.clusters}"
        flags += f" --edits {self.edits}" + ("" if self.kills else " --no-kills")
        return f"make chaos CHAOS='{flags}'"


class Storm:
    def __init__(self, env, options, say=print):
        self._env, self._options, self._say = env, options, say
        self._rng = random.Random(options.seed)
        self._expected = checker.Expected()
        self._faults = Faults(env.azure)
        self._outsider = Outsider(env.azure, self._expected)
        self._kills = Kills(env, self._faults.fired)
        self._stories, self._deleted = [], []
        self._applied, self._workflows = {}, {}
        self._made = 0
        self.journal = []
        self.rounds = 0
        self.changes = Counter()

    @property
    def fired(self):
        return self._faults.fired

    def run(self):
        """Raises ChaosError. The last round deletes every cluster, so that leaks show."""
        self._outsider.move_in()
        try:
            while self.rounds < 2 or self.fired.total() < self._options.faults:
                self._round(self._ordinary_acts)
            self._round(self._last_acts)
        finally:
            self._kills.revive()
            self._faults.disarm()

    def _round(self, choose):
        self.rounds += 1
        self.journal, started = [], time.monotonic()
        for act, *arguments in choose():
            if done := act(*arguments):
                self.journal.append(f"{time.time():.2f} {done}")
            if act != self._arm:
                time.sleep(self._rng.expovariate(1 / _PAUSE))
        self._kills.revive()
        self._settle()
        self._faults.disarm()
        self._stay_quiet()
        took = time.monotonic() - started
        self._say(f"Round {self.rounds} is clean after {took:.0f} s; {self.fired.total()} faults")

    # What a round is made of

    def _ordinary_acts(self):
        rng, acts = self._rng, []
        leaving = [story for story in self._stories if rng.random() < 0.15]
        for story in self._stories:
            if story.is_stopped and story not in leaving:
                self._apply(story, story.power("Running"))
            if story in leaving:
                acts += [(self._edit, story), (self._delete, story)]
            elif rng.random() < 0.08:
                # Alone, because whatever came after the stop would have to wait for a start.
                acts += [(self._stop, story)]
            else:
                acts += [(self._edit, story)] * rng.randint(1, self._options.edits)
                acts += [(self._meddle, story)] * rng.randint(0, 3)
                acts += [(self._terminate, story)] * (rng.random() < 0.25)
        newcomers = [self._new_story() for _ in range(self._options.clusters - len(self._stories))]
        for story in newcomers:
            acts += [(self._create, story), (self._edit, story)]
            if self.rounds > 1 and rng.random() < 0.15:
                acts.append((self._delete, story))
                self._expected.note_a_create_cut_short(story.manifest)
        return self._with_trouble(acts, [*self._stories, *newcomers])

    def _last_acts(self):
        return self._with_trouble([(self._delete, s) for s in self._stories], self._stories)

    def _with_trouble(self, acts, stories):
        """Faults are armed first and kills come late, so that both meet work under way."""
        rng = self._rng
        rng.shuffle(acts)
        for _ in range(2 if self._options.kills else 0):
            kill = self._kills.kill, self._kills.next_victim(rng)
            acts.insert(rng.randint(len(acts) // 2, len(acts)), kill)
        each = min(_MOST_FAULTS_EACH, 2 + self._options.faults // self._options.clusters // 2)
        return [*((self._arm, story) for story in stories for _ in range(each)), *acts]

    def _new_story(self):
        self._made += 1
        env, fields = self._env, self._outsider.offers(self._rng)
        story = Story(self._rng, env.namespace, env.subscription, f"c{self._made}", **fields)
        annotations = {"aksflow.io/drift-check-seconds": str(_DRIFT_CHECK_SECONDS)}
        story.manifest.control_plane["metadata"]["annotations"] = annotations
        return story

    # The acts. Each says what it did, or None if that came to nothing.

    def _arm(self, story):
        return self._faults.arm(self._rng, story.manifest)

    def _create(self, story):
        if story in self._deleted:
            return None
        self._stories.append(story)
        self._expected.manifests.append(story.manifest)
        self.changes["creations"] += 1
        return self._apply(story, f"create {story.name}")

    def _edit(self, story):
        if story not in self._stories:
            return None
        self.changes["edits"] += 1
        return self._apply(story, story.edit(self._rng))

    def _stop(self, story):
        self.changes["edits"] += 1
        return self._apply(story, f"{story.name} {story.power('Stopped')}")

    def _delete(self, story):
        self._deleted.append(story)
        if story not in self._stories:
            return None
        self._stories.remove(story)
        self._expected.manifests.remove(story.manifest)
        self._outsider.part_with(story.manifest)
        self._kills.revive("apiserver")
        objects = [key for key in self._applied.pop(story.name) if key[0] in CLUSTER_KINDS]
        for kind, name in self._rng.sample(objects, len(objects)):
            self._env.delete(kind, name)
        self.changes["deletions"] += 1
        return f"delete {story.name}"

    def _meddle(self, story):
        done = self._outsider.meddle(self._rng, story)
        self.changes["outside changes"] += bool(done)
        return done

    def _terminate(self, story):
        return self._kills.terminate(self._workflows[story.name])

    def _apply(self, story, done):
        """As a GitOps tool does: what has changed is applied, and what has gone is pruned."""
        self._kills.revive("apiserver")
        before = self._applied.get(story.name, {})
        now = {(item["kind"], item["metadata"]["name"]): item for item in story.manifest}
        self._env.apply(item for key, item in now.items() if item != before.get(key))
        for kind, name in sorted(before.keys() - now.keys()):
            self._env.delete(kind, name)
        self._applied[story.name] = copy.deepcopy(now)
        return done

    # The checks

    def _settle(self):
        """The faults stay armed meanwhile, and each one that fires earns the engine more time."""
        spent, deadline = None, 0
        while True:
            if spent != (spent := len(self._faults.spent())):
                deadline = time.monotonic() + TIMEOUT
            late = time.monotonic() > deadline
            # Kubernetes is the cheaper to ask, and mostly the last to know.
            unsettled = list(self._unsettled_objects())
            if late or not unsettled:
                azure = self._look()
                self._judge(azure, checker.trespasses, checker.doubled)
                unsettled += self._complaints(azure, checker.unmatched, checker.leaks)
                unsettled += [*checker.noise(azure, time.time()), *self._stray_workflows()]
            if not unsettled:
                return
            if late:
                self._fail(["It did not settle:", *unsettled])
            time.sleep(0.5)

    def _stay_quiet(self):
        since = time.time()
        for story in self._stories:
            self._await_drift_checks(story, since)
        azure = self._look()
        self._judge(azure, checker.trespasses, checker.doubled, checker.unmatched, checker.leaks)
        if noise := list(checker.noise(azure, since)):
            self._fail(noise)
        self._deleted = []

    def _await_drift_checks(self, story, since, count=2):
        """Each reads the cluster's group, and the second shows the outcome of the first."""
        route = f"/_sim/requests?subscription={self._env.subscription}&since={since}"
        check = story.manifest.client_id, matching.group_id(story.manifest)
        while True:
            log = self._env.azure.get(route)
            if sum((r["client_id"], r["path"].lower()) == check for r in log) >= count:
                return
            if time.time() > since + TIMEOUT:
                self._fail([f"{story.name} is no longer checked for drift"])
            time.sleep(0.3)

    def _unsettled_objects(self):
        wanted = {key for applied in self._applied.values() for key in applied}
        found = {(k, o["metadata"]["name"]): o for k in CLUSTER_KINDS for o in self._env.list(k)}
        for (kind, name), item in found.items():
            status, generation = item.get("status", {}), item["metadata"]["generation"]
            ready = next((c for c in status.get("conditions", ()) if c["type"] == "Ready"), {})
            if "workflowID" in status:
                self._workflows[name] = status["workflowID"]
            if (kind, name) not in wanted:
                yield f"{kind} {name} has not gone"
            elif (ready.get("status"), status.get("observedGeneration")) != ("True", generation):
                yield f"{kind} {name} is not Ready: {ready.get('reason')}"
        for story in self._stories:
            for pool in story.autoscaled & story.manifest.pools.keys():
                key = "MachinePool", f"{story.name}-{pool}"
                replicas = found[key]["spec"]["replicas"]
                for item in (story.manifest.machine_pools[pool], self._applied[story.name][key]):
                    item["spec"]["replicas"] = replicas

    def _stray_workflows(self):
        for story in self._deleted:
            if story.name in self._workflows and self._kills.is_running(
                self._workflows[story.name]
            ):
                yield f"The workflow of {story.name} has outlived its cluster"

    def _look(self):
        for manifest in self._faults.misled():
            if any(story.manifest is manifest for story in self._deleted):
                self._expected.doubt_the_groups_of(manifest)
        return checker.Azure.read(self._env.azure.get, self._env.subscription)

    def _complaints(self, azure, *checks):
        return [complaint for check in checks for complaint in check(azure, self._expected)]

    def _judge(self, azure, *checks):
        if complaints := self._complaints(azure, *checks):
            self._fail(complaints)

    def _fail(self, complaints):
        with contextlib.suppress(OSError):
            self._say("\n".join(["What this round did:", *self.journal, self._env.describe()]))
            dump = self._env.stack.folder.log("simulator").with_name(f"{self._env.namespace}.json")
            dump.write_text(json.dumps(vars(self._look()), indent=1))
            self._say(f"Azure's resources, requests and operations are in {dump}")
        where = f"Seed {self._options.seed} failed in round {self.rounds}"
        again = f"To run it again: {self._options.command}"
        raise ChaosError("\n".join([f"{where}:", *(f"  {c}" for c in complaints[:30]), again]))
