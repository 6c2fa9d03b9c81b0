"""A case as Python source that can be pasted into the submission's folder."""

import dataclasses
import inspect
from collections import defaultdict
from collections.abc import Sized
from typing import Any

import numpy as np

from rlgrade.spec.check import Case, Check, short

WIDTH = 90
MAX_LINES = 30  # A longer argument is read from the key.
Imports = dict[str, set[str]]


def call_source(check: Check, case: Case, number: int | None) -> str:
    """Write the imports and the call. `number` is the case's place in the key, if it has one."""
    imports: Imports = defaultdict(set)
    imports[check.part].add(short(check.name))
    lines = []
    for key, value in case.args.items():
        needed: Imports = defaultdict(set)
        written = source(value, needed, 4 + len(key) + 1, 4)
        remarks = [] if check.probe else [key]
        if written.count("\n") > MAX_LINES and number is not None:
            remarks += [f"{len(value):,} long" if isinstance(value, Sized) else "long"]
            written, needed = (
                f'stored("{check.id}", {number})["{key}"]',
                {"rlgrade.key.key": {"stored"}},
            )
        for module, names in needed.items():
            imports[module] |= names
        comment = f"  # {', '.join(remarks)}" if remarks else ""
        lines.append(f"    {key + '=' if check.probe else ''}{written},{comment}")
    if check.probe:
        imports[check.probe.__module__].add(check.probe.__name__)
        about = [f"# {line}" for line in (inspect.getdoc(check.probe) or "").splitlines() if line]
        lines = [*about, f"{check.probe.__name__}(", f"    {short(check.name)},", *lines]
    else:
        lines.insert(0, f"{short(check.name)}(")
    # rlgrade comes first, so that `core` is the grader's even where the folder has none.
    heading = [
        f"from {module} import {', '.join(sorted(imports[module]))}"
        if imports[module]
        else "import numpy as np"
        for module in sorted(imports, key=lambda m: (m != "numpy", not m.startswith("rlgrade"), m))
    ]
    return "\n".join([*heading, *lines, ")"])


def source(value: Any, imports: Imports, column: int, indent: int) -> str:
    """Write a value that starts at `column`, on one line if it fits."""
    opening, items, closing = _parts(value, imports)
    flat = [prefix + source(item, imports, -(10**9), 0) for prefix, item in items]
    line = opening + ", ".join(flat) + closing
    if column + len(line) <= WIDTH or not items:
        return line
    if closing == ",)":
        closing = ")"
    margin = " " * (indent + 4)
    rows = [
        f"{margin}{prefix}{source(item, imports, len(margin + prefix), indent + 4)},\n"
        for prefix, item in items
    ]
    return f"{opening}\n{''.join(rows)}{' ' * indent}{closing}"


def _parts(value: Any, imports: Imports) -> tuple[str, list[tuple[str, Any]], str]:
    """Split a value into its opening, its items with the text before each, and its closing."""
    kind = type(value)
    if isinstance(value, np.ndarray | np.generic):
        imports["numpy"] |= set()
        if not value.shape:
            return f"np.float64({value.item()!r})", [], ""
        return "np.array([", [("", item) for item in value.tolist()], "])"
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        imports[kind.__module__].add(kind.__name__)
        if isinstance(value, tuple):
            named = kind.__name__ == "Model"
            items = [(f"{key}=" * named, item) for key, item in value._asdict().items()]  # type: ignore[attr-defined]
        else:
            items = [(f"{key}=", item) for key, item in vars(value).items() if item is not None]
        return f"{kind.__name__}(", items, ")"
    if isinstance(value, dict):
        return "{", [(f"{key!r}: ", item) for key, item in value.items()], "}"
    if isinstance(value, list):
        return "[", [("", item) for item in value], "]"
    if isinstance(value, tuple):
        return "(", [("", item) for item in value], ",)" if len(value) == 1 else ")"
    return repr(value), [], ""
