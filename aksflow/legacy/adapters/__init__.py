"""Adapters for released names whose behaviour a rename alone cannot keep."""
