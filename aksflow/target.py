"""The Kubernetes cluster and namespace that a command works on, as kubectl's flags select them."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_REQUEST_TIMEOUT = 6.0
"""Seconds. Including Python's startup, an unreachable server is reported within ten."""


@dataclass(frozen=True)
class Target:
    kubeconfig: Path | None = None
    context: str | None = None
    namespace: str | None = None
    request_timeout: float = DEFAULT_REQUEST_TIMEOUT

    def flags(self, context_flag: str = "--context") -> list[str]:
        """The flags with which another command reaches the same Kubernetes cluster."""
        given = {"--kubeconfig": self.kubeconfig, context_flag: self.context}
        return [word for flag, value in given.items() if value for word in (flag, str(value))]
