"""Finds the level of an export at which the submissions lie.

late/cy/sums.py is either cy's work in a folder around the class, or the work of a student "late"
with a folder of their own. The names that the class knows decide, and then the usual names.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from rlgrade.classroom.exports.tree import Node, Nodes, children, files_in
from rlgrade.common.errors import CommandError
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File
from rlgrade.submission.filenames import (
    BACKUP,
    is_notebook,
    is_zip,
    may_be_sole_part,
    module_of,
    without_prefix,
)
from rlgrade.submission.notebook_files import is_export

MAX_WRAPPERS = 10  # Folders around the export.
NOBODY = re.compile(  # What folders and files are often called, and students are not.
    r"(?:src|source|code|tests?|data|docs?|write-?up|report|old|new|final|backup|v|version|hw"
    r"|homework|assignment|project|handout|student_template|solutions?|submissions|class|downloads?"
    r"|main|helpers?|utils?|part|problem|question|q(?=\d)|task|exercise"
    r"|notebook|untitled|scratch)[\W_\d]*",
    re.IGNORECASE,
)


class Level(NamedTuple):
    nodes: Nodes
    wrappers: list[str]  # The folders around it.
    doubt: list[str]  # If its one submission has no certain owner, the folders that lead to it.


def find_level(
    top: Nodes,
    assignment: Assignment,
    is_site: Callable[[Nodes], bool],
    students: Collection[str],
    wrappers: Collection[str],
    stack: ExitStack,
) -> Level:
    """Step into lone folders and zips, until they hold a class or one student's work."""
    path: list[str] = []
    levels = [top]
    while len(path) < MAX_WRAPPERS and not _has_own_code(nodes := levels[-1], assignment):
        if is_site(nodes):
            return Level(nodes, path, [])
        inner = candidates(nodes, assignment)
        is_known = any(stem_of(name, nodes[name]) in students for name in inner)
        if is_known or (len(inner) > 1 and not path):
            return Level(nodes, path, [])
        ways = [name for name in inner if _holds_work(nodes[name], assignment)] or inner
        named = _named(nodes, ways, assignment)
        if len(named) > 1:
            return Level(nodes, path, [])
        if not named and len(ways) != 1:
            break
        way = next(iter(named.values() or ways))
        if is_lone_file(way, nodes[way], assignment):
            # A file may be called anything, so it names the student only if no folder can.
            if not path or (named and not _owners_on(path, levels, wrappers, assignment)):
                return Level(nodes, path, [])
            break
        path.append(way)
        try:
            levels.append(_inside(nodes[way], stack))
        except CommandError:  # The only student's zip is damaged.
            break

    depths = _owners_on(path, levels, wrappers, assignment)
    if len(depths) != 1:
        return Level(top, [], path)
    (depth,) = depths.values()
    return Level(levels[depth], path[:depth], [])


def owners_in(nodes: Nodes, assignment: Assignment) -> list[str]:
    """List the folders and zips that hold the same part, as those of several students would."""
    if _has_own_code(nodes, assignment):
        return []
    boxes = [name for name in nodes if _is_box(name, nodes[name]) and not BACKUP.search(name)]
    parts = {name: _parts_in(nodes[name], assignment) for name in boxes}
    if any(parts.values()):
        counts = Counter(part for each in parts.values() for part in each)
        shared = [name for name in boxes if any(counts[part] > 1 for part in parts[name])]
    else:  # The work may be in notebooks or, for a sole part, in files of other names.
        shared = [name for name in boxes if _holds_work(nodes[name], assignment)]
    return list(_named(nodes, shared, assignment))


def candidates(nodes: Nodes, assignment: Assignment) -> list[str]:
    """List the names that could each be a whole submission."""
    return [
        name
        for name, node in nodes.items()
        if _is_box(name, node) or is_lone_file(name, node, assignment)
    ]


def is_lone_file(name: str, node: Node, assignment: Assignment) -> bool:
    """Tell whether this is a file that could be handed in by itself, under any name."""
    return isinstance(node, File) and (may_be_sole_part(name, assignment) or holds_cells(node))


def holds_cells(file: File) -> bool:
    return is_notebook(file.name) or is_export(file)


def stem_of(name: str, node: Node) -> str:
    return Path(name).stem if isinstance(node, File) else name


def _is_box(name: str, node: Node) -> bool:
    """Tell whether this is a folder or a zip."""
    return not isinstance(node, File) or is_zip(name)


def _has_own_code(nodes: Nodes, assignment: Assignment) -> bool:
    """Tell whether a part's file lies here, and not under a name that a site gave it."""
    return any(module_of(name, assignment.parts) and without_prefix(name) == name for name in nodes)


def may_be_student(stem: str, assignment: Assignment) -> bool:
    return not NOBODY.fullmatch(stem) and not module_of(f"{stem}.py", assignment.parts)


def _named(nodes: Nodes, among: list[str], assignment: Assignment) -> dict[str, str]:
    """Return those that could bear a student's name, by that name."""
    by_stem = {stem_of(name, nodes[name]): name for name in among}
    return {stem: name for stem, name in by_stem.items() if may_be_student(stem, assignment)}


def _owners_on(
    path: list[str], levels: list[Nodes], wrappers: Collection[str], assignment: Assignment
) -> dict[str, int]:
    """Return the depth of each name on the way to a submission that could be its student's."""
    depths: dict[str, int] = {}
    for depth, name in enumerate(path):
        stem = stem_of(name, levels[depth][name])
        if name not in wrappers and may_be_student(stem, assignment):
            depths.setdefault(stem, depth)
            if is_zip(name):  # The folders within are the student's own.
                break
    return depths


def _parts_in(node: Node, assignment: Assignment) -> set[str]:
    """Return the parts that it has a file for. A zip may hold any."""
    names = [file.name for file in files_in([node], assignment.parts)]
    if any(map(is_zip, names)):
        return set(assignment.parts)
    return {part for name in names if (part := module_of(name, assignment.parts))}


def _holds_work(node: Node, assignment: Assignment) -> bool:
    if _parts_in(node, assignment):
        return True
    files = files_in([node], assignment.parts)
    return any(is_lone_file(file.name, file, assignment) for file in files)


def _inside(node: Node, stack: ExitStack) -> Nodes:
    is_nested_zip = isinstance(node, File) and not node.disk
    return {} if is_nested_zip else children(node, stack)
