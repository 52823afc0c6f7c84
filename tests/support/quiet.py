"""The second half of "quiet": no write after a restart of the worker.

One restart serves every scenario. Clusters that were found quiet are left standing, and are
looked at again when the run ends.
"""

import json

from tests.support.env import Env
from tests.support.stack import Disruptor

_REGISTER = "quiet-clusters"


def register(env, test):
    """Registers the test's clusters if they are still as quiet as they were found."""
    names = env.still_quiet()
    if names:
        folder = env.stack.folder.root / _REGISTER
        folder.mkdir(exist_ok=True)
        entry = {"test": test, "subscription": env.subscription, "names": names}
        (folder / env.namespace).write_text(json.dumps(entry))


def restart_and_check(stack):
    """Returns how many tests' clusters were checked, and a complaint for each that was written."""
    watched = []
    for path in sorted((stack.folder.root / _REGISTER).glob("*")):
        entry = json.loads(path.read_text())
        env = Env(stack, namespace=path.name, subscription=entry["subscription"])
        watched.append((env, entry, len(env.azure.requests())))
    if watched:
        Disruptor(stack).restart("worker")
    # Each edit of the interval makes one check. The second shows the outcome of the first.
    clusters = [(env, name, before) for env, entry, before in watched for name in entry["names"]]
    for count, interval in enumerate((7200, 7201), start=1):
        for env, name, _ in clusters:
            env.check_for_drift(name, interval)
        for env, name, before in clusters:
            env.await_drift_checks(name, count, since=before)
    return len(watched), [
        f"{entry['test']} was not quiet after the worker's restart: {writes}"
        for env, entry, before in watched
        if (writes := env.azure.writes(since=before))
    ]
