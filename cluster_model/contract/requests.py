"""One-shot requests, which a user makes by setting an annotation to a new value."""

from enum import Enum

from cluster_model import names


class Request(Enum):
    RETRY = names.RETRY_ANNOTATION, "retry"
    ABORT = names.ABORT_ANNOTATION, "abort", "abort"
    REBUILD = names.REBUILD_ANNOTATION, "rebuild", "rebuild"
    TAKE_OVER = names.TAKE_OVER_ANNOTATION, "take_over_from", "take_over", True

    def __init__(
        self, annotation: str, spec_field: str, ledger_field: str = "", reusable: bool = False
    ) -> None:
        self.annotation = annotation
        self.spec_field = spec_field
        """The field of `PrimaryPart` that carries the annotation's value."""
        self.ledger_field = ledger_field
        """The field of `Ledger` with the last value acted on. Empty if a repeat is harmless."""
        self.reusable = reusable
        """Whether a value may be used again once the annotation has been removed."""
