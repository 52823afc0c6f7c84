"""The worker process: runs the workflows and the Azure activities."""
