"""`aksflow migrate`: takes over a management cluster's clusters from CAPZ."""
