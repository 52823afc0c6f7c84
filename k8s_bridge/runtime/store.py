"""An indexed cache of objects that moves backwards only when etcd has.

Watch events, lists, live reads and the replies to our own writes all arrive here, in any order.
Resource versions put them back in order.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from cluster_model.names import LAST_APPLIED_ANNOTATION, LEDGER_ANNOTATION
from cluster_model.wire import Json
from k8s_bridge.kinds import (
    METADATA_ONLY,
    NAMESPACE,
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    uid_of,
    version_of,
)

Listener: TypeAlias = Callable[[Json | None, Json | None], None]


class Store:
    def __init__(self, index_keys: Callable[[Json], Iterable[Key]]) -> None:
        """`mentions` gives the objects that an object names. `mentioning` is its inverse."""
        self.on_change: Listener = lambda old, new: None
        self.on_rewind: Callable[[], None] = lambda: None
        """Called on finding that etcd was restored from a backup."""
        self._index_keys = index_keys
        self._objects: defaultdict[str, dict[Key, Json]] = defaultdict(dict)
        self._index: dict[Key, set[Key]] = {}
        self._positions: dict[tuple[str, str | None], int] = {}
        # Objects known to be gone before the watch has said so, which late events must not revive.
        self._tombstones: dict[str, Key] = {}

    def get(self, key: Key | None) -> Json | None:
        return self._objects[key.kind].get(key) if key else None

    def all(self, kind: str) -> list[Json]:
        return list(self._objects[kind].values())

    def by_index(self, target: Key, kind: str | None = None) -> list[Json]:
        keys = sorted(key for key in self._index.get(target, ()) if kind in (None, key.kind))
        return [self._objects[key.kind][key] for key in keys]

    def position(self, kind: str, namespace: str | None) -> int:
        """The resource version up to which every change has been seen."""
        return self._positions.get((kind, namespace)) or self._positions.get((kind, None), 0)

    def replace(self, kind: str, scope: str | None, items: Iterable[Json], version: int) -> None:
        """Takes a complete list of one namespace, or of all.

        It is the truth up to its version. A restore may have raised the version past ours, so an
        object that is listed as older than we hold it shows a rewind too.
        """
        rewound = version < self.position(kind, scope)
        listed = {key_of(obj): obj for obj in (slim(item, kind) for item in items)}
        self._positions[kind, scope] = version
        # The watch that follows reports any that have gone since the list.
        for uid, key in list(self._tombstones.items()):
            if key.kind == kind and scope in (None, key.namespace):
                del self._tombstones[uid]
        went_back = False
        for key, held in list(self._objects[kind].items()):
            superseded = scope in (None, key.namespace) and (rewound or version_of(held) <= version)
            if superseded and (obj := listed.get(key)) != held:
                went_back |= obj is not None and version_of(obj) < version_of(held)
                self._set(key, None if obj is None or _has_gone(obj) else obj)
        for obj in listed.values():
            self._put(obj)
        if rewound or went_back:
            self.on_rewind()

    def rewind(self, kind: str, item: Json) -> None:
        """Takes a live read that shows an older object than we had seen before it began."""
        obj = slim(item, kind)
        self._tombstones.pop(uid_of(obj), None)
        self._set(key_of(obj), obj)
        self.on_rewind()

    def on_watch_event(self, kind: str, scope: str | None, event: str, item: Json) -> None:
        """Takes a watch event."""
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
        """Takes the reply to a read or a write."""
        obj = slim(item, kind)
        key = key_of(obj)
        # If the watch has passed this version and we hold nothing, the object has since gone.
        if self.get(key) or version_of(obj) > self.position(kind, key.namespace):
            self._put(obj)

    def tombstone(self, obj: Json) -> None:
        key = key_of(obj)
        if (held := self.get(key)) and uid_of(held) == uid_of(obj):
            self._tombstones[uid_of(obj)] = key
            self._set(key, None)

    def _put(self, obj: Json) -> None:
        key = key_of(obj)
        if uid_of(obj) in self._tombstones:
            return
        if _has_gone(obj):
            self.tombstone(obj)
        elif (held := self.get(key)) is None or version_of(obj) > version_of(held):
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
        self.on_change(old, new)


def _has_gone(obj: Json) -> bool:
    return is_deleting(obj) and not finalizers_of(obj) and obj["kind"] != NAMESPACE


def slim(item: Json, kind: str) -> Json:
    """Drops what no decision reads. A Secret's annotations can hold a copy of its data."""
    metadata = {name: value for name, value in item["metadata"].items() if name != "managedFields"}
    annotations = metadata.pop("annotations", None) or {}
    if kind in METADATA_ONLY:
        return {"kind": kind, "metadata": _shared(metadata)}
    # Of the ledger, only its presence matters here.
    metadata["annotations"] = {
        name: "" if name == LEDGER_ANNOTATION else text
        for name, text in annotations.items()
        if name != LAST_APPLIED_ANNOTATION
    }
    slimmed: Json = _shared({**item, "kind": kind, "metadata": metadata})
    return slimmed


def _shared(value: Any) -> Any:
    """A fleet's objects repeat the same words, and the JSON decoder copies each of them."""
    if isinstance(value, str):
        return sys.intern(value)
    if isinstance(value, dict):
        return {sys.intern(name): _shared(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_shared(item) for item in value]
    return value
