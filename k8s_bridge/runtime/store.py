"""An indexed cache of objects. An object gets older in it only if etcd was restored.

Watch events, lists, live reads and write responses all arrive here in any order, and are ordered
by resource version.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from cluster_model.contract import ledger
from cluster_model.frontends.entries.inputs import public_part
from cluster_model.frontends.metadata import (
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    uid_of,
    version_of,
)
from cluster_model.frontends.selfmanaged.grouping import infrastructure_key
from cluster_model.frontends.selfmanaged.pool_machines import NODE_CONDITIONS
from cluster_model.names import LAST_APPLIED_ANNOTATION, LEDGER_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.kinds import (
    MACHINE,
    METADATA_ONLY,
    NAMESPACE,
    cluster_key,
    is_control_plane,
)

Listener: TypeAlias = Callable[[Json | None, Json | None], None]
LEDGER_SECRETS = "ledgerSecrets"
"""A field that only cached control planes have: `ledger.secrets_for_deletion` of their ledger."""


class Store:
    def __init__(self, index_keys: Callable[[Json], Iterable[Key]]) -> None:
        """`index_keys` returns the keys that `by_index` finds an object by."""
        self.on_change: Listener = lambda old, new: None
        self.on_restore: Callable[[], None] = lambda: None
        """Called on finding that etcd was restored from a backup."""
        self.on_kinds_changed: Callable[[], None] = lambda: None
        """Called once kinds have left `unwatched`, or are back in it."""
        self.unwatched: set[str] = set()
        """The kinds that this installation lacks, or that have yet to be listed."""
        self._index_keys = index_keys
        self._objects: defaultdict[str, dict[Key, Json]] = defaultdict(dict)
        self._index: dict[Key, set[Key]] = {}
        self._positions: dict[tuple[str, str | None], int] = {}
        # Deletions that the watch has not reported yet. A late event must not undo them.
        self._tombstones: dict[str, Key] = {}
        self._contents: dict[Key, Json] = {}

    def get(self, key: Key | None) -> Json | None:
        return self._objects[key.kind].get(key) if key else None

    def all(self, kind: str) -> list[Json]:
        return list(self._objects[kind].values())

    def by_index(self, target: Key, kind: str | None = None) -> list[Json]:
        keys = sorted(key for key in self._index.get(target, ()) if kind in (None, key.kind))
        return [self._objects[key.kind][key] for key in keys]

    def content(self, key: Key) -> Json | None:
        """What `keep_content` last kept of a Secret or a ConfigMap. It may be outdated."""
        return self._contents.get(key)

    def has_current_content(self, key: Key) -> bool:
        return _is_same_version(self._contents.get(key), self.get(key))

    def keep_content(self, kind: str, item: Json) -> None:
        """Keeps what assembly may see of an input, if the cache has that very version."""
        content = public_part({**item, "kind": kind})
        if _is_same_version(content, self.get(key := key_of(content))):
            self._contents[key] = content

    def position(self, kind: str, namespace: str | None) -> int:
        """The resource version up to which every change has been seen."""
        return self._positions.get((kind, namespace)) or self._positions.get((kind, None), 0)

    def replace(self, kind: str, scope: str | None, items: Iterable[Json], version: int) -> None:
        """Stores a complete list of one namespace, or of all.

        The list is authoritative up to its version. A restore may have raised that version past
        the store's, so a listed object that is older than the cached one also indicates a restore.
        """
        restored = version < self.position(kind, scope)
        listed = {key_of(obj): obj for obj in (slim(item, kind) for item in items)}
        self._positions[kind, scope] = version
        # The next watch reports any that were deleted after the list.
        for uid, key in list(self._tombstones.items()):
            if key.kind == kind and scope in (None, key.namespace):
                del self._tombstones[uid]
        went_back = False
        for key, cached in list(self._objects[kind].items()):
            superseded = scope in (None, key.namespace) and (
                restored or version_of(cached) <= version
            )
            if superseded and (obj := listed.get(key)) != cached:
                went_back |= obj is not None and version_of(obj) < version_of(cached)
                self._set(key, None if obj is None or _is_finalized(obj) else obj)
        for obj in listed.values():
            self._put(obj)
        if restored or went_back:
            self.on_restore()

    def upsert_restored(self, kind: str, item: Json) -> None:
        """Stores a live read that is older than what was cached before the read began."""
        obj = slim(item, kind)
        self._tombstones.pop(uid_of(obj), None)
        self._set(key_of(obj), obj)
        self.on_restore()

    def on_watch_event(self, kind: str, scope: str | None, event: str, item: Json) -> None:
        self._positions[kind, scope] = version_of(item)
        if event == "BOOKMARK":
            return
        obj = slim(item, kind)
        if event == "DELETED":
            self.tombstone(obj)
            self._tombstones.pop(uid_of(obj), None)
        else:
            self._put(obj)

    def upsert(self, kind: str, item: Json) -> None:
        """Stores the response to a read or a write."""
        obj = slim(item, kind)
        key = key_of(obj)
        # If the watch has passed this version and nothing is cached, it was deleted since.
        if self.get(key) or version_of(obj) > self.position(kind, key.namespace):
            self._put(obj)

    def tombstone(self, obj: Json) -> None:
        key = key_of(obj)
        if (cached := self.get(key)) and uid_of(cached) == uid_of(obj):
            self._tombstones[uid_of(obj)] = key
            self._set(key, None)

    def _put(self, obj: Json) -> None:
        key = key_of(obj)
        if uid_of(obj) in self._tombstones:
            return
        if _is_finalized(obj):
            self.tombstone(obj)
        elif (cached := self.get(key)) is None or version_of(obj) > version_of(cached):
            self._set(key, obj)

    def _set(self, key: Key, new: Json | None) -> None:
        old = self._objects[key.kind].pop(key, None)
        for target in set(self._index_keys(old)) if old else ():
            self._index[target].discard(key)
            if not self._index[target]:
                del self._index[target]
        if new:
            self._objects[key.kind][key] = new
            for target in self._index_keys(new):
                self._index.setdefault(target, set()).add(key)
        if not (old and new and uid_of(old) == uid_of(new)):
            self._contents.pop(key, None)
        self.on_change(old, new)


def _is_same_version(one: Json | None, other: Json | None) -> bool:
    if one is None or other is None:
        return False
    return (uid_of(one), version_of(one)) == (uid_of(other), version_of(other))


def _is_finalized(obj: Json) -> bool:
    return is_deleting(obj) and not finalizers_of(obj) and obj["kind"] != NAMESPACE


def slim(item: Json, kind: str) -> Json:
    """The object without the fields that the bridge never reads.

    That includes a Secret's annotations, which can contain a copy of its data.
    """
    metadata = {name: value for name, value in item["metadata"].items() if name != "managedFields"}
    annotations = metadata.pop("annotations", None) or {}
    if kind in METADATA_ONLY or (kind == MACHINE and not infrastructure_key(item)):
        return {"kind": kind, "metadata": _interned(metadata)}
    if kind == MACHINE:
        item = {**item, "status": _node_status(item.get("status") or {})}
    # Only the ledger's presence and its Secrets are needed from the cache.
    metadata["annotations"] = {
        name: "" if name == LEDGER_ANNOTATION else text
        for name, text in annotations.items()
        if name != LAST_APPLIED_ANNOTATION
    }
    slimmed: Json = _interned({**item, "kind": kind, "metadata": metadata})
    if (stored := annotations.get(LEDGER_ANNOTATION)) and is_control_plane(kind):
        slimmed[LEDGER_SECRETS] = ledger.secrets_for_deletion(stored, cluster_key(slimmed))
    return slimmed


def _node_status(status: Json) -> Json:
    """What a Machine's status says of its Node, under either contract."""

    def node_conditions(holder: Json | None) -> Json:
        entries = (holder or {}).get("conditions") or ()
        return {"conditions": [each for each in entries if each["type"] in NODE_CONDITIONS]}

    return node_conditions(status) | {
        "v1beta2": node_conditions(status.get("v1beta2")),
        "nodeRef": status.get("nodeRef"),
        "nodeInfo": {"kubeletVersion": dig(status, "nodeInfo", "kubeletVersion")},
    }


def _interned(value: Any) -> Any:
    """Saves memory: objects repeat the same strings, and the JSON decoder copies each one."""
    if isinstance(value, str):
        return sys.intern(value)
    if isinstance(value, dict):
        return {sys.intern(name): _interned(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_interned(item) for item in value]
    return value
