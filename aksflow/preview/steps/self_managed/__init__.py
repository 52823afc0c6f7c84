"""Finds the steps of a self-managed cluster, including those that core Cluster API causes."""
