"""Resolves a cluster's entries together, since each can name any other.

Each stage handles the entries that passed the stages before it. So an invalid entry has one
problem, and affects only the entries that name it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from cluster_model.contract.declared import Export
from cluster_model.frontends import metadata
from cluster_model.frontends.entries import addresses, dependencies, exports, settings, translation
from cluster_model.frontends.entries.accounts import Accounts
from cluster_model.frontends.entries.bodies import resolve_body
from cluster_model.frontends.entries.catalog import ANY_OWNER, CLUSTER, KINDS, POOL, EntryKind
from cluster_model.frontends.entries.entry import (
    Entry,
    EntryError,
    EntryKey,
    api_version_of,
    kind_of,
)
from cluster_model.frontends.entries.exports import Destination
from cluster_model.frontends.entries.lookup import EntryLookup
from cluster_model.frontends.entries.resolved import Resolved
from cluster_model.frontends.metadata import Key, text
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_MISPLACED = {
    CLUSTER.name: "is supported only once, in an AzureASOManagedControlPlane; remove this one",
    POOL.name: "is supported only once in each AzureASOManagedMachinePool; give this pool a "
    "MachinePool and an object of its own",
}
_OWNER = "spec.owner.name"


@dataclass(frozen=True)
class Implied:
    """A resource that a front end's own fields declare, and that an entry can name."""

    key: EntryKey
    ref: Ref
    exports: Sequence[Export] = ()


