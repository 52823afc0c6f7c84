"""Killing and freezing the stack's processes, and losing or rewinding Temporal's state."""

import contextlib

from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from tests.support.kube import RefusedError
from tests.support.stack import NOTICEABLE_OUTAGE, Disruptor

_WIPE, _REWIND = "wipe", "rewind"
# The process, and whether a second replica works while it is frozen.
_FREEZES = {
    "freeze worker": ("worker", False),
    "freeze bridge": ("bridge", False),
    "freeze one of two workers": ("worker", True),
    "freeze one of two bridges": ("bridge", True),
}
_TARGETS = ("worker", "worker", "bridge", "temporal", "apiserver", _WIPE, _REWIND, _REWIND)
_TARGETS += tuple(_FREEZES)
_SNAPSHOTS_KEPT = 3
# The worker and the bridge cannot get ready without the servers.
_IN_ORDER_OF_START = ("apiserver", "temporal", "worker", "bridge")


class Kills:
    def __init__(self, env, fired):
        self._env, self._fired = env, fired
        self._disruptor = Disruptor(env.stack)
        self._shuffled, self._down, self._snapshots = [], set(), []
        self._frozen = set()
        self._replicas = {}
        """By the name of a frozen process, the Disruptor that runs its second replica."""
        self._has_hit_a_process, self._terminated = False, set()

    def next_target(self, rng):
        """Drawn without replacement, so that a few rounds cover every target."""
        self._shuffled = self._shuffled or rng.sample(_TARGETS, len(_TARGETS))
        return self._shuffled.pop()

    def snapshot_temporal(self):
        self._snapshots.append(self._disruptor.snapshot("temporal"))
        if len(self._snapshots) > _SNAPSHOTS_KEPT:
            self._snapshots.pop(0).discard()
        return "copied Temporal's database"

    def kill(self, name, rng):
        """A process stays down, or frozen, until `restart`."""
        self._has_hit_a_process = True
        if name in _FREEZES:
            done = self._freeze(*_FREEZES[name])
        elif name == _REWIND:
            self._restore_temporal(rng.choice(self._snapshots))
            done = "restored Temporal"
        elif name == _WIPE:
            self.restart("temporal")
            self._disruptor.wipe_temporal()
            done = "wiped database"
        else:
            self.restart(name)
            self._thaw(name)
            self._disruptor.kill(name)
            self._down.add(name)
            done = f"killed {name}"
        self._fired[done] += 1
        return done

    def restart(self, only=None):
        """A frozen process that has a second replica stays frozen until `thaw_all`."""
        for name in _IN_ORDER_OF_START:
            if name not in self._replicas and only in (None, name):
                self._thaw(name)
            if name in self._down and only in (None, name):
                self._down.remove(name)
                self._disruptor.start(name)
                if name == "apiserver":
                    self._env.wait_for(self._serves_our_kinds, "the API server's caches")

    @property
    def has_frozen(self):
        return bool(self._frozen)

    def thaw_all(self):
        for name in sorted(self._frozen):
            self._thaw(name)

    def end_round(self):
        """Stops the second replicas."""
        while self._replicas:
            self._replicas.popitem()[1].restore()
        self._has_hit_a_process, self._terminated = False, set()

    def close(self):
        self.thaw_all()
        self.restart()
        self.end_round()
        self._disruptor.restore()

    def has_disturbed(self, workflow_id):
        """Whether this round has hit any process, or this workflow."""
        return self._has_hit_a_process or workflow_id in self._terminated

    def terminate(self, workflow_id):
        self._terminated.add(workflow_id)
        self.restart("temporal")
        with unless_not_found():
            self._env.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).terminate())
            self._fired["terminated workflow"] += 1
            return f"terminated workflow {workflow_id}"
        return None

    def is_running(self, workflow_id):
        with unless_not_found():
            run = self._env.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).describe())
            return run.status is WorkflowExecutionStatus.RUNNING
        return False

    def _restore_temporal(self, snapshot):
        """With every worker stopped, as the procedure says."""
        self.restart("temporal")
        self._thaw("worker")
        self._thaw("bridge")  # So that it notices the outage.
        if replica := self._replicas.pop("worker", None):
            replica.restore()
        if "worker" not in self._down:
            self._disruptor.kill("worker")
            self._down.add("worker")
        self._disruptor.restore_from(snapshot, downtime=NOTICEABLE_OUTAGE)

    def _freeze(self, name, with_replica):
        for needed in ("apiserver", "temporal", name):
            self.restart(needed)
        self._disruptor.freeze(name)
        self._frozen.add(name)
        if with_replica and name not in self._replicas:
            self._replicas[name] = Disruptor(self._env.stack)
            self._replicas[name].second(name)
        return f"froze one of two {name}s" if name in self._replicas else f"froze {name}"

    def _thaw(self, name):
        if name in self._frozen:
            self._frozen.remove(name)
            self._disruptor.thaw(name)

    def _serves_our_kinds(self):
        with contextlib.suppress(RefusedError):
            return [self._env.list(kind) for kind in self._env.described_kinds]
        return False


@contextlib.contextmanager
def unless_not_found():
    try:
        yield
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
