"""Tracks whether workflows may set search attributes.

A workflow that sets an unregistered attribute gets stuck, and Temporal Cloud does not let us
register them. They can also disappear with the database, or be added later by an operator.
"""

import asyncio

import structlog
from temporalio.client import Client
from temporalio.common import SearchAttributePair, TypedSearchAttributes
from temporalio.service import RPCStatusCode

from cluster_model.contract.desired import Desired
from k8s_bridge.temporal.errors import TemporalError
from plumbing import temporal
from workflows import interface

log = structlog.get_logger()


class SearchAttributes:
    def __init__(self) -> None:
        self._missing: list[str] | None = None
        """The names that are not registered. None until Temporal has answered."""
        self._lock = asyncio.Lock()

    @property
    def enabled(self) -> bool:
        return all(self._is_registered(key.name) for key in interface.SEARCH_ATTRIBUTES)

    @property
    def optional(self) -> tuple[str, ...]:
        """The names of the optional attributes that are registered."""
        names = (key.name for key in interface.OPTIONAL_SEARCH_ATTRIBUTES)
        return tuple(filter(self._is_registered, names))

    def _is_registered(self, name: str) -> bool:
        return self._missing is not None and name not in self._missing

    async def refresh(self, client: Client) -> None:
        """Registers any that are missing. Nothing changes if Temporal does not respond."""
        async with self._lock:
            wanted = (*interface.SEARCH_ATTRIBUTES, *interface.OPTIONAL_SEARCH_ATTRIBUTES)
            missing = await temporal.register_search_attributes(client, wanted)
            if missing is None:
                return
            if missing and missing != self._missing:
                log.warning(
                    "Search attributes cannot be registered from here, so workflows run without "
                    "them. To have them, add them to the Temporal namespace.",
                    names=missing,
                )
            self._missing = missing

    async def on_start_failed(self, client: Client, desired: Desired, error: TemporalError) -> None:
        """Refreshes if Temporal may have rejected the attributes, as after a database wipe."""
        rejected = error.status == RPCStatusCode.INVALID_ARGUMENT
        if rejected and desired.options.searchable and not self._lock.locked():
            await self.refresh(client)


def initial_values(desired: Desired) -> TypedSearchAttributes:
    """The attributes to start a cluster's workflow with."""
    pairs = [
        SearchAttributePair(interface.NAMESPACE, desired.key.namespace),
        SearchAttributePair(interface.CLUSTER, desired.primary.cluster_name),
    ]
    return TypedSearchAttributes(pairs if desired.options.searchable else [])
