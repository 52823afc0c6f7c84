"""Marks for single cases of a parametrized test."""

import pytest


def long_case(*values):
    """A case that only `make test-long` runs."""
    return pytest.param(*values, marks=pytest.mark.long)
