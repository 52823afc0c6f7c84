"""Derives status from a workflow's state and plan, and reads it back from objects."""
