"""The resource providers other than AKS."""
