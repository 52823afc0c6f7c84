"""Finds the servers that the stack runs, or installs pinned conda-forge builds of them."""

import asyncio
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from plumbing.errors import UserError


@dataclass(frozen=True)
class Binary:
    package: str
    version_arguments: tuple[str, ...]
    # A binary on PATH is used if its version is at least `oldest` and below `too_new`.
    oldest: tuple[int, int]
    too_new: tuple[int, int] = (99, 0)
    version_pattern: str = r"v(\d+)\.(\d+)\."

    def accepts(self, version_output: str) -> bool:
        match = re.search(self.version_pattern, version_output)
        return match is not None and self.oldest <= (int(match[1]), int(match[2])) < self.too_new


_KUBERNETES_SERVER = Binary("kubernetes-server==1.34.3", ("--version",), (1, 34), (1, 35))
SERVERS = {
    "etcd": Binary("etcd==3.4.16", ("--version",), (3, 4), (3, 7), r"Version: (\d+)\.(\d+)"),
    "kube-apiserver": _KUBERNETES_SERVER,
    "kube-controller-manager": _KUBERNETES_SERVER,
    # kubectl supports servers one minor version either side of its own.
    "kubectl": Binary("kubernetes-client==1.34.3", ("version", "--client"), (1, 33), (1, 36)),
    "temporal": Binary(
        "temporalio-cli==1.7.0", ("--version",), (1, 31), version_pattern=r"Server (\d+)\.(\d+)"
    ),
}
# Only the chart's tests and a release need Helm.
BINARIES = {**SERVERS, "helm": Binary("kubernetes-helm==4.2.0", ("version",), (3, 17))}


def cache_dir() -> Path:
    override = os.environ.get("AKSFLOW_CACHE_DIR")
    return Path(override).absolute() if override else user_cache_path("aksflow")


def ensure(names: Iterable[str] = tuple(SERVERS)) -> dict[str, Path]:
    """The path of each binary, after installing those that are missing."""
    found = {name: find(name) for name in names}
    if missing := {BINARIES[name].package for name, path in found.items() if path is None}:
        _install_locked(sorted(missing))
    return {name: path or _cached(name) for name, path in found.items()}


def installed(package: str) -> Path:
    """The folder of a pinned package, such as `etcd==3.4.16`, which is installed if necessary."""
    if not _marker(package).exists():
        _install_locked([package])
    return _prefix(package)


def find(name: str, environ: Mapping[str, str] = os.environ) -> Path | None:
    # Prefer the cache: it has the tested versions, and checking it starts no process.
    if _marker(BINARIES[name].package).exists() and _cached(name).exists():
        return _cached(name)
    path = shutil.which(name, path=environ.get("PATH"))
    if path and BINARIES[name].accepts(_version_output(path, BINARIES[name])):
        return Path(path).absolute()
    return None


def _version_output(path: str, binary: Binary) -> str:
    try:
        return subprocess.run(
            [path, *binary.version_arguments],
            capture_output=True,
            text=True,
            timeout=20,
            # Some kubectl wrappers ask the current cluster which version they should be.
            env={**os.environ, "KUBECONFIG": os.devnull},
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _prefix(package: str) -> Path:
    return cache_dir() / package.replace("==", "-")


def _marker(package: str) -> Path:
    """The file that is written last, so that an interrupted installation is repeated."""
    return _prefix(package) / "installed"


def _cached(name: str) -> Path:
    return _prefix(BINARIES[name].package) / "bin" / name


def _install_locked(packages: list[str]) -> None:
    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        for package in packages:
            _marker(package).unlink(missing_ok=True)
        with FileLock(cache_dir() / "install.lock"):
            # The previous lock holder may have installed them, and may already be running them.
            asyncio.run(_install([each for each in packages if not _marker(each).exists()]))
    except OSError as error:
        raise UserError(
            f"Cannot install into {cache_dir()}: {error.strerror}. "
            "Set AKSFLOW_CACHE_DIR to a folder that you can write to."
        ) from error


async def _install(packages: list[str]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve
    from rattler.exceptions import GatewayError, InstallerError, SolverError
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    gateway = Gateway(cache_dir=cache_dir() / "index", show_progress=console.is_terminal)
    for package in packages:
        console.print(f"Installing {package.replace('==', ' ')} into {cache_dir()}", markup=False)
        try:
            records = await solve(
                ["conda-forge"], [package], gateway, virtual_packages=VirtualPackage.detect()
            )
            await install(
                records,
                _prefix(package),
                cache_dir=cache_dir() / "packages",
                reinstall_packages={record.name.normalized for record in records},
                execute_link_scripts=False,
                show_progress=console.is_terminal,
            )
        except SolverError as error:
            raise UserError(
                f"conda-forge has no build of {package} for {platform.system()} "
                f"{platform.machine()}. Put one on PATH, or run the stack in containers with "
                "`docker compose up --build --wait`."
            ) from error
        except (GatewayError, InstallerError) as error:
            raise UserError(
                f"Could not install {package} from conda-forge: {error}\n"
                "Check the network and free disk space, then run `aksflow local setup` again."
            ) from error
        _marker(package).touch()
