"""Starts new clusters a few at a time, so that a flood of them delays nobody's edit.

Started all at once, they would fill every queue from the API server to the workers, and each would
publish status at every step while it waited for the next. A turn lasts only until the workflow has
got going, so the pace follows what the system can take.
"""

import asyncio
import time
from collections.abc import Callable

from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, identity_finalizers
from k8s_bridge.kinds import Key, annotations_of, is_deleting, status_of

SLOT_SECONDS = 5.0
"""A workflow that is stuck, or has no worker, holds up the others for no longer."""
REPORT_WAIT_AFTER_SECONDS = 10.0
"""A shorter wait for a turn is not worth a write to status."""


def has_started(control_plane: Json | None) -> bool:
    """Whether its workflow has saved or reported anything, or has no more reason to."""
    return (
        control_plane is None
        or is_deleting(control_plane)
        or LEDGER_ANNOTATION in annotations_of(control_plane)
        or "specDigest" in status_of(control_plane)
    )


def is_new(control_plane: Json) -> bool:
    seen = identity_finalizers.has_finalizer(control_plane) or not conditions.are_initial(
        control_plane
    )
    return not (seen or has_started(control_plane))


class StartLimiter:
    def __init__(
        self, at_once: int, call: Callable[[Key], None], slot_seconds: float = SLOT_SECONDS
    ) -> None:
        """`call` is given each key that has had to wait, when its turn comes."""
        self._at_once, self._call, self._slot_seconds = at_once, call, slot_seconds
        self._slots: dict[Key, asyncio.TimerHandle] = {}
        self._waiting: dict[str, dict[Key, float]] = {}
        """Since when, by namespace. These take turns, so one team's fleet holds up no other's."""

    def admits(self, key: Key) -> bool:
        if key not in self._slots:
            if len(self._slots) < self._at_once:
                self._begin(key)
            else:
                self._waiting.setdefault(key.namespace, {}).setdefault(key, time.monotonic())
        return key in self._slots

    def waited(self, key: Key) -> float:
        """In seconds, for one that was not admitted."""
        return time.monotonic() - self._waiting[key.namespace][key]

    def finish(self, key: Key) -> None:
        """Ends its turn, or its wait for one."""
        self._leave_the_line(key)
        if (turn := self._slots.pop(key, None)) is None:
            return
        turn.cancel()
        if namespace := next(iter(self._waiting), None):
            line = self._waiting[namespace] = self._waiting.pop(namespace)
            first = next(iter(line))
            self._leave_the_line(first)
            self._begin(first)
            self._call(first)

    def _begin(self, key: Key) -> None:
        loop = asyncio.get_running_loop()
        self._slots[key] = loop.call_later(self._slot_seconds, self.finish, key)

    def _leave_the_line(self, key: Key) -> None:
        if (line := self._waiting.get(key.namespace)) is not None:
            line.pop(key, None)
            if not line:
                del self._waiting[key.namespace]
