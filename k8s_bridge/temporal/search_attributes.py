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
        self.enabled = False
        self._checked = False
        self._lock = asyncio.Lock()

    async def refresh(self, client: Client) -> None:
        """Registers any that are missing. Nothing changes if Temporal does not respond."""
        async with self._lock:
            names = [attribute.name for attribute in interface.SEARCH_ATTRIBUTES]
            registered = await temporal.ensure_search_attributes(client, names)
            if registered is None:
                return
            if not registered and (self.enabled or not self._checked):
                log.warning(
                    "Search attributes cannot be registered from here, so workflows run without "
                    "them. To have them, add them to the Temporal namespace as Keyword.",
                    names=names,
                )
            self.enabled, self._checked = registered, True

    async def on_start_failed(self, client: Client, desired: Desired, error: TemporalError) -> None:
        """Refreshes if Temporal may have rejected the attributes, as after a database wipe."""
        rejected = error.status == RPCStatusCode.INVALID_ARGUMENT
        if rejected and desired.options.searchable and not self._lock.locked():
            await self.refresh(client)


def initial_values(desired: Desired) -> TypedSearchAttributes:
    """The attributes to start a cluster's workflow with."""
    pairs = [
        SearchAttributePair(interface.NAMESPACE, desired.key.namespace),
        SearchAttributePair(interface.CLUSTER, desired.control_plane.cluster_name),
    ]
    return TypedSearchAttributes(pairs if desired.options.searchable else [])
