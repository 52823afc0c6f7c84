from tests.support.model.fixtures import azure, cluster, sim  # noqa: F401
