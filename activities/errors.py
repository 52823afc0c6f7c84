"""`FailureError`, the only exception that activity code raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager

from cluster_model.arm.redaction import sanitize
from cluster_model.contract.failure import ErrorClass, Failure
from plumbing.kube import KubeError, KubeUnreachableError


class FailureError(Exception):
    """Carries a `Failure`, ARM's HTTP status if any, and whether it was a definite 404."""

    def __init__(self, failure: Failure, *, status: int = 0, absent: bool = False) -> None:
        super().__init__(str(failure))
        self.failure = failure
        self.status = status
        self.absent = absent

    @property
    def is_transient(self) -> bool:
        return self.failure.error_class in (ErrorClass.TRANSIENT, ErrorClass.CONFLICT)


def fail(
    error_class: ErrorClass,
    code: str,
    message: str,
    advice: str = "",
    *,
    retry_after: float = 0,
    refused: bool = True,
) -> FailureError:
    """Returns the error for a problem that aksflow detected, as opposed to one Azure reported."""
    return FailureError(
        Failure(
            error_class=error_class,
            code=code,
            message=sanitize(message),
            advice=advice,
            retry_after=retry_after,
            refused=refused,
        )
    )


def from_kubernetes(error: KubeError | KubeUnreachableError, doing: str) -> FailureError:
    """Translates an error from the management cluster. `doing` completes "Could not ..."."""
    message = f"Could not {doing}: {error}"
    refused = isinstance(error, KubeError) and error.status in (400, 403, 422)
    if refused and "being terminated" not in message:
        advice = "Check the worker's RBAC, and the namespace's quotas and admission policies."
        return fail(ErrorClass.NEEDS_OPERATOR, "KubernetesRefused", message, advice)
    return fail(ErrorClass.TRANSIENT, "KubernetesUnavailable", message, "This will be retried.")


@contextmanager
def calling_kubernetes(doing: str) -> Iterator[None]:
    """Translates the errors of the block's calls with `from_kubernetes`."""
    try:
        yield
    except (KubeError, KubeUnreachableError) as error:
        raise from_kubernetes(error, doing) from error
