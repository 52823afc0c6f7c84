"""The proof that a write has passed the guard. The workflow starts no write without one.

An import-linter contract lets no planner module but the guard import this one.
"""

from datetime import datetime

from cluster_model.contract.failure import CONFIRMATION_EXPIRED, ErrorClass, Failure
from cluster_model.wire import Wire


class Permit(Wire):
    step_class: str
    expires_at: datetime
    """After this, the step is planned again: it sat in a queue, or came back with a restore."""


def refusal(permit: Permit | None, now: datetime) -> Failure | None:
    """Returns why the write may not be sent now, if it may not."""
    if permit is None:
        return Failure(
            error_class=ErrorClass.NEEDS_OPERATOR,
            code="InternalError",
            message="The write was not checked against the cluster's objects, so it was not sent",
            advice="Report this as a bug.",
            refused=True,
        )
    if now > permit.expires_at:
        return Failure(
            error_class=ErrorClass.CONFLICT,
            code=CONFIRMATION_EXPIRED,
            message="The write waited too long since the cluster's objects were read",
            advice="If this goes on, check the workers' load and clocks.",
            refused=True,
        )
    return None
