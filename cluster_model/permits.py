"""The proof that a write has passed the guard. The workflow starts no write without one.

An import rule keeps every planner but the guard from this module, so none can issue its own.
"""

from datetime import datetime

from cluster_model.failure import CONFIRMATION_EXPIRED, Failure, Remedy
from cluster_model.wire import Wire


class Permit(Wire):
    step_class: str
    expires_at: datetime
    """A step that sat in a queue, or came back with a restored database, is planned again."""


def refusal(permit: Permit | None, now: datetime) -> Failure | None:
    """Returns why the write may not be sent now, if it may not."""
    if permit is None:
        return Failure(
            remedy=Remedy.PERSON,
            code="InternalError",
            message="The write was not checked against the cluster's objects, so it was not sent",
            advice="Report this as a bug.",
            refused=True,
        )
    if now > permit.expires_at:
        return Failure(
            remedy=Remedy.REREAD,
            code=CONFIRMATION_EXPIRED,
            message="The write waited too long since the cluster's objects were read",
            advice="If this goes on, check the workers' load and clocks.",
            refused=True,
        )
    return None
