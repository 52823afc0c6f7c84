"""Activities that call a workload cluster's API server: health checks and drains."""
