"""Which libraries a submission may import: the course's, whatever else is installed."""

import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterable
from typing import Any

# Parts of the standard library that a Linux server lacks.
DESKTOP_ONLY = {"_winapi", "msvcrt", "nt", "tkinter", "turtle", "winreg", "winsound"}
STANDARD = (sys.stdlib_module_names | {"__main__"}) - DESKTOP_ONLY


class Libraries:
    """Hides every other library from the code in a folder. Libraries still find each other."""

    def __init__(self, folder: str, importable: Iterable[str]) -> None:
        self.allowed = STANDARD.union(importable)
        self.folder = os.path.join(folder, "")
        self.real_find_spec = importlib.util.find_spec
        self.real_import_module = importlib.import_module
        importlib.util.find_spec = self._find_spec
        importlib.import_module = self._import_module
        # For the submission's modules, in place of Python's own.
        self.builtins = vars(builtins) | {"__import__": self._import}

    def _is_hidden(self, name: str) -> bool:
        top = name.partition(".")[0]
        if not top or top in self.allowed:
            return False
        try:
            spec = self.real_find_spec(top)
        except ValueError:  # The submission has made the module up by itself.
            return False
        if spec is None:
            return True
        places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
        return not any(os.path.realpath(place).startswith(self.folder) for place in places)

    def _refuse_if_hidden(self, name: str) -> None:
        if self._is_hidden(name):
            top = name.partition(".")[0]
            message = f"No module named {top!r} among your files or the course's libraries"
            raise ModuleNotFoundError(message, name=top)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        if level == 0:
            self._refuse_if_hidden(name)
        return builtins.__import__(name, globals, locals, fromlist, level)

    def _import_module(self, name: str, package: str | None = None) -> Any:
        if sys._getframe(1).f_builtins is self.builtins:
            self._refuse_if_hidden(name)
        return self.real_import_module(name, package)

    def _find_spec(self, name: str, package: str | None = None) -> Any:
        if sys._getframe(1).f_builtins is self.builtins and self._is_hidden(name):
            return None
        return self.real_find_spec(name, package)
