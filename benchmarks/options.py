"""The options of a run. The defaults are the sizes and speeds that the targets are set for."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from benchmarks import results


@dataclass(frozen=True)
class Options:
    results: Path
    stacks: Path
    """The folder for each stack's state and logs."""
    scale: float = 1
    speed: float | None = None

    def count(self, full: int) -> int:
        return max(2, round(full * self.scale))

    def record(self, name: str, figures: BaseModel) -> None:
        results.record(self.results, name, figures)
