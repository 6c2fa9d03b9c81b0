"""The code that has run in an IPython kernel, and that its namespace still reflects."""

import ast
import inspect
import re
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any, NamedTuple

DEFINITION = re.compile(r"(?m)^(?:def|class) +(\w+)")
DELETION = re.compile(r"\bdel\b(.*)")
EMPTY_LINES = re.compile(r"(?:[ \t]*\n)*")
Frames = Iterable[tuple[FrameType, int]]  # Each with the line that it is at, outermost first.


class Run(NamedTuple):
    """One run of a cell."""

    number: int  # As shown beside the cell.
    text: str


class History:
    """Follows an `InteractiveShell` from within one of its cells."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        inputs = shell.history_manager.input_hist_raw
        first = shell.displayhook.prompt_count - len(inputs) + 1
        *self.runs, self.running = [Run(*each) for each in enumerate(inputs, first)]
        # Nobody watched the earlier cells, but it shows if a definition in them came to nothing.
        plain_cells = [run.text for run in self.runs if not _is_cell_magic(run.text)]
        self.names = set(DEFINITION.findall("\n".join(plain_cells)))
        self._record_lost_names()
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def so_far(self) -> list[Run]:
        """List all that has run, up to the statement of the running cell that has called this."""
        stack = reversed(list(traceback.walk_stack(inspect.currentframe())))
        return [*self.runs, self._finished_part(stack), *self._deletions()]

    def outdated_classes(self) -> dict[str, str]:
        """Find the classes whose base class has been defined again since, each with that base."""
        namespace = self.shell.user_ns
        return {
            name: base.__name__
            for name, value in list(namespace.items())
            if issubclass(type(value), type)
            for base in value.__mro__[1:]
            if base.__module__ == "__main__"
            and namespace.get(base.__qualname__, base) not in value.__mro__
        }

    def _before_cell(self, info: Any) -> None:
        if info.store_history:  # Otherwise a magic or an editor is running code of its own.
            self.running = Run(self.shell.displayhook.prompt_count, info.raw_cell)

    def _after_cell(self, result: Any) -> None:
        # There is no result if the cell was interrupted before it began, and no count if empty.
        if not (result and result.execution_count and result.info.store_history):
            return
        if result.error_in_exec is None:
            self.runs.append(self.running)
        else:
            self.runs.append(
                self._finished_part(traceback.walk_tb(result.error_in_exec.__traceback__))
            )
        self._record_lost_names()

    def _finished_part(self, frames: Frames) -> Run:
        """Cut the running cell off before the statement that these frames are in."""
        number, text = self.running
        own_lines = (line for frame, line in frames if frame.f_globals is self.shell.user_global_ns)
        stop = next(own_lines, None)
        if stop is None or _is_cell_magic(text):
            return self.running
        # Frames count the lines of the cell as IPython rewrote it, without its first empty ones.
        python = self.shell.transform_cell(text)
        ends = [each.end_lineno or 0 for each in ast.parse(python).body]
        last = max((end for end in ends if end < stop), default=0)
        margin = EMPTY_LINES.findall(text)[0]
        return Run(number, margin + "\n".join(python.split("\n")[:last]))

    def _record_lost_names(self) -> None:
        self.runs += self._deletions()
        self.names = set(self.shell.user_ns)

    def _deletions(self) -> list[Run]:
        """Write a `del` for each name that the running cell has lost without one, as by %reset."""
        lost = set(map(str, self.names.difference(self.shell.user_ns)))
        lost -= set(re.findall(r"\w+", " ".join(DELETION.findall(self.running.text))))
        lines = [f"del {name}" for name in sorted(lost) if name.isidentifier()]
        return [Run(self.running.number, "\n".join(lines))] if lines else []


def _is_cell_magic(text: str) -> bool:
    return text.lstrip().startswith("%%")
