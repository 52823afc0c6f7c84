"""The ways to measure an ARM body against a limit. `limits` has the table that uses them.

A body may hold anything that an overlay can, so a value of the wrong type counts as absent.
The rules that only AKS clusters and pools need are in `aks_limit_rules`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cluster_model import names
from cluster_model.resources import field_rules
from cluster_model.resources.paths import Path, parse, show
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    """A resource as a write would leave it."""

    ref: Ref
    body: Json
    cluster: Json = field(default_factory=dict)
    """For a cluster or a pool: the cluster's body."""
    pools: Sequence[Json] = ()
    """For a cluster or a pool: the bodies of all of the cluster's pools."""


@dataclass(frozen=True)
class Excess:
    """One place where a subject is over a limit."""

    path: Path
    problem: str
    """A sentence without its subject, such as "would have 54 tags, and Azure allows 50"."""
    fix: str
    """A format string, whose fields are those of `FieldNames`. It never holds user input."""
    over: int = 1
    """By how much, to tell whether a write makes it worse."""


Rule = Callable[[Subject], Iterator[Excess]]

_DESCRIPTIVE_TAGS = ("name", names.CAPZ_ROLE_TAG)
_SHOWN_LENGTH = 60


def get(body: Any, path: str | Path, expected: type[T]) -> T:
    """The value at the path, in any letter case, or else the type's empty value."""
    for name in parse(path) if isinstance(path, str) else path:
        if not isinstance(body, dict):
            return expected()
        if name not in body:
            name = next((key for key in body if key.lower() == name.lower()), name)
        body = body.get(name)
    return body if type(body) is expected else expected()


def quoted(text: str) -> str:
    return repr(text if len(text) <= _SHOWN_LENGTH else text[:_SHOWN_LENGTH] + "…")


# Any field


def between(path: str, low: int, high: int, fix: str) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        # AKS reads zero as unset.
        if (value := get(subject.body, path, int)) and not low <= value <= high:
            problem = f"would have {show(parse(path))} {value}, and AKS allows {low} to {high}"
            yield Excess(parse(path), problem, fix, max(low - value, value - high))

    return rule


def entries(path: str, most: int, noun: str, setting: str) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        yield from too_many(parse(path), len(get(subject.body, path, list)), most, noun, setting)

    return rule


def too_many(path: Path, count: int, most: int, noun: str, setting: str) -> Iterator[Excess]:
    if count > most:
        problem = f"would have {count} {noun}, and AKS allows {most}"
        yield Excess(path, problem, f"Remove {count - most} from {setting}", count - most)


def keys_equal_ignoring_case(body: Json, path: Path = ()) -> Iterator[tuple[Path, str, str]]:
    """Yields each pair of keys that differ only in case, as their parent's path and both keys."""
    if path in field_rules.EXACT_KEYS:
        return
    first: dict[str, str] = {}
    for key, value in body.items():
        if first.setdefault(key.lower(), key) != key:
            yield path, first[key.lower()], key
        if isinstance(value, dict):
            yield from keys_equal_ignoring_case(value, (*path, key))


def distinct_keys(subject: Subject) -> Iterator[Excess]:
    settings = {subject.ref.type.tags: "{tags}", parse("properties.addonProfiles"): "{addons}"}
    for parent, first, second in keys_equal_ignoring_case(subject.body):
        where = f" in {show(parent)}" if parent and show(parent) else ""
        problem = (
            f"would have both {quoted(first)} and {quoted(second)}{where}, which are one key to "
            "Azure, as it ignores case"
        )
        yield Excess((*parent, second), problem, f"Keep one in {settings.get(parent, '{overlay}')}")


# Tags


def tag_count(most: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        path = subject.ref.type.tags
        keys = {key.lower() for key in get(subject.body, path, dict)}
        if (over := len(keys) - most) > 0:
            own = sum(names.is_reserved_tag(key) or key in _DESCRIPTIVE_TAGS for key in keys)
            including = f", including {own} that aksflow adds" if own else ""
            problem = f"would have {len(keys)} tags{including}, and Azure allows {most}"
            fix = f"Remove {over} from {{tags}}, or from the tags that others have set in Azure"
            yield Excess(path, problem, fix, over)

    return rule


def tag_names(refused: str, because: str) -> Rule:
    """`refused` is a pattern that is searched for in each name."""

    def rule(subject: Subject) -> Iterator[Excess]:
        path = subject.ref.type.tags
        for key in get(subject.body, path, dict):
            if re.search(refused, key):
                problem = f"would have the tag {quoted(key)}, {because}"
                yield Excess((*path, key), problem, "Rename it in {tags}")

    return rule


def tag_values(longest: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        path = subject.ref.type.tags
        for key, value in get(subject.body, path, dict).items():
            if (length := len(str(value))) > longest:
                problem = (
                    f"would have {length} characters in the value of the tag {quoted(key)}, and "
                    f"Azure allows {longest}"
                )
                yield Excess((*path, key), problem, "Shorten it in {tags}", length - longest)

    return rule


# Names


def network_name(shortest: int, longest: int, fix: str) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        name = subject.ref.name
        is_well_formed = re.fullmatch(r"[A-Za-z0-9]([\w.-]*\w)?", name, re.ASCII)
        if not (is_well_formed and shortest <= len(name) <= longest):
            problem = (
                f"needs a name of {shortest} to {longest} characters, of which the last is a "
                "letter, a digit or an underscore"
            )
            yield Excess(("name",), problem, fix)

    return rule
