"""Bringing a process back to how it was before a worker, or finding that this cannot be done."""

import builtins
import contextlib
import gc
import importlib
import os
import re
import sys
from collections.abc import Collection, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import psutil

from rlgrade.probe import switches
from rlgrade.probe.libraries import STANDARD
from rlgrade.probe.snapshot import Snapshot

OWN_THREADS = 2  # The main one, and the one that attends to the lifeline.
# Memory that earlier workers have left in use, and that would blur the limit of a later one.
MOST_LEFT_MB = 64
# A library's private modules hold its caches, which must stay in step with its compiled code.
PRIVATE = re.compile(r"(^|\.)_[^_]")
# Python's audit events for deeds whose effects cannot be seen, or cannot be undone.
LASTING = frozenset(
    """ctypes.dlopen ctypes.dlsym os.fork os.posix_spawn os.spawn os.system subprocess.Popen
    resource.setrlimit sys.addaudithook""".split()
)


class Baseline:
    """The state of this process now, and of each library that it imports later as that comes in.

    A library cannot be unloaded, so it stays, with all that its import did to other modules.
    """

    def __init__(self, libraries: Collection[str], given_modules: Collection[str]) -> None:
        self.own = {"rlgrade", *given_modules}
        self.covered = STANDARD.union(libraries, ["numpy", "rlgrade"])
        self.scratch = os.path.join(os.getcwd(), "")
        self.is_spoiled = self.is_watching = self.is_in_library = False
        sys.addaudithook(self._audit)
        # Every way of importing ends in this function. No public hook tells when an import is over.
        bootstrap: Any = importlib.import_module("importlib._bootstrap")
        self.real_load, bootstrap._load_unlocked = bootstrap._load_unlocked, self._load
        self.builtins = dict(vars(builtins))
        self.snapshot = Snapshot()
        self.is_in_library = True  # Whatever the next lines import is covered by the last.
        self.undoers, self.fixtures = switches.undoers(), switches.fixtures()
        self.most_mb = _resident_mb() + MOST_LEFT_MB
        self.is_in_library = False
        self._cover_new_modules(set())
        gc.freeze()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Look out for what cannot be undone, while a student's code runs."""
        self.is_watching = True
        yield
        builtins.__dict__.update(self.builtins)  # All the rest of this file relies on them.
        self.is_watching = False

    def restore(self) -> bool:
        """Undo all that a worker did. Say whether that has worked."""
        if self.is_spoiled or _has_other_threads():
            return False
        # The options go first, since only the changed `os.environ` tells what to unset.
        self._set_options()
        self.snapshot.restore()
        sys.path_importer_cache.clear()
        gc.collect()
        self._set_options()  # A generator that was left in a `with` block has now ended it.
        return switches.fixtures() == self.fixtures and _resident_mb() < self.most_mb

    def _set_options(self) -> None:
        for undo in self.undoers:
            undo()

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in LASTING and self.is_watching and not self.is_in_library:
            self.is_spoiled = True

    def _load(self, spec: ModuleSpec) -> Any:
        if not self._is_library(spec):
            self.is_spoiled |= self.is_in_library  # A student's file stands in for a library's.
            return self.real_load(spec)
        if not self.is_in_library:
            self.is_spoiled = self.is_spoiled or _has_other_threads() or self._has_patches()
        if self.is_in_library or self.is_spoiled:
            return self.real_load(spec)
        with self._keeping_library(spec.name):
            return self.real_load(spec)

    def _is_library(self, spec: ModuleSpec) -> bool:
        """Tell a library from the student's files, the assignment's and the grader's."""
        if spec.name.partition(".")[0] in self.own:
            return False
        places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
        return not any(os.path.realpath(str(each)).startswith(self.scratch) for each in places)

    def _has_patches(self) -> bool:
        """Say whether the code has replaced something that a new library might take a copy of."""
        return any(
            not key.startswith("_")
            and key not in ("stdout", "stderr")
            and not str(getattr(value, "__module__", "")).startswith("rlgrade.")
            for key, value in self.snapshot.replaced_in_modules()
        )

    @contextlib.contextmanager
    def _keeping_library(self, name: str) -> Iterator[None]:
        known, resident = set(sys.modules), _resident_mb()
        self.is_in_library = True
        try:
            with self.snapshot.keeping_changes():
                yield
                package, _, child = name.rpartition(".")
                if package in sys.modules:  # Python does this a moment later.
                    setattr(sys.modules[package], child, sys.modules[name])
        finally:
            self._cover_new_modules(known)
            self.is_in_library = False
            self.most_mb += _resident_mb() - resident

    def _cover_new_modules(self, known: set[str]) -> None:
        for name, module in list(sys.modules.items()):
            if name not in known and name.partition(".")[0] in self.covered:
                if issubclass(type(module), ModuleType) and not PRIVATE.search(name):
                    self.snapshot.add(name, module)


def _has_other_threads() -> bool:
    return len(sys._current_frames()) > OWN_THREADS


def _resident_mb() -> float:
    return psutil.Process().memory_info().rss / 2**20
