"""Warnings about settings that Kubernetes accepts, but that are unlikely to do what was meant."""
