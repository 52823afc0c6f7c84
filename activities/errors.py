"""The one exception that the code behind the activities raises."""

from cluster_model.failure import Failure, Remedy
from cluster_model.remedies import tidy
from plumbing.kube import KubeError, KubeUnreachableError


class FailureError(Exception):
    """`status` is that of ARM's reply, if there was one. `absent` marks a definite 404."""

    def __init__(self, failure: Failure, *, status: int = 0, absent: bool = False) -> None:
        super().__init__(str(failure))
        self.failure = failure
        self.status = status
        self.absent = absent

    @property
    def passing(self) -> bool:
        return self.failure.remedy in (Remedy.RETRY, Remedy.REREAD)


def fail(
    remedy: Remedy,
    code: str,
    message: str,
    advice: str = "",
    *,
    retry_after: float = 0,
    refused: bool = True,
) -> FailureError:
    """Trouble that we noticed ourselves."""
    return FailureError(
        Failure(
            remedy=remedy,
            code=code,
            message=tidy(message),
            advice=advice,
            retry_after=retry_after,
            refused=refused,
        )
    )


def from_kubernetes(error: KubeError | KubeUnreachableError, doing: str) -> FailureError:
    """For a call to the management cluster. `doing` follows "Could not"."""
    message = f"Could not {doing}: {error}"
    refused = isinstance(error, KubeError) and error.status in (400, 403, 422)
    if refused and "being terminated" not in message:
        advice = (
            "Check the worker's RBAC rights, and the namespace's quotas and admission policies."
        )
        return fail(Remedy.PERSON, "KubernetesRefused", message, advice)
    return fail(Remedy.RETRY, "KubernetesUnavailable", message, "This will be tried again.")
