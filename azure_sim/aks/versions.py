"""Which Kubernetes versions AKS offers, and which upgrades between them it allows."""

import re
from collections.abc import Sequence

from azure_sim.wire import Json, invalid

MAX_SKEW = 3


def parse(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def default(offered: Sequence[str]) -> str:
    """Returns the default version, which is one minor behind the newest."""
    return sorted({minor_of(version) for version in offered}, key=parse)[-2:][0]


def resolve(asked: str, offered: Sequence[str], keep: str | None = None) -> str:
    """Returns the patch version for `asked`. The running version, `keep`, is kept if it matches."""
    if not re.fullmatch(r"\d+\.\d+(\.\d+)?", asked):
        raise invalid(f"The version '{asked}' is not of the form major.minor[.patch].")
    if keep and asked in (keep, minor_of(keep)):
        return keep
    matches = [version for version in offered if asked in (version, minor_of(version))]
    if not matches:
        raise invalid(f"Version {asked} is not supported in this region.", "K8sVersionNotSupported")
    return max(matches, key=parse)


def check_upgrade(running: str, target: str, offered: Sequence[str], *, long_term: bool) -> None:
    if target == running:
        return
    oldest = min(parse(version)[1] for version in offered)
    # A cluster that fell out of support may jump to the oldest minor on offer.
    reach = max(parse(running)[1] + 1, oldest)
    if parse(target) < parse(running) or (parse(target)[1] > reach and not long_term):
        raise invalid(
            f"Upgrading Kubernetes version {running} to {target} is not allowed. "
            "Versions cannot go down, and minor versions cannot be skipped.",
            "OperationNotAllowed",
        )


def check_skew(pool: str, version: str, control_plane: str) -> None:
    behind = parse(control_plane)[1] - parse(version)[1]
    if parse(version) > parse(control_plane) or behind > MAX_SKEW:
        raise invalid(
            f"Node pool {pool} version {version} and control plane version {control_plane} are "
            f"incompatible. A pool cannot be newer, or more than {MAX_SKEW} minor versions older.",
            "NodePoolMcVersionIncompatible",
        )


def catalogue(offered: Sequence[str]) -> list[Json]:
    ordered = sorted(offered, key=parse)
    minors: dict[str, Json] = {}
    for position, version in enumerate(ordered):
        minor = minor_of(version)
        entry = minors.setdefault(
            minor,
            {
                "version": minor,
                "capabilities": {"supportPlan": ["KubernetesOfficial", "AKSLongTermSupport"]},
                "patchVersions": {},
            },
        )
        upgrades = [v for v in ordered[position + 1 :] if parse(v)[1] <= parse(version)[1] + 1]
        entry["patchVersions"][version] = {"upgrades": upgrades}
    minors[default(offered)]["isDefault"] = True
    return list(minors.values())
