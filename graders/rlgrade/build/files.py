"""Files held in memory, and the templates that some of them are written from."""

from pathlib import Path
from typing import Any

import jinja2

from rlgrade.key.cache import files_in

Files = dict[str, bytes]  # By their paths, written with "/".

TEMPLATES = Path(__file__).with_name("templates")
_JINJA = jinja2.Environment(
    undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True
)


def rendered(template: str, **values: Any) -> str:
    """Fill in a file of templates/. Its lines end in \\n, even in a clone on Windows."""
    return _JINJA.from_string((TEMPLATES / template).read_text("utf-8")).render(values)


def read_tree(folder: Path) -> Files:
    """Read all that is in a folder, but for caches and hidden files. It need not exist."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_in(folder)}


def write_tree(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def encoded(texts: dict[str, str]) -> Files:
    return {name: text.encode() for name, text in texts.items()}
