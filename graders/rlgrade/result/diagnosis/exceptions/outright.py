"""Exceptions whose type or text says it all."""

import ast

from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule


def _unwritten(crash: Crash, found: Found) -> str:
    failure = crash.failure
    if failure.kind == "not started":
        return f"`{failure.label}` is not written yet."
    if crash.suspects(ast.Raise) and "NotImplementedError" in failure.statement:
        return "this `raise NotImplementedError` is still there, and stops the code. Take it out."
    if failure.missing:
        near = f", though it has `{failure.suggestion}`" if failure.suggestion else ""
        return f"the class `{failure.owner}` does not define `{failure.missing}`{near}."
    return ""


def _raised_on_purpose(crash: Crash, found: Found) -> str:
    if crash.suspects(ast.Raise) and f"raise {crash.failure.exception}" in crash.failure.statement:
        return "the code's own `raise` runs here, and nothing catches it."
    return ""


def _asserted(crash: Crash, found: Found) -> str:
    if crash.suspects(ast.Assert):
        return "the code's own `assert` is false here."
    return ""


RULES: list[Rule] = [
    (
        r"^(Syntax|Indentation|Tab)Error",
        "a syntax error stops Python from reading the file at all.",
    ),
    (r"^SystemExit", "the code calls sys.exit() or exit(), where it should return its answer."),
    (r"^EOFError: EOF when reading", "the code calls input(), but nobody is there to type."),
    (r"^\w*MemoryError|can't allocate memory", "the code used up its memory."),
    (r"^RecursionError", "the recursion is endless on this case, or too deep for Python."),
    (r"^NotImplementedError", _unwritten),
    (r"^TypeError: exceptions must derive", "what follows `raise` is not an exception."),
    (r"^\w", _raised_on_purpose),
    (r"^AssertionError", _asserted),
    (r"circular import", "two files import each other."),
    (
        r"^ModuleNotFoundError",
        "a module is missing: a submission may import its own files, the given ones, the course's "
        "libraries and the standard library.",
    ),
    (
        r"^PermissionError|Permission denied",
        "the code reaches for a file, a process or the network, which graded code may not.",
    ),
    (
        r"^FileNotFoundError",
        "a file is missing: only code and small data files in the submission's folder come along.",
    ),
    (r"File too large", "the code writes a file that is larger than graded code may."),
    (
        r"changed size during iteration|keys changed during iteration|mutated during iteration",
        "the loop adds to or removes from the very thing that it goes through.",
    ),
    (
        r"^ValueError: math domain error",
        "a `math` function gets a number that it is not defined for.",
    ),
    (r"^OverflowError: (math range|\(34)", "a result on this line is too large for a float."),
]
