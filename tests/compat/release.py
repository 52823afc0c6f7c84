"""A frozen release: a folder under releases/, named after its commit."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent / "releases"
CHECKSUMS = "SHA256SUMS"


@dataclass(frozen=True)
class Release:
    folder: Path

    @property
    def commit(self):
        return self.folder.name

    def surface(self, part):
        return yaml.load((self.folder / f"{part}.yaml").read_text(), yaml.CSafeLoader)

    def names(self, kind):
        """Of the recordings in ledgers/ or objects/."""
        return sorted(path.name.partition(".")[0] for path in (self.folder / kind).glob("[!.]*"))

    def histories(self):
        return sorted((self.folder / "histories").glob("*.json.gz"))

    def ledger(self, name):
        return (self.folder / f"ledgers/{name}.txt").read_text()

    def objects(self, name):
        return self._unzipped(f"objects/{name}")["kubernetes"]

    def azure_tags(self, name):
        """By resource ID in lower case."""
        return self._unzipped(f"objects/{name}")["azureTags"]

    def checksums(self):
        """Of the files as they are now, in the format of sha256sum."""
        files = (path for path in sorted(self.folder.rglob("*.*")) if path.name[0] != ".")
        return "".join(
            f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(self.folder)}\n"
            for path in files
        )

    def _unzipped(self, name):
        return json.loads(gzip.decompress((self.folder / f"{name}.json.gz").read_bytes()))


RELEASES = [Release(path.parent) for path in sorted(FOLDER.glob(f"*/{CHECKSUMS}"))]
