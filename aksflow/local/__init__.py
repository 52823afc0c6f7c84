"""The whole system on one machine: real Kubernetes and Temporal servers, and a simulated Azure."""
