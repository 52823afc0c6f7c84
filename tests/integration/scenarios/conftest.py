"""Here `env` runs in virtual time. AKSFLOW_TEST_FULL_STACK=1 runs the same tests on the stack."""

import os

import pytest

from tests.support.sim.harness import Simulator
from tests.support.virtual.runtime import SPEED, Runtime
from tests.support.virtual.virtual_env import VirtualEnv


@pytest.fixture(scope="module")
def sim(tmp_path_factory):
    with Simulator(tmp_path_factory.mktemp("azure"), speed=SPEED) as simulator:
        yield simulator


if not os.environ.get("AKSFLOW_TEST_FULL_STACK"):

    @pytest.fixture
    def env(sim):
        with Runtime(sim) as runtime:
            yield VirtualEnv(runtime)
