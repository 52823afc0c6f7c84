"""Measures the local stack against its targets, and writes the figures into the docs."""
