"""Runs scenarios in virtual time, with no Temporal and no API server. Start at `virtual_env.py`."""
