"""What the worker, the bridge and the command line all need to run: clients, logs, health."""
