"""The stack as a whole: starting what a test needs, reading its logs, and breaking it."""

import asyncio
import dataclasses
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from functools import cached_property
from pathlib import Path

import psutil
import pytest
import requests
from filelock import FileLock

from aksflow.local import bootstrap, components, environment, processes
from aksflow.local.config import choose_ports
from aksflow.local.stack import Stack
from k8s_bridge.controllers.resync import COUNT_SECONDS
from k8s_bridge.temporal.errors import CALL_SECONDS

SPEED = 100
NOTICEABLE_OUTAGE = COUNT_SECONDS + CALL_SECONDS + 2
"""In seconds. A real restore of Temporal takes longer; here, the client's retries would hide it."""
# What a restore of each database restarts, in starting order.
_RESTARTED_WITH = {"etcd": ("etcd", "apiserver", "controller-manager"), "temporal": ("temporal",)}
# etcd's next log file and SQLite's index of its log. Both are made again at a start.
_NOT_DATA = shutil.ignore_patterns("*.tmp", "*-shm")


@dataclasses.dataclass(frozen=True)
class Snapshot:
    """A copy of the database of etcd or Temporal."""

    component: str
    path: Path
    taken_at: float
    """By `time.monotonic()`."""

    def discard(self):
        shutil.rmtree(self.path, ignore_errors=True)


class SharedStack:
    def __init__(self, run):
        self._run = run
        self._loop = None
        self.changes = 0
        """Counts the requests and commands of this process that may have changed something."""
        self.environ = run.environ
        self.local = Stack(run.directory, run.environ)
        self.folder = self.local.folder

    def need(self, *names):
        """Starts these components (all, if none is named) unless another test has."""
        wanted = components.select(names or None, real_azure=False)
        if self._run.borrowed:
            if self.local.config.real_azure:
                pytest.exit("AKSFLOW_TEST_STACK names a stack that uses real Azure")
            missing = [name for name in wanted if not self.local.process(name)]
            assert not missing, f"AKSFLOW_TEST_STACK names a stack that lacks {missing}"
            return self
        failure = self.folder.root / f"failed-{'+'.join(wanted)}"
        with FileLock(self.folder.root / "tests.lock"):
            if failure.exists():
                pytest.fail(f"The stack did not start: {failure.read_text()}", pytrace=False)
            if not all(self.local.process(name) for name in wanted):
                try:
                    # Random ports, to leave the usual ones to a developer's own stack.
                    self.local.up(speed=SPEED, resync=0, only=wanted, ports={})
                except Exception as error:
                    failure.write_text(f"{type(error).__name__}: {error}")
                    raise
        return self

    @cached_property
    def info(self):
        """The contents of stack.json."""
        return json.loads(self.folder.summary.read_text())

    @property
    def shell_env(self):
        """The environment of a user who has sourced the stack's env file."""
        return {**environment.inherited(self.environ), **environment.for_shell(self.local.config)}

    @cached_property
    def http(self):
        session = requests.Session()
        session.trust_env = False
        session.verify = self.info["ca_file"]
        session.hooks["response"].append(self._count_change)
        return session

    def _count_change(self, response, **_):
        self.changes += response.request.method != "GET"

    def aksflow(self, *arguments, stdin=None, env=None):
        """Runs the command line against this stack, and returns the finished process."""
        self.changes += 1
        return subprocess.run(
            [sys.executable, "-m", "aksflow", *map(str, arguments)],
            input=stdin,
            env={**self.shell_env, **(env or {})},
            capture_output=True,
            text=True,
            timeout=120,
        )

    def log_lines(self, *names, containing=()):
        """Parsed lines of the worker and the bridge, or of the components named."""
        lines = []
        for name in names or ("worker", "bridge"):
            path = self.folder.log(name)
            for line in path.read_text(errors="replace").splitlines() if path.exists() else ():
                if not containing or any(word in line for word in containing):
                    lines.append({"component": name, **_parse(line)})
        return sorted(lines, key=lambda line: str(line.get("time", "")))

    def metrics(self, name):
        return self.http.get(f"{self.info[f'{name}_url']}/metrics", timeout=10).text

    async def temporal_client(self):
        """A Temporal client, for async tests."""
        from temporalio.client import Client
        from temporalio.contrib.pydantic import pydantic_data_converter

        address = self.info["temporal_address"]
        return await Client.connect(address, data_converter=pydantic_data_converter)

    def temporal(self, call):
        """For sync tests: `stack.temporal(lambda client: client.count_workflows())`."""
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=self._loop.run_forever, daemon=True).start()

        async def run():
            return await call(await self.temporal_client())

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result(60)

    def close(self):
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)


