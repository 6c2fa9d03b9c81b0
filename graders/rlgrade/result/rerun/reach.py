"""Which files some code can get at, read from its source. In doubt, the answer is all of them."""

import ast
import functools
import re
from collections.abc import Container
from typing import NamedTuple

from rlgrade.common.graphs import follow
from rlgrade.submission.imports import sources, top_module_at
from rlgrade.submission.source import parse

# These read a file, or import by a computed name, only through the words below.
PLAIN_LIBRARIES = frozenset(
    """__future__ abc bisect cmath collections contextlib copy dataclasses decimal enum fractions
    functools heapq itertools math matplotlib numbers numpy operator random re statistics string
    scipy time torch types typing typing_extensions warnings""".split()
)
OPENING_BUILTINS = frozenset(
    """open exec eval compile getattr globals locals vars __import__ __builtins__ __file__
    __loader__ __spec__""".split()
)
OPENING_ATTRIBUTE = re.compile(
    r"open|load(?!s$|_state_dict)|file|import|imread|genfrom|fromregex|recfrom|memmap|datasource"
    r"|get_type_hints|attrgetter|methodcaller|^_*(os|sys|io|hub|builtins|modules|exec)$"
    r"|^(__|f_)(globals|builtins|subclasses|dict|loader|spec|getattribute|self)(__)?$",
    re.IGNORECASE,
)


class Facts(NamedTuple):
    """What one file does that may lead to another."""

    imports: frozenset[str]  # Such as "numpy", and ".tools.mean" for `from .tools import mean`.
    may_open: bool  # Whether it may get at a file in any other way.


@functools.lru_cache(256)
def facts_of(source: bytes) -> Facts:
    imports, names, attributes, harmless = set(), set(), set(), set()
    for node in (each for statement in parse(source) for each in ast.walk(statement)):
        if isinstance(node, ast.Name) and node not in harmless:
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            imports |= {start + alias.name for alias in node.names}
        elif isinstance(node, ast.Call) and (attribute := _spelt_out_attribute(node)):
            attributes.add(attribute)
            harmless.add(node.func)
    for library, *inner in (each.split(".") for each in imports):
        if library in PLAIN_LIBRARIES:
            attributes |= {*inner, *(names if "*" in inner else [])}
    may_open = bool(names & OPENING_BUILTINS) or any(map(OPENING_ATTRIBUTE.search, attributes))
    return Facts(frozenset(imports), may_open)


def _spelt_out_attribute(call: ast.Call) -> str:
    """Return "size" for `getattr(x, "size")`."""
    match call:
        case ast.Call(ast.Name("getattr"), [_, ast.Constant(str(attribute)), *_]):
            return attribute
    return ""


def modules_in_reach(files: dict[str, bytes], start: str, known: Container[str]) -> set[str] | None:
    """Find the top-level modules that one can get at, or None if it may get at any file.

    The `known` modules lead nowhere if they are not among the files. They are listed all the same.
    """
    own = {top_module_at(path) for path in files if path.endswith(".py")}

    def leads_to(module: str) -> set[str] | None:
        if module not in own:
            return set() if module in known else None
        facts = [facts_of(source) for source in sources(files, {module})]
        if any(each.may_open for each in facts):
            return None
        tops = {name.partition(".")[0] for each in facts for name in each.imports}
        return tops - {""} - (PLAIN_LIBRARIES - own)  # A relative import stays in its package.

    return follow([start], leads_to)
