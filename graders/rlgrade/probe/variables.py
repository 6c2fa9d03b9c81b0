"""Reading what a line's variables hold once it has raised. None of the student's code is run."""

import ast
import functools
import inspect
import itertools
import operator
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, MemberDescriptorType, TracebackType
from typing import Any, NamedTuple

import numpy as np

from rlgrade.probe.brief import container_of, is_array, is_scalar, variable
from rlgrade.spec.failure import Variable
from rlgrade.submission.locating import function_at, heading, own_nodes, statements_at

MAX_VARIABLES = 24
MAX_SOURCE = 60  # Characters. A longer expression is no variable.
OPERATIONS = (ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Attribute)
ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
# What stands in a class for a slot, and for a named tuple's field. Both only read memory.
FIELDS = (MemberDescriptorType, type(namedtuple("Pair", "first").first))  # type: ignore[attr-defined]


class Unknown(Exception):
    """An expression's value cannot be had without running code."""


class Line(NamedTuple):
    """What is read from the source of a line that raised."""

    statement: str
    expression: str
    readable: dict[str, ast.expr]  # The expressions whose values are worth having, by their text.
    inner_names: set[str]  # Those that its comprehensions and lambdas bind.


def line_of(step: TracebackType, source: bytes) -> Line:
    return _line(source, step.tb_lineno, _span(step))


def variables_of(line: Line, step: TracebackType, source: bytes) -> tuple[Variable, ...]:
    frame = step.tb_frame
    # Outside a comprehension's own frame, a name that it binds means something else.
    is_inner = frame.f_code.co_name.startswith("<") and frame.f_code.co_name != "<module>"
    reader = Reader(frame, set() if is_inner else line.inner_names)
    found = []
    for text, node in line.readable.items():
        try:
            value = reader.value(node)
        except (Unknown, LookupError, TypeError, ValueError, ArithmeticError, AttributeError):
            continue  # It may be the very expression that raised.
        origin = _origin(source, step.tb_lineno, text) if value is None else ""
        found.append(variable(text, value)._replace(origin=origin))
    return tuple(found[:MAX_VARIABLES])


