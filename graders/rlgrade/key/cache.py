"""Where keys and the secret seed are kept, outside the project."""

import contextlib
import functools
import hashlib
import json
import os
import shutil
import string
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import platformdirs

from rlgrade.spec.check import part_of
from rlgrade.common.errors import CommandError
from rlgrade.key.key import Section, file_name
from rlgrade.common.locations import PACKAGE, REFERENCE, TORCH_PARTS
from rlgrade.common.outputs import replacing
from rlgrade.probe.launch import python
from rlgrade.spec.settings import MIN_SEED_LENGTH
from rlgrade.common.text import listing

CACHE = platformdirs.user_cache_path("rlgrade")
SEED_FILE = platformdirs.user_data_path("rlgrade") / "seed"
KEPT_DAYS = 30


def secret_seed(configured: str) -> str:
    """Return the course's own seed, or else this user's, which is drawn once."""
    if configured:
        return configured
    if not _stored_seed():  # A crash or a full disk may have left the file empty.
        _draw_seed()
    seed = _stored_seed()
    if len(seed) < MIN_SEED_LENGTH:
        raise CommandError(
            f"The secret seed in {SEED_FILE} has fewer than {MIN_SEED_LENGTH} characters, and could"
            " be guessed. Put a longer one there, or delete the file to have one drawn."
        )
    return seed


def _stored_seed() -> str:
    try:
        return SEED_FILE.read_text("utf-8-sig").strip(string.whitespace + "\0")
    except FileNotFoundError:
        return ""
    except UnicodeError:
        raise CommandError(f"The secret seed in {SEED_FILE} is not UTF-8 text.") from None


def _draw_seed() -> None:
    from filelock import FileLock

    SEED_FILE.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(SEED_FILE.with_suffix(".lock")):
        if not _stored_seed():  # Or else another command was first.
            with replacing(SEED_FILE, mode=0o600) as file:
                file.write(os.urandom(16).hex().encode())


def digest(paths: Iterable[Path]) -> str:
    """Hash the contents of these files."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


@functools.cache
def key_digest() -> str:
    """Hash all that the key's contents depend on."""
    shared = ["check", "key", "judges", "frequencies", "run/calls", "run/plain"]
    shared += ["staff/keygen", "staff/catalogue", "staff/as_if"]
    code = [*(PACKAGE / f"{name}.py" for name in shared), *PACKAGE.glob("checks/*.py")]
    return digest([*code, *REFERENCE.glob("*.py"), *REFERENCE.glob("mistakes/*.toml")])


def locator(seed: str) -> Callable[[str, Section], Path]:
    """Return a function that finds a file of the key, and makes it if it is not cached.

    It takes a part or, for hints, also one name: a single failure should not wait for all hints.
    """
    folder = CACHE / key_digest()
    owner = hashlib.sha256(f"folder {seed}".encode()).hexdigest()[:16]
    one_torch = threading.Lock()

    def path(scope: str, section: Section) -> Path:
        whole = folder / (owner if section == "hidden" else "") / file_name(part_of(scope), section)
        return whole if section != "hints" or whole.exists() else folder / file_name(scope, section)

    def locate(scope: str, section: Section) -> Path:
        with one_torch if part_of(scope) in TORCH_PARTS else contextlib.nullcontext():
            if not path(scope, section).exists():
                # Starting Python and torch is most of the cost, so make what comes next as well.
                scopes = TORCH_PARTS if scope in TORCH_PARTS else (scope,)
                sections: set[Section] = {section, "visible", "hidden" if seed else "visible"}
                what = "hints" if section == "hints" else "key"
                click.echo(f"Making the {what} for {listing(scopes)}, once…", err=True)
                _prune(folder)
                _make(seed, {each: {s: str(path(each, s)) for s in sections} for each in scopes})
        return path(scope, section)

    return locate


def _make(seed: str, paths: dict[str, dict[Section, str]]) -> None:
    maker = python("rlgrade.author.cases", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    _, errors = maker.communicate(json.dumps([seed, paths]).encode())
    if maker.returncode:
        reason = errors.decode(errors="replace")[-3000:]
        raise CommandError(f"The key for {listing(list(paths))} could not be made.\n{reason}")


def _prune(current: Path) -> None:
    """Make room for a new key by removing those of long ago."""
    CACHE.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in CACHE.iterdir():
        with contextlib.suppress(OSError):
            if folder != current and time.time() - folder.stat().st_mtime > KEPT_DAYS * 86400:
                shutil.rmtree(folder)
