"""From the arguments of -f to objects that know where they came from."""

import codecs
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aksflow.manifests.parsing import Node, Repeat, UnreadableError, parse
from cluster_model.frontends.metadata import name_of, text
from cluster_model.names import LAST_APPLIED_ANNOTATION, LEDGER_ANNOTATION
from cluster_model.wire import Json
from plumbing.errors import UserError

MAX_BYTES = 8 * 1024 * 1024

_SUFFIXES = (".yaml", ".yml", ".json")
_SET_BY_THE_SERVER = (
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
)
# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True, order=True)
class Fault:
    file: str
    line: int
    object: str
    field: str
    message: str
    warning: bool = False


@dataclass(frozen=True)
class Document:
    object: Json
    """With a namespace, and without what the API server adds."""
    file: str
    node: Node

    def find(self, path: str) -> tuple[Node, tuple[str | int, ...], bool]:
        """The node nearest to a path like spec.taints[0].key, its keys, and whether it is exact."""
        node, rest, keys = self.node, f".{path}" if path else "", list[str | int]()
        while rest:
            steps = [
                (len(step), key)
                for key in node.children
                for step in (f".{key}", f"[{key}]")
                if rest.startswith(step) and rest[len(step) : len(step) + 1] in ("", ".", "[")
            ]
            if not steps:
                break
            length, key = max(steps)
            node, rest = node.children[key], rest[length:]
            keys.append(key)
        return node, tuple(keys), not rest

    def fault(self, path: str, message: str, *, warning: bool = False) -> Fault:
        title = f"{text(self.object, 'kind')} {name_of(self.object)}".strip()
        return Fault(self.file, self.find(path)[0].line, title, path, message, warning)


@dataclass
class Manifests:
    documents: list[Document] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    whole: bool = True
    """False if part of a file could not be read, so that a missing object proves nothing."""


def read(sources: Sequence[str], namespace: str, *, recursive: bool = False) -> Manifests:
    """`namespace` is for the objects that name none."""
    manifests = Manifests()
    for name, data in _contents(sources, recursive):
        repeats: list[Repeat] = []
        try:
            for node in parse(_decode(data), repeats):
                _collect(manifests, name, node, namespace)
        except UnreadableError as error:
            manifests.faults.append(Fault(name, error.line, "", "", str(error)))
            manifests.whole = False
        for repeat in repeats:
            fix = "put --- between objects" if repeat.key in ("apiVersion", "kind") else "keep one"
            message = f"is a duplicate of the key on line {repeat.first_line}; {fix}"
            manifests.faults.append(Fault(name, repeat.line, "", repeat.key, message))
    return manifests


def _contents(sources: Sequence[str], recursive: bool) -> Iterator[tuple[str, bytes]]:
    seen: set[Path] = set()
    for source in dict.fromkeys(part for given in sources for part in _listed(given)):
        if not source:
            raise UserError("-f was given an empty path. Name a file, a folder, or - for stdin.")
        if source == "-":
            yield "<stdin>", sys.stdin.buffer.read(MAX_BYTES + 1)
            continue
        if source.startswith(("http:", "https:")):
            raise UserError("-f takes no URLs. Download the file, or pipe it to -f -.")
        try:
            for path in _files(Path(source), recursive):
                if path.resolve() not in seen:
                    seen.add(path.resolve())
                    with path.open("rb") as stream:
                        yield str(path), stream.read(MAX_BYTES + 1)
        except OSError as error:
            raise UserError(f"Cannot read {error.filename or source}: {error.strerror}.") from error


def _listed(source: str) -> list[str]:
    """kubectl takes `-f a.yaml,b.yaml`."""
    return [source] if os.path.lexists(source) else source.split(",")


def _files(path: Path, recursive: bool) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = path.rglob("*") if recursive else path.iterdir()
    files = sorted(
        file
        for file in found
        if file.suffix.lower() in _SUFFIXES and not file.is_dir()
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        hint = "" if recursive else " Add -R to look in the folders inside it."
        raise UserError(f"The folder {path} holds no {', '.join(_SUFFIXES)} files.{hint}")
    return files


def _decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise UnreadableError(1, f"is larger than {MAX_BYTES // 2**20} MiB; split it")
    unmarked = {0: "utf-16-be", 1: "utf-16-le"}.get(data[:2].find(b"\0"), "utf-8")
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), unmarked)
    try:
        decoded = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise UnreadableError(line, "is not UTF-8 or UTF-16 text; save it as UTF-8") from error
    # Files that were joined with cat have a mark at the start of each.
    return re.sub("(?m)^\ufeff+", "", re.sub(r"\r+\n?", "\n", decoded))


def _collect(manifests: Manifests, file: str, node: Node, namespace: str) -> None:
    value = node.value
    if value is None or value == {}:
        return
    if isinstance(value, list):
        message = "is a bare list, which kubectl refuses; make it the items of a `kind: List`"
        manifests.faults.append(Fault(file, node.line, "", "", message))
        manifests.whole = False
    elif not text(value, "kind"):
        message = "is not a Kubernetes object; give it an apiVersion and a kind, or remove it"
        manifests.faults.append(Fault(file, node.line, "", "", message))
    elif value["kind"].endswith("List") and isinstance(value.get("items"), list):
        for item in node.children["items"].children.values():
            _collect(manifests, file, item, namespace)
    else:
        manifests.documents.append(Document(_as_declared(value, namespace), file, node))


def _as_declared(obj: Json, namespace: str) -> Json:
    declared = {key: value for key, value in obj.items() if key != "status"}
    if isinstance(given := obj.get("metadata"), dict):
        metadata = {k: v for k, v in given.items() if k not in _SET_BY_THE_SERVER and v is not None}
        if isinstance(annotations := metadata.get("annotations"), dict):
            metadata["annotations"] = {
                k: v
                for k, v in annotations.items()
                if k not in (LAST_APPLIED_ANNOTATION, LEDGER_ANNOTATION)
            }
        declared["metadata"] = metadata | {"namespace": metadata.get("namespace") or namespace}
    return declared
