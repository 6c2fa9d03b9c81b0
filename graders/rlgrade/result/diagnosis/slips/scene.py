"""What a slip is recognised by: one failure, and the code that its name can run."""

import ast
import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any, NamedTuple

import numpy as np

from rlgrade.judge.runs import CheckRun
from rlgrade.result.diagnosis.slips.flow import Loop, looped_over, loops
from rlgrade.result.diagnosis.syntax import (
    Kind,
    every,
    last_name,
    methods_of,
    parameters,
    variables_assigned,
    variables_read,
)
from rlgrade.result.grading import Grading
from rlgrade.spec.answers import NO_RETURN
from rlgrade.spec.check import Args, Case, part_of, short
from rlgrade.spec.failure import Failure
from rlgrade.submission.imports import module_at
from rlgrade.submission.places import place
from rlgrade.submission.source import imported_name, parse
from rlgrade.submission.uses import Node

Definition = ast.FunctionDef | ast.ClassDef


class Found(NamedTuple):
    """A slip, as a rule finds it."""

    node: ast.stmt | ast.expr | None  # What has to change, if that is sure.
    cause: str


class Scene:
    def __init__(self, grading: Grading, name: str, failure: Failure) -> None:
        self.grading, self.name, self.failure = grading, name, failure
        self.uses, self.files = grading.uses, grading.submission.files
        # The student's own modules that can be read, each with its path.
        self.paths = {
            module_at(path): path
            for path in self.files
            if path.endswith(".py") and not self.uses.is_lost(module_at(path))
        }

    # The failure.

    def raised(self, pattern: str) -> re.Match[str] | None:
        """Search the exception's type and text."""
        return re.search(pattern, self.failure.error)

    @property
    def is_wrong_answer(self) -> bool:
        return self.failure.kind in ("value", "chance")

    @property
    def got(self) -> object:
        """The first part of the answer that is wrong, if there is one."""
        return (
            self.failure.got.get(self.failure.label, ...) if self.failure.kind == "value" else ...
        )

    @property
    def expected(self) -> object:
        failure = self.failure
        return failure.expected.get(failure.label, ...) if failure.kind == "value" else ...

    @property
    def got_none(self) -> bool:
        failure = self.failure
        if failure.kind == "chance":
            return failure.label == "None" and "None" not in failure.expected
        return self.got is None or (failure.kind == "breach" and failure.cause == NO_RETURN)

    @property
    def met_none(self) -> bool:
        """Say whether None was the answer, was part of it, or made the code raise."""
        is_in_answer = None in leaves(self.got) and None not in leaves(self.expected)
        return self.got_none or is_in_answer or bool(self.raised("NoneType|^KeyError: None"))

    @property
    def run(self) -> CheckRun:
        return next(run for run in self.grading.runs[self.name] if self.failure in run.failures)

    @property
    def case(self) -> Case:
        run = self.run
        return self.grading.harness.key.cases(run.check)[run.failures.index(self.failure)]

    @cached_property
    def arguments(self) -> Args:
        """What the graded function was called with, if a check simply called it."""
        if self.run.check.probe.function or not isinstance(self.definition, ast.FunctionDef):
            return {}
        return dict(zip(parameters(self.definition), self.case.args.values(), strict=False))

    @property
    def missing_attribute(self) -> str:
        """The attribute that one of the name's own objects turned out not to have."""
        is_own = self.failure.owner in [cls.name for cls in self.classes]
        return self.failure.missing if is_own else ""

    @property
    def missing_variable(self) -> str:
        found = self.raised(r"^(?:NameError|UnboundLocalError): .*?'(\w+)'")
        return found[1] if found else ""

    @cached_property
    def stopped_at(self) -> list[ast.AST]:
        """The statement that raised or hung, or only its head if it has a body."""
        if not self.failure.last_line:
            return []
        path, number = self.failure.last_line
        around = [
            statement
            for statement in every(ast.stmt, *self.top_level(module_at(path)))
            if statement.lineno <= number <= (statement.end_lineno or 0)
        ]
        if not around or not hasattr(around[-1], "body"):
            return [*around[-1:]]
        return [each for each in ast.iter_child_nodes(around[-1]) if isinstance(each, ast.expr)]

    def stopped_in(self, code: ast.AST) -> bool:
        return any(node in every(type(node), code) for node in self.stopped_at)

    def was_skipped(self, node: ast.stmt | ast.expr) -> bool:
        """Say whether some code is in a block that the failing case came to, and never entered."""
        path = self.path_of(node)
        ran = {number for file, number in self.failure.lines_run if file == path}
        kinds = (ast.If, ast.For, ast.While)
        reached: list[Any] = [each for kind in kinds for _, each in self.each(kind)]
        return any(
            node in every(type(node), *block)
            and ran.isdisjoint(range(block[0].lineno, block[-1].end_lineno + 1))
            for statement in reached
            if statement.lineno in ran
            for block in (statement.body, statement.orelse)
        )

    def may_come_from(self, variable: str) -> bool:
        """Say whether the failure is one that a wrong value of this variable would bring about."""
        return self.is_wrong_answer or variable in variables_read(*self.stopped_at)

    @property
    def is_endless(self) -> bool:
        return self.failure.kind == "hang" or self.failure.ran_out_of_memory

    def argument(self, name: str, function: ast.FunctionDef) -> object:
        """Give what a variable holds in the failing case, or `...` if that is not known."""
        is_as_passed = function is self.definition and name not in variables_assigned(function)
        return self.arguments.get(name, ...) if is_as_passed else ...

    def dtype_of(self, name: str, function: ast.FunctionDef) -> str:
        """Give NumPy's letter for what a parameter holds in the failing case, such as "i"."""
        is_as_passed = function is self.definition and name not in variables_assigned(function)
        value = self.arguments.get(name, self.case.args.get(name)) if is_as_passed else None
        if isinstance(value, list) and all(isinstance(each, int | float) for each in value):
            value = np.array(value)
        return value.dtype.kind if isinstance(value, np.ndarray) else ""

    def rounds(self, loop: Loop, function: ast.FunctionDef) -> float:
        """Give the most rounds that a loop can have in the failing case."""
        items = self.argument(looped_over(loop)[0], function)
        return len(items) if isinstance(items, list | tuple | str | dict | set) else math.inf

    # The code.

    def top_level(self, module: str) -> list[ast.stmt]:
        return self.uses.statements[module] if module in self.paths else []

    @property
    def definition(self) -> ast.stmt | None:
        return self.uses.definitions.get((part_of(self.name), short(self.name)))

    @cached_property
    def stubs(self) -> dict[str, Definition]:
        """What the handout defines in the name's part."""
        statements = parse(self.grading.assignment.outline.stubs[part_of(self.name)].encode())
        return {each.name: each for each in statements if isinstance(each, Definition)}

    @cached_property
    def reached(self) -> dict[Node, Definition]:
        """The definitions that the name reaches, its own first."""
        own = part_of(self.name), short(self.name)
        found = {
            node: self.uses.definitions.get(node)
            for node in [own, *sorted(self.uses.reached(self.name))]
        }
        return {node: each for node, each in found.items() if isinstance(each, Definition)}

    @cached_property
    def suspects(self) -> list[Definition]:
        """Those that are the student's, but for other graded names, which have their own checks."""
        others = set(self.grading.assignment.names) - {self.name}
        return [
            definition
            for (module, name), definition in self.reached.items()
            if module in self.paths and f"{module}.{name}" not in others
        ]

    @cached_property
    def classes(self) -> list[ast.ClassDef]:
        return [each for each in self.suspects if isinstance(each, ast.ClassDef)]

    @cached_property
    def given(self) -> list[ast.stmt]:
        """The top level of the given files."""
        files = self.grading.assignment.given_files
        return [each for path in files if path.endswith(".py") for each in parse(files[path])]

    @cached_property
    def given_classes(self) -> list[ast.ClassDef]:
        return [each for each in self.given if isinstance(each, ast.ClassDef)]

    def lineage(self, cls: ast.ClassDef) -> list[ast.ClassDef]:
        """List a class, and then the student's and the given ones that it inherits from."""
        return _lineage(cls, [*self.given_classes, *self.reached.values()])

    @cached_property
    def handout_methods(self) -> set[str]:
        """The methods that the handout's class has or inherits, which the checks may call."""
        stub = self.stubs.get(short(self.name))
        if not isinstance(stub, ast.ClassDef):
            return set()
        classes = _lineage(stub, [*self.given_classes, *self.stubs.values()])
        return {name for cls in classes for name in methods_of(cls)}

    @cached_property
    def handout_names(self) -> set[str]:
        """Every word of the handout's part. A check may read an attribute that is named there."""
        return set(re.findall(r"\w+", self.grading.assignment.outline.stubs[part_of(self.name)]))

    @cached_property
    def functions(self) -> list[ast.FunctionDef]:
        """The suspects' functions and methods that a check of the name can run."""
        methods = [each for cls in self.classes for each in methods_of(cls).values()]
        waiting = [each for each in self.suspects if isinstance(each, ast.FunctionDef)]
        waiting += [each for each in methods if not self._is_overridden(each)]
        found: list[ast.FunctionDef] = []
        called = {short(self.name), *self.handout_methods}
        while new := [each for each in waiting if each.name in called or _runs_unnamed(each)]:
            found += new
            waiting = [each for each in waiting if each not in new]
            called |= set(map(last_name, every(ast.expr, *new)))
        return found

    def _is_overridden(self, method: ast.FunctionDef) -> bool:
        """Say whether the graded class has another in this one's place, and never calls it."""
        if not isinstance(self.definition, ast.ClassDef):
            return False
        versions = [methods_of(cls).get(method.name) for cls in self.lineage(self.definition)]
        heirs = list(filter(None, versions[: versions.index(method)] if method in versions else []))
        return bool(heirs) and method.name not in map(last_name, every(ast.Attribute, heirs[-1]))

    @cached_property
    def methods(self) -> list[ast.FunctionDef]:
        return [each for each in self.functions if any(each in cls.body for cls in self.classes)]

    @property
    def constructors(self) -> list[ast.FunctionDef]:
        return [each for each in self.methods if each.name == "__init__"]

    def each(self, kind: type[Kind]) -> Iterator[tuple[ast.FunctionDef, Kind]]:
        """Find the nodes of one kind in the code that can run, each with its function."""
        return ((function, node) for function in self.functions for node in every(kind, function))

    def loops(self) -> Iterator[tuple[ast.FunctionDef, Loop]]:
        return ((function, loop) for function in self.functions for loop in loops(function))

    @cached_property
    def mentioned(self) -> set[str]:
        """Every name and attribute that the student's code has anywhere, but in a `def`."""
        statements = [each for module in self.paths for each in self.top_level(module)]
        return set(map(last_name, every(ast.expr, *statements)))

    @cached_property
    def libraries(self) -> set[str]:
        """The names under which the student's code imports modules, such as `np`."""
        imports = [
            each for module in self.paths for each in every(ast.Import, *self.top_level(module))
        ]
        return {imported_name(alias) for each in imports for alias in each.names}

    def text_of(self, node: ast.stmt | ast.expr) -> bytes:
        """Give the line on which some code starts."""
        return self.files[self.path_of(node)].splitlines()[node.lineno - 1]

    def path_of(self, node: ast.AST) -> str:
        return next(
            path
            for module, path in self.paths.items()
            if node in every(type(node), *self.top_level(module))
        )

    def place(self, node: ast.stmt | ast.expr) -> str:
        return place(self.files, self.path_of(node), node.lineno)


def _lineage(cls: ast.ClassDef, definitions: list[Definition]) -> list[ast.ClassDef]:
    known = {each.name: each for each in definitions if isinstance(each, ast.ClassDef)}
    found = [cls]
    for each in found:
        bases = [known.get(last_name(base)) for base in each.bases]
        found += [base for base in bases if base and base not in found]
    return found


def _runs_unnamed(function: ast.FunctionDef) -> bool:
    """Say whether Python calls a method by itself, as it does `__init__`."""
    return function.name.startswith("__") and function.name.endswith("__")


def leaves(answer: object) -> list[object]:
    """List what an answer holds, at any depth."""
    if isinstance(answer, list | dict):
        items = answer.values() if isinstance(answer, dict) else answer
        return [leaf for item in items for leaf in leaves(item)]
    return [answer]


def numbers_in(answer: object) -> list[float]:
    return [each for each in leaves(answer) if isinstance(each, int | float)]


Rule = Callable[[Scene], Iterator[Found]]


def for_wrong_answers(rule: Rule) -> Rule:
    """Keep a rule silent about any other failure, such as an exception."""

    @wraps(rule)
    def guarded(scene: Scene) -> Iterator[Found]:
        return rule(scene) if scene.is_wrong_answer else iter(())

    return guarded
