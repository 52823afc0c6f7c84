"""The Secrets and ConfigMaps that a cluster's entries need, and placeholders for missing ones.

Assembly stops at an entry's first missing input. With a placeholder it goes on, so that `validate`
finds the entry's other errors and `plan` its steps.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from cluster_model.api import values
from cluster_model.frontends import registry
from cluster_model.frontends.entries import inputs
from cluster_model.frontends.entries.entry import Entry, entries_of
from cluster_model.frontends.entries.exports import Destination
from cluster_model.frontends.metadata import Key, text
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig, merged
from cluster_model.planning.aks.prediction import UNKNOWN
from cluster_model.wire import Json

_SUBSCRIPTION = "AZURE_SUBSCRIPTION_ID"


@dataclass(frozen=True)
class Need:
    """A Secret or a ConfigMap that one field of an entry reads."""

    entry: Entry
    input: inputs.Input
    is_exported: bool
    """Whether aksflow writes the value itself."""

    @property
    def source(self) -> Key:
        return self.input.source

    @property
    def path(self) -> str:
        return f"{self.entry.path}.{self.input.field}"

    @property
    def is_credential(self) -> bool:
        return self.input.field == inputs.CREDENTIAL_FIELD


def entries(objects: ClusterObjects) -> Iterator[Entry]:
    return (entry for holder in objects.provider_objects for entry in entries_of(holder))


def needs(objects: ClusterObjects) -> list[Need]:
    exported = registry.frontend_of(objects.control_plane).exports_of(objects)
    exported |= {each._replace(key="") for each in exported}
    return [
        Need(entry, each, _destination(each) in exported and each.field != inputs.CREDENTIAL_FIELD)
        for entry in entries(objects)
        for each in inputs.of_entry(entry)
    ]


def with_placeholders(
    objects: ClusterObjects, subscription: str, may_exist: Callable[[Key], bool]
) -> ClusterObjects:
    """Adds the values that will be exported, and each absent input for which `may_exist` holds.

    A placeholder credential has no secret. It has `subscription`, unless its entries show another.
    """
    found, wanted = dict(objects.inputs), needs(objects)
    for need in wanted:
        key = need.source
        if not (need.is_exported or (key not in objects.inputs and may_exist(key))):
            continue
        data = {need.input.key: UNKNOWN} if need.input.key else {}
        if need.is_credential:
            users = (each.entry for each in wanted if each.is_credential and each.source == key)
            data = dict.fromkeys(("AZURE_TENANT_ID", "AZURE_CLIENT_ID"), "unknown")
            data[_SUBSCRIPTION] = subscription_of_owners(users) or subscription
        metadata = {"name": key.name, "namespace": key.namespace}
        placeholder = {"kind": key.kind, "metadata": metadata, "data": data}
        found[key] = merged(placeholder, found.get(key, {}))
    return replace(objects, inputs=found)


def likely_subscription(objects: ClusterObjects) -> str:
    """The cluster's subscription, as far as its objects show it. Empty if they do not."""
    recorded = _subscription_in(text(objects.control_plane, "status", "resourceID"))
    given = (text(obj, "data", _SUBSCRIPTION) for _, obj in sorted(objects.inputs.items()))
    return recorded or next(filter(values.NAME.accepts, given), "")


def subscription_of_owners(listed: Iterable[Entry]) -> str:
    """The subscription in the first owner's resource ID, which the credential has to match."""
    found = (_subscription_in(text(entry.spec, "owner", "armId")) for entry in listed)
    return next(filter(None, found), "")


def is_encrypted(obj: Json) -> bool:
    """Whether SOPS has replaced its values, which a GitOps tool decrypts as it applies it."""
    return dig(obj, "sops") is not None


def _destination(each: inputs.Input) -> Destination:
    return Destination(each.source.kind, each.source.name, each.key)


def _subscription_in(resource_id: str) -> str:
    scope, _, rest = resource_id.removeprefix("/").partition("/")
    subscription = rest.partition("/")[0]
    is_valid = scope.lower() == "subscriptions" and values.NAME.accepts(subscription)
    return subscription if is_valid else ""
