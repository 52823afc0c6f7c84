"""Other ways to build the same cluster, run against the same simulator."""
