"""YAML and JSON as kubectl reads them, keeping the line and the spelling of every value.

Values are built from the parser's events, which lets size, depth and aliases be refused before
they cost anything.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

MAX_DEPTH = 100
MAX_ALIASED_BYTES = 2 * 1024 * 1024
MAX_VALUES = 400_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {
    spelling: value
    for value, words in ((True, "y yes on true"), (False, "n no off false"), (None, "null ~"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_INTEGERS = {
    re.compile(r"[-+]?0[0-7]{1,20}"): 8,
    re.compile(r"[-+]?(0x[0-9a-fA-F]{1,16}|0o[0-7]{1,20}|0b[01]{1,64}|0|[1-9][0-9]{0,18})"): 0,
}
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?")
_SURROGATES = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_NOT_SPACE = re.compile(r"\S")


class UnreadableError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(slots=True)
class Node:
    value: Any
    line: int
    bare: str = ""
    """The spelling of a scalar that was not read as text."""
    children: dict[Any, "Node"] = field(default_factory=dict)
    size: int = 8
    depth: int = 0
    """This and `size`, which is roughly in bytes, are with every alias expanded."""


@dataclass(frozen=True)
class Repeat:
    key: str
    line: int
    first_line: int


def scalar(text: str) -> Any:
    """What kubectl makes of an unquoted value. Unlike in PyYAML, dates and times stay text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > 80:
        return text
    digits = text.replace("_", "")
    for pattern, base in _INTEGERS.items():
        if pattern.fullmatch(digits):
            return int(digits, base)
    if _FLOAT.fullmatch(digits):
        number = float(digits)
        return int(number) if number.is_integer() else number
    return text


def parse(text: str, repeats: list[Repeat]) -> Iterator[Node]:
    """Each document. Keys that a mapping has twice are added to `repeats`."""
    for offset, piece in _json_values(text) or [(0, text)]:
        try:
            yield from _Builder(yaml.parse(piece, _Loader), offset, repeats).documents()
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error, piece, offset) from error
        except yaml.reader.ReaderError as error:
            line = offset + piece.encode()[: error.position].count(b"\n") + 1
            raise UnreadableError(line, "holds a control character; remove it") from error


def _json_values(text: str) -> list[tuple[int, str]]:
    """A stream of JSON values, as jq prints, each made fit for YAML. Empty for any other text."""
    decoder, values, position, line = json.JSONDecoder(), [], 0, 0
    while found := _NOT_SPACE.search(text, position):
        if found[0] not in "{[":
            return []
        try:
            _, end = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            return []
        piece = _SURROGATES.sub(_unescaped, text[position:end].replace("\t", " "))
        values.append((line, piece))
        position, line = end, line + piece.count("\n")
    return values


def _unescaped(found: re.Match[str]) -> str:
    return found[0] if found[0] == "\\\\" else str(json.loads(f'"{found[0]}"'))


def _syntax_error(error: yaml.MarkedYAMLError, text: str, offset: int) -> UnreadableError:
    lines = text.split("\n")
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    source = lines[index]
    # A no-break space makes its line part of a value, so the parser trips only on the next.
    if spaced := [n for n in range(max(0, index - 2), index + 1) if "\u00a0" in lines[n]]:
        index, fix = spaced[0], "replace the no-break spaces with plain ones"
    elif source.lstrip().startswith("```"):
        fix = "remove the Markdown fence"
    elif "${" in source:
        fix = "fill in the ${VARIABLE} first, with envsubst or clusterctl generate"
    elif "{{" in source:
        fix = "render the template first"
    elif "\t" in source:
        fix = "indent with spaces, not tabs"
    elif source.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        fix = "resolve the merge conflict"
    else:
        fix = "check the indentation, brackets and quotes here and just above"
    return UnreadableError(offset + index + 1, f"is not valid YAML or JSON: {error.problem}; {fix}")


class _Builder:
    def __init__(self, events: Iterator[Any], offset: int, repeats: list[Repeat]) -> None:
        self._events, self._offset, self._repeats = events, offset, repeats
        self._anchors: dict[str, Node] = {}
        self._aliased = self._values = 0

    def documents(self) -> Iterator[Node]:
        """Each is held back until the next begins, since a syntax error can cut one short."""
        held = None
        for event in self._events:
            if held and isinstance(event, yaml.DocumentStartEvent | yaml.StreamEndEvent):
                yield held
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors = {}
                held = self._node(next(self._events), 0)

    def _node(self, event: Any, depth: int) -> Node:
        line = self._offset + event.start_mark.line + 1
        self._values += 1
        if self._values > MAX_VALUES:
            raise UnreadableError(line, f"holds more than {MAX_VALUES} values; split it")
        if isinstance(event, yaml.AliasEvent):
            node = self._alias(event.anchor or "", line)
        elif isinstance(event, yaml.ScalarEvent):
            is_text = event.style or event.tag in ("!", "tag:yaml.org,2002:str")
            value = event.value if is_text else scalar(event.value)
            bare = "" if isinstance(value, str) else event.value
            node = Node(value, line, bare, size=8 + len(event.value))
        elif depth >= MAX_DEPTH:
            node = Node(None, line, depth=1)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = list(self._until(yaml.SequenceEndEvent, depth))
            node = _parent([item.value for item in items], line, dict(enumerate(items)))
        else:
            children = self._members(self._until(yaml.MappingEndEvent, depth))
            node = _parent({key: child.value for key, child in children.items()}, line, children)
        if depth + node.depth > MAX_DEPTH:
            raise UnreadableError(line, f"is nested more than {MAX_DEPTH} deep; flatten it")
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _until(self, end: type[yaml.Event], depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), end):
            yield self._node(event, depth + 1)

    def _alias(self, anchor: str, line: int) -> Node:
        if anchor not in self._anchors:
            raise UnreadableError(
                line,
                f"*{anchor} refers to no finished &{anchor} above it in the same document; "
                "define it there, or put the value in quotes",
            )
        self._aliased += self._anchors[anchor].size
        if self._aliased > MAX_ALIASED_BYTES:
            limit = MAX_ALIASED_BYTES // 2**20
            raise UnreadableError(line, f"has aliases that expand past {limit} MiB; use fewer")
        return self._anchors[anchor]

    def _members(self, nodes: Iterator[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        for key in nodes:
            node = next(nodes)
            if isinstance(key.value, dict | list):
                message = "has a block where a key belongs; if it is a template, render it first"
                raise UnreadableError(key.line, message)
            name = key.value if isinstance(key.value, str) else json.dumps(key.value)
            if name == "<<":
                for base in node.children.values() if isinstance(node.value, list) else [node]:
                    if not isinstance(base.value, dict):
                        raise UnreadableError(key.line, "<< takes a mapping, such as *defaults")
                    inherited = base.children | inherited
                continue
            if name in own:
                self._repeats.append(Repeat(name, key.line, own[name].line))
            own[name] = Node(node.value, key.line, node.bare, node.children, node.size, node.depth)
        return inherited | own


def _parent(value: Any, line: int, children: dict[Any, Node]) -> Node:
    size = 8 + sum(len(str(key)) + child.size for key, child in children.items())
    depth = 1 + max((child.depth for child in children.values()), default=0)
    return Node(value, line, children=children, size=size, depth=depth)
