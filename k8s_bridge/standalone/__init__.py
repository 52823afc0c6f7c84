"""Reconciles Clusters and MachinePools when core Cluster API is not installed."""
