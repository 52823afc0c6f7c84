from tests.support.activities.fixtures import harness, sim  # noqa: F401
