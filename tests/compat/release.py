"""A frozen release: a folder under releases/, named after its commit."""

import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
FOLDER = Path(__file__).parent / "releases"
CHECKSUMS = "SHA256SUMS"
_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = _PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


@dataclass(frozen=True)
class Release:
    folder: Path

    @property
    def commit(self):
        return self.folder.name

    def surface(self, part):
        return yaml.load((self.folder / f"{part}.yaml").read_text(), yaml.CSafeLoader)

    def checksums(self):
        """Of the files as they are now, in the format of sha256sum."""
        files = (path for path in sorted(self.folder.rglob("*.*")) if path.name[0] != ".")
        return "".join(
            f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(self.folder)}\n"
            for path in files
        )


RELEASES = [Release(path.parent) for path in sorted(FOLDER.glob(f"*/{CHECKSUMS}"))]
