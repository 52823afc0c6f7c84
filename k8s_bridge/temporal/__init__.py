"""Starting and signalling workflows."""
