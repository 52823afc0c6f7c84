"""A local stack that a release's own code starts, from a copy of its commit."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.compat.release import PACKAGES, ROOT
from tests.support.run import Run, stop_stack_on_exit
from tests.support.stack import SPEED, SharedStack

# `aksflow local up` would take the usual ports from a developer's own stack.
_UP = f"""
import sys, pathlib, aksflow.local.stack as module
assert module.__file__.startswith(sys.argv[2]), "today's code hides the release's"
module.Stack(pathlib.Path(sys.argv[1])).up(speed={SPEED}, resync=0, ports={{}})
"""


class ReleasedStack(SharedStack):
    """What it starts later, as by `need` or a `Disruptor`, runs today's code."""

    def __init__(self, run, source):
        super().__init__(run)
        # The stack's processes inherit this from the one that starts them.
        self.released_env = {"PYTHONPATH": str(source)}
        command = [sys.executable, "-P", "-c", _UP, run.directory, source]
        subprocess.run(command, env=run.environ | self.released_env, check=True)


@contextmanager
def released_stack(commit, folder):
    source, directory = folder / "source", folder / "stack"
    _extract(commit, source)
    run = Run(directory, borrowed=False, watchdog=stop_stack_on_exit(directory))
    try:
        stack = ReleasedStack(run, source)
        yield stack
        stack.close()
    finally:
        run.end()


def _extract(commit, source):
    try:
        git = ["git", "-C", ROOT]
        subprocess.run([*git, "cat-file", "-e", commit], capture_output=True, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(
            f"needs the released commit {commit}, which this clone lacks: fetch its history"
        )
    source.mkdir()
    archive = subprocess.check_output([*git, "archive", commit, *PACKAGES])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