class Resolution:
    """The entries of one cluster. `resolve` fills in a `Resolved` for each.

    `main` are the entries of the managed cluster and of its pools. Among `entries`, those two kinds
    are an error.
    """

    def __init__(
        self,
        entries: Iterable[Entry],
        accounts: Accounts,
        objects: Mapping[Key, Json],
        main: Iterable[Entry] = (),
        implied: Iterable[Implied] = (),
    ) -> None:
        self._accounts, self._objects = accounts, objects
        self.main = [Resolved(entry) for entry in main]
        self.others = [Resolved(entry) for entry in entries]
        self._implied = {each.key: each for each in implied}
        self._named: dict[EntryKey, Resolved] = {}
        self._exporters: dict[Destination, EntryKey] = {
            Destination.of(export): each.key
            for each in self._implied.values()
            for export in each.exports
        }
        self._located: set[Resolved] = set()
        self._claimed = {each.ref.key: each.key for each in self._implied.values()}

    def resolve(self, cluster_exports: Sequence[Export] = ()) -> None:
        """Runs every stage. `cluster_exports` are added to those of the ManagedCluster entry."""
        for each in self.main:
            if each.entry.key.kind == CLUSTER.name:
                each.exports += cluster_exports
        stages = self._register, self._locate, self._claim, self._configure, self._translate
        for stage in stages:
            for each in (*self.main, *self.others):
                self._attempt(stage, each)
        self._order()

    def needed_by(self, key: EntryKey, body: Json) -> tuple[str, ...]:
        """`depends_on` for an implied resource, whose body can name entries only by ID."""
        needs = self._needs
        needs[key] = {}
        for other in self._named_by_id(key, _strings(body), needs):
            if other not in self._implied:
                needs[key][other] = translation.IDENTITIES
        return self._depends_on(key, needs)

    def _attempt(self, stage: Callable[[Resolved], None], each: Resolved) -> None:
        try:
            if each.error is None:
                stage(each)
        except EntryError as error:
            each.error = error

    def _register(self, each: Resolved) -> None:
        entry = each.entry
        first = self._named.setdefault(entry.key, each)
        kind = kind_of(entry)
        each.account = self._accounts.of(entry)
        if kind in (CLUSTER, POOL) and each not in self.main:
            raise EntryError("kind", _MISPLACED[kind.name], "UnsupportedKind")
        # While a pool object is being renamed, two objects have the same entry.
        if entry.key in self._implied or (first is not each and kind is not POOL):
            where = "the control plane" if first is each else metadata.title(first.entry.holder)
            raise EntryError("metadata.name", f"is declared by {where} too; rename or remove one")
        each.api_version = api_version_of(entry, kind)

    def _locate(self, each: Resolved) -> None:
        if each in self._located:
            return
        self._located.add(each)
        assert each.account is not None
        kind = KINDS[each.entry.key.kind]
        name, subscription = addresses.azure_name(each.entry, kind), each.account.subscription
        if not kind.owner:
            each.ref = Ref(kind=kind.kind, subscription=subscription, group=name)
            return
        ref = addresses.child_of(self._owner_id(each, kind), kind, name)
        if each.account.credential and ref.subscription.lower() != subscription.lower():
            raise EntryError(
                "spec.owner",
                f"is in subscription {ref.subscription}, and the entry's credential is for "
                f"{subscription}; give the entry a credential for its owner's subscription",
            )
        if ref.type.parent is Kind.CLUSTER and ref.parent.key != self._cluster_key():
            raise EntryError("spec.owner", "must be this control plane's own ManagedCluster")
        each.ref = ref

    def _owner_id(self, each: Resolved, kind: EntryKind) -> str:
        owner = each.entry.spec.get("owner")
        name, arm_id = text(owner, "name"), text(owner, "armId")
        if bool(name) == bool(arm_id):
            raise EntryError("spec.owner", "must have either name or armId")
        if arm_id:
            return arm_id
        if kind.owner == ANY_OWNER and not text(owner, "kind"):
            raise EntryError("spec.owner.kind", "is required; give the owner's group and kind")
        owner_kind = text(owner, "kind") if kind.owner == ANY_OWNER else kind.owner
        return self._follow(each, EntryKey(owner_kind, name), _OWNER).id

    def _follow(self, each: Resolved, key: EntryKey, field: str) -> Ref:
        """The address of the entry that a field names."""
        if ref := self._address(key):
            each.needs.setdefault(key, field)
            return ref
        if target := self._named.get(key):
            if target.error is None:
                raise EntryError(field, _cycle([each.entry.key, key]), "DependencyCycle")
            message = f"names {key}, whose own entry has a problem; fix that first"
            raise EntryError(field, message, "DependencyInvalid", awaited=target.error.awaited)
        fix = "add such an entry, correct the name, or " if key.kind in KINDS else ""
        raise EntryError(
            field,
            f"names {key}, which no entry of this cluster declares; {fix}give its ID as armId",
            "OwnerNotFound" if field == _OWNER else "ReferenceNotFound",
            awaited=key.kind in KINDS,
        )

    def _address(self, key: EntryKey) -> Ref | None:
        if implied := self._implied.get(key):
            return implied.ref
        if target := self._named.get(key):
            self._attempt(self._locate, target)
        return target.ref if target else None

    def _cluster_key(self) -> str | None:
        keys = (*self._implied, *(each.entry.key for each in self.main))
        ref = next((self._address(key) for key in keys if key.kind == CLUSTER.name), None)
        return ref.key if ref else None

    def _claim(self, each: Resolved) -> None:
        assert each.ref is not None
        first = self._claimed.setdefault(each.ref.key, each.entry.key)
        # The pool objects settle among themselves which one has a pool.
        if first != each.entry.key and each.ref.kind is not Kind.POOL:
            each.ref = None
            raise EntryError("", f"is the same resource in Azure as {first}; remove one")

    def _configure(self, each: Resolved) -> None:
        kind = KINDS[each.entry.key.kind]
        each.settings = settings.of_entry(each.entry, kind)
        for export in each.exports:
            self._exporters.setdefault(Destination.of(export), each.entry.key)
        for path, export in exports.of_entry(each.entry, kind).items():
            if first := self._exporters.get(Destination.of(export)):
                raise EntryError(path, f"is also where {first} exports a value; use another key")
            self._exporters[Destination.of(export)] = each.entry.key
            each.exports.append(export)

    def _translate(self, each: Resolved) -> None:
        lookup = EntryLookup(
            metadata.namespace_of(each.entry.holder),
            self._objects,
            partial(self._follow, each),
            partial(self._exporter_of, each),
        )
        resolve_body(each, lookup)
        each.error = lookup.missing

    def _exporter_of(self, each: Resolved, source: Destination, field: str) -> EntryKey | None:
        if exporter := self._exporters.get(source):
            each.needs.setdefault(exporter, field)
        return exporter

    @property
    def _needs(self) -> dict[EntryKey, dict[EntryKey, str]]:
        return {each.entry.key: each.needs for each in (*self.main, *self.others) if each.ref}

    def _order(self) -> None:
        """Sets `depends_on`, or the error of an entry that needs itself."""
        needs = self._needs
        located = [(each, each.ref) for each in (*self.main, *self.others) if each.ref]
        for each, ref in located:
            ids = [ref.scope or ref.parent.id, *_strings(each.body)]
            for other in self._named_by_id(each.entry.key, ids, needs):
                each.needs.setdefault(other, "spec")
        for each, _ in located:
            key = each.entry.key
            if cycle := dependencies.path_between(needs, key, key):
                field = each.needs.get(cycle[0], "spec")
                each.error = EntryError(field, _cycle([key, *cycle]), "DependencyCycle")
            else:
                each.depends_on = self._depends_on(key, needs)

    def _named_by_id(
        self, key: EntryKey, ids: Iterable[str], needs: dependencies.Needs
    ) -> list[EntryKey]:
        """The declared resources among the IDs, without any that itself depends on this entry."""
        found = filter(None, (self._claimed.get(one.lower()) for one in ids))
        return [o for o in found if o != key and not dependencies.path_between(needs, o, key)]

    def _depends_on(self, key: EntryKey, needs: dependencies.Needs) -> tuple[str, ...]:
        needed = map(self._address, [*needs[key], *dependencies.roles_needed_by(needs, key)])
        return tuple(sorted({ref.key for ref in needed if ref}))


def _cycle(keys: Sequence[EntryKey]) -> str:
    chain = " needs ".join(map(str, keys[:10]))
    return f"is part of a cycle: {chain}; replace one of these references with a value"


def _strings(value: Any) -> Iterator[str]:
    """Every key and every text in a body."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _strings(item)
