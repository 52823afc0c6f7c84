"""Here `env` runs in virtual time. AKSFLOW_TEST_FULL_STACK=1 runs the same tests on the stack.

In virtual time, a test marked `both_apis` runs again on the translation of its objects to the
AzureASOManaged kinds.
"""

import os

import pytest

from tests.support.sim.harness import Simulator
from tests.support.virtual.runtime import SPEED, Runtime
from tests.support.virtual.translating_env import TranslatingEnv
from tests.support.virtual.virtual_env import VirtualEnv


@pytest.fixture(scope="module")
def sim(tmp_path_factory):
    with Simulator(tmp_path_factory.mktemp("azure"), speed=SPEED) as simulator:
        yield simulator


if os.environ.get("AKSFLOW_TEST_FULL_STACK"):

    def pytest_runtest_setup(item):
        if marker := item.get_closest_marker("virtual_time_only"):
            pytest.skip(marker.kwargs["reason"])

else:

    def pytest_generate_tests(metafunc):
        both = metafunc.definition.get_closest_marker("both_apis")
        if both and not metafunc.definition.get_closest_marker("azuremanaged_only"):
            marks = () if both.kwargs.get("quick") else pytest.mark.long
            apis = [
                pytest.param(VirtualEnv, id="azuremanaged"),
                pytest.param(TranslatingEnv, id="aso", marks=marks),
            ]
            metafunc.parametrize("env", apis, indirect=True)

    @pytest.fixture
    def env(sim, request):
        with Runtime(sim) as runtime:
            yield getattr(request, "param", VirtualEnv)(runtime)
