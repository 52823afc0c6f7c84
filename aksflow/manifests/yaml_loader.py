"""A PyYAML loader that reads scalars as kubectl does, keeps line numbers and limits its input."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import yaml
from yaml.composer import Composer

MAX_DEPTH = 100
MAX_ALIASED_BYTES = 2 * 1024 * 1024
MAX_VALUES = 400_000
TOO_DEEP = f"is nested more than {MAX_DEPTH} deep; flatten it"

_NOT_SPACE = re.compile(r"\S")
_SURROGATE_PAIR = re.compile(r"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})")
_TAG = "tag:yaml.org,2002:"
_UNTAGGED = "?"
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_WORDS = {
    spelling: value
    for value, words in ((True, "y yes on true"), (False, "n no off false"), (None, "null ~"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_LONGEST_NUMBER = 80
_OCTAL = re.compile("[-+]?0o?[0-7]{1,20}")
_INTEGER = re.compile("[-+]?(0x[0-9a-fA-F]{1,16}|0b[01]{1,64}|0|[1-9][0-9]{0,18})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?")


class UnreadableError(Exception):
    """The input cannot be read from this line on."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(slots=True)
class Node:
    """A value and its position in the source."""

    value: Any
    line: int
    """For a member of a mapping, the line of its key."""
    bare: str = ""
    """The source text of a scalar that is not a string, such as 1.30."""
    children: dict[Any, "Node"] = field(default_factory=dict)
    size: int = 8
    """Roughly in bytes. Both this and `depth` count every alias as expanded."""
    depth: int = 0


@dataclass(frozen=True)
class DuplicateKey:
    key: str
    line: int
    first_line: int


def load_all(text: str, duplicates: list[DuplicateKey]) -> Iterator[Node]:
    """Yields each YAML document or JSON value, and appends repeated keys to `duplicates`.

    Raises `yaml.YAMLError` for bad syntax, and `UnreadableError` for unsupported input.
    """
    # Files that were joined with cat can each start with a byte order mark.
    text = re.sub("(?m)^\ufeff+", "", text)
    for offset, piece in _json_values(text) or [(0, text)]:
        loader = _Loader(piece, offset, duplicates)
        while loader.check_data():
            document = loader.get_data()
            # Bad indentation ends a document early, and only fails at the start of the next one.
            loader.check_data()
            yield document


def scalar(text: str) -> Any:
    """The value of an unquoted scalar, as kubectl reads it.

    Unlike in PyYAML, y and n are booleans, 1e3 is a number, and dates and times are strings.
    """
    if text in _WORDS:
        return _WORDS[text]
    if len(text) > _LONGEST_NUMBER or text.startswith("_"):
        return text
    digits = text.replace("_", "")
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _FLOAT.fullmatch(digits):
        number = float(digits)
        return int(number) if number.is_integer() else number
    return text


def _json_values(text: str) -> list[tuple[int, str]]:
    """Splits a stream of JSON values, as jq prints, into YAML texts with their line offsets.

    Returns nothing for any other text.
    """
    values: list[tuple[int, str]] = []
    decoder, position, line = json.JSONDecoder(), 0, 0
    while found := _NOT_SPACE.search(text, position):
        if found[0] not in "{[":
            return []
        try:
            _, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            if values:  # YAML would need a --- here, so this is JSON with a syntax error.
                raise UnreadableError(error.lineno, f"is not valid JSON: {error.msg}") from None
            return []
        except (ValueError, RecursionError):
            return []
        # libyaml takes neither a leading tab nor an emoji that is escaped as a surrogate pair.
        piece = _SURROGATE_PAIR.sub(_unescape, text[position:end].replace("\t", " "))
        values.append((line, piece))
        position, line = end, line + len(re.findall(r"\r\n?|\n", piece))
    return values


def _unescape(found: re.Match[str]) -> str:
    return str(json.loads(f'"{found[1]}"')) if found[1] else found[0]


class _PythonComposer(Composer):
    """Takes precedence over libyaml's composer, which has no hook for limits."""


