"""Pure functions that compute the patches that one cluster's objects need."""
