"""Core Cluster API's small part in an AKS cluster's life, for when core is not installed."""
