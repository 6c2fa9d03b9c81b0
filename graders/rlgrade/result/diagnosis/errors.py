"""Causes that are plain from an exception, a crash or a broken rule."""

import re

from rlgrade.spec.check import Failure

# The first pattern that matches a failure's message or exception gives its cause.
CAUSES = [
    (
        r"^(Syntax|Indentation|Tab)Error",
        "a syntax error stops Python from reading the file at all.",
    ),
    (r"^SystemExit", "the code calls sys.exit() or exit(), where it should return its answer."),
    (
        r"ended the Python process",
        "the code exits, as os._exit() does, where it should return its answer.",
    ),
    (r"^EOFError", "the code calls input(), but nobody is there to type."),
    (
        r"MemoryError|can't allocate memory|crashed: Killed",
        "the code used up its memory: look for a list or an array that grows without end.",
    ),
    (
        r"Python crashed",
        "a crash such as a segfault comes from ctypes, from very deep recursion, or from a "
        "compiled library.",
    ),
    (
        r"^RecursionError",
        "the recursion is endless, or one level deep for each step; an episode may have 1,000 "
        "steps, so use a loop.",
    ),
    (
        r"timed out: it",
        "an endless loop, or a wait: check that the loop's condition can become false.",
    ),
    (r"still going after", "the episode is not stopped at an end state, or after max_steps."),
    (
        r"changed its argument",
        "the code writes into its argument, as `-=`, `/=`, `sort` and `reverse` do; work on a "
        "copy.",
    ),
    (
        r"same seed gave|same arguments gave",
        "some randomness does not come from `rng`, or something is kept from one call to the next.",
    ),
    (
        r"stale answer",
        "an answer is cached by the identity of an argument, whose contents may change.",
    ),
    (r"later call overwrote", "every call writes into one shared array, rather than a new one."),
    (r"circular import", "two files import each other."),
    (
        r"^ModuleNotFoundError",
        "a module is missing: a submission may import its own files, core, NumPy, torch and the "
        "standard library.",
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
    (r"'NoneType' object|got None", "a value is None, so a `return` is probably missing."),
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
        "two tensors have different types: the model is float32, and indices are int64.",
    ),
    (r"Cannot cast ufunc", "an integer array is asked to hold fractions."),
    (
        r"broadcast|not aligned|matmul|size of tensor|shapes cannot|mismatch|must be square"
        r"|cannot reshape|too many indices|Dimension out of range",
        "two arrays' shapes do not fit; print each shape, and check which axis is the states'.",
    ),
    (
        r"Singular matrix",
        "the linear system has no single solution, as when γ is left out or a policy never ends.",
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
        "the code divides by something that may be 0, such as γ, 1 − γ or a count.",
    ),
    (r"math domain error|^OverflowError", "the code takes the log of 0, or exp of a large number."),
    (
        r"only integers, slices|indices must be integers|unhashable type",
        "a state or an action is used as an index or turned into an array, but it may be any "
        "hashable.",
    ),
    (
        r"^KeyError|is not in list|not in list",
        "the code looks up something that is not there, such as an end state or a pair that was "
        "never tried.",
    ),
    (
        r"^IndexError|AxisError",
        "an index is out of range: look for an end state used as an index, swapped axes, or a "
        "step past the last.",
    ),
    (
        r"^AttributeError",
        "an attribute or method is missing: look for a typo, or for a list that is used as an "
        "array.",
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
    (
        r"Expected a tensor",
        "the loss is turned into a plain number, which cuts it off from the graph.",
    ),
    (r"^Expected |must be a|has shape|not an action", "the answer has the wrong type or shape."),
    (
        r"but explore gives",
        "`get_action` does not play what `explore` gives for this state, even at ε = 1.",
    ),
    (
        r"for a single a′",
        "the target mixes several actions' values, as Expected SARSA does, or is not γ Q(s′, a′).",
    ),
    (
        r"feedback and the episode",
        "a step's transition is drawn twice, or the agent is told something else than what "
        "happened.",
    ),
]


def explain_error(failure: Failure) -> str:
    """Give the cause of a failure that is not a wrong value, if it is plain."""
    if failure.kind == "absent":
        return (
            f"the name is spelt `{failure.label}` there."
            if failure.label
            else "the name is missing or misspelt."
        )
    found = (
        cause
        for pattern, cause in CAUSES
        for text in (failure.error, failure.message)
        if re.search(pattern, text)
    )
    return "" if failure.kind == "chance" else next(found, "")
