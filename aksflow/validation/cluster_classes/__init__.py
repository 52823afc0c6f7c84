"""Checks ClusterClasses, their templates, and the Clusters that use them."""
