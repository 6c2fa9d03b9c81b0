"""Finding which `return` gave a wrong answer, by running its case once more under a tracer."""

import ast
import contextlib
import dis
import inspect
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from rlgrade.probe.brief import container_of, is_scalar, variable
from rlgrade.probe.tracers import traced_by
from rlgrade.spec.answers import WrongForm
from rlgrade.spec.failure import Ending, Return
from rlgrade.submission import places
from rlgrade.submission.locating import Function, body_of, function_at, name_at, own_nodes


class Exit(NamedTuple):
    """The end of one call that the grader made of the student's code."""

    path: str  # In the submission.
    code: CodeType
    line: int
    value: Any


@contextlib.contextmanager
def watching(own_path: Callable[[str], str | None]) -> Iterator[list[Exit]]:
    """Collect the latest exit by each line, in order. Calls within the student's are left out."""
    exits: list[Exit] = []
    is_inside = False

    def on_call(frame: FrameType, event: str, value: Any) -> Any:
        nonlocal is_inside
        if is_inside or not own_path(frame.f_code.co_filename):
            return None
        is_inside, frame.f_trace_lines = True, False
        return on_event

    def on_event(frame: FrameType, event: str, value: Any) -> Any:
        nonlocal is_inside
        if event == "return":
            is_inside, code, line = False, frame.f_code, frame.f_lineno
            if _has_returned(frame) and code.co_name != "__init__":
                exits[:] = [each for each in exits if (each.code, each.line) != (code, line)]
                exits.append(Exit(own_path(code.co_filename) or "", code, line, value))
        return on_event

    with traced_by(on_call):
        yield exits


def _has_returned(frame: FrameType) -> bool:
    """A tracer is told the same of a `yield`, and of an exception that ends the call."""
    instruction = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
    return instruction.startswith("RETURN") and not is_generator


def behind_answer(exits: list[Exit]) -> Exit | None:
    """Find the exit that gave an answer, unless calls ended in several places."""
    return exits[0] if len(exits) == 1 else None


def behind_error(exits: list[Exit], error: BaseException) -> Exit | None:
    """Find the exit whose value the grader's or the given code could not use."""
    if not exits:
        return None
    value = exits[-1].value
    if isinstance(error, WrongForm):
        is_behind = _holds(value, error.answer)
    elif is_scalar(value):  # Any variable may happen to hold an equal one.
        is_behind = isinstance(error, TypeError | AttributeError) and (
            f"{type(value).__name__} object" in str(error).replace("'", "")
        )
    else:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        is_behind = any(held is value for held in frame.f_locals.values())
    return exits[-1] if is_behind else None


def _holds(value: Any, part: Any) -> bool:
    base = container_of(value)
    return value is part or bool(base and any(item is part for item in base.__iter__(value)))


def described(exit: Exit, files: dict[str, bytes]) -> Return | None:
    """Say how the call ended, if its source leaves no doubt."""
    source = files[exit.path]
    function = function_at(source, exit.code.co_firstlineno)
    if not function or function.name != exit.code.co_name:  # A lambda.
        return None
    returns = [node for node in own_nodes(function) if isinstance(node, ast.Return)]
    here = [node for node in returns if node.lineno <= exit.line <= (node.end_lineno or 0)]
    ending = _ending(function, returns, here, exit.value)
    if not ending:
        return None
    line = here[0].lineno if ending in ("only return", "one of several") else function.lineno
    return Return(
        function=name_at(source, function.lineno),
        ending=ending,
        place=places.place(files, exit.path, line),
        code=places.code_at(files, exit.path, line),
        value=variable("", exit.value).text or "a function",
    )


def _ending(
    function: Function, returns: list[ast.Return], here: list[ast.Return], value: Any
) -> Ending | None:
    if all(map(_does_nothing, body_of(function))):
        return "empty"
    if not returns:
        return "no return"
    if value is None and here and _shares_its_line(here[0], function):
        # After `if done: return x`, the same line may also be where the function runs out.
        return None
    if len(here) == 1:
        return "one of several" if len(returns) > 1 else "only return"
    # A `return` inside one of these leaves from another line.
    has_cleanup = any(isinstance(node, ast.With | ast.Try) for node in own_nodes(function))
    return "ran off the end" if value is None and not (here or has_cleanup) else None


def _does_nothing(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _shares_its_line(statement: ast.Return, function: Function) -> bool:
    others = (node for node in own_nodes(function) if isinstance(node, ast.stmt))
    return any(node is not statement and node.lineno == statement.lineno for node in others)
