"""A small controller runtime: informers, a cache, a work queue and a client."""
