"""Plans agent pools: creation, scaling, upgrades, rotation and deletion."""
