"""The planner: from the facts to the steps that can start now. Pure, and all that decides.

Read `runbook` first. Each other module plans one kind of thing, through a shared `Draft`.
"""

from cluster_model.planning.runbook import plan

__all__ = ["plan"]
