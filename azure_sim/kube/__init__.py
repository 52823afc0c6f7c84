"""The small part of Kubernetes that each simulated cluster serves."""
