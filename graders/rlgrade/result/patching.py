"""Writing the files of a submission in which the reference stands in for some names."""

import ast
import copy
import dataclasses
import functools
from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlgrade.result.grading import Grading
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, short
from rlgrade.spec.repair import Repair
from rlgrade.submission.effects import defined
from rlgrade.submission.helpers import LENT
from rlgrade.submission.reading import Submission
from rlgrade.submission.source import compiles, parse
from rlgrade.submission.uses import Uses

# Two modules that a worker gets with a loan. No part's name starts with a digit, so none clashes.
ADAPTER, MENDER = f"{LENT}0_adapter", f"{LENT}0_mender"


class Loan(NamedTuple):
    names: tuple[str, ...]
    base: str = ""  # The shared base, or a graded class that serves as one. It is mended in place.
    way: str = ""  # How it is mended.
    keeps_forms: bool = True  # Whether a lent name answers in the student's own kind of container.
    repair: Repair | None = None  # An edit of the student's own code, which is made first.


@functools.lru_cache(4)
def reference_uses(assignment: Assignment) -> Uses:
    return Uses(assignment.reference_files)


def patched(grading: Grading, name: str, loan: Loan) -> Submission:
    """Return the submission with a loan, and with the other parts' syntax errors cut out."""
    assignment, lent = grading.assignment, loan.names
    stand_ins = {other: _stand_in(grading, other, loan.keeps_forms) for other in loan.names}
    files = grading.submission.files | {
        f"{ADAPTER}.py": Path(__file__).with_name("adapter.py").read_bytes()
    }
    if loan.repair:
        files[loan.repair.path] = loan.repair.source.encode(errors="replace")
    if loan.base and (shared := assignment.manifest.shared_base):
        lent += (shared.name,)
        stand_ins[loan.base] = _wrap(loan.base, shared.name, MENDER, "mend", loan.way)
        files[f"{MENDER}.py"] = shared.mender.read_bytes()
    for part in assignment.parts:
        path = f"{part}.py"
        own = {short(other): code for other, code in stand_ins.items() if part_of(other) == part}
        if part != part_of(name) and grading.uses.is_lost(part):
            readable = filter(compiles, grading.uses.statements.get(part, []))
            files[path] = "\n".join(map(ast.unparse, readable)).encode(errors="replace")
        if own:
            files[path] = _with_stand_ins(files[path], own)
    return dataclasses.replace(grading.submission, files=files | _lent_files(assignment, lent))


def _with_stand_ins(source: bytes, stand_ins: dict[str, bytes]) -> bytes:
    """Put each stand-in right after its original, before anything else can take hold of that."""
    lines = source.splitlines()
    ends = dict.fromkeys(stand_ins, len(lines))
    for statement in parse(source):
        ends |= dict.fromkeys(defined(statement), statement.end_lineno or 0)
    for name in sorted(stand_ins, key=ends.__getitem__, reverse=True):
        lines.insert(ends[name], stand_ins[name])
    return b"\n".join([*lines, b""])


def _stand_in(grading: Grading, name: str, keeps_forms: bool) -> bytes:
    forms = grading.forms.get(name, []) if keeps_forms else []
    topics = [run.check.topic for run in grading.runs[name] if not run.passed]
    return _wrap(name, name, ADAPTER, "adapt", forms, topics, _not_floats(grading, name))


def _not_floats(grading: Grading, name: str) -> list[str]:
    """List the arguments that are arrays in a name's cases, but never of floats, as indices are."""
    is_float = defaultdict(list)
    for check in grading.assignment.checks_of(name):
        for case in grading.harness.key.cases(check):
            for argument, value in case.args.items():
                if isinstance(value, np.ndarray) and value.size:
                    is_float[argument].append(value.dtype.kind == "f")
    return [argument for argument in is_float if not any(is_float[argument])]


def _wrap(name: str, lent: str, module: str, function: str, *args: str | list[str]) -> bytes:
    """Write `name = function(the reference's lent, the student's name, *args)`."""
    call = f"{module}.{function}({LENT}{lent}, globals().get({short(name)!r}), *{args!a})"
    return f"import {module}, {LENT}{part_of(lent)}; {short(name)} = {call}".encode()


@functools.lru_cache(256)
def _lent_files(assignment: Assignment, lent: tuple[str, ...]) -> dict[str, bytes]:
    """Cut the reference down to the lent names and what they need, under other module names."""
    uses, files = reference_uses(assignment), {}
    needed = {node for name in lent for node in uses.needed_by(name)}
    for module, statements in uses.statements.items():
        lines = []
        for statement in statements:
            names = defined(statement)
            if names and not any((module, name) in needed for name in names):
                lines += [f"{name} = None" for name in sorted(names)]
            else:
                lines.append(ast.unparse(_importing_lent(statement, uses.statements)))
        files[f"{LENT}{module}.py"] = "\n".join(lines).encode()
    return files


def _importing_lent(statement: ast.stmt, modules: Container[str]) -> ast.stmt:
    """Copy a statement, so that it imports the lent version of each of these modules."""
    statement = copy.deepcopy(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.ImportFrom) and node.module in modules:
            node.module = f"{LENT}{node.module}"
        for alias in node.names if isinstance(node, ast.Import) else []:
            if alias.name in modules:
                alias.asname, alias.name = alias.asname or alias.name, LENT + alias.name
    return statement
