"""A case as Python source that can be pasted into the submission's folder."""

import cmath
import dataclasses
import inspect
import pickle
from collections import defaultdict
from collections.abc import Sized
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlgrade.common.locations import BUNDLE, DEFAULT_ASSIGNMENT
from rlgrade.probe.autograd import as_tensors
from rlgrade.spec.check import Case, Check, Draws, short
from rlgrade.spec.mount import IMPORT_NAME

WIDTH = 90
MAX_LINES = 30  # A longer argument is read from the key.
WHOLE_MODULES = {"numpy": "import numpy as np", "torch": "import torch"}
AT_HAND = (None, BUNDLE, DEFAULT_ASSIGNMENT)  # The folders that rlgrade finds by itself.
LITERALS = (bool, int, float, complex, str, bytes, range, type(None))
Imports = dict[str, set[str]]  # The names that are needed of each module.
Pieces = tuple[
    str, list[tuple[str, Any]], str
]  # An opening, items after their prefixes, a closing.


class Script(NamedTuple):
    imports: list[str]
    comments: list[str]
    call: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.imports, *self.comments, *self.call])


class Unwritable(Exception):
    """No short expression makes this object."""


def call_script(
    check: Check,
    case: Case,
    number: int | None,
    folder: Path | None = None,
    may_pickle: bool = False,
) -> Script:
    """Write the imports and the call.

    `number` is the case's place among the visible ones, if it is there. `folder` is the
    assignment's, where the reader's rlgrade would not find it by itself. If it `may_pickle`, that
    is how an argument is written which has no source and is not in the key.
    """
    imports: Imports = defaultdict(set, {check.part: {short(check.name)}})
    probe = check.probe.function and check.probe.function.load()
    args = as_tensors(case.args) if check.probe.autograd else case.args
    lines = []
    for name, value in args.items():
        written, remarks = _argument(check, number, name, value, imports, may_pickle)
        if name in check.probe.autograd:
            written += ".requires_grad_()"
        if probe or name in check.probe.keywords:
            written = f"{name}={written}"
        else:
            remarks.insert(0, name)
        lines.append(f"    {written}," + (f"  # {', '.join(remarks)}" if remarks else ""))
    if not probe:
        return Script(_import_lines(imports, folder), [], [f"{short(check.name)}(", *lines, ")"])

    imports[probe.__module__].add(probe.__name__)
    comments = [f"# {line}" for line in (inspect.getdoc(probe) or "").splitlines() if line]
    call = [f"{probe.__name__}(", f"    {short(check.name)},", *lines, ")"]
    if inspect.isgeneratorfunction(probe):
        call[0], call[-1] = f"{'next' if check.probe.is_random else 'list'}({call[0]}", "))"
    return Script(_import_lines(imports, folder), comments, call)


def _argument(
    check: Check, number: int | None, name: str, value: Any, imports: Imports, may_pickle: bool
) -> tuple[str, list[str]]:
    """Write one argument, or else the way to read it from the key, with remarks on it."""
    needed: Imports = defaultdict(set)
    from_key = f'stored("{check.id}", {number})["{name}"]'
    try:
        written, remarks = source(value, needed, 4 + len(name) + 1, 4), []
    except Unwritable:
        written, remarks = "..." if number is None else from_key, [f"a {type(value).__name__}"]
        if number is None and may_pickle:
            written, needed = f"loads({pickle.dumps(value)!r})", {"pickle": {"loads"}}
    if written.count("\n") > MAX_LINES and number is not None:
        written, remarks = (
            from_key,
            [f"{len(value):,} long" if isinstance(value, Sized) else "long"],
        )
    for module, names in ({"rlgrade": {"stored"}} if written == from_key else needed).items():
        imports[module] |= names
    return written, remarks


def mounting_line(folder: Path | None) -> str:
    """Write the line that makes an assignment's probes and given modules importable."""
    if folder in AT_HAND:
        return f"import {IMPORT_NAME}"
    return f"import rlgrade; rlgrade.use({str(folder)!r})"


def _import_lines(imports: Imports, folder: Path | None) -> list[str]:
    """Import rlgrade's first, so that a given module is the grader's even where there is none."""
    own = [module for module in imports if module.partition(".")[0] == "rlgrade"]
    lines = [WHOLE_MODULES[module] for module in WHOLE_MODULES if imports.get(module) == set()]
    uses_kit = any(module != "rlgrade" and not module.startswith(IMPORT_NAME) for module in own)
    if uses_kit or (own and folder not in AT_HAND):
        lines.append(mounting_line(folder))
    for module in sorted(imports, key=lambda module: (module not in own, module)):
        if imports[module]:
            lines.append(f"from {module} import {', '.join(sorted(imports[module]))}")
    return lines


