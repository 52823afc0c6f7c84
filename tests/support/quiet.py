"""The checks that follow `assert_quiet`: no write until the test ends, or after a worker restart.

One restart serves every test. Clusters that were found quiet are left in place, and are checked
again once the parallel tests have ended.
"""

import json

import pytest

from tests.support.env import Env
from tests.support.stack import Disruptor, SharedStack

_REGISTRY = "quiet-clusters"


def still_quiet(env):
    """Returns the names of the clusters that must stay quiet through a restart.

    Fails if one was written to or left Ready after `assert_quiet`. Only a test that went on to
    change something is exempt, since it may have caused that.
    """
    __tracebackhide__ = True
    if env.quiet is None:
        return []
    writes = env.azure.writes()[env.quiet.writes :]
    ready = [name for name in env.quiet.ready if env.is_ready(name)]
    if env.stack.changes != env.quiet.changes:
        return [] if writes else ready
    assert not writes, f"Azure was written to after assert_quiet: {writes}\n{env.describe()}"
    left = [name for name, was_ready in env.quiet.ready.items() if was_ready and name not in ready]
    assert not left, f"{left} left Ready after assert_quiet\n{env.describe()}"
    return list(env.quiet.ready)


def register(env, names, test):
    folder = env.stack.folder.root / _REGISTRY
    folder.mkdir(exist_ok=True)
    entry = {"test": test, "subscription": env.subscription, "names": names}
    (folder / env.namespace).write_text(json.dumps(entry))


def registered(run):
    return sorted((run.directory / _REGISTRY).glob("*"))


class RestartTest(pytest.Item):
    """The test that restarts the worker. It is added to every run that registers a cluster."""

    def __init__(self, *, run, **arguments):
        super().__init__(**arguments)
        self._run = run

    def reportinfo(self):
        return __file__, None, self.name

    def runtest(self):
        stack, watched = SharedStack(self._run), []
        for path in registered(self._run):
            entry = json.loads(path.read_text())
            env = Env(stack, namespace=path.name, subscription=entry["subscription"])
            watched.append((env, entry, len(env.azure.requests())))
        Disruptor(stack).restart("worker")

        # Each edit of the interval causes one check. The second shows the outcome of the first.
        clusters = [(env, name, since) for env, entry, since in watched for name in entry["names"]]
        for count, interval in enumerate((7200, 7201), start=1):
            for env, name, _ in clusters:
                env.check_for_drift(name, interval)
            for env, name, since in clusters:
                env.await_drift_checks(name, count, since=since)
        written = [
            f"{entry['test']}: {writes}"
            for env, entry, since in watched
            if (writes := env.azure.writes(since=since))
        ]
        assert not written, "\n".join(["Not quiet after the worker's restart:", *written])
