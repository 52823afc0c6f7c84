"""Regions, VM sizes, networks and nodes: the state that several providers share."""
