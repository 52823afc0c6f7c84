from tests.support.sim.fixtures import azure, sim, slow_azure  # noqa: F401
