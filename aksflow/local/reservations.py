"""Records which ports each of the user's stacks has, so that no two stacks share one.

A free port may still be another stack's: that stack may be starting, or have one server stopped
while its other processes keep calling the port.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from aksflow.local import binaries
from aksflow.local.config import Folder, write_file
from aksflow.local.processes import Process


@dataclass
class Reservations:
    others: dict[str, list[int]]
    """The ports of the other stacks that are running or starting, by folder."""
    own: Iterable[int] = ()
    """Set this to the ports to reserve."""

    def owners(self) -> dict[int, str]:
        return {port: root for root, ports in self.others.items() for port in ports}


@contextmanager
def reserving(folder: Folder) -> Iterator[Reservations]:
    """Lets one stack at a time reserve ports. The caller must hold the folder's lock.

    A reservation lasts while that lock is held or any of the stack's processes runs. If the cache
    cannot be written, nothing is reserved.
    """
    path, root = binaries.cache_dir() / "ports.json", str(folder.root.resolve())
    with ExitStack() as locks:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            locks.enter_context(FileLock(path.with_suffix(".lock")))
        others = {
            other: ports
            for other, ports in _load(path).items()
            if other != root and _is_active(Folder(Path(other)))
        }
        yield (reservations := Reservations(others))
        with suppress(OSError):
            write_file(path, json.dumps({**others, root: list(reservations.own)}))


def _load(path: Path) -> dict[str, list[int]]:
    try:
        return {root: list(map(int, ports)) for root, ports in json.loads(path.read_text()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _is_active(folder: Folder) -> bool:
    try:
        # Taking the lock would create a folder that has been deleted.
        if not folder.root.is_dir():
            return False
        with FileLock(folder.lock, timeout=0):
            return any(map(Process.running, folder.records()))
    except Timeout:
        return True
    except OSError:
        return False
