"""The line that raised, with its variables, as the rules ask about it."""

import ast
import builtins
import re
from collections.abc import Callable, Iterable

from rlgrade.common.text import with_article
from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.syntax import IN_PLACE_METHODS, Kind, called, quote
from rlgrade.spec.failure import Failure, Variable
from rlgrade.submission.source import UNREADABLE, parse_past_magics

Found = re.Match[str]
MAX_VALUE = 24  # Characters of a value that a sentence may quote.
FUNCTIONS = ("function", "method", "builtin_function_or_method", "method_descriptor")
KINDS = {"NoneType": "None", "ndarray": "an array", "Tensor": "a tensor", "type": "a class"}
LITERALS = {ast.List: "list", ast.ListComp: "list", ast.Tuple: "tuple", ast.Dict: "dict"}


class Crash:
    def __init__(self, failure: Failure) -> None:
        self.failure = failure
        self.variables = {each.source: each for each in failure.variables}
        self.statement = _parsed(failure.statement)
        self.expression = next((each.value for each in _statements(failure.expression)), None)

    def suspects(self, kind: type[Kind]) -> list[Kind]:
        """List the operations of one kind that may be the one that raised."""
        nodes = [self.expression] if self.expression else ast.walk(self.statement)
        return [node for node in nodes if isinstance(node, kind)]

    def parts(self) -> list[ast.expr]:
        """List all the expressions within what raised."""
        nodes = ast.walk(self.expression or self.statement)
        return [node for node in nodes if isinstance(node, ast.expr)]

    def variable(self, node: ast.expr) -> Variable | None:
        """Return what is known of an expression's value."""
        text = ast.unparse(node)
        if isinstance(node, ast.Constant):
            return Variable(text, type(node.value).__name__, text)
        if type(node) in LITERALS:
            return Variable(text, LITERALS[type(node)], text)
        return self.variables.get(text)

    def type_of(self, node: ast.expr) -> str:
        known = self.variable(node)
        return bare(known.type) if known else ""

    def shape_of(self, node: ast.expr) -> tuple[int, ...] | None:
        known = self.variable(node)
        return known.shape if known else None

    def one_of_type(self, kind: str, nodes: Iterable[ast.expr]) -> ast.expr | None:
        """Find the only one of these that has a type, or else the only one that may have it."""
        nodes = list(nodes)
        sure = [node for node in nodes if self.type_of(node) == bare(kind)]
        return only(sure or [node for node in nodes if not self.type_of(node)])

    def argument_of_type(self, kind: str) -> ast.expr | None:
        """Find the argument that has a type. A library may instead mean an item of another one."""
        calls = self.suspects(ast.Call)
        arguments = [each for call in calls for each in call.args]
        found = self.one_of_type(kind, arguments)
        if not found or self.type_of(found):
            return found
        call = next(call for call in calls if found in call.args)
        is_built_in = isinstance(call.func, ast.Name) and hasattr(builtins, call.func.id)
        return found if is_built_in or bare(kind) in ("ndarray", "NoneType", "list") else None

    def is_a(self, node: ast.expr | None, kind: str) -> str:
        """Write "`x` is a list", "`x` is the int 3" or "`f(x)` gives None"."""
        if node is None:
            return f"a value on this line is {a(kind)}"
        known = self.variable(node)
        what = a(kind)
        if known and known.type in ("int", "float", "str") and len(known.text) <= MAX_VALUE:
            what = what if known.text == known.source else f"the {known.type} {known.text}"
        return f"{quote(node)} {'gives' if isinstance(node, ast.Call) else 'is'} {what}"

    def misuse(self, node: ast.expr | None, kind: str, problem: str) -> str:
        """Say that a value of this type has a problem, such as "cannot be indexed"."""
        if bare(kind) == "function" and node:
            return f"{self.is_a(node, kind)}, which {problem}. Call it, with round brackets."
        return f"{self.is_a(node, kind)}, which {problem}.{self._why_none(node, kind)}"

    def _why_none(self, node: ast.expr | None, kind: str) -> str:
        if kind != "NoneType" or not node:
            return ""
        known = self.variable(node)
        origin = next((each.value for each in _statements(known.origin if known else "")), None)
        call = origin or node
        text = f" It is set to what {quote(origin)} returns." if origin else ""
        if isinstance(call, ast.Call) and called(call) in {*IN_PLACE_METHODS, "shuffle"}:
            text += f" {sentences.gives_none(called(call))}."
        return text


# A pattern for an exception's type and text, with a cause or with what finds one.
Rule = tuple[str, str | Callable[[Crash, Found], str]]


def _parsed(source: str) -> ast.Module:
    try:
        return parse_past_magics([source.encode(errors="replace")], "")[0]
    except UNREADABLE:  # It comes from a worker, and may have been cut short.
        return ast.Module([], [])


def _statements(source: str) -> list[ast.Expr]:
    return [each for each in _parsed(source).body if isinstance(each, ast.Expr)]


def only(nodes: Iterable[Kind]) -> Kind | None:
    """Return the one piece of code that these are, or None if they differ."""
    by_text = {ast.unparse(node): node for node in nodes}
    return next(iter(by_text.values())) if len(by_text) == 1 else None


def bare(kind: str) -> str:
    """Return "ndarray" for "numpy.ndarray", and "function" for any function or method."""
    return "function" if kind in FUNCTIONS else kind.rpartition(".")[2]


def a(kind: str) -> str:
    """Put a type's name into words."""
    return KINDS.get(bare(kind)) or with_article(bare(kind))
