"""The harness's own checks can fail, and none is silently left out."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import edits, quiet
from tests.support.env import QuietState

EXCLUSIVE_TEST = """
import os, pytest

@pytest.mark.exclusive
def test_alone():
    assert "PYTEST_XDIST_WORKER" not in os.environ
    pytest.fail("it ran")

def test_in_parallel():
    assert "PYTEST_XDIST_WORKER" in os.environ

def test_with_recordings(reference_dir):
    pass
"""


def test_assert_quiet_fails_when_drift_is_corrected(env):
    env.create(pools=edits.ONE_POOL)
    edits.change_pool_in_azure(env, "pool0", count=5)
    with pytest.raises(AssertionError, match="demo is not quiet"):
        env.assert_quiet()


def test_an_operation_runs_until_the_workflow_waits_for_it(env):
    """Otherwise Azure would always be idle, and could refuse no badly timed write."""
    env.create()
    before = len(env.azure.operations())
    for pool in ("pool0", "pool1"):
        env.patch_spec("mp", f"demo-{pool}", replicas=3)
    env.wait_for(lambda: len([op for op in env.azure.operations()[before:] if op["end"]]) == 2)
    first, second = env.azure.operations()[before:]
    assert second["start"] < first["end"]


def env_after_assert_quiet(*, writes=(), ready=True, changes=0):
    return SimpleNamespace(
        quiet=QuietState({"demo": True}, writes=0, changes=0),
        stack=SimpleNamespace(changes=changes),
        azure=SimpleNamespace(writes=lambda: list(writes)),
        is_ready=lambda name: ready,
        describe=str,
    )


@pytest.mark.parametrize(
    ("later", "error"), [({"writes": ["PUT"]}, "written to"), ({"ready": False}, "left Ready")]
)
def test_a_cluster_must_stay_quiet_unless_the_test_changes_something(later, error):
    assert quiet.still_quiet(env_after_assert_quiet()) == ["demo"]
    with pytest.raises(AssertionError, match=error):
        quiet.still_quiet(env_after_assert_quiet(**later))
    assert quiet.still_quiet(env_after_assert_quiet(**later, changes=1)) == []


def test_a_parallel_run_includes_exclusive_tests_and_reports_missing_recordings(tmp_path):
    (tmp_path / "test_sample.py").write_text(EXCLUSIVE_TEST)
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = exclusive")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "AKSFLOW_"))}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-n", "1"],
        cwd=tmp_path,
        env=inherited | {"PYTHONPATH": str(Path(quiet.__file__).parents[3])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout + done.stderr
    for line in ("Failed: it ran", "DID NOT RUN", "1 failed, 1 passed, 1 skipped"):
        assert line in done.stdout
