"""A workflow's state, and how signals and step results update it."""
