"""Writing the files of a submission in which the reference stands in for some names."""

import ast
import dataclasses
import functools
import re
from pathlib import Path
from typing import NamedTuple

from rlgrade.spec.check import part_of, short
from rlgrade.result.grading import Grading
from rlgrade.common.locations import PARTS
from rlgrade.result.selection import reference_files
from rlgrade.submission.reading import Submission
from rlgrade.submission.uses import Uses, compiles, defined, parse

BASE = "q_learning.TabularAgent"  # In the template, but not graded by itself.
PART_IMPORT = re.compile(rf"\bfrom ({'|'.join(PARTS)}) import\b")


class Loan(NamedTuple):
    names: tuple[str, ...]
    base: str = ""  # BASE, or a graded agent that serves as one. It is mended, not replaced.
    way: str = ""  # How it is mended.
    keeps_forms: bool = True  # Whether a lent name answers in the student's own kind of container.


@functools.cache
def reference_uses() -> Uses:
    return Uses(reference_files())


def patched(grading: Grading, name: str, loan: Loan) -> Submission:
    """Return the submission with a loan, and with the other parts' syntax errors cut out."""
    stand_ins = {other: _stand_in(grading, other, loan.keeps_forms) for other in loan.names}
    lent = (*loan.names, BASE) if loan.base else loan.names
    if loan.base:
        stand_ins[loan.base] = _wrap(loan.base, BASE, "tabular_base.mend", loan.way)
    files = dict(grading.submission.files)
    for part in PARTS:
        path = f"{part}.py"
        own = {short(other): code for other, code in stand_ins.items() if part_of(other) == part}
        if part != part_of(name) and grading.uses.is_lost(part):
            readable = filter(compiles, grading.uses.statements.get(part, []))
            files[path] = "\n".join(map(ast.unparse, readable)).encode(errors="replace")
        if own:
            files[path] = _with_stand_ins(files[path], own)
    return dataclasses.replace(grading.submission, files=files | _lent_files(lent))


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
    topics = [check_run.check.topic for check_run in grading.check_runs[name] if not check_run.passed]
    return _wrap(name, name, "adapter.adapt", forms, topics)


def _wrap(name: str, lent: str, function: str, *args: str | list[str]) -> bytes:
    """Write `name = function(the reference's lent, the student's name, *args)`."""
    call = f"_lent_{function}(_lent_{lent}, globals().get({short(name)!r}), *{args!a})"
    modules = f"_lent_{function.partition('.')[0]}, _lent_{part_of(lent)}"
    return f"import {modules}; {short(name)} = {call}".encode()


@functools.cache
def _lent_files(lent: tuple[str, ...]) -> dict[str, bytes]:
    """Cut the reference down to the lent names and what they need, under other module names."""
    uses = reference_uses()
    needed = {node for name in lent for node in [(part_of(name), short(name)), *uses.reached(name)]}
    helpers = ["adapter.py", "tabular_base.py"] if BASE in lent else ["adapter.py"]
    files = {f"_lent_{name}": Path(__file__).with_name(name).read_bytes() for name in helpers}
    for part, statements in uses.statements.items():
        lines = []
        for statement in statements:
            unneeded = [name for name in defined(statement) if (part, name) not in needed]
            lines += [f"{name} = None" for name in unneeded] or [ast.unparse(statement)]
        source = PART_IMPORT.sub(r"from _lent_\1 import", "\n".join(lines))
        files[f"_lent_{part}.py"] = source.encode()
    return files
