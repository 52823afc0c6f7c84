"""These need Docker and some minutes, so only `make compose-test` collects them."""

import os

collect_ignore_glob = [] if os.environ.get("AKSFLOW_TEST_COMPOSE") else ["test_*.py"]
