"""Reading a TOML file that a person typed, and saying what is wrong in it."""

import contextlib
import math
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import tomli

from rlgrade.common.errors import CommandError
from rlgrade.common.text import suggestion


def read_toml(path: Path) -> dict[str, Any]:
    return tomli.loads(path.read_text(encoding="utf-8-sig"))


@contextlib.contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    """Turn an error in reading or checking a file into a message that names it."""
    try:
        yield
    except UnicodeError:
        raise CommandError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomli.TOMLDecodeError as error:
        raise CommandError(f"{path} is not valid TOML: {error}") from None
    except (OSError, ValueError) as error:
        raise CommandError(f"{path}: {error}") from None


def require_known(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    for word in given:
        if word not in known:
            raise ValueError(f"unknown {kind} {word!r}. {suggestion(word, known)}")


def require_number(key: str, value: Any, low: float, high: float) -> None:
    if type(value) not in (int, float) or not low <= value <= high:
        raise ValueError(f"{key} must be a number from {low} to {high}, not {value!r}.")


def require_points(key: str, value: Any) -> None:
    require_number(key, value, 0, 1000)
    if not math.isclose(value, round(value, 2)):
        raise ValueError(f"{key} may have two decimals at most, not {value}.")


def require_text(key: str, value: Any) -> None:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError(f"{key} must be text in quotes.")


def require_texts(key: str, value: Any) -> None:
    if not (isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)):
        raise ValueError(f'{key} must be a list of texts, such as ["a", "b"], not {value!r}.')
