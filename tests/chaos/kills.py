"""Killing the stack's processes and workflows, and bringing the processes back."""

import contextlib

from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from tests.support.kube import CLUSTER_KINDS, RefusedError
from tests.support.stack import Disruptor

_WIPE = "wipe"
_VICTIMS = ("worker", "worker", "bridge", "temporal", "apiserver", _WIPE)
# The worker and the bridge cannot get ready without the servers.
_IN_ORDER_OF_START = ("apiserver", "temporal", "worker", "bridge")


class Kills:
    def __init__(self, env, fired):
        self._env, self._fired = env, fired
        self._disruptor = Disruptor(env.stack)
        self._deck, self._down = [], set()

    def next_victim(self, rng):
        """Dealt from a deck, so that a few rounds see every one."""
        self._deck = self._deck or rng.sample(_VICTIMS, len(_VICTIMS))
        return self._deck.pop()

    def kill(self, name):
        """A process stays down until it is revived."""
        if name == _WIPE:
            self.revive("temporal")
            self._disruptor.wipe_temporal()
            done = "wiped database"
        else:
            self.revive(name)
            self._disruptor.kill(name)
            self._down.add(name)
            done = f"killed {name}"
        self._fired[done] += 1
        return done

    def revive(self, only=None):
        for name in _IN_ORDER_OF_START:
            if name in self._down and only in (None, name):
                self._down.remove(name)
                self._disruptor.start(name)
                if name == "apiserver":
                    self._env.wait_for(self._serves_our_kinds, "the API server's caches")

    def terminate(self, workflow_id):
        self.revive("temporal")
        with _unless_not_found():
            self._env.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).terminate())
            self._fired["terminated workflow"] += 1
            return f"terminated workflow {workflow_id}"
        return None

    def is_running(self, workflow_id):
        with _unless_not_found():
            run = self._env.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).describe())
            return run.status is WorkflowExecutionStatus.RUNNING
        return False

    def _serves_our_kinds(self):
        with contextlib.suppress(RefusedError):
            return [self._env.list(kind) for kind in CLUSTER_KINDS]
        return False


@contextlib.contextmanager
def _unless_not_found():
    try:
        yield
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
