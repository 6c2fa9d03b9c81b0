"""Causes that are plain from an exception."""

import re

from rlgrade.spec.check import Check
from rlgrade.spec.failure import Failure

# The first pattern that matches an exception's type and text gives its cause.
CAUSES = [
    (
        r"^(Syntax|Indentation|Tab)Error",
        "a syntax error stops Python from reading the file at all.",
    ),
    (r"^SystemExit", "the code calls sys.exit() or exit(), where it should return its answer."),
    (r"^EOFError", "the code calls input(), but nobody is there to type."),
    (
        r"MemoryError|can't allocate memory",
        "the code used up its memory: look for a list or an array that grows without end.",
    ),
    (
        r"^RecursionError",
        "the recursion is endless, or too deep for the longest input; use a loop.",
    ),
    (r"circular import", "two files import each other."),
    (
        r"^ModuleNotFoundError",
        "a module is missing: a submission may import its own files, the given ones, the course's "
        "libraries and the standard library.",
    ),
    (
        r"^ImportError: cannot import name",
        "that name is missing from the file that should define it.",
    ),
    (
        r"^(NameError|UnboundLocalError)",
        "a name is used before it has a value: look for a typo, a missing import, or a branch "
        "that skips the assignment.",
    ),
    (
        r"positional argument|keyword-only",
        "a signature and its call disagree; the grader passes the handout's arguments, by "
        "position.",
    ),
    (r"'NoneType' object", "a value is None, so a `return` is probably missing."),
    (
        r"Can't call numpy\(\) on Tensor",
        "a tensor that is part of the graph is used as a number or an array; it needs `.item()` "
        "or `.detach()`.",
    ),
    (
        r"does not require grad",
        "the graph is cut before the loss, by `.item()`, `.detach()`, `no_grad` or a new tensor.",
    ),
    (
        r"backward through the graph a second time|modified by an inplace",
        "part of an old graph is used again, or a tensor in the graph is changed in place.",
    ),
    (
        r"leaf Variable that requires grad",
        "a parameter is changed in place outside `torch.no_grad()`.",
    ),
    (r"implicitly created only for scalar", "the loss is not a single number."),
    (
        r"same dtype|expected scalar type|Found dtype|Expected dtype",
        "two tensors have different types: one may be float32 and the other float64 or int64.",
    ),
    (r"Cannot cast ufunc", "an integer array is asked to hold fractions."),
    (
        r"broadcast|not aligned|matmul|size of tensor|shapes cannot|mismatch|must be square"
        r"|cannot reshape|too many indices|Dimension out of range",
        "two arrays' shapes do not fit; print each shape, and check which axis is which.",
    ),
    (
        r"Singular matrix",
        "the linear system has no single solution.",
    ),
    (
        r"probabilities do not sum|Probabilities do not sum",
        "the chances given to the sampler do not sum to 1.",
    ),
    (
        r"larger sample than population|Fewer non-zero entries",
        "the draws are made without replacement, so they are not independent.",
    ),
    (
        r"truth value of an array|Boolean value of Tensor",
        "an array is used where a single true or false is needed.",
    ),
    (
        r"only .*(size-1|0-dim|one element|length-1)|converted to Scalar|element with a sequence",
        "an array is used where a single number is needed.",
    ),
    (
        r"^ZeroDivisionError",
        "the code divides by something that may be 0.",
    ),
    (r"math domain error|^OverflowError", "the code takes the log of 0, or exp of a large number."),
    (
        r"only integers, slices|indices must be integers|unhashable type",
        "something that is not an int is used as an index, or a list as a key.",
    ),
    (
        r"^KeyError|is not in list|not in list",
        "the code looks up something that is not there.",
    ),
    (
        r"^IndexError|AxisError",
        "an index is out of range: look for swapped axes, an empty input, or one place too far.",
    ),
    (
        r"^AttributeError",
        "an attribute or method is missing: look for a typo, or for an object of another "
        "type than the code expects.",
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
    (r"^NotImplementedError", "part of the code is not written yet."),
]


def explain_error(failure: Failure, check: Check | None = None) -> str:
    """Give the cause of a failure that is not a wrong value. A check's own patterns come first."""
    causes = [*check.error_causes, *CAUSES] if check else CAUSES
    found = (cause for pattern, cause in causes if re.search(pattern, failure.error))
    return failure.cause or next(found, "")
