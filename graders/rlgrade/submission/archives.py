"""Lists the files of a folder or a zip, within limits and without unpacking anything to disk."""

import io
import os
import posixpath
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from rlgrade.common.errors import CommandError

MB = 1_000_000
# These two leave room for a zipped virtual environment with CPU-only torch.
MAX_ZIP_BYTES = 500 * MB
MAX_FILES = 100_000
MAX_UNPACKED_BYTES = 200 * MB  # Of one zip, litter aside.
MAX_INDEX_BYTES = 20 * MB  # A zip's table of contents: 200 bytes for each of MAX_FILES.
MAX_DEPTH = 50

LITTER = {"__macosx", "__pycache__", "site-packages", "dist-packages", "node_modules", "thumbs.db"}
TOO_MANY = f"it holds more than {MAX_FILES:,} files"


class Refused(Exception):
    """The student's files cannot be read. The message says why, in their words."""


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in a zip. It is read only on demand."""

    path: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]
    disk: Path | None = None
    is_link: bool = False  # Only in a zip, where the content is then the link's target.
    zipped_by_student: bool = False
    modified: tuple[float, ...] = ()  # On disk the seconds, and in a zip the year, month and so on.

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def folder(self) -> tuple[str, ...]:
        return self.path[:-1]

    def __str__(self) -> str:
        """The path, fit for one line of a message."""
        text = "".join(char if char.isprintable() else "?" for char in "/".join(self.path))
        return text if len(text) <= 120 else f"…{text[-119:]}"

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            raise Refused(f"{self} is larger than the limit of {limit / MB:g} MB.")
        try:
            with self.open() as stream:
                return stream.read(self.size + 1)  # A zip may lie about the size.
        except Refused:
            raise
        except Exception as error:  # Damage shows as any of a dozen errors of zipfile and zlib.
            if self.zipped_by_student:
                raise Refused(f"{self} is damaged. Make the zip again.") from None
            raise CommandError(f"Cannot read {self}: {error}") from None


def is_litter(name: str) -> bool:
    """Tell whether a file or folder of this name is never a student's work."""
    return name.startswith(".") or name.lower() in LITTER


def is_installed(folder: str, names: Collection[str], parts: Collection[str]) -> bool:
    """Tell whether a folder that holds `names` is a Python environment or the checker itself."""
    if any(f"{part}.py" in names for part in parts):
        return False
    checker = folder == "rlgrade" and "__init__.py" in names
    return checker or "pyvenv.cfg" in names or "conda-meta" in names


def disk_file(path: Path) -> File:
    facts = path.stat()
    modified = (facts.st_mtime,)
    return File((path.name,), facts.st_size, lambda: path.open("rb"), path, modified=modified)


def list_folder(root: Path, parts: Collection[str]) -> list[File]:
    """List a folder's files, litter aside. Links to folders are not followed."""
    files, folders, count = [], [root], 0
    while folders:
        folder = folders.pop()
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing if not is_litter(entry.name)}
        inside = folder.relative_to(root).parts
        if len(inside) > MAX_DEPTH or (inside and is_installed(folder.name, entries, parts)):
            continue
        if (count := count + len(entries)) > MAX_FILES:
            raise Refused(f"The folder was refused: {TOO_MANY}. Hand in only your own files.")
        for name, entry in entries.items():
            path = folder / name
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif entry.is_symlink() and leads_outside(path, root):
                files.append(_unreadable((*inside, name), "is a link to outside the submission"))
            elif path.is_file():  # A pipe or a device could block for ever.
                files.append(replace(disk_file(path), path=(*inside, name)))
    return files


def leads_outside(link: Path, root: Path) -> bool:
    return not Path(os.path.realpath(link)).is_relative_to(os.path.realpath(root))


def zip_members(archive: Any) -> Iterator[File]:
    """List a zipfile.ZipFile as it is, with no limits."""
    for info in archive.infolist():
        # Some Windows programs write backslashes.
        path = re.split(r"[/\\]+", info.filename)
        if path[-1] not in ("", "."):
            yield File(
                tuple(name for name in path if name != "."),
                info.file_size,
                partial(archive.open, info),
                is_link=stat.S_ISLNK(info.external_attr >> 16),
                modified=info.date_time,
            )


def list_zip(file: File, stack: ExitStack, parts: Collection[str]) -> list[File]:
    """List a student's zip like a folder of its name. It stays open until `stack` closes."""
    import zipfile

    if file.size > MAX_ZIP_BYTES:
        raise Refused(
            f"{file} is larger than the limit of {MAX_ZIP_BYTES // MB} MB. Zip only your own files."
        )
    stream = stack.enter_context(file.open()) if file.disk else io.BytesIO(file.read(MAX_ZIP_BYTES))
    guard: Any = _IndexGuard(stream)
    try:
        archive = zipfile.ZipFile(guard)
        guard.read = stream.read
        members = archive.infolist()
        if len(members) > MAX_FILES:
            raise Refused(TOO_MANY)
        if any(info.flag_bits & 1 for info in members):
            raise Refused("it is encrypted with a password")
        # Of the other methods, zipfile unpacks some without bound and the rest not at all.
        if {info.compress_type for info in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise Refused("it is compressed by another method than the usual Deflate")
        files = vet([replace(each, zipped_by_student=True) for each in zip_members(archive)], parts)
    except Refused as error:
        raise Refused(f"{file} was refused: {error}. Make a plain zip of your files.") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError):
        raise Refused(f"{file} is damaged, or is not really a zip. Make the zip again.") from None
    return [replace(each, path=file.path + each.path) for each in files]


def vet(members: list[File], parts: Collection[str]) -> list[File]:
    """Drop the litter among zip members, and refuse them if the rest is unsafe."""
    contents: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for file in members:
        if ".." in file.path or re.fullmatch(r"([A-Za-z]:)?", file.path[0]):
            raise Refused(f"the path {file} leads outside it")
        for depth in range(1, min(len(file.path), MAX_DEPTH)):
            contents[file.path[:depth]].add(file.path[depth])
    installed = {
        folder for folder, names in contents.items() if is_installed(folder[-1], names, parts)
    }
    files = [
        file
        for file in members
        if len(file.folder) <= MAX_DEPTH
        and not any(map(is_litter, file.path))
        and not any(file.path[:depth] in installed for depth in range(1, len(file.path)))
    ]
    if sum(file.size for file in files) > MAX_UNPACKED_BYTES:
        raise Refused(f"it unpacks to more than {MAX_UNPACKED_BYTES // MB} MB")
    plain = {"/".join(file.path): file for file in files if not file.is_link}
    return [_follow(file, plain) if file.is_link else file for file in files]


def _follow(link: File, plain: dict[str, File]) -> File:
    target = link.read(MB).decode(errors="replace").replace("\\", "/")
    target = posixpath.normpath(posixpath.join(*link.folder, target))
    if re.match(r"/|\.\.(/|$)|[A-Za-z]:", target):
        raise Refused(f"the link {link} leads outside it")
    if target in plain:
        return replace(plain[target], path=link.path)
    return _unreadable(link.path, "is a link to a file that is not there")


def _unreadable(path: tuple[str, ...], why: str) -> File:
    def refuse() -> IO[bytes]:
        raise Refused(f"{file} {why}. Hand in the file itself.")

    file = File(path, 0, refuse)
    return file


class _IndexGuard:
    """A stream that stops zipfile from loading a table of millions of entries."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def read(self, size: int = -1) -> bytes:
        if size > MAX_INDEX_BYTES:
            raise Refused(TOO_MANY)
        return self.stream.read(size)
