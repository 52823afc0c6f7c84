"""The one shape in which trouble reaches the workflow, sorted by what would cure it."""

from enum import StrEnum
from typing import Annotated

from cluster_model.wire import Wire, stored_as

ERROR_TYPE = "Failure"
"""The type of the non-retryable ApplicationError whose first detail is a `Failure`."""
CONFIRMATION_EXPIRED = "ConfirmationExpired"
"""The code of a write that reached the worker after its permit had expired."""


class ErrorClass(StrEnum):
    CONFLICT = "reread"
    """Something else got there first. Read again and plan again."""
    TRANSIENT = "retry"
    """Passing trouble."""
    SLOW_RETRY = "patience"
    """It may pass. If it does not, a person must act."""
    NEEDS_OPERATOR = "person"
    """A person must act outside the manifest: quota, policy, credentials, a blocked drain."""
    INVALID_SPEC = "spec"
    """The manifest must change."""


class Failure(Wire):
    error_class: Annotated[ErrorClass, stored_as("remedy")]
    code: str
    """Azure's code, or one of ours in the same style."""
    message: str
    advice: str = ""
    """What a person should do, as a sentence."""
    request_id: str = ""
    retry_after: float = 0
    refused: bool = False
    """The call certainly changed nothing. False when its reply was lost, or was a 5xx."""
    progressed: bool = False
    """The work is unfinished but has moved on, so earlier tries no longer count towards a stall."""

    def __str__(self) -> str:
        request = f" (request ID {self.request_id})" if self.request_id else ""
        return f"{self.code}: {self.message.rstrip('. ')}{request}. {self.advice}".rstrip()
