"""The secret from which hidden cases are drawn."""

import os
import string

import platformdirs

from rlgrade.common.errors import CommandError
from rlgrade.common.outputs import replacing
from rlgrade.spec.settings import MIN_SEED_LENGTH

SEED_FILE = platformdirs.user_data_path("rlgrade") / "seed"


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
