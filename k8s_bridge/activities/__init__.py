"""The Temporal activities that the bridge serves, which read and write Kubernetes."""
