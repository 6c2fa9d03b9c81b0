"""Makes a lent function take and return what the student's own did. It runs in the worker."""

import contextlib
import inspect
import itertools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np


def adapt(lent: Any, own: Any, forms: list[str], topics: list[str], not_floats: list[str]) -> Any:
    """Fit `lent` to the callers of `own`, which answered in `forms` and failed those `topics`.

    An argument that `lent` takes as an array is made one of floats, unless it is in `not_floats`.
    """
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
        by_position = []
        by_name = {key: arg for key, arg in bound.kwargs.items() if _takes(ours, key)}
        for arg, parameter in zip(bound.args, _places(ours), strict=False):
            if parameter.annotation is np.ndarray:
                arg = _array(arg, None if parameter.name in not_floats else float)
            if parameter.kind is parameter.KEYWORD_ONLY:
                by_name[parameter.name] = arg
            else:
                by_position.append(arg)
        answer = lent(*by_position, **by_name)
        if type(answer) is tuple and len(forms) > 1:  # A probe has looked at its first items.
            return (*map(_like, answer, forms), *answer[len(forms) :])
        return _like(answer, forms[0] if forms else None)

    return stand_in


def _places(signature: inspect.Signature) -> Iterator[inspect.Parameter]:
    """Yield the parameter that each argument in turn is meant for."""
    for each in signature.parameters.values():
        if each.kind is each.VAR_POSITIONAL:
            yield from itertools.repeat(each)
        elif each.kind is not each.VAR_KEYWORD:
            yield each


def _takes(signature: inspect.Signature, keyword: str) -> bool:
    parameters = signature.parameters.values()
    return any(each.name == keyword or each.kind is each.VAR_KEYWORD for each in parameters)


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


def _array(value: Any, dtype: type | None) -> np.ndarray:
    return np.asarray(value.tolist() if hasattr(value, "detach") else value, dtype=dtype)


def _like(answer: Any, form: Any) -> Any:
    if not isinstance(answer, np.ndarray | float):
        return answer
    if form == "Tensor":
        return sys.modules["torch"].as_tensor(np.asarray(answer))
    if form in ("list", "tuple") and isinstance(answer, np.ndarray):
        return answer.tolist() if form == "list" else tuple(answer.tolist())
    return np.asarray(answer) if form == "ndarray" else answer
