"""The wrong answers stand in a simple relation to the right ones."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from rlgrade.judge.compare import agree, array
from rlgrade.spec.answers import Label, Opaque, subject_of
from rlgrade.spec.check import Case
from rlgrade.spec.failure import Failure

Outcomes = list[tuple[Case, Failure | None]]
Pair = tuple[np.ndarray, np.ndarray, Case]  # What was given, what is right, and the case.
FORMS: list[tuple[Any, str]] = [
    (bool, "True or False"),
    (int | float | complex, "a number"),
    (str, "text"),
    (list, "a sequence"),
    (set, "a set"),
    (dict, "a dict"),
]
MIN_VALUES = 3  # Fewer different numbers than this fit some relation by accident.
LEFT_OVER = 0.2  # A relation that leaves more than this share of an error does not explain it.
NEARLY = 0.01  # A factor this close to 1 is no term of anybody's formula.
MIN_CASES = 6  # Errors fall on one side by accident in fewer cases than this.

# Each is a finding, and the answer that would follow from the right one.
Relation = tuple[str, Callable[[np.ndarray], Any]]
OF_ANY_NUMBERS: list[Relation] = [
    ("is 0", lambda x: 0 * x),
    ("has the wrong sign", lambda x: -x),
    ("is cut to whole numbers", lambda x: np.trunc(x)),
    ("is rounded to whole numbers", lambda x: np.round(x)),
    ("is rounded to two decimals", lambda x: np.round(x, 2)),
    ("is rounded to three decimals", lambda x: np.round(x, 3)),
    ("loses its signs", lambda x: abs(x)),
    ("has 0 in place of every negative entry", lambda x: np.maximum(x, 0)),
    ("is the square of the right one", lambda x: x**2),
    ("is the square root of the right one", lambda x: np.sqrt(x)),
    ("is the logarithm of the right one", lambda x: np.log(x)),
    ("is 1 minus the right one", lambda x: 1 - x),
]
OF_ARRAYS: list[Relation] = [
    ("is 0 throughout", lambda x: 0 * x),
    ("is transposed", lambda x: x.T),
    ("is in reverse order", lambda x: x[::-1]),
    ("has its columns in reverse order", lambda x: x[:, ::-1]),
    ("is shifted one place early", lambda x: np.append(x[1:], 0)),
    ("is shifted one place late", lambda x: np.append(0, x[:-1])),
    ("lacks its last entry", lambda x: x[:-1]),
    ("lacks its first entry", lambda x: x[1:]),
    ("has an extra 0 at its end", lambda x: np.append(x, 0)),
    ("is scaled to sum to 1", lambda x: x / x.sum()),
    ("has each row scaled to sum to 1", lambda x: x / x.sum(axis=-1, keepdims=True)),
    ("is scaled to length 1", lambda x: x / np.linalg.norm(x)),
    ("has its mean taken off", lambda x: x - x.mean() if x.size else x),
    (
        "is standardised to mean 0 and spread 1",
        lambda x: (x - x.mean()) / (x.std() + 1e-8) if x.size else x,
    ),
    ("has had softmax applied twice", lambda x: np.exp(x) / np.exp(x).sum(1, keepdims=True)),
]


def wrong_form(shown: Failure) -> str:
    """Describe the answer that is shown, if it is not even the right kind of thing."""
    finding = _unusable(shown) if shown.kind == "value" else ""
    return finding and f"{_subject(shown)} {finding}."


def relation(outcomes: Outcomes) -> str:
    """Describe an exact relation that holds in every failing case."""
    subject, pairs = _pairs(outcomes)
    if _is_negated(outcomes):
        return f"{subject} is always the opposite of the right one."
    with np.errstate(all="ignore"):
        finding = next(_exact(pairs), "")
    where = "" if all(failure for _, failure in outcomes) else ", wherever it is wrong,"
    return finding and f"{subject}{where} {finding}."


def oddity(shown: Failure) -> str:
    """Describe the numbers that are shown, if they are not finite or have another shape."""
    if shown.kind != "value":
        return ""
    got, right = _numbers(shown)
    if got is None or right is None:
        return ""
    if np.isfinite(right).all() and not np.isfinite(got).all():
        finding = "is NaN or infinite, as after an overflow, a division by 0 or the log of 0"
    elif got.shape == right.shape:
        return ""
    elif agree(got.ravel().tolist(), right.ravel().tolist()):
        finding = f"has the right numbers in shape {got.shape}, not {right.shape}"
    elif got.ndim == right.ndim == 1:
        finding = f"has too {'many' if len(got) > len(right) else 'few'} entries"
    else:
        finding = f"has shape {got.shape}, where {right.shape} is right"
    return f"{_subject(shown)} {finding}."


def are_varied(failures: list[Failure | None]) -> bool:
    """Say whether the wrong answers are numbers, and too many different ones for a coincidence."""
    wrong = [
        array(failure.got.get(failure.label))
        for failure in failures
        if failure and failure.kind == "value"
    ]
    numbers = [each[np.isfinite(each)] for each in wrong if each is not None]
    if len(numbers) < 2:
        return False
    every = np.concatenate(numbers)
    return _variety(every[every != every.round()]) >= MIN_VALUES


def tendency(outcomes: Outcomes) -> str:
    """Describe something looser that every failing case has in common."""
    subject, pairs = _pairs(outcomes)
    if not pairs or any(got.shape != x.shape or not np.isfinite(got).all() for got, x, _ in pairs):
        return ""
    with np.errstate(all="ignore"):
        finding = next(_loose(pairs), "")
    return finding and f"{subject} {finding}."


def _pairs(outcomes: Outcomes) -> tuple[str, list[Pair]]:
    """Name what is first wrong in the failing cases, and pair it with the right numbers."""
    failures = [(case, failure) for case, failure in outcomes if failure]
    if failures[0][1].kind != "value":
        return "", []
    # Only an answer that was given can stand in a relation.
    failures = [(case, failure) for case, failure in failures if failure.kind == "value"]
    kind = subject_of(failures[0][1].label)
    subject, pairs = _subject(failures[0][1]), []
    for case, failure in failures:
        got, right = _numbers(failure)
        if got is None or right is None or subject_of(failure.label) != kind:
            return subject, []
        if _accumulates(failure) and got.shape == right.shape:
            labels = list(failure.expected)
            before = failure.expected[labels[labels.index(failure.label) - 1]]
            subject, got, right = f"the update of {as_code(kind)}", got - before, right - before
        pairs.append((got, right, case))
    return subject, pairs


def _subject(failure: Failure) -> str:
    kind = subject_of(failure.label)
    return as_code(kind) if kind else "the answer"


def as_code(subject: str) -> str:
    """Put backticks around a part of an answer, unless its label has its own."""
    return subject if "`" in subject else f"`{subject}`"


def _is_negated(outcomes: Outcomes) -> bool:
    """Say whether every case gets True for False or False for True, and both happen."""
    seen = set()
    for _, failure in outcomes:
        if not (failure and failure.kind == "value"):
            return False
        seen.add((repr(failure.got.get(failure.label)), repr(failure.expected[failure.label])))
    return seen == {("True", "False"), ("False", "True")}


def _accumulates(failure: Failure) -> bool:
    """Say whether the wrong reading is the one before it, plus an update."""
    label = failure.label
    return isinstance(label, Label) and label.accumulates and label != next(iter(failure.expected))


def _form(value: Any) -> str:
    if isinstance(value, Opaque):
        return "an object of another type"
    return next(
        (form for kind, form in FORMS if isinstance(value, kind)),
        "None" if value is None else "a record",
    )


def _unusable(failure: Failure) -> str:
    given, right = failure.got.get(failure.label), array(failure.expected[failure.label])
    found = array(given)
    if given is None and failure.label in failure.got:
        return "is None: a `return` is probably missing, or what it returns is None"
    wanted_form, form = _form(failure.expected[failure.label]), _form(given)
    is_comparable = right is not None and found is not None
    if failure.label in failure.got and form != wanted_form and not is_comparable:
        return f"is {form}, where {wanted_form} is right"
    if right is None:
        return ""
    if found is None and not right.size:
        return "has items, where an empty one is right"
    if found is None and (odd := _odd_item(given)) is not None:
        return f"holds {_form(odd)}, where numbers or sequences of them are right"
    if found is None:
        return "is not a number or an array of numbers"
    return ""


def _numbers(failure: Failure) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Give what is first wrong in an answer, and what would be right, if they are numbers."""
    return array(failure.got.get(failure.label)), array(failure.expected[failure.label])


