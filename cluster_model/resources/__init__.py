"""Azure resource types, their addresses, and how to read their bodies."""
