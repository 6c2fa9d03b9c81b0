"""The search itself: try the cheapest edits first, until one passes or the budget is spent."""

import ast
import contextlib
import dataclasses
import heapq
import io
import warnings
from typing import Any, NamedTuple

from rlgrade.probe.calls import Folder
from rlgrade.search.edits import edits_of
from rlgrade.search.edits.sites import Edit
from rlgrade.search.pieces import Piece, pieces_of
from rlgrade.search.repairs import repair_from
from rlgrade.search.steps import STEP
from rlgrade.search.trials import Trial, Trials
from rlgrade.search.watching import WATCH, Watch

# Work is counted in units that take about a microsecond on a laptop.
BUDGET = 1_500_000
WORK_OF_A_CHARACTER, WORK_OF_A_CALL, WORK_OF_A_STEP = 0.5, 200, 5
WATCHED_STEPS = 5000
LATER_STEPS = 400_000
# An edit that needs many more steps than the unedited code may never end. So it is stopped, and
# goes back into the queue, to be given longer at a higher cost.
SPARE_STEPS, LONGER, COST_OF_LONGER = 200, 8, 1.5


class Request(NamedTuple):
    name: str
    failing: list[Trial]
    passing: list[Trial]
    # The top-level names to edit, as a module and a name in it, each with a cost to add.
    suspects: dict[tuple[str, str], float]
    given: set[str]  # The functions that were handed out, as `ast.dump` has them.


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def search(folder: Folder, request: Request) -> dict[str, Any] | None:
    """Return the fields of a Repair, or None. The worker is of no further use."""
    with contextlib.redirect_stdout(_Nowhere()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        edit = _Search(folder, request).first_that_passes()
    return edit and dataclasses.asdict(repair_from(edit, folder.files))


class _Search:
    def __init__(self, folder: Folder, request: Request) -> None:
        self.request = request
        self.trials = Trials(folder, request.name, [*request.failing, *request.passing])
        self.watch, self.characters = Watch(), 0
        self.costs: dict[Piece, float] = {}
        for suspect, piece in pieces_of(folder.files, request.suspects):
            piece.namespace.update({STEP: self.trials.steps.take, WATCH: self.watch})
            if self._install(piece, piece.lines):
                self.costs[piece] = request.suspects[suspect]

    def first_that_passes(self) -> Edit | None:
        steps = self._watch()
        edits = self._edits()
        queue = [(cost, number, 3 * steps + SPARE_STEPS) for number, (cost, _) in enumerate(edits)]
        heapq.heapify(queue)
        tried = set()
        while queue and self._work() < BUDGET:
            cost, number, allowed = heapq.heappop(queue)
            edit = edits[number][1]
            lines = edit.applied()
            attempt = edit.piece, allowed, *lines
            if attempt in tried or lines == edit.piece.lines:
                continue
            tried.add(attempt)
            outcome = self._try(edit.piece, lines, allowed)
            if outcome == "too long":
                heapq.heappush(queue, (cost + COST_OF_LONGER, number, allowed * LONGER))
            elif outcome == "passes":
                self.rank = len(tried)
                return edit if self._still_fails() else None
        return None

    def _watch(self) -> int:
        """Watch the last failing case and the first. Return the steps that the first takes."""
        lines = {piece: self.watch.watched(piece) for piece in self.costs}
        ran, steps = [], self.trials.steps
        for trial in (self.request.failing[-1], self.request.failing[0]):
            self.watch.ran = set()
            steps.allow(WATCHED_STEPS)
            for piece in self.costs:
                self._install(piece, lines[piece])
            before = steps.taken
            self.trials.run(trial, WATCHED_STEPS)
            ran.append(self.watch.ran)
        self.watch.ran = ran[0] & ran[1]
        for piece in self.costs:
            self._install(piece, piece.lines)
        self.edited = None
        return steps.taken - before

    def _edits(self) -> list[tuple[float, Edit]]:
        mentioned = {
            node.attr
            for node in self.watch.nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
        }
        return [
            (edit.cost + cost, edit)
            for piece, cost in self.costs.items()
            if ast.dump(piece.written) not in self.request.given
            for edit in edits_of(piece, self.watch, mentioned)
        ]

    def _try(self, piece: Piece, lines: list[str], steps: int) -> str:
        self.characters += sum(map(len, lines))
        with piece.restored():
            return (
                self.trials.run_all(steps, LATER_STEPS) if self._install(piece, lines) else "fails"
            )

    def _still_fails(self) -> bool:
        """An earlier edit may have left something, such as a cache, that passes by itself."""
        return self.trials.run_all(WATCHED_STEPS, LATER_STEPS) != "passes"

    def _install(self, piece: Piece, lines: list[str]) -> bool:
        try:
            piece.install(lines)
        except Exception:  # Such as a `break` that has been moved out of its loop.
            return False
        return True

    def _work(self) -> float:
        return (
            WORK_OF_A_CHARACTER * self.characters
            + WORK_OF_A_CALL * self.trials.calls
            + WORK_OF_A_STEP * self.trials.steps.taken
        )
