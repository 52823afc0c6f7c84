"""Reads the files named by -f into objects that keep their file and line."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aksflow.manifests.parsing import parse
from aksflow.manifests.yaml_loader import DuplicateKey, Node, UnreadableError
from cluster_model.frontends.entries.entry import entries_of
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


@dataclass(frozen=True, order=True)
class ManifestError:
    """A validation error or warning, with its position in a file."""

    file: str
    line: int
    object: str
    field: str
    message: str
    warning: bool = False
    entry: str = ""
    """The kind and name of the entry of `spec.resources` that the field is in."""

    def parts(self) -> list[str | tuple[str, str]]:
        """The arguments of `terminal.line` that show it."""
        level = ("warning: ", "yellow") if self.warning else ("error: ", "red")
        field = f"{self.field} ({self.entry})" if self.entry else self.field
        subject = "".join(f"{part}: " for part in (self.object, field) if part)
        return [(f"{self.file}:{self.line}: ", "bold"), level, subject, self.message]


@dataclass(frozen=True)
class Document:
    """One Kubernetes object from a file."""

    object: Json
    """With its namespace filled in, and without the fields that the API server adds."""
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

    def error(self, path: str, message: str, *, warning: bool = False) -> ManifestError:
        title = f"{text(self.object, 'kind')} {name_of(self.object)}".strip()
        around = (each.key for each in entries_of(self.object) if path.startswith(each.path))
        entry = next((str(key) for key in around if all(key)), "")
        line = self.find(path)[0].line
        return ManifestError(self.file, line, title, path, message, warning, entry)

    def not_in_files(self, path: str, target: str) -> ManifestError:
        """The warning for a reference to an object that is often declared in other files."""
        message = f"{target} is not in the files; it must exist in Kubernetes"
        return self.error(path, message, warning=True)


@dataclass
class Manifests:
    documents: list[Document] = field(default_factory=list)
    errors: list[ManifestError] = field(default_factory=list)
    complete: bool = True
    """False if part of a file could not be read, so an object that seems missing may be there."""


def read(sources: Sequence[str], namespace: str, *, recursive: bool = False) -> Manifests:
    """Reads files, folders or stdin. `namespace` is the default for objects that have none."""
    manifests = Manifests()
    for name, data in _contents(sources, recursive):
        duplicates: list[DuplicateKey] = []
        try:
            for node in parse(_decode(data), duplicates):
                _collect(manifests, name, node, namespace)
        except UnreadableError as error:
            manifests.errors.append(ManifestError(name, error.line, "", "", str(error)))
            manifests.complete = False
        for duplicate in duplicates:
            fix = (
                "put --- between objects" if duplicate.key in ("apiVersion", "kind") else "keep one"
            )
            message = f"is a duplicate of the key on line {duplicate.first_line}; {fix}"
            manifests.errors.append(ManifestError(name, duplicate.line, "", duplicate.key, message))
    return manifests


def _contents(sources: Sequence[str], recursive: bool) -> Iterator[tuple[str, bytes]]:
    seen: set[Path] = set()
    for source in dict.fromkeys(part for given in sources for part in _split_paths(given)):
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


def _split_paths(source: str) -> list[str]:
    """Splits `-f a.yaml,b.yaml` as kubectl does, unless a file has that name."""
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
        raise UserError(f"The folder {path} contains no {', '.join(_SUFFIXES)} files.{hint}")
    return files


def _decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise UnreadableError(1, f"is larger than {MAX_BYTES // 2**20} MiB; split it")
    try:
        # PyYAML's own decoding takes neither UTF-32 nor UTF-16 without a byte order mark.
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise UnreadableError(line, "is not UTF-8 or UTF-16 text; save it as UTF-8") from error


def _collect(manifests: Manifests, file: str, node: Node, namespace: str) -> None:
    value = node.value
    if value is None or value == {}:
        return
    if isinstance(value, list):
        message = "is a bare list, which kubectl refuses; make it the items of a `kind: List`"
        manifests.errors.append(ManifestError(file, node.line, "", "", message))
        manifests.complete = False
    elif not text(value, "kind"):
        message = "is not a Kubernetes object; give it an apiVersion and a kind, or remove it"
        manifests.errors.append(ManifestError(file, node.line, "", "", message))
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
