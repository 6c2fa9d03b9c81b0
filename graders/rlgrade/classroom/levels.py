"""Finds the level of an export at which the submissions lie.

late/cy/envs.py is either cy's work in a folder around the class, or the work of a student "late"
with a folder of their own. The names that the class knows decide, and then the usual names.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from rlgrade.submission.archives import File
from rlgrade.common.errors import CommandError
from rlgrade.submission.filenames import BACKUP, is_zip, module_of, without_prefix
from rlgrade.common.locations import PARTS
from rlgrade.classroom.tree import Node, Nodes, children, files_in

MAX_WRAPPERS = 10  # Folders around the export.
NOBODY = re.compile(  # What folders are often called, and students are not.
    r"(?:src|source|code|tests?|data|docs?|write-?up|report|old|new|final|backup|v|version|hw"
    r"|homework|assignment|project|handout|student_template|solutions?|submissions|class|downloads?)"
    r"[\W_\d]*",
    re.IGNORECASE,
)


class Level(NamedTuple):
    nodes: Nodes
    wrappers: list[str]  # The folders around it.
    doubt: list[str]  # If its one submission has no certain owner, the folders that lead to it.


def find_level(
    top: Nodes,
    is_site: Callable[[Nodes], bool],
    students: Collection[str],
    wrappers: Collection[str],
    stack: ExitStack,
) -> Level:
    """Step into lone folders and zips, until they hold a class or one student's work."""
    path: list[str] = []
    levels = [top]
    while len(path) < MAX_WRAPPERS and not _has_own_code(nodes := levels[-1]):
        inner = boxes(nodes)
        is_known = any(stem_of(name, nodes[name]) in students for name in inner)
        if is_known or is_site(nodes) or (len(inner) > 1 and not path):
            return Level(nodes, path, [])
        ways = [name for name in inner if _parts_in(nodes[name])] or inner
        named = _named(nodes, ways)
        if len(named) > 1:
            return Level(nodes, path, [])
        if not named and len(ways) != 1:
            break
        path.append(next(iter(named.values() or ways)))
        try:
            levels.append(_inside(nodes[path[-1]], stack))
        except CommandError:  # The only student's zip is damaged.
            break

    depths: dict[str, int] = {}  # Of each name on the way that could be the student's.
    for depth, name in enumerate(path):
        stem = stem_of(name, levels[depth][name])
        if name not in wrappers and not NOBODY.fullmatch(stem):
            depths.setdefault(stem, depth)
            if is_zip(name):  # The folders within are the student's own.
                break
    if len(depths) != 1:
        return Level(top, [], path)
    (depth,) = depths.values()
    return Level(levels[depth], path[:depth], [])


def owners_in(nodes: Nodes) -> list[str]:
    """List the folders and zips that hold the same part, as those of several students would."""
    if _has_own_code(nodes):
        return []
    parts = {name: _parts_in(nodes[name]) for name in boxes(nodes) if not BACKUP.search(name)}
    counts = Counter(part for each in parts.values() for part in each)
    shared = [name for name in parts if any(counts[part] > 1 for part in parts[name])]
    return list(_named(nodes, shared))


def boxes(nodes: Nodes) -> list[str]:
    return [name for name, node in nodes.items() if not isinstance(node, File) or is_zip(name)]


def stem_of(name: str, node: Node) -> str:
    return Path(name).stem if isinstance(node, File) else name


def _has_own_code(nodes: Nodes) -> bool:
    """Tell whether a part's file lies here, and not under a name that a site gave it."""
    return any(module_of(name) and without_prefix(name) == name for name in nodes)


def _named(nodes: Nodes, among: list[str]) -> dict[str, str]:
    """Return those that could bear a student's name, by that name."""
    by_stem = {stem_of(name, nodes[name]): name for name in among}
    return {stem: name for stem, name in by_stem.items() if not NOBODY.fullmatch(stem)}


def _parts_in(node: Node) -> set[str]:
    """Return the parts that it has a file for. A zip may hold any."""
    names = [file.name for file in files_in([node])]
    return {part for part in PARTS if any(is_zip(n) or module_of(n) == part for n in names)}


def _inside(node: Node, stack: ExitStack) -> Nodes:
    is_nested_zip = isinstance(node, File) and not node.disk
    return {} if is_nested_zip else children(node, stack)
