from tests.support.cli.fixtures import offline  # noqa: F401
