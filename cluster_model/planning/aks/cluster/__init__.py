"""Plans the managed cluster: creation, updates, upgrades and deletion."""
