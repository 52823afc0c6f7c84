"""Each scenario starts a stack of its own, and records every figure as soon as it has it."""
