"""Looking at running clusters, and asking things of them."""
