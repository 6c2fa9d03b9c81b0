"""Keeping keys outside the assignment's folder, and having one made when it is missing."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
import platformdirs

from rlgrade.common.errors import AuthorError
from rlgrade.common.interpreter import start_python
from rlgrade.common.locations import PACKAGE
from rlgrade.common.text import listing
from rlgrade.key.key import Section, file_name
from rlgrade.spec.check import part_of
from rlgrade.spec.manifest import OUTLINE_FILE, Manifest

CACHE = platformdirs.user_cache_path("rlgrade")
KEPT_DAYS = 30
MAX_MESSAGE = 5000
# What a key's contents depend on, in the engine and in an assignment.
ENGINE_FOLDERS = ("spec", "key", "probe", "judge", "author", "rl")
ASSIGNMENT_FOLDERS = ("checks", "probes", "mistakes")


def files_in(folder: Path) -> list[Path]:
    """List a folder's files and those of its folders, but for caches and hidden ones."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        found += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(found)


def digest(paths: Iterable[Path]) -> str:
    """Hash the names and the contents of these files."""
    contents = (piece for path in paths for piece in (os.fsencode(path.name), path.read_bytes()))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


def key_digest(manifest: Manifest) -> str:
    """Digest all that a key depends on, but for the secret seed. It does not depend on points."""
    folders = [PACKAGE / name for name in ENGINE_FOLDERS]
    folders += [manifest.reference, *(manifest.folder / name for name in ASSIGNMENT_FOLDERS)]
    own = sorted(manifest.folder.glob("[!.]*.py"))
    files = digest([*own, *(path for folder in folders for path in files_in(folder))])
    base = manifest.shared_base and manifest.shared_base.name
    facts = (files, manifest.requires, manifest.given, manifest.tolerance, manifest.needs, base)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def engine_digest() -> str:
    return digest(sorted(PACKAGE.rglob("*.py")))


def assignment_digest(manifest: Manifest) -> str:
    """Digest all of the engine and of an assignment that a verdict depends on, but for the seed."""
    mender = [manifest.shared_base.mender] if manifest.shared_base else []
    others = [path for path in mender if path.is_file()] + files_in(manifest.key_folder)
    return f"{engine_digest()} {key_digest(manifest)} {digest(others)}"


def locate_outline(manifest: Manifest) -> Path:
    path = CACHE / key_digest(manifest) / OUTLINE_FILE
    if not path.exists():
        _prune()
        _make(manifest, outline=str(path))
    return path


def locator(manifest: Manifest, seed: str) -> Callable[[str, Section], Path]:
    """Return a function that finds a file of the key, and makes it if it is not cached.

    It takes a part or, for hints, also one name: a single failure should not wait for all hints.
    """
    folder = CACHE / key_digest(manifest)
    owner = hashlib.sha256(f"folder {seed}".encode()).hexdigest()[:16]
    locks: dict[object, threading.Lock] = defaultdict(threading.Lock)

    def path(scope: str, section: Section) -> Path:
        whole = folder / (owner if section == "hidden" else "") / file_name(part_of(scope), section)
        return whole if section != "hints" or whole.exists() else folder / file_name(scope, section)

    def locate(scope: str, section: Section) -> Path:
        needs = manifest.needs[part_of(scope)]
        with locks[needs or scope]:
            if not path(scope, section).exists():
                # Starting Python and a large library is most of the cost, so make what comes next
                # as well: the other sections, and the other parts that need that library.
                alike = [part for part in manifest.parts if needs and manifest.needs[part] == needs]
                scopes = alike if scope in alike else [scope]
                sections: set[Section] = {section, "visible", "hidden" if seed else "visible"}
                what = "hints" if section == "hints" else "key"
                click.echo(f"Making the {what} for {listing(scopes)}, once…", err=True)
                paths = {each: {s: str(path(each, s)) for s in sections} for each in scopes}
                _make(manifest, seed=seed, sections=paths)
        return path(scope, section)

    return locate


def _make(manifest: Manifest, **request: Any) -> None:
    """Run the assignment's checks/ in a process of its own, so that this one never imports them."""
    maker = start_python("rlgrade.author.main", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    _, errors = maker.communicate(json.dumps({"folder": str(manifest.folder), **request}).encode())
    if maker.returncode:
        message = errors.decode(errors="replace").strip()[:MAX_MESSAGE]
        raise AuthorError(message or f"Making the key ended with exit code {maker.returncode}.")


def _prune() -> None:
    """Make room for a new key by removing those of long ago."""
    CACHE.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in CACHE.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_DAYS * 86400:
                shutil.rmtree(folder)