def _odd_item(value: Any) -> Any:
    """Find text, a set or a dict among a list's items."""
    items = value if isinstance(value, list) else []
    return next((item for item in items if isinstance(item, str | set | dict)), None)


def _exact(pairs: list[Pair]) -> Iterator[str]:
    if not pairs or _variety(np.concatenate([x.ravel() for _, x, _ in pairs])) < MIN_VALUES:
        return
    if not all(np.isfinite(got).all() for got, _, _ in pairs):
        return
    relations = OF_ARRAYS + OF_ANY_NUMBERS if pairs[0][1].ndim else OF_ANY_NUMBERS
    yield from (text for text, make in relations if _holds(make, pairs))
    for text in pairs[0][2].factors:
        if all(
            _holds(partial(np.multiply, each[2].factors.get(text, 1)), [each]) for each in pairs
        ):
            yield text
    if all(got.shape == right.shape for got, right, _ in pairs):
        got = np.concatenate([given.ravel() for given, _, _ in pairs])
        right = np.concatenate([wanted.ravel() for _, wanted, _ in pairs])
        factor, offset = np.vdot(got, right) / np.vdot(right, right), np.mean(got - right)
        if abs(factor - 1) > NEARLY and _holds(lambda x: factor * x, pairs):
            yield f"is {factor:.4g} times the right one"
        if _holds(lambda x: x + offset, pairs):
            yield f"is off by {offset:.4g}"