def source(value: Any, imports: Imports, column: int, indent: int) -> str:
    """Write a value that starts at `column`, on one line if it fits. It may raise Unwritable."""
    opening, items, closing = _pieces(value, imports)
    flat = [prefix + source(item, imports, -(10**9), 0) for prefix, item in items]
    line = opening + ", ".join(flat) + closing
    if column + len(line) <= WIDTH or not items:
        return line
    closing = closing.lstrip(", ")  # The last row ends in a comma already.
    margin = " " * (indent + 4)
    rows = [
        f"{margin}{prefix}{source(item, imports, len(margin + prefix), indent + 4)},\n"
        for prefix, item in items
    ]
    return f"{opening}\n{''.join(rows)}{' ' * indent}{closing}"


def _pieces(value: Any, imports: Imports) -> Pieces:
    kind = type(value)
    if isinstance(value, Draws | np.random.Generator):
        imports.setdefault("numpy", set())
        return f"np.random.default_rng({_seed_of(value)})", [], ""
    if isinstance(value, np.ndarray | np.generic) or kind.__name__ == "Tensor":
        return _array_pieces(value, imports)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        imports[kind.__module__].add(kind.__name__)
        fields = [
            (each, getattr(value, each.name)) for each in dataclasses.fields(value) if each.init
        ]
        items = [(f"{each.name}=", item) for each, item in fields if item is not each.default]
        return f"{kind.__name__}(", items, ")"
    if isinstance(value, tuple) and (names := getattr(value, "_fields", None)):
        imports[kind.__module__].add(kind.__name__)
        is_long = any(isinstance(item, np.ndarray | list | dict) for item in value)
        prefixes = [f"{name}=" if is_long else "" for name in names]
        return f"{kind.__name__}(", list(zip(prefixes, value, strict=True)), ")"
    if kind is dict:
        return "{", [(f"{source(key, imports, -(10**9), 0)}: ", value[key]) for key in value], "}"
    if kind is list:
        return "[", [("", item) for item in value], "]"
    if kind is tuple:
        return "(", [("", item) for item in value], ",)" if len(value) == 1 else ")"
    if kind is set:
        return (
            ("{", [("", item) for item in sorted(value, key=repr)], "}")
            if value
            else ("set()", [], "")
        )
    if kind in (float, complex) and not cmath.isfinite(value):
        return f'{kind.__name__}("{value}")', [], ""
    if kind in LITERALS:
        return repr(value), [], ""
    if inspect.isroutine(value) and getattr(value, "__module__", None):
        imports[value.__module__].add(value.__name__)
        return value.__name__, [], ""
    raise Unwritable


def _array_pieces(value: Any, imports: Imports) -> Pieces:
    is_numpy = isinstance(value, np.ndarray | np.generic)
    imports.setdefault("numpy" if is_numpy else "torch", set())
    library, maker = ("np", "np.array") if is_numpy else ("torch", "torch.tensor")
    dtype = str(value.dtype).removeprefix("torch.")
    is_implied = dtype in ("float64" if is_numpy else "float32", "int64", "bool") or "<U" in dtype
    option = "" if is_implied else f", dtype={library}.{dtype}"
    if 0 in value.shape:
        option = f", dtype={library}.{dtype}" if dtype in ("int64", "bool") else option
        return f"{library}.zeros({tuple(value.shape)}{option})", [], ""
    # By way of its text, a float32 is written as 0.6 and not as 0.6000000238418579.
    items = (
        np.array(value.tolist(), "float32").astype(str).astype(float)
        if dtype == "float32"
        else value
    )
    if not value.shape:
        if isinstance(value, np.number):
            return f"np.{dtype}(", [("", items.item())], ")"
        return f"{maker}(", [("", items.item())], f"{option})"
    return f"{maker}([", [("", item) for item in items.tolist()], f"]{option})"


def _seed_of(rng: Any) -> int:
    if isinstance(rng, Draws):
        return rng.seed
    seed = rng.bit_generator.seed_seq.entropy
    if np.random.default_rng(seed).bit_generator.state != rng.bit_generator.state:
        raise Unwritable
    return seed
