"""Adapters for released names that changed in more than their name."""
