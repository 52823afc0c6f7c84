"""Follows the `Arm` marks of a block to build the ARM body that it stands for."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cluster_model.api.marks import Arm, Block, Layer
from cluster_model.api.shape import Shape, shape_of
from cluster_model.nested import merge_patch
from cluster_model.resources.paths import Path
from cluster_model.wire import Json


@dataclass
class Bodies:
    """The three layers of a `Resource`, while they are being filled."""

    body: Json = field(default_factory=dict)
    defaults: Json = field(default_factory=dict)
    initial: Json = field(default_factory=dict)

    def put(self, layer: Layer, path: str | Path, value: Any) -> None:
        *parents, last = path.split(".") if isinstance(path, str) else path
        target = getattr(self, layer)
        for parent in parents:
            target = target.setdefault(parent, {})
        target[last] = value

    def merged(self) -> Json:
        return merge_patch(merge_patch(self.initial, self.defaults), self.body)


def place(mark: Arm, name: str, below: Path) -> Path:
    path = name if mark.path is None else mark.path
    parts = tuple(part for part in path.removeprefix("/").split(".") if part)
    return parts if path.startswith("/") else (*below, *parts)


def to_arm(block: Block, below: Path = ("properties",)) -> Bodies:
    bodies = Bodies()
    _fill(bodies, block, below)
    return bodies


def entry(block: Block) -> Json:
    """A block that ARM holds inside a list or a map."""
    return to_arm(block, ()).merged()


def ids(values: list[str]) -> list[Json]:
    return [{"id": value} for value in sorted(values)]


def _fill(bodies: Bodies, block: Block, below: Path) -> None:
    for name, shape, mark in _mapped(type(block)):
        value = getattr(block, name)
        if value is None or value == "":
            continue
        path = place(mark, name, below)
        layer = mark.layer or ("defaults" if value == shape.default else "body")
        if mark.convert:
            value = mark.convert(value)
        elif isinstance(value, Block):
            _fill(bodies, value, path)
            continue
        elif isinstance(value, list):
            value = [entry(item) if isinstance(item, Block) else item for item in value]
        if value is not None:
            bodies.put(layer, path, dict(value) if isinstance(value, dict) else value)


@cache
def _mapped(block: type[Block]) -> list[tuple[str, Shape, Arm]]:
    fields = shape_of(block).fields
    return [(name, shape, mark) for name, shape in fields.items() for mark in shape.marked(Arm)]
