"""Makes a lent function take and return what the student's own did. It runs in the worker."""

import contextlib
import inspect
import sys
from typing import Any

import numpy as np


def adapt(lent: Any, own: Any, forms: list[Any], topics: list[str]) -> Any:
    """Fit `lent` to the callers of `own`, which answered in `forms` and failed those `topics`."""
    if inspect.isclass(lent):
        return _mended(lent, own, topics) if inspect.isclass(own) else lent
    ours = inspect.signature(lent)
    theirs = inspect.signature(own) if callable(own) else ours

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        try:  # By the student's own parameter names and defaults, unless those are the mistake.
            bound = theirs.bind(*args, **kwargs)
        except TypeError:
            bound = ours.bind(*args, **kwargs)
        bound.apply_defaults()
        given = [
            _array(arg) if parameter.annotation is np.ndarray else arg
            for arg, parameter in zip(bound.args, ours.parameters.values(), strict=False)
        ]
        answer = lent(
            *given, **{key: bound.kwargs[key] for key in bound.kwargs if key in ours.parameters}
        )
        if type(answer) is tuple:
            return tuple(map(_like, answer, [*forms, None, None]))
        return _like(answer, forms[0] if forms else None)

    return stand_in


def _mended(lent: Any, own: Any, topics: list[str]) -> Any:
    """Keep what subclasses count on of the student's class: its attributes and its helpers."""
    if all(hasattr(lent, topic) for topic in topics):  # Each failed check is about one method.
        for method in topics:
            setattr(own, method, getattr(lent, method))
        return own

    class Both(lent, own):  # type: ignore[misc]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            with contextlib.suppress(Exception):
                own.__init__(self, *args, **kwargs)
            lent.__init__(self, *args, **kwargs)

    return Both


def _array(value: Any) -> np.ndarray:
    return np.asarray(value.tolist() if hasattr(value, "detach") else value, dtype=float)


def _like(answer: Any, form: Any) -> Any:
    if not isinstance(answer, np.ndarray | float):
        return answer
    if form == "Tensor":
        return sys.modules["torch"].as_tensor(np.asarray(answer))
    if form in ("list", "tuple") and isinstance(answer, np.ndarray):
        return answer.tolist() if form == "list" else tuple(answer.tolist())
    return np.asarray(answer) if form == "ndarray" else answer
