"""Keeping a worker going, past the machine's trouble and a submission's own scripts."""

import dataclasses
import time
from collections.abc import Sequence
from typing import Any

from rlgrade.common.errors import Trouble
from rlgrade.probe.client import Allowance, Limits, Worker
from rlgrade.probe.launch import Launcher
from rlgrade.spec.failure import Failure
from rlgrade.submission import imports
from rlgrade.submission.source import Place
from rlgrade.submission.toplevel import TopLevel

TRIES = 3  # Of one request, when the machine is at fault.
PAUSE_SECONDS = 0.5  # Between them, so that a shortage may pass.


class Supervisor:
    """Passes requests to a worker that has imported some parts, and replaces it when it is gone."""

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        top_level: TopLevel,
        parts: list[str],
        modules: Sequence[str] = (),
    ) -> None:
        self.launcher, self.limits, self.top_level = launcher, limits, top_level
        self.parts, self.modules = parts, modules
        self.worker: Worker | None = None
        self.skipped: set[Place] = set()
        self.has_crashed = False

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the present worker. The next request starts another."""
        if self.worker:
            self.worker.close()

    def request(
        self,
        *request: Any,
        allowance: Allowance,
        shown: bool = True,
        following: Sequence[tuple[Any, ...]] = (),
    ) -> Any:
        """Return a worker's answer. Raise Failure for the code's fault, and Trouble for any other.

        Unless the request may be `shown` to the student, nothing that it brings about is passed
        on to other workers or to the report. `Worker.request` explains `following`.
        """
        tries = 0
        while True:
            try:
                worker = self._ready(allowance)
                return worker.request(*request, allowance=allowance, following=following)
            except Failure as failure:
                if self.worker and self.worker.ended_unclearly and not self.has_crashed:
                    self.has_crashed = True  # The code's own crash will come again.
                elif failure.kind == "deadline" or not self._skip_statement(failure, shown):
                    raise
            except Trouble as trouble:
                tries += 1
                if tries < TRIES:
                    time.sleep(PAUSE_SECONDS)
                elif self._is_in_a_script():
                    self._skip_statement(Failure("crash", trouble.message), shown)
                else:
                    raise Trouble(f"{trouble.message} It was tried {TRIES} times.") from None
            finally:
                if self.worker and shown:
                    self.top_level.record(self.worker.failed, self.worker.notebook_lines)

    def _ready(self, allowance: Allowance) -> Worker:
        if self.worker and self.worker.alive:
            return self.worker
        self.worker = None
        if allowance.clock.is_past(allowance.share):
            raise Failure("deadline")
        files = self.top_level.files
        self.worker = Worker(
            self.launcher,
            imports.libraries_for(self.launcher.assignment, files, self.parts),
            files,
            self.limits,
            self.modules,
            skipped=self.skipped | self.top_level.skipped_places(),
            is_script=self.top_level.is_script,
            compiled=imports.compiled_for(files, self.parts),
        )
        importing = dataclasses.replace(allowance, seconds=self.limits.call_seconds)
        for part in self.parts:
            try:
                self.worker.request("load", part, allowance=importing)
            except Failure as failure:
                self.close()
                if failure.kind == "deadline" or self.worker.running:
                    raise
                message = f"{part}.py does not import. {failure.message}".strip()
                raise dataclasses.replace(failure, kind="no import", message=message) from None
        return self.worker

    def _is_in_a_script(self) -> bool:
        place = self.worker and self.worker.running
        return bool(place and place not in self.skipped and self.top_level.is_script(place))

    def _skip_statement(self, why: Failure, shown: bool) -> bool:
        """If a top-level statement has cost the worker, leave it out from now on, and say so."""
        place = self.worker.running if self.worker and not self.worker.alive else None
        if not place or place in self.skipped or not self.top_level.statement(place):
            return False
        self.skipped.add(place)
        if shown:
            self.top_level.skip(place, why)
        return True
