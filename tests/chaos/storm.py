"""A chaos run: rounds of trouble over several clusters, each followed by the checks.

The seed fixes what is done and in which order. It cannot fix how far the engine has got at each
moment, so a failure may need a few tries to show again.
"""

import contextlib
import json
import random
import time
from collections import Counter
from dataclasses import dataclass

import pytest

from tests.chaos import checker, matching, restores
from tests.chaos.faults import Faults
from tests.chaos.gitops import GitOps, key_of
from tests.chaos.intent import Intent, unintended
from tests.chaos.kills import Kills
from tests.chaos.outsider import Outsider
from tests.chaos.specs import Story
from tests.support.env import TIMEOUT
from tests.support.kube import CLUSTER_KINDS

_DRIFT_CHECK_SECONDS = 2
_PAUSE = 0.15
_MOST_FAULTS_EACH = 24
_MOST_SECONDS_FROZEN = 20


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
    restores: tuple[str, ...] = restores.KINDS
    restore_every: int = 3
    """In rounds. Restores stop the servers, so they need `kills`."""

    @property
    def command(self):
        flags = f"--seed {self.seed} --faults {self.faults} --clusters {self.clusters}"
        flags += f" --edits {self.edits}" + ("" if self.kills else " --no-kills")
        flags += f" --restores {' '.join(self.restores)} --restore-every {self.restore_every}"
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
        self._gitops, self._intent = GitOps(env), Intent()
        self._restores = restores.Restores(env, self._gitops, self._rng, options.restores)
        self._workflows, self._every_workflow = {}, set()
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
        options = self._options
        try:
            while self.rounds < 2 or self.fired.total() < options.faults:
                is_due = self.rounds > 0 and (self.rounds + 1) % options.restore_every == 0
                self._round(self._ordinary_acts, with_restore=options.kills and is_due)
            self._round(self._last_acts)
        except pytest.fail.Exception as timeout:
            self._fail(str(timeout).splitlines()[:1])
        finally:
            self._kills.close()
            self._restores.close()
            self._faults.disarm()

    def _round(self, choose, with_restore=False):
        self.rounds += 1
        self.journal, started = [], time.monotonic()
        if with_restore:
            self._restores.prepare()
        for act, *arguments in choose():
            self._note(act(*arguments))
            if act != self._arm:
                time.sleep(self._rng.expovariate(1 / _PAUSE))
        self._kills.revive()
        self._thaw_late()
        self._settle()
        self._faults.disarm()
        self._stay_quiet()
        self._kills.end_round()
        if with_restore:
            self._restore()
        self._deleted = []
        took = time.monotonic() - started
        self._say(f"Round {self.rounds} is clean after {took:.0f} s; {self.fired.total()} faults")

    def _note(self, done):
        if done:
            self.journal.append(f"{time.time():.2f} {done}")

    def _thaw_late(self):
        """Lets the second replica get ahead, so that the first wakes up with outdated state."""
        deadline = time.monotonic() + _MOST_SECONDS_FROZEN
        while self._kills.has_frozen:
            if time.monotonic() > deadline or not list(self._unsettled_objects()):
                self._kills.thaw_all()
                self._note("thawed")
            time.sleep(0.5)

    def _restore(self):
        if not self._stories:
            return
        self._note("settled; a restore begins")
        done = self._restores.restore(self._expected.manifests)
        self._note(done)
        self.fired[done] += 1
        self._settle()
        self._stay_quiet()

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
                acts += [(self._rename, story)] * (rng.random() < 0.25)
                acts += [(self._replace, story)] * (rng.random() < 0.35)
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
        if self._options.kills:
            half = len(acts) // 2
            for _ in range(2):
                kill = self._kills.kill, self._kills.next_victim(rng), rng
                acts.insert(rng.randint(half, len(acts)), kill)
            acts.insert(rng.randint(0, half), (self._kills.snapshot_temporal,))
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
        self._intent.delete(story.manifest, time.time())
        self._gitops.delete(story.name, self._rng)
        self.changes["deletions"] += 1
        return f"delete {story.name}"

    def _meddle(self, story):
        done = self._outsider.meddle(self._rng, story)
        self.changes["outside changes"] += bool(done)
        return done

    def _terminate(self, story):
        return self._kills.terminate(self._workflows[story.name])

    def _rename(self, story):
        self.fired["renamed pool"] += 1
        return self._apply(story, story.rename_pool(self._rng))

    def _replace(self, story):
        item = self._rng.choice([o for o in story.manifest if o["kind"] in CLUSTER_KINDS])
        item = self._rng.choice([item, story.manifest.control_plane])
        # Only a running workflow can put the ledger back.
        if self._kills.has_disturbed(self._workflows[story.name]):
            return None
        self._note(f"replacing {' '.join(key_of(item))}")
        self._gitops.replace(story.name, item)
        self.fired["replaced object"] += 1
        return "its finalizers and ledger are back"

    def _apply(self, story, done):
        self._kills.revive("apiserver")
        self._intent.declare(story.manifest, time.time())
        self._gitops.sync(story.manifest)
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
        self._intent = Intent(self._expected.manifests, since=time.time())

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
        wanted = {key for applied in self._gitops.applied.values() for key in applied}
        found = {(k, o["metadata"]["name"]): o for k in CLUSTER_KINDS for o in self._env.list(k)}
        for kind, name in sorted(wanted - found.keys()):
            if kind in CLUSTER_KINDS:
                self._fail([f"{kind} {name} was deleted, but not by the run"])
        for (kind, name), item in found.items():
            status, generation = item.get("status", {}), item["metadata"]["generation"]
            ready = next((c for c in status.get("conditions", ()) if c["type"] == "Ready"), {})
            if "workflowID" in status:
                self._workflows[name] = status["workflowID"]
                self._every_workflow.add(status["workflowID"])
            if kind == "AzureManagedMachinePool" and ready.get("reason") == "ReplacementRemoved":
                self._env.annotate(kind, name, {"aksflow.io/delete-now": "true"})
            if (kind, name) not in wanted:
                yield f"{kind} {name} has not gone"
            elif (ready.get("status"), status.get("observedGeneration")) != ("True", generation):
                yield f"{kind} {name} is not Ready: {ready.get('reason')}"
        for story in self._stories:
            for pool in story.autoscaled & story.manifest.pools.keys():
                key = key_of(declared := story.manifest.machine_pools[pool])
                replicas = found[key]["spec"]["replicas"]
                for item in (declared, self._gitops.applied[story.name][key]):
                    item["spec"]["replicas"] = replicas

    def _stray_workflows(self):
        """A restore can bring back the workflow of an object that went rounds ago."""
        current = {self._workflows.get(story.name) for story in self._stories}
        for workflow_id in sorted(self._every_workflow - current):
            if self._kills.is_running(workflow_id):
                yield f"The workflow {workflow_id} has outlived its control plane"

    def _look(self):
        for manifest in self._faults.misled():
            if any(story.manifest is manifest for story in self._deleted):
                self._expected.doubt_the_groups_of(manifest)
        return checker.Azure.read(self._env.azure.get, self._env.subscription)

    def _complaints(self, azure, *checks):
        return [complaint for check in checks for complaint in check(azure, self._expected)]

    def _judge(self, azure, *checks):
        if complaints := [*unintended(azure, self._intent), *self._complaints(azure, *checks)]:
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
