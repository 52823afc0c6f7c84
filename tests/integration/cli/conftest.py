from tests.support.cli.fixtures import aksflow, azure, offline, running, sim  # noqa: F401
