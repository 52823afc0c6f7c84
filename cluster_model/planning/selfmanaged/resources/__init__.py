"""Plans the resources of any of the three kinds: ownership, creation, updates and deletion."""
