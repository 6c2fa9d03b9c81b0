"""One view of an export's folders, whether they lie on disk or in a zip."""

import zipfile
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rlgrade.classroom.entries import Stamp
from rlgrade.common.errors import CommandError
from rlgrade.common.outputs import digest
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import (
    MB,
    File,
    Refused,
    disk_file,
    is_litter,
    list_folder,
    vet,
    zip_members,
)
from rlgrade.submission.reading import Submission, assemble, refusal

# A folder on disk, a folder in a zip (its files, by their paths within it), or a file.
Node = Path | list[File] | File
Nodes = dict[str, Node]  # By name.
MAX_DIGESTED_BYTES = 10 * MB  # Beyond this, picking out the work is quicker than a digest of all.


def children(node: Node, stack: ExitStack) -> Nodes:
    """List what a folder or a zip on disk holds, by name. A zip stays open with `stack`."""
    if isinstance(node, Path):
        paths = [path for path in sorted(node.iterdir()) if not is_litter(path.name)]
        # A dangling link is listed as a folder, so that it gets a row that says it is unreadable.
        return {path.name: disk_file(path) if path.is_file() else path for path in paths}
    if isinstance(node, File):
        try:
            node = list(zip_members(stack.enter_context(zipfile.ZipFile(str(node.disk)))))
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise CommandError(f"{node} is not a zip, or is damaged. Download it again.") from None
    files: Nodes = {}
    folders = defaultdict(list)
    for file in node:
        if file.folder:
            folders[file.path[0]].append(replace(file, path=file.path[1:]))
        else:
            files[file.name] = file
    return {name: each for name, each in sorted((files | folders).items()) if not is_litter(name)}


def renamed(node: Node, name: str | None) -> Node:
    """Give a file the name under which it is to be read. A folder keeps its own."""
    return replace(node, path=(name,)) if name and isinstance(node, File) else node


def files_in(nodes: list[Node], parts: list[str]) -> list[File]:
    files: list[File] = []
    for node in nodes:
        if isinstance(node, Path):
            with suppress(Refused, OSError):  # Reading the submission will say why.
                files += list_folder(node, parts)
        else:
            files += [node] if isinstance(node, File) else node
    return files


def date_of(nodes: list[Node], parts: list[str]) -> Stamp:
    """Return the date of a submission's newest file."""
    if not (files := files_in(nodes, parts)):
        return Stamp()
    newest = max(files, key=lambda file: file.modified)
    return Stamp("disk" if newest.disk else "zip", list(newest.modified))


@dataclass(frozen=True, eq=False)
class Reader:
    """Reads one submission from its folders and files, when it is called."""

    nodes: list[Node]
    assignment: Assignment

    def __call__(self) -> Submission:
        try:
            return assemble(self._files(), self.assignment)
        except Refused as error:
            return refusal(str(error), self.assignment)
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename}: {error.strerror}") from None

    def digest(self) -> str:
        """Digest all that was sent. Return nothing if that is large, or cannot all be read."""
        with suppress(Refused, OSError, CommandError):
            files = sorted(self._files(), key=lambda file: file.path)
            if sum(file.size for file in files) <= MAX_DIGESTED_BYTES:
                contents = [(file.path, digest(file.read(MAX_DIGESTED_BYTES))) for file in files]
                return digest(ascii(contents).encode())
        return ""

    def _files(self) -> list[File]:
        files = []
        for node in self.nodes:
            if isinstance(node, Path):
                files += list_folder(node, self.assignment.parts)
            elif isinstance(node, File):
                files.append(node)
            else:
                try:
                    files += vet(node, self.assignment.parts)
                except Refused as error:
                    raise Refused(f"The submission was refused: {error}.") from None
        return files
