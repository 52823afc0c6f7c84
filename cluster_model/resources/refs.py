"""Addresses of Azure resources, kept in parts so that a user's text is never parsed as a path."""

from collections.abc import Iterable
from typing import Self

from cluster_model.resources.resource_type import Kind, ResourceType
from cluster_model.resources.types import TYPES
from cluster_model.wire import Wire, unstored_if_empty

__all__ = ["Kind", "Ref", "unique"]


class Ref(Wire):
    kind: Kind
    subscription: str
    group: str
    names: tuple[str, ...] = ()
    """Outermost first: (cluster, pool), (vnet, subnet), (fleet, member). Empty for a group."""
    scope: str = unstored_if_empty("")
    """For a type with `any_scope`: the ID of what it is attached to. `group` may then be empty."""

    @property
    def type(self) -> ResourceType:
        return TYPES[self.kind]

    @property
    def name(self) -> str:
        return self.names[-1] if self.names else self.group

    @property
    def id(self) -> str:
        scope = self.scope or f"/subscriptions/{self.subscription}/resourceGroups/{self.group}"
        return scope + self.type.path.format(*self.names)

    @property
    def key(self) -> str:
        """The ID in lower case, since Azure compares IDs case-insensitively."""
        return self.id.lower()

    @property
    def parent(self) -> Self:
        """The cluster or network that contains it, or else its resource group."""
        kind = self.type.parent
        names = () if kind is Kind.GROUP else self.names[:-1]
        return self.model_copy(update={"kind": kind, "names": names, "scope": ""})

    @property
    def source(self) -> Self:
        """The resource to read for this one's body: its parent if that lists it, or itself."""
        return self.parent if self.type.listing else self

    def contains(self, other: "Ref") -> bool:
        return other.key.startswith(f"{self.key}/")

    def child(self, kind: Kind, name: str) -> Self:
        return self.model_copy(update={"kind": kind, "names": (*self.names, name)})

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


def unique(refs: Iterable[Ref]) -> list[Ref]:
    """Returns each resource once, in the order of its first mention."""
    return list({ref.key: ref for ref in refs}.values())
