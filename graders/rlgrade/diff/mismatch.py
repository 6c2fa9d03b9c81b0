"""What an author's own view is handed, and how it is called."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rlgrade.common.errors import CommandError
from rlgrade.diff.answers import side_by_side
from rlgrade.diff.kinds import usual_view
from rlgrade.diff.model import Block, Quote, Text
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.smallest import FailingCase
from rlgrade.spec.answers import plain
from rlgrade.spec.check import Answer, Args, Case, Check, Code, Probe

VIEW_FAILED = "The check's own view failed, so the usual one follows"


@dataclass(frozen=True)
class Mismatch:
    """A case that the student's code answers wrongly."""

    rerunner: Rerunner
    failing: FailingCase

    @property
    def args(self) -> Args:
        return self.failing.case.args

    @property
    def got(self) -> Any:
        """The student's answer, as plain data. If it is labelled, this is a dict by label."""
        return _unwrapped(self.failing.failure.got)

    @property
    def expected(self) -> Any:
        """The right answer, in the same form."""
        return _unwrapped(self.failing.failure.expected)

    @property
    def label(self) -> str:
        """The first label that is wrong, or "" if the answer has none."""
        return self.failing.failure.label

    @property
    def tolerance(self) -> float:
        return self.failing.case.tolerance

    def usual(self) -> list[Block]:
        """Show what the check's kind would."""
        return usual_view(self.rerunner, self.failing)

    def side_by_side(self, title: str, got: Any, expected: Any) -> list[Block]:
        """Show two values, if they differ."""
        return side_by_side({title: plain(got)}, {title: plain(expected)}, self.tolerance)

    def student(self, probe: Callable[..., Any], /, **args: Any) -> Any:
        """Return `probe(the student's function or class, **args)`, or raise Failure."""
        case = Case(pickle.dumps(args), answer={})
        return _unwrapped(self.rerunner.ask(self._check_with(probe), case))

    def reference(self, probe: Callable[..., Any], /, **args: Any) -> Any:
        """Return `probe(the reference's function or class, **args)`."""
        return _unwrapped(self.rerunner.ask_reference(self._check_with(probe), args))

    def _check_with(self, probe: Callable[..., Any]) -> Check:
        return replace(self.failing.check, probe=Probe(Code.of(probe)))


def view_of(mismatch: Mismatch) -> list[Block]:
    """Show a mismatch by its check's own view, unless there is none or that gives nothing."""
    view = mismatch.failing.check.view
    if not view:
        return mismatch.usual()
    try:
        shown = list(view.load()(mismatch) or [])
        blocks = [block for each in shown for block in _as_blocks(each)]
    except CommandError:
        raise
    except Exception as error:  # A wrong answer may have a form that the author did not foresee.
        return [Quote(VIEW_FAILED, f"{view.name} raised {error!r:.300}"), *mismatch.usual()]
    return blocks or mismatch.usual()


def _as_blocks(shown: Any) -> list[Block]:
    if isinstance(shown, list):
        return [block for each in shown for block in _as_blocks(each)]
    if not isinstance(shown, str | Block):
        raise TypeError(f"a view yields text, or what the mismatch's methods show, not {shown!r}")
    return [Text(shown) if isinstance(shown, str) else shown]


def _unwrapped(answer: Answer) -> Any:
    return answer[""] if list(answer) == [""] else answer
