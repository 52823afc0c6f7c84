"""Kubernetes versions as AKS has them: `1.33` stands for any patch, `1.33.5` for one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

MAX_SKEW = 3
"""How many minor versions a pool may be behind its control plane."""

AvailableVersions = Mapping[str, Sequence[str]]
"""Each patch version that the region offers, with the versions that it may be upgraded to."""


@dataclass(frozen=True)
class Version:
    major: int
    minor: int
    patch: int | None = None

    @classmethod
    def parse(cls, text: object) -> Self | None:
        found = re.match(r"v?(\d+)\.(\d+)(?:\.(\d+))?", str(text))
        return cls(*(int(part) for part in found.groups() if part)) if found else None

    @property
    def line(self) -> "Version":
        """The minor version without its patch, such as 1.33."""
        return Version(self.major, self.minor)

    @property
    def order(self) -> tuple[int, int, int]:
        return self.major, self.minor, self.patch or 0

    def reaches(self, target: "Version") -> bool:
        """Whether this is the target or newer. Newer counts, since there are no downgrades."""
        return self.order >= target.order

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}" + ("" if self.patch is None else f".{self.patch}")


class NotOfferedError(Exception):
    def __init__(self, version: Version, available: AvailableVersions) -> None:
        super().__init__(
            f"Azure does not offer Kubernetes {version}. It offers {listed(available)}"
        )


def resolve(version: Version, available: AvailableVersions | None) -> Version:
    """Returns the patch that Azure would pick, or `version` itself if no versions are known."""
    if available is None:
        return version
    matching = [v for v in _parsed(available) if version in (v, v.line)]
    if not matching:
        raise NotOfferedError(version, available)
    return matching[-1]


def route(current: Version, target: Version, available: AvailableVersions | None) -> list[Version]:
    """Returns the hops to the target: one minor version at a time, each at its newest patch."""
    last = resolve(target, available)
    hops: list[Version] = []
    while current.minor + 1 < last.minor:
        current = _next_minor(current, available)
        if current.minor < last.minor:
            hops.append(current)
    return [*hops, last]


def newer(current: Version, available: AvailableVersions | Sequence[str]) -> list[Version]:
    """Returns the versions after `current`, oldest first."""
    return [version for version in _parsed(available) if not current.reaches(version)]


def passed(route: Sequence[str], current: Version) -> list[Version]:
    """Returns the route's versions before `current`. Azure may have picked another patch."""
    return [v for v in _parsed(route) if not v.reaches(current) and v != current.line]


def _next_minor(current: Version, available: AvailableVersions | None) -> Version:
    wanted = Version(current.major, current.minor + 1)
    if available is None:
        return wanted
    # Azure lists a longer jump where it allows one, as out of a version that it has retired.
    listed = [v for v in _parsed(available.get(str(current), ())) if v.minor > current.minor]
    retired = _parsed(available) if str(current) not in available else []
    ahead = listed or [v for v in retired if v.minor > current.minor]
    if not ahead:
        return resolve(wanted, available)
    return [v for v in ahead if v.minor == ahead[0].minor][-1]


def _parsed(texts: AvailableVersions | Sequence[str]) -> list[Version]:
    return sorted(filter(None, map(Version.parse, texts)), key=lambda version: version.order)


def listed(available: AvailableVersions | Sequence[str]) -> str:
    """Formats versions for a message, with consecutive patches as ranges."""
    spans = []
    for _, group in groupby(_parsed(available), key=lambda version: version.line):
        patches = list(group)
        unbroken = patches[-1].order[2] - patches[0].order[2] == len(patches) - 1
        if unbroken and len(patches) > 2:
            spans.append(f"{patches[0]} to {patches[-1]}")
        else:
            spans.extend(map(str, patches))
    return ", ".join(spans)
