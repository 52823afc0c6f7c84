"""The import hook: it makes the modules that have moved, and adds old names to those that exist."""

from collections.abc import Sequence
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from aksflow.legacy import aliases
from aksflow.legacy.table import Table


class LegacyFinder(MetaPathFinder, Loader):
    def __init__(self, table: Table) -> None:
        self._table = table

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self._table.modules and fullname not in self._table.classes:
            return None
        spec = PathFinder.find_spec(fullname, path)
        # An update can leave an empty folder behind, which would pass for a namespace package.
        if spec is None or spec.loader is None:
            is_package = any(name.startswith(f"{fullname}.") for name in self._table.modules)
            return ModuleSpec(fullname, self, is_package=is_package)
        spec.loader.exec_module = partial(self._load, spec.loader)  # type: ignore[method-assign]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        aliases.fill_moved_module(module, self._table.modules[module.__name__])

    def _load(self, loader: Loader, module: ModuleType) -> None:
        type(loader).exec_module(loader, module)
        if renames := self._table.modules.get(module.__name__):
            aliases.add_to_module(module, renames)
        for name, members in self._table.classes.get(module.__name__, {}).items():
            aliases.add_to_class(getattr(module, name), members)