def _span(step: TracebackType) -> tuple[Any, ...]:
    """Return the lines and columns of the instruction that raised. Python 3.10 keeps none."""
    positions: Iterable[tuple[Any, ...]] = getattr(step.tb_frame.f_code, "co_positions", tuple)()
    return next(itertools.islice(positions, step.tb_lasti // 2, None), ())


@functools.lru_cache(64)  # Code that crashes tends to do so on every case, at one place.
def _line(source: bytes, number: int, span: tuple[Any, ...]) -> Line:
    # One line may hold several statements, as `if done: return` does.
    around = statements_at(source, number)
    on_line = [node for node in around if node.lineno == around[-1].lineno]
    if span and span[2] is not None:
        start = span[0], span[2]
        on_line = [node for node in on_line if (node.lineno, node.col_offset) <= start][-1:]
    headings = list(map(heading, on_line))
    nodes = [node for each in headings for node in ast.walk(each) if isinstance(node, ast.expr)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset, node.end_col_offset))
    raised = [node for node in nodes if isinstance(node, OPERATIONS) and _is_at(node, span)]
    indices = [index for node in nodes for index in _indices(node)]
    readable = {
        ast.unparse(node): node
        for node in nodes
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        and (isinstance(node.ctx, ast.Load) or _is_updated(node, headings))
        or (node in indices and isinstance(node, ast.BinOp | ast.Call))
    }
    return Line(
        statement="\n".join(map(ast.unparse, headings)),
        expression=ast.unparse(raised[0]) if raised else "",
        readable={text: node for text, node in readable.items() if len(text) <= MAX_SOURCE},
        inner_names={name for each in headings for name in _inner_names(each)},
    )


def _is_at(node: ast.expr, span: tuple[Any, ...]) -> bool:
    return span == (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset)


def _is_updated(node: ast.expr, statements: list[ast.stmt]) -> bool:
    return any(isinstance(each, ast.AugAssign) and each.target is node for each in statements)


def _indices(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _inner_names(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.comprehension):
            yield from (each.id for each in ast.walk(node.target) if isinstance(each, ast.Name))
        elif isinstance(node, ast.arg):
            yield node.arg


@functools.lru_cache(64)
def _origin(source: bytes, number: int, name: str) -> str:
    """Find the call whose result a function gives to a name, if nothing else can make it None."""
    function = function_at(source, number)
    values = [
        node.value
        for node in (own_nodes(function) if function else [])
        if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets)
    ]
    calls = [value for value in values if isinstance(value, ast.Call)]
    others = [value for value in values if value not in calls]
    if len(calls) != 1 or not all(isinstance(each, ast.List | ast.Dict) for each in others):
        return ""
    return ast.unparse(calls[0]) if others or calls[0].lineno < number else ""


class Reader:
    """Works out the values of simple expressions in a frame."""

    def __init__(self, frame: FrameType, unknown: set[str]) -> None:
        self.frame, self.unknown = frame, unknown
        self.locals = frame.f_locals

    def value(self, node: ast.expr | None) -> Any:
        match node:
            case None:
                return None
            case ast.Constant(value):
                return value
            case ast.Name(name) if name not in self.unknown:
                return self._named(name)
            case ast.Attribute(owner, name):
                return _attribute(self.value(owner), name)
            case ast.Subscript(container, index):
                return _item(self.value(container), self.value(index))
            case ast.Tuple(items):
                return tuple(map(self.value, items))
            case ast.Slice(lower, upper, step):
                return slice(self.value(lower), self.value(upper), self.value(step))
            case ast.UnaryOp(ast.USub(), operand):
                return -self._number(operand)
            case ast.BinOp(left, sign, right) if type(sign) in ARITHMETIC:
                return ARITHMETIC[type(sign)](self._number(left), self._number(right))
            case ast.Call(ast.Name("len"), [argument], []) if self._named("len") is len:
                return _length(self.value(argument))
        raise Unknown

    def _named(self, name: str) -> Any:
        code = self.frame.f_code
        if name in self.locals or name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            return self.locals[name]
        if name not in code.co_names:  # It belongs to the function around this comprehension.
            raise Unknown
        return (self.frame.f_globals if name in self.frame.f_globals else self.frame.f_builtins)[
            name
        ]

    def _number(self, node: ast.expr) -> Any:
        value = self.value(node)
        value = value.item() if is_scalar(value) and isinstance(value, np.generic) else value
        if type(value) not in (int, float):
            raise Unknown
        return value


def _attribute(owner: Any, name: str) -> Any:
    if is_array(owner) and name == "shape":
        return tuple(owner.shape)
    if type(owner) is np.ndarray and name in ("T", "size", "ndim"):
        return getattr(owner, name)
    found = inspect.getattr_static(owner, name)
    if type(found) in FIELDS:
        return found.__get__(owner)
    if inspect.getattr_static(type(found), "__get__", None) and not callable(found):
        raise Unknown  # A property.
    return found


def _item(container: Any, index: Any) -> Any:
    base = str if type(container) is str else container_of(container)
    if not _is_simple(index):
        raise Unknown
    if is_array(container):
        if any(isinstance(each, str) for each in (index if type(index) is tuple else [index])):
            raise Unknown  # torch would print a warning.
        return container[index]
    if base and inspect.getattr_static(type(container), "__getitem__") is base.__getitem__:
        if base is not dict or dict.__contains__(container, index):  # A defaultdict must not grow.
            return base.__getitem__(container, index)
    raise Unknown


def _is_simple(index: Any) -> bool:
    if type(index) is slice:
        return all(map(is_scalar, (index.start, index.stop, index.step)))
    return all(map(_is_simple, index)) if type(index) is tuple else is_scalar(index)


def _length(value: Any) -> int:
    if type(value) in (list, tuple, dict, set, str) or is_array(value):
        return len(value)
    raise Unknown
