"""The pure core: API types, desired state, diff, plan and status. No I/O."""
