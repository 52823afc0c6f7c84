"""The AKS resource provider."""