class Disruptor:
    def __init__(self, stack):
        self._stack = stack
        self._local = stack.local
        self._touched = set()
        self._reconfigured = set()
        self._extras = []
        self._frozen = {}
        self._snapshots = []

    def kill(self, name):
        """SIGKILL."""
        self._touched.add(name)
        assert self._local.kill(name), f"{name} was not running"

    def terminate(self, name):
        """SIGTERM, and wait for it to end."""
        self._touched.add(name)
        processes.stop([self._local.process(name)], grace=30)

    def start(self, name, *arguments, **env):
        """Extra arguments and variables last until the end of the test."""
        if arguments or env:
            self._reconfigured.add(name)
        self._local.start(name, arguments=arguments, env={k: str(v) for k, v in env.items()})

    def restart(self, name, *arguments, **env):
        """`disrupt.restart("bridge", AKSFLOW_RESYNC_SECONDS=1)`"""
        self.terminate(name)
        self.start(name, *arguments, **env)

    def wipe_temporal(self):
        """Temporal comes back with an empty database. The worker and bridge keep running."""
        self._replace_data("temporal", None)

    def freeze(self, name):
        """SIGSTOP. Returns once the process has stopped. `name` may be `bridge-2`."""
        process = self._local.process(name)
        assert process, f"{name} is not running"
        self._frozen[name] = process
        process.send(signal.SIGSTOP)
        while process.alive() and psutil.Process(process.pid).status() != psutil.STATUS_STOPPED:
            time.sleep(0.005)

    def thaw(self, name):
        """SIGCONT."""
        self._frozen.pop(name).send(signal.SIGCONT)

    def snapshot(self, component):
        """Copies the database of "etcd" or "temporal", which is frozen for that moment."""
        assert component in _RESTARTED_WITH, f"{component} has no database"
        data = self._local.folder.data(component)
        path = Path(tempfile.mkdtemp(prefix=f"{component}-snapshot-", dir=data.parent))
        is_running = component not in self._frozen and self._local.process(component)
        if is_running:
            self.freeze(component)
        try:
            shutil.copytree(data, path, ignore=_NOT_DATA, dirs_exist_ok=True)
        finally:
            if is_running:
                self.thaw(component)
        self._snapshots.append(snapshot := Snapshot(component, path, time.monotonic()))
        return snapshot

    def restore_from(self, snapshot, *, downtime=0):
        """Puts a snapshot back, any number of times. The worker and bridge keep running.

        With etcd, the API server and the controller manager restart too. `downtime` is in seconds.
        """
        self._replace_data(snapshot.component, snapshot.path, downtime)
        if snapshot.component == "temporal" and "worker" in self._local.config.components:
            # Its cache is now ahead of the database, so later tests get a new one.
            self._reconfigured.add("worker")

    def lose_etcd(self):
        """Leaves an empty management cluster with the CRDs and the services' RBAC rules.

        The worker and bridge keep running. The test's namespace is gone too.
        """
        self._replace_data("etcd", None)

    def _replace_data(self, component, source, downtime=0):
        names = [n for n in _RESTARTED_WITH[component] if n in self._local.config.components]
        self._touched.update(names)
        for name in reversed(names):
            self._local.kill(name)
        shutil.rmtree(data := self._local.folder.data(component))
        if source:
            shutil.copytree(source, data)
        else:
            data.mkdir(mode=0o700)
        time.sleep(downtime)
        for name in names:
            self.start(name)
            if name == "apiserver" and not source:
                # Before the garbage collector starts: it looks for new kinds only every 30 s.
                kubeconfig = self._local.folder.kubeconfig()
                asyncio.run(bootstrap.prepare_kubernetes(kubeconfig, bootstrap.SERVICE_RULES))
        if component == "etcd":
            # Later tests must not depend on whether the bridge has noticed.
            self._reconfigured.add("bridge")

    def second(self, name, **env):
        """Another worker or bridge, logging to `<name>-2`. Returns its process."""
        config = self._local.config
        ports = {**config.network.ports, name: choose_ports({})[name]}
        config = dataclasses.replace(
            config, network=dataclasses.replace(config.network, ports=ports)
        )
        usual = components.describe(name, config, self._stack.environ)
        extra = {key: str(value) for key, value in env.items()}
        component = dataclasses.replace(usual, name=f"{name}-2", env={**usual.env, **extra})
        self._extras.append(process := self._local.launch(component))
        self._local.await_ready(component, process)
        return process

    def restore(self):
        """Undoes the disruptions, apart from what they did to the databases."""
        for name in list(self._frozen):
            self.thaw(name)
        while self._snapshots:
            self._snapshots.pop().discard()
        processes.stop(self._extras, grace=10)
        processes.stop(filter(None, map(self._local.process, self._reconfigured)), grace=10)
        if self._touched or self._reconfigured:
            for name in self._local.config.components:
                self._local.start(name)
        self._touched, self._reconfigured, self._extras = set(), set(), []


def _parse(line):
    try:
        parsed = json.loads(line)
    except ValueError:
        parsed = None
    return parsed if isinstance(parsed, dict) else {"level": "raw", "event": line}
