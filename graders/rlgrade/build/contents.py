"""What handout.zip and autograder.zip hold.

Each has a copy of the engine in rlgrade/, and the assignment in rlgrade/bundle/. That is an
assignment's folder like any other, with the course's settings and a ready key added.
"""

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import tomli_w

from rlgrade.author.outline import KIT
from rlgrade.author.packing import PROTOCOL
from rlgrade.author.shipping import ships
from rlgrade.build.files import Files, encoded, read_tree, rendered, under
from rlgrade.build.hintless import hintless_case, hintless_code, hintless_outline
from rlgrade.build.imports import modules_imported
from rlgrade.build.requirements import (
    FOR_CHECKING,
    FOR_GRADING,
    constraints,
    needs_torch,
    requirements,
)
from rlgrade.common.locations import BUNDLE, PACKAGE
from rlgrade.key.cache import locate_outline
from rlgrade.key.key import Key, Section, file_name, read_key_file
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.manifest import FILE_NAME, OUTLINE_FILE, Manifest
from rlgrade.spec.mount import IMPORT_NAME
from rlgrade.spec.settings import Settings
from rlgrade.submission.imports import module_at

IN_BUNDLE = f"{PACKAGE.name}/{BUNDLE.name}"
KIT_FOLDER = KIT.rpartition(".")[2]
CODE_FOLDERS = ("checks", "probes", "mistakes", "experiments")


def checker_files(assignment: Assignment, settings: Settings, key: Key) -> Files:
    """Gather all of a handout but the students' own files: the checker and the visible key."""
    manifest, is_hintless = assignment.manifest, settings.hints == "none"
    given = assignment.given_files | given_parts(assignment, settings)
    own_code = _shipped(IMPORT_NAME, _own_code(manifest))
    engine = {name: code for name, code in _engine(assignment).items() if name.endswith(".py")}
    engine = _shipped(PACKAGE.name, engine)
    if is_hintless:
        kit = {name: engine[name] for name in engine if name.startswith(f"{KIT_FOLDER}/")}
        own_code, engine = _hintless(own_code, assignment), engine | _hintless(kit, assignment)
    sections: list[Section] = ["visible"] if is_hintless else ["visible", "hints"]
    bundle = {
        **own_code,
        **under("reference", given),
        **_settled(assignment, settings, key, sections, settings.skip, is_hintless),
    }
    return {
        "requirements.txt": requirements(FOR_CHECKING, manifest).encode(),
        **under(PACKAGE.name, engine),
        **under(IN_BUNDLE, bundle),
    }


def autograder_files(assignment: Assignment, settings: Settings, key: Key) -> Files:
    """Gather Gradescope's two scripts, and the whole grader with the whole key.

    That includes the skipped names' cases, which tell whether to lend the reference's version.
    """
    manifest = assignment.manifest
    required = requirements(FOR_GRADING, manifest)
    scripts = {
        "setup.sh": rendered("setup.sh", needs_torch=needs_torch(manifest)),
        "run_autograder": rendered("run_autograder"),
        "requirements.txt": required,
        "constraints.txt": constraints(required.splitlines()),
    }
    bundle = {
        **_own_code(manifest),
        **under("reference", assignment.given_files | assignment.reference_files),
        **_settled(assignment, settings, key, get_args(Section), left_out=[]),
    }
    if base := manifest.shared_base:
        bundle[base.mender.name] = base.mender.read_bytes()
    return encoded(scripts) | under(PACKAGE.name, _engine(assignment)) | under(IN_BUNDLE, bundle)


def _engine(assignment: Assignment) -> Files:
    """Read the package, without any assignment in it, and without the kit unless that is used."""
    used = set(assignment.outline.probe_modules)
    for name, content in _own_code(assignment.manifest).items():
        used |= modules_imported(f"{IMPORT_NAME}/{name}", content)
    left_out = {"bundled", BUNDLE.name}
    if not any(f"{module}.".startswith(f"{KIT}.") for module in used):
        left_out.add(KIT_FOLDER)
    files = read_tree(PACKAGE)
    return {name: files[name] for name in files if name.partition("/")[0] not in left_out}


def _own_code(manifest: Manifest) -> Files:
    """Read the assignment's code, but for the solutions."""
    files = {path.name: path.read_bytes() for path in manifest.folder.glob("[!._]*.py")}
    for folder in CODE_FOLDERS:
        files |= under(folder, read_tree(manifest.folder / folder))
    return files


def _shipped(package: str, files: Files) -> Files:
    """Keep those of a package's files that students get."""
    return {name: files[name] for name in files if ships(module_at(f"{package}/{name}"))}


def _hintless(files: Files, assignment: Assignment) -> Files:
    return {
        name: hintless_code(content, assignment.outline) if name.endswith(".py") else content
        for name, content in files.items()
    }


def _settled(
    assignment: Assignment,
    settings: Settings,
    key: Key,
    sections: Iterable[Section],
    left_out: list[str],
    is_hintless: bool = False,
) -> Files:
    """Pack the manifest, the settings without the seed, and these sections of the key."""
    entries = {*left_out, *(check.id for name in left_out for check in assignment.checks_of(name))}
    key_files = {
        file_name(part, section): _key_file(key.locate(part, section), entries, is_hintless)
        for section in sections
        for part in settings.points
    }
    outline = hintless_outline(assignment.outline) if is_hintless else assignment.outline
    key_files[OUTLINE_FILE] = (
        pickle.dumps(outline, PROTOCOL)
        if settings.skip or is_hintless
        else locate_outline(assignment.manifest).read_bytes()
    )
    return {
        FILE_NAME: tomli_w.dumps(_portable(assignment.manifest)).encode(),
        "course.toml": tomli_w.dumps(settings.as_table).encode(),
        **under(assignment.manifest.key_folder.name, key_files),
    }


def _key_file(path: Path, without: set[str], is_hintless: bool) -> bytes:
    """Read a file of the key. It has cases under their checks' ids, or hints under their names."""
    contents = read_key_file(path)
    if without.isdisjoint(contents) and not is_hintless:
        return path.read_bytes()
    kept = {each: contents[each] for each in contents if each not in without}
    if is_hintless:
        kept = {check: list(map(hintless_case, cases)) for check, cases in kept.items()}
    return pickle.dumps(kept, PROTOCOL)


def _portable(manifest: Manifest) -> dict[str, Any]:
    """Write a manifest again, with no path that leads out of its folder."""
    table: dict[str, Any] = {
        "title": manifest.title,
        "requires": manifest.requires,
        "given": manifest.given,
        "tolerance": manifest.tolerance,
        "parts": {
            part: {"points": points, "needs": manifest.needs[part]}
            for part, points in manifest.points.items()
        },
    }
    if base := manifest.shared_base:
        table["shared_base"] = {"name": base.name, "mender": base.mender.name}
    return table
