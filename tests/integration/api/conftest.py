from tests.support.api.fixtures import crds  # noqa: F401
