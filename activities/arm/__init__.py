"""The ARM client: sessions, routes, rate limits and replies."""
