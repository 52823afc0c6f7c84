"""The harness: one shared stack, and an isolated environment for each test. Start at `env.py`."""
