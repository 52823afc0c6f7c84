"""Pure decisions about one cluster's objects: which patches they need, and why."""
