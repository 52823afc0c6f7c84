"""Decides whether a drain attempt made progress."""

from collections.abc import Iterable
from datetime import datetime

from plumbing.kube import Object


class Progress:
    def __init__(self) -> None:
        self._first: set[str] | None = None
        self._seen: set[str] = set()
        self._evicted: set[str] = set()
        self._last: dict[str, Object] = {}

    def found(self, pods: Iterable[Object]) -> None:
        """Records all the pods that one pass over the nodes found."""
        self._last = {_key(pod): pod for pod in pods}
        self._seen.update(self._last)
        if self._first is None:
            self._first = set(self._last)

    def evicted(self, pod: Object) -> None:
        self._evicted.add(_key(pod))

    def is_moving(self, now: datetime) -> bool:
        """Whether more pods are leaving than have arrived.

        Evictions alone prove nothing: a pod whose template names the node comes straight back.
        """
        first = self._first or set()
        leaving = [
            key
            for key in first
            if key in self._evicted or key not in self._last or _is_in_grace(self._last[key], now)
        ]
        return len(leaving) > len(self._seen - first)


def pod_name(pod: Object) -> str:
    return "{namespace}/{name}".format_map(pod["metadata"])


def _key(pod: Object) -> str:
    return str(pod["metadata"].get("uid") or pod_name(pod))


def _is_in_grace(pod: Object, now: datetime) -> bool:
    """Whether the pod is terminating within its grace period, which can last for hours."""
    deadline = pod["metadata"].get("deletionTimestamp")
    return bool(deadline) and now < datetime.fromisoformat(deadline)
