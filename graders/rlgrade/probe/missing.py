"""The name that an exception says is missing, and the one that was probably meant.

Python's own "did you mean" differs from version to version, is not kept with the exception, and
runs the object's `__dir__` and properties. This looks in the same places, and runs nothing.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, NamedTuple

LIKENESS = 0.75  # Of difflib's: one letter in four may be wrong.
MAX_CANDIDATES = 3000  # torch has half as many names.


class Missing(NamedTuple):
    name: str = ""
    owner: str = ""  # The class of the object that lacks it.
    suggestion: str = ""


def missing_name(
    error: BaseException, frame: FrameType, statement: str, own_path: Callable[[str], str | None]
) -> Missing:
    """Read an exception that was raised in this frame, by this statement."""
    if isinstance(error, UnboundLocalError):  # It has no `name`.
        return Missing(_quoted_in(error)[0])
    if isinstance(error, NameError) and error.name:
        return Missing(error.name, "", _variable_like(error.name, frame, statement))
    if isinstance(error, AttributeError) and error.name:
        nearest = _nearest(error.name, _attributes(error.obj))
        return Missing(error.name, type(error.obj).__name__, nearest)
    if isinstance(error, ImportError) and str(error).startswith("cannot import name"):
        name, module = _quoted_in(error)[0], sys.modules.get(error.name or "")
        return Missing(name, "module", _nearest(name, _attributes(module)))
    if type(error) is NotImplementedError and not error.args and "self" in frame.f_locals:
        kind, method = type(frame.f_locals["self"]), frame.f_code.co_name
        is_own = own_path(getattr(sys.modules.get(kind.__module__), "__file__", ""))
        if is_own and method not in vars(kind):  # So a base class's stand-in has run.
            return Missing(method, kind.__name__, _nearest(method, vars(kind)))
    return Missing()


def _quoted_in(error: BaseException) -> list[str]:
    return re.findall(r"'(\w+)'", str(error)) or [""]


def _variable_like(name: str, frame: FrameType, statement: str) -> str:
    if "self" in frame.f_locals and name in _attributes(frame.f_locals["self"]):
        return f"self.{name}"
    # `lst` is no slip for `list`, unless it is called.
    is_called = f"{name}(" in statement
    built_in = [each for each in frame.f_builtins if is_called or each.lower() == name.lower()]
    built_in += ["True", "False", "None"]
    return _nearest(name, frame.f_locals) or _nearest(name, [*frame.f_globals, *built_in])


def _attributes(owner: Any) -> list[str]:
    classes = owner.__mro__ if issubclass(type(owner), type) else type(owner).__mro__
    names = [name for each in classes for name in vars(each)]
    for each in type(owner).__mro__:
        holder = vars(each).get("__dict__")
        if inspect.isgetsetdescriptor(holder) or inspect.ismemberdescriptor(holder):
            return [*holder.__get__(owner), *names]
    return names


def _nearest(name: str, known: Iterable[Any]) -> str:
    from difflib import get_close_matches

    by_lower_case = {
        each.lower(): each
        for each in list(known)[:MAX_CANDIDATES]
        if type(each) is str and each != name and (name.startswith("__") or each[:2] != "__")
    }
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=LIKENESS)
    return by_lower_case[nearest[0]] if nearest else ""
