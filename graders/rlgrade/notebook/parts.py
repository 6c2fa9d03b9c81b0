"""Letting a cell import from a part whose code is in other cells, as a failing call does."""

import importlib.abc
import importlib.machinery
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


class PartViews(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes a part's module a view of the kernel's names, unless a file holds work on that part."""

    def __init__(self, namespace: dict[str, Any], stubs: dict[str, str]) -> None:
        self.namespace, self.stubs = namespace, stubs

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.stubs or self._has_file(name):
            return None
        return importlib.machinery.ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        def look_up(name: str) -> Any:
            if name.startswith("__") or name not in self.namespace:
                raise AttributeError(f"{name} is not defined. Run the cell that defines it.")
            return self.namespace[name]

        vars(module)["__getattr__"] = look_up

    def forget(self) -> None:
        """Have the next import look again, since a file may have been written by then."""
        for part in self.stubs:
            if getattr(sys.modules.get(part), "__loader__", None) is self:
                del sys.modules[part]

    def _has_file(self, part: str) -> bool:
        file = Path(f"{part}.py")
        return file.is_file() and file.read_bytes().split() != self.stubs[part].encode().split()