def _loose(pairs: list[Pair]) -> Iterator[str]:
    if all(np.abs(got - x).max() < 0.02 * np.abs(x).max() for got, x, _ in pairs):
        yield "is within 2% of the right one, but that is not close enough"
    tables = [(got, x) for got, x, _ in pairs if x.ndim == 2 and x.shape[1] > 1]
    is_shown = len(tables) > 1 and tables[0][0] is pairs[0][0]
    for total in (0, 1) if is_shown else ():
        if all(x.any() and np.allclose(x.sum(axis=1), total, atol=1e-6) for _, x in tables):
            if not np.allclose(tables[0][0].sum(axis=1), total, atol=1e-3):
                yield f"has rows that do not sum to {total}, as each of the right one's does"
    if all(x.ndim and np.any((x == 0) & (got != 0)) for got, x, _ in pairs):
        yield "has entries that should be 0 and are not"
    if any(_variety(x) >= MIN_VALUES for _, x, _ in pairs):
        if all(_parallel(got.ravel(), x.ravel()) for got, x, _ in pairs):
            yield "is a multiple of the right one: its entries are in the right proportions"
    if len(tables) == len(pairs) and any(
        _variety(row) >= MIN_VALUES for _, x in tables for row in x
    ):
        if all(_parallel(*rows) for got, x in tables for rows in zip(got, x, strict=True)):
            yield "has a multiple of the right row in each row, so the rows' weights are wrong"
    are_amounts = not all(np.isin([got, x], (0, 1)).all() for got, x, _ in pairs)
    for word, sign in [("high", 1), ("low", -1)] if are_amounts and len(pairs) >= MIN_CASES else []:
        if all(np.all(sign * (got - x) > -1e-6) for got, x, _ in pairs):
            yield f"is too {word} in every case that fails"


def _variety(values: np.ndarray) -> int:
    return len(set(np.abs(values[values != 0]).round(6)))


def _parallel(got: np.ndarray, right: np.ndarray) -> bool:
    if got.any() != right.any():
        return False
    return bool(
        np.isclose(abs(got @ right), np.linalg.norm(got) * np.linalg.norm(right), 1e-7, 1e-9)
    )


def _holds(make: Callable[[np.ndarray], Any], pairs: list[Pair]) -> bool:
    """Say whether `make` predicts each answer, to a small share of the answer's own size."""
    for got, right, case in pairs:
        try:
            predicted = np.asarray(make(right))
        except (IndexError, ValueError, TypeError):  # It is not for answers of this shape.
            return False
        scale = np.abs(got).max(initial=1e-3)
        if np.array_equal(predicted, right):
            return False
        if not agree(got.tolist(), predicted.tolist(), case.tolerance, scale):
            return False
        if got.shape == right.shape and _gap(got, predicted) > LEFT_OVER * _gap(got, right):
            return False
    return True


def _gap(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.abs(ours - theirs).max(initial=0))
