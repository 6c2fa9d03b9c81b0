"""The search itself: try the cheapest edits first, until one passes or the budget is spent."""

import ast
import contextlib
import dataclasses
import heapq
import io
import itertools
import time
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from rlgrade.probe.calls import Folder
from rlgrade.probe.pulse import pulse
from rlgrade.search.edits import edits_at, sites_of
from rlgrade.search.edits.sites import Edit
from rlgrade.search.pieces import Piece, pieces_of
from rlgrade.search.repairs import repair_from
from rlgrade.search.steps import STEP
from rlgrade.search.suspicion import cost_of_site, leaves_a_variable_unread
from rlgrade.search.trials import Outcome, Trial, Trials
from rlgrade.search.watching import WATCH, Watch
from rlgrade.spec.check import Case, Check
from rlgrade.submission.uses import Node

BUDGET, BUDGET_FOR_RIVALS = 1_500_000, 300_000  # In the units of `Trials.work`.
MAX_SECONDS = 10  # Of CPU time, in case the count is far out, as for steps with huge arrays.
WORK_OF_A_CHARACTER = 0.25  # Of compiling.
WATCHED_STEPS, MAX_EDITS = 3000, 60_000
# An edit that needs many more steps than the unedited code may never end. So it is stopped, and
# goes back into the queue, to be given longer at a higher cost.
LONGER, COST_OF_LONGER, MAX_PATIENCE = 8, 2, 512
AS_LIKELY = 0.3  # Two edits whose costs differ by less than this.


class Request(NamedTuple):
    name: str
    failing: list[tuple[Check, Case]]
    passing: list[tuple[Check, Case]]
    counted: set[Node]  # The top-level names in which an edit may bring about an endless loop.
    suspects: dict[Node, float]  # Those to edit, each with a cost to add.
    given: set[str]  # The functions that were handed out, as `ast.dump` has them.


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def search(folder: Folder, request: Request) -> dict[str, Any] | None:
    """Return the fields of a Repair, or None. The worker is of no further use."""
    with contextlib.redirect_stdout(_Nowhere()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        searcher = _Searcher(folder, request)
        edit = searcher.first_that_passes()
        if not edit or searcher.passes_unedited():
            return None
        return dataclasses.asdict(repair_from(edit, folder.files, searcher.has_a_rival(edit)))


class _Searcher:
    def __init__(self, folder: Folder, request: Request) -> None:
        self.started = time.process_time()
        failing = [Trial(*each) for each in request.failing]
        passing = [Trial(*each) for each in request.passing]
        self.trials, self.watch = Trials(folder, request.name, failing, passing), Watch()
        costs: dict[Piece, float] = {}
        for name, piece in pieces_of(folder.files, request.counted):
            piece.namespace.update({STEP: self.trials.steps.take, WATCH: self.watch})
            is_suspect = name in request.suspects and ast.dump(piece.written) not in request.given
            if piece.install(piece.lines) and is_suspect:
                costs[piece] = request.suspects[name]
        self.trials.choose_first()
        self._watch(list(costs), [self.trials.screens[0], failing[-1], *passing[-1:]])
        self.edits = list(itertools.islice(self._edits(costs), MAX_EDITS))

    def _edits(self, costs: dict[Piece, float]) -> Iterator[Edit]:
        """Give the edits at their full costs, those of the most suspicious statements first."""
        sites = [site for piece in costs for site in sites_of(piece, self.watch)]
        added = {site: costs[site.piece] + cost_of_site(site) for site in sites}
        for site in sorted(sites, key=added.__getitem__):
            pulse()
            yield from (Edit(edit.cost + added[site], *edit[1:]) for edit in edits_at(site))

    def _watch(self, pieces: list[Piece], trials: list[Trial]) -> None:
        with contextlib.ExitStack() as stack:
            for piece in pieces:
                stack.enter_context(piece.restored())
                piece.install(self.watch.watched(piece))
            constants = self.watch.run
            for trial in trials:
                self.watch.run, is_first = set(constants), trial is trials[0]
                outcome = self.trials.run(trial, trial.steps if is_first else WATCHED_STEPS)
                # A run that was stopped tells nothing of the code that it did not get to.
                if is_first or outcome == "fails":
                    self.watch.failing_runs.append(self.watch.run)
                elif outcome == "passes":
                    self.watch.passing_run = self.watch.run

    def first_that_passes(self) -> Edit | None:
        # An entry has a cost, an edit's number, and its patience: 0 until it has been looked at.
        queue = [(edit.cost, number, 0) for number, edit in enumerate(self.edits)]
        heapq.heapify(queue)
        tried = set()
        while queue and self.trials.work < BUDGET and not self._is_overdue():
            cost, number, patience = heapq.heappop(queue)
            edit = self.edits[number]
            if not patience:
                heapq.heappush(queue, (cost + leaves_a_variable_unread(edit), number, 1))
                continue
            lines = edit.applied()
            if (attempt := (edit.piece, patience, *lines)) in tried or lines == edit.piece.lines:
                continue
            tried.add(attempt)
            outcome = self._try(edit, patience)
            if outcome == "passes":
                return edit
            if outcome == "too long" and patience < MAX_PATIENCE:
                heapq.heappush(queue, (cost + COST_OF_LONGER, number, patience * LONGER))
        return None

    def _is_overdue(self) -> bool:
        return time.process_time() - self.started > MAX_SECONDS

    def passes_unedited(self) -> bool:
        """An earlier edit may have left something, such as a cache, that passes by itself."""
        return self.trials.run_all(LONGER) == "passes"

    def has_a_rival(self, found: Edit) -> bool:
        """Say whether an edit of another line is about as likely, and passes too."""
        least = found.cost + leaves_a_variable_unread(found)
        rivals = [
            edit
            for edit in self.edits
            if least - 0.01 < edit.cost < least + AS_LIKELY and edit.line != found.line
        ]
        rivals.sort(key=lambda edit: (edit.change != found.change, edit.cost))
        budget = self.trials.work + BUDGET_FOR_RIVALS
        for edit in rivals:
            if self.trials.work > budget + (
                BUDGET_FOR_RIVALS if edit.change == found.change else 0
            ):
                break
            if not leaves_a_variable_unread(edit) and self._try(edit, 1) == "passes":
                return True
        return False

    def _try(self, edit: Edit, patience: int) -> Outcome:
        lines = edit.applied()
        self.trials.work += WORK_OF_A_CHARACTER * sum(map(len, lines))
        with edit.piece.restored():
            return self.trials.run_all(patience) if edit.piece.install(lines) else "fails"