class _Loader(_PythonComposer, _SafeLoader):  # type: ignore[misc]
    """Checks the limits while it composes, so that oversized input is refused early."""

    def __init__(self, text: str, offset: int, duplicates: list[DuplicateKey]) -> None:
        _SafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._first_line, self._duplicates = offset + 1, duplicates
        self._values = self._depth = self._aliased_bytes = 0

    def resolve(self, kind: type[yaml.Node], value: str | None, implicit: Any) -> str:
        """The tag of a node that has none. `scalar` decides the type of an unquoted one later."""
        return f"{_TAG}merge" if value == "<<" and implicit[0] else _UNTAGGED

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        line = event.start_mark.line + self._first_line
        self._values += 1
        if self._values > MAX_VALUES:
            raise UnreadableError(line, f"has more than {MAX_VALUES} values; split it")
        if isinstance(event, yaml.AliasEvent):
            depth = self._count_alias(event.anchor, line).depth
        else:
            depth = isinstance(event, yaml.CollectionStartEvent)
            self.anchors.pop(event.anchor, None)  # kubectl lets an anchor be defined again.
        if self._depth + depth > MAX_DEPTH:
            raise UnreadableError(line, TOO_DEEP)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.ScalarEvent) and event.tag == "!":
            node.tag = f"{_TAG}str"
        elif isinstance(event, yaml.MappingStartEvent):
            self._check_keys(node)
        return node

    def _count_alias(self, anchor: str | None, line: int) -> Node:
        """Adds an alias to the expanded size, and returns what it refers to."""
        if anchor not in self.anchors or self.anchors[anchor].end_mark is None:
            raise UnreadableError(
                line,
                f"*{anchor} refers to no finished &{anchor} above it in the same document; "
                "define it there, or put the value in quotes",
            )
        target: Node = self.construct_object(self.anchors[anchor])
        self._aliased_bytes += target.size
        if self._aliased_bytes > MAX_ALIASED_BYTES:
            limit = MAX_ALIASED_BYTES // 2**20
            raise UnreadableError(line, f"has aliases that expand past {limit} MiB; use fewer")
        return target

    def _check_keys(self, mapping: yaml.MappingNode) -> None:
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            line = key.start_mark.line + self._first_line
            if not isinstance(key, yaml.ScalarNode):
                message = "has a block where a key belongs; if it is a template, render it first"
                raise UnreadableError(line, message)
            if key.tag != f"{_TAG}merge":
                name = _key_name(key)
                if name in lines:
                    self._duplicates.append(DuplicateKey(name, line, lines[name]))
                lines[name] = line

    def _construct(self, node: yaml.Node) -> Node:
        line = node.start_mark.line + self._first_line
        if isinstance(node, yaml.ScalarNode):
            value = _scalar_value(node)
            bare = "" if isinstance(value, str) else node.value
            return Node(value, line, bare, size=8 + len(node.value))
        members: list[tuple[Any, Node]]
        if isinstance(node, yaml.SequenceNode):
            members = list(enumerate(map(self.construct_object, node.value)))
            value = [child.value for _, child in members]
        else:
            self.flatten_mapping(node)
            members = [self._construct_member(key, item) for key, item in node.value]
            value = {name: child.value for name, child in members}
        # Overridden keys count too: a chain of merges can double their number at each link.
        size = 8 + sum(len(str(key)) + child.size for key, child in members)
        depth = 1 + max((child.depth for _, child in members), default=0)
        return Node(value, line, children=dict(members), size=size, depth=depth)

    def _construct_member(self, key: yaml.ScalarNode, item: yaml.Node) -> tuple[str, Node]:
        node, line = self.construct_object(item), key.start_mark.line + self._first_line
        return _key_name(key), replace(node, line=line)

    # One constructor for every tag, so that a tag such as CloudFormation's !Ref is no error.
    yaml_constructors: ClassVar[dict[Any, Any]] = {None: _construct}


def _scalar_value(node: yaml.ScalarNode) -> Any:
    return node.value if node.style or node.tag == f"{_TAG}str" else scalar(node.value)


def _key_name(key: yaml.ScalarNode) -> str:
    """A key as JSON has it, where every key is a string."""
    value = _scalar_value(key)
    return value if isinstance(value, str) else json.dumps(value)
