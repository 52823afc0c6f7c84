"""The harness: one shared stack, and a private corner of it for each test. Start at `env.py`."""
