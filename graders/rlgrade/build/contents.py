"""What handout.zip and autograder.zip hold."""

import dataclasses
import importlib.metadata
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import tomli
import tomli_w

from rlgrade.key.key import Key, Section, file_name
from rlgrade.common.locations import PACKAGE, PARTS, REFERENCE, ROOT
from rlgrade.result.selection import given_files
from rlgrade.spec.settings import Settings
from rlgrade.build.template import template_files
from rlgrade.build.versions import constraints
from rlgrade.common.text import listing

Files = dict[str, bytes]  # By their paths in a zip.

SECTIONS: tuple[Section, ...] = ("hints", "visible", "hidden")  # Making hints makes them all.
STAFF_ONLY = (
    "filelock jinja2 packaging platformdirs pyseccomp pytest-timeout pyyaml tomli-w".split()
)
DATA_FOLDERS = ("reference", "student_template")  # An installed package has these inside it.
SCRIPTS = Path(__file__).with_name("templates")
PART_HEADING = re.compile(rf"## .*\b({'|'.join(PARTS)})\.py\b")


def handout_files(settings: Settings, key: Key) -> Files:
    """Gather the assigned stubs, the given files, and the checker with the visible key."""
    template = template_files()
    template["README.md"] = course_readme(template["README.md"], settings)
    unassigned = {f"{part}.py" for part in PARTS if part not in settings.points}
    files = {name: text.encode() for name, text in template.items() if name not in unassigned}
    given = {"core.py": files["core.py"], **given_files(settings)}
    return {
        **files,
        **given,
        "requirements.txt": _requirements(without=STAFF_ONLY),
        **_under("rlgrade", _tree(PACKAGE, without=["staff", *DATA_FOLDERS])),
        **_under("rlgrade/reference", given),
        **_under("rlgrade/bundle", _bundle(settings, key, ["visible", "hints"])),
    }


def autograder_files(settings: Settings, key: Key) -> Files:
    """Gather Gradescope's two scripts, and the whole grader with the whole key."""
    scripts = ("setup.sh", "run_autograder")
    template = {name: text.encode() for name, text in template_files().items()}
    return {
        # Reading them as text undoes the line ends of a Windows clone, which bash cannot run.
        **{name: (SCRIPTS / name).read_text("utf-8").encode() for name in scripts},
        "requirements.txt": _requirements(),
        "constraints.txt": constraints(_requirements().decode().splitlines()).encode(),
        **_under("rlgrade", _tree(PACKAGE, without=DATA_FOLDERS)),
        **_under("rlgrade/reference", _tree(REFERENCE)),
        **_under("rlgrade/student_template", template),
        **_under("rlgrade/bundle", _bundle(settings, key, SECTIONS)),
    }


def course_readme(text: str, settings: Settings) -> str:
    """Keep only the assigned parts' sections, with the course's points."""
    sections = []
    for section in re.split(r"(?m)^(?=## )", text):
        heading = PART_HEADING.match(section)
        if not heading:
            sections.append(section)
        elif (points := settings.points.get(heading[1])) is not None:
            worth = f"({points:g} point{'' if points == 1 else 's'})"
            sections.append(re.sub(r"\([\d.]+ points?\)", worth, section, count=1))
    if given := [f"`{name}`" for name in given_files(settings)]:
        sections.append(
            f"\n## Given files\n\nYou get {listing(given)} complete, to import from. "
            "The grader uses its own copy of a given file.\n"
        )
    return "".join(sections)


def _bundle(settings: Settings, key: Key, sections: Iterable[Section]) -> Files:
    """Pack the settings, but for the seed, and these sections of the key."""
    table = {"parts": list(settings.points), **dataclasses.asdict(settings)}
    del table["seed"]
    return {"course.toml": tomli_w.dumps(table).encode()} | {
        file_name(part, section): key.locate(part, section).read_bytes()
        for section in sections
        for part in settings.points
    }


def _requirements(without: Collection[str] = ()) -> bytes:
    project = ROOT / "pyproject.toml"
    if project.exists():  # A clone's installed metadata goes stale when it is pulled.
        lines = tomli.loads(project.read_text("utf-8"))["project"]["dependencies"]
    else:
        lines = importlib.metadata.requires("rlgrade")
    return "".join(
        f"{line}\n"
        for line in lines
        if "extra ==" not in line and re.split(r"[^\w.-]", line)[0].lower() not in without
    ).encode()


def _tree(folder: Path, without: Collection[str] = ()) -> Files:
    """Read a folder, but for caches, hidden files and the named subfolders."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if path.parts[0] not in without
        and not any(part == "__pycache__" or part.startswith(".") for part in path.parts)
    }


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}
