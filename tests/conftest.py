"""Fixtures over one stack, which every pytest process of a run shares.

A component starts when the first test needs it, so a run of pure tests starts nothing.
"""

import os
from pathlib import Path

import pytest

from tests.support import quiet
from tests.support.env import Env
from tests.support.run import Run
from tests.support.stack import Disruptor, SharedStack

RUN = pytest.StashKey[Run]()
FAILED = pytest.StashKey[bool]()


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "exclusive: disturbs shared processes or needs every core, so runs alone"
    )
    config.addinivalue_line("markers", "long: left to `make test-long`, to keep `make test` short")
    if worker_input := getattr(config, "workerinput", None):
        config.stash[RUN] = Run.join(worker_input["stack_dir"])
    else:
        config.stash[RUN] = Run.begin()


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["stack_dir"] = str(node.config.stash[RUN].directory)


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "disrupt" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.exclusive)
        if item.get_closest_marker("exclusive") and hasattr(config, "workerinput"):
            item.add_marker(pytest.mark.skip(reason="runs alone: pytest -m exclusive, without -n"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        item.stash[FAILED] = True
        for name in ("env", "kube_env"):
            if env := getattr(item, "funcargs", {}).get(name):
                report.sections.append((f"logs of namespace {env.namespace}", env.log_tail()))
    return report


def pytest_sessionfinish(session):
    run = session.config.stash[RUN]
    if run.borrowed or hasattr(session.config, "workerinput"):
        return
    try:
        checked, complaints = quiet.restart_and_check(SharedStack(run))
    except pytest.fail.Exception as failure:
        checked, complaints = 0, [f"After the worker's restart: {failure}"]
    if complaints:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    if checked or complaints:
        lines = complaints or [f"{checked} scenarios stayed quiet through a restart of the worker"]
        session.config.get_terminal_writer().line("\n" + "\n".join(lines))


def pytest_terminal_summary(terminalreporter, exitstatus, config):
    run = config.stash[RUN]
    passed = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    run.keep = not passed or "AKSFLOW_TEST_KEEP_LOGS" in run.environ
    if run.keep and (logs := run.directory / "logs").exists():
        terminalreporter.write_line(f"The stack's logs are in {logs}")


def pytest_unconfigure(config):
    if run := config.stash.get(RUN, None):
        run.end()


@pytest.fixture(scope="session")
def shared_stack(pytestconfig):
    """The stack with nothing promised to run. Call `.need("temporal", "simulator")`."""
    stack = SharedStack(pytestconfig.stash[RUN])
    yield stack
    stack.close()


@pytest.fixture(scope="session")
def stack(shared_stack):
    """The whole stack, running."""
    return shared_stack.need()


@pytest.fixture
def env(stack, request):
    """A namespace and a subscription of this test's own, on the whole stack."""
    yield from _corner(stack, request)


@pytest.fixture
def kube_env(shared_stack, request):
    """Like `env`, but starts only Kubernetes. Other tests may have started the bridge."""
    yield from _corner(shared_stack.need("controller-manager"), request)


@pytest.fixture
def disrupt(shared_stack):
    """Kills and reconfigures components, and mends them afterwards. Implies `exclusive`."""
    disruptor = Disruptor(shared_stack)
    yield disruptor
    disruptor.restore()


@pytest.fixture(scope="session")
def reference_dir():
    """Recorded Azure traffic and CAPZ's templates, which are not ours to ship."""
    if not (path := os.environ.get("AKSFLOW_REFERENCE_DIR")):
        pytest.skip("set AKSFLOW_REFERENCE_DIR to the folder that holds recorded/ and capz/")
    return Path(path)


def _corner(stack, request):
    env = Env(stack, request.node.name)
    yield env
    # Deleting a namespace costs more than most tests, so a stack that is thrown away keeps them.
    run = request.config.stash[RUN]
    standing = not run.borrowed and not request.node.get_closest_marker("exclusive")
    if standing:
        quiet.register(env, request.node.nodeid)
    env.close(keep_objects=standing or request.node.stash.get(FAILED, False))
