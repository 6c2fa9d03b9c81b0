"""A notebook's cells, taken together as if they ran from top to bottom."""

import ast
import difflib
import io
import posixpath
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from rlgrade.submission import places
from rlgrade.submission.archives import File
from rlgrade.submission.cells import Cell, Statement, Written, read_cell
from rlgrade.submission.copies import essence
from rlgrade.submission.effects import bound_at_top, defined
from rlgrade.submission.filenames import module_of
from rlgrade.submission.helpers import helpers_among
from rlgrade.submission.slices import Flow, without_repeated_imports
from rlgrade.submission.source import DEFINITIONS, is_star_import
from rlgrade.submission.splitting import Splitter
from rlgrade.submission.stubs import Stubs


class Cut(NamedTuple):
    """A notebook as files."""

    files: dict[str, bytes]
    notes: list[str]
    undefined: dict[str, str]  # For a graded name that no cell defines, the likely reason.


class Notebook:
    """The statements of some cells, and the files that they write."""

    def __init__(
        self, cells: Iterable[Cell], stubs: Stubs, on_disk: dict[str, bytes] | None = None
    ) -> None:
        """Read the cells of a saved notebook, or those of a kernel with these files `on_disk`."""
        self.stubs, self.parts = stubs, list(stubs.graded)
        self.is_saved = on_disk is None
        self.files = dict(on_disk or {})  # By their paths.
        self.statements: list[Statement] = []
        self.worked_on: dict[str, Statement] = {}  # The last definition of each name, if no stub.
        self.broken: dict[str, str] = {}  # For a name, why its last definition does not count.
        for cell in cells:
            contents = read_cell(cell)
            for statement in contents.statements:
                self._add(statement)
            for broken in contents.broken:
                self.broken |= dict.fromkeys(broken.names, broken.why)
            if contents.written:
                self._write(contents.written)
        for path, content in (on_disk or {}).items():
            if essence(places.unmarked(self.files[path])) != essence(content):
                self.files[path] = content  # It was edited after its cell had run.
        if self.is_saved:
            self._drop_stubs_of({*self.worked_on, *self.broken, *self._written_in_files()})

    def _add(self, statement: Statement) -> None:
        node = statement.node
        self.statements.append(statement)
        if isinstance(node, ast.ImportFrom) and node.module in self.parts:
            names = self._written_in_file(node.module)
            self._forget(names if is_star_import(node) else names & bound_at_top(node))
        elif isinstance(node, ast.Delete) and not self.is_saved:
            self._forget({getattr(each, "id", "") for each in node.targets} & self.stubs.all_graded)
        elif not self.stubs.is_untouched(node):
            for name in defined(node):
                self.worked_on[name] = statement
                self.broken.pop(name, None)

    def _write(self, written: Written) -> None:
        folder, name = posixpath.split(posixpath.normpath(written.path))
        part = module_of(name, self.parts)
        is_elsewhere = folder.startswith(("/", "..")) or ":" in folder
        path = f"{part}.py" if part else name if is_elsewhere else posixpath.join(folder, name)
        self.files[path] = (self.files.get(path, b"") if written.appends else b"") + written.marked
        if part:
            self._forget(self._written_in_file(part) - self._shared_names())

    def _written_in_file(self, part: str) -> set[str]:
        return self.stubs.written_in(part, self.files.get(f"{part}.py", b""))

    def _written_in_files(self) -> set[str]:
        return set().union(*map(self._written_in_file, self.parts)) - self._shared_names()

    def _shared_names(self) -> set[str]:
        """Find the short names that are graded in more than one part."""
        names = [name for graded in self.stubs.graded.values() for name in graded]
        return {name for name in names if names.count(name) > 1}

    def _forget(self, names: set[str]) -> None:
        """Drop what earlier cells have defined, as when a part's file takes its place."""
        if names:
            self.statements = [each for each in self.statements if not defined(each.node) & names]
        for name in names:
            self.worked_on.pop(name, None)
            self.broken.pop(name, None)

    def _drop_stubs_of(self, names: set[str]) -> None:
        """A stub that was left in its cell never counts against work that stands elsewhere."""
        self.statements = [
            each
            for each in self.statements
            if not (defined(each.node) & names and self.stubs.is_untouched(each.node))
        ]

    def _part_of_each(self, names_by_part: dict[str, set[str]]) -> dict[str, str]:
        """Where two parts have one name, an ordinary cell means the first that has no file."""
        parts = sorted(self.parts, key=lambda part: f"{part}.py" in self.files)
        return {name: part for part in reversed(parts) for name in names_by_part[part]}

    def work(self, part: str) -> dict[str, str]:
        """Find the graded names of a part that are written here, each with a digest of its code."""
        graded = self._part_of_each(self.stubs.graded)
        file = essence(places.unmarked(self.files.get(f"{part}.py", b""))).decode(errors="replace")
        return dict.fromkeys(self._written_in_file(part), file) | {
            name: ast.dump(statement.node)
            for name, statement in self.worked_on.items()
            if graded.get(name) == part and name in self.stubs.assigned[part]
        }

    def knows_the_assignment(self) -> bool:
        """Say whether any graded name is defined here, if only as a stub or with a syntax error."""
        names = {*self.broken, *self._defined()}
        has_file = any(f"{part}.py" in self.files for part in self.parts)
        return has_file or bool(names & self.stubs.all_graded)

    def cut(self, parts: list[str]) -> Cut:
        """Make the files of these parts, of what they share, and of the written helpers."""
        graded = self._part_of_each(self.stubs.graded)
        own = {name for name in graded if graded[name] in parts}
        others = graded.keys() - own
        statements = without_repeated_imports(self._without_idle_imports(parts))
        flow = Flow(statements, parts, self.stubs.all_graded).narrowed_to(own, others)
        modules = Splitter(flow, parts, graded).split(self._part_of_each(self.stubs.defined))
        files = {}
        for module, code in modules.items():
            file = self.files.get(f"{module}.py")
            in_cells = {name for name in flow.writers if graded.get(name) == module}
            if file is None or (in_cells and self._written_in_file(module) <= in_cells):
                files[f"{module}.py"] = places.HEADER + code
            else:
                files[f"{module}.py"] = file + b"\n" + code if in_cells else file
        helpers, notes = self._helpers()
        needed = own.union(*map(flow.reads, flow.statements))
        notes += [
            f"`{name}` as last written does not count, since {self.broken[name]}."
            for name in sorted(needed & self.broken.keys())
        ]
        undefined = {
            f"{graded[name]}.{name}": self._why_undefined(name)
            for name in own - flow.writers.keys()
        }
        return Cut(helpers | files, notes, undefined)

    def _helpers(self) -> tuple[dict[str, bytes], list[str]]:
        """Hold the other written files to the rules for helpers that are sent as files."""
        files = []
        for path, marked in self.files.items():
            content = marked if path.endswith(".py") else places.unmarked(marked)
            files.append(File(tuple(path.split("/")), len(content), partial(io.BytesIO, content)))
        return helpers_among(files, self.stubs.assignment)

    def _without_idle_imports(self, parts: list[str]) -> Iterator[Statement]:
        """Leave out each import of what the cells have anyway, as is left when a file is pasted."""
        in_cells = [part for part in parts if f"{part}.py" not in self.files]
        at_hand = {"*", *self._defined()}
        for statement in self.statements:
            node = statement.node
            if isinstance(node, ast.ImportFrom) and node.module in self.parts:
                name, alias = node.names[0].name, node.names[0].asname
                is_at_hand = node.module in in_cells and name in at_hand
                if not alias and (is_at_hand or name in self.stubs.all_graded):
                    continue
            yield statement

    def _defined(self) -> set[str]:
        return set().union(*(defined(statement.node) for statement in self.statements))

    def _why_undefined(self, name: str) -> str:
        """Say what may be the reason that no cell defines a name."""
        if name in self.broken:
            return f"{self.broken[name]}, so that cell does not run."
        written = [
            other
            for other, statement in self.worked_on.items()
            if isinstance(statement.node, DEFINITIONS) and other not in self.stubs.all_graded
        ]
        for near in difflib.get_close_matches(name, written, n=1, cutoff=0.8):
            return f"the name is spelt `{near}` in {self.worked_on[near].label}."
        return "" if self.is_saved else "its cell has not been run."
