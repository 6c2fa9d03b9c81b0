"""Seeing that a handout imports nothing that only its author has."""

import ast
import importlib.util
import sys
from collections.abc import Iterator

from packaging.requirements import Requirement

from rlgrade.author.shipping import ships
from rlgrade.build.files import Files
from rlgrade.build.requirements import FOR_CHECKING
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.manifest import FILE_NAME
from rlgrade.spec.mount import IMPORT_NAME
from rlgrade.submission.imports import import_statements, module_at


def modules_imported(path: str, content: bytes) -> set[str]:
    """Name in full all that a file imports. `from a import b` gives both "a" and "a.b"."""
    package, found = path.rpartition("/")[0].replace("/", "."), set()
    for statement in import_statements(content) if path.endswith(".py") else []:
        names = [alias.name for alias in statement.names]
        if isinstance(statement, ast.Import):
            found.update(names)
        elif package or not statement.level:
            written = "." * statement.level + (statement.module or "")
            module = importlib.util.resolve_name(written, package)
            found.update([module, *(f"{module}.{name}" for name in names)])
    return found


def missing_from_stubs(assignment: Assignment, handout: Files) -> Iterator[str]:
    """Find the files of reference/ that the students' own files import, but that they lack."""
    lacking = {module_at(name) for name in assignment.reference_files if name not in handout}
    for name in assignment.reference_files.keys() & handout.keys():
        for module in sorted(modules_imported(name, handout[name]) & lacking):
            yield (
                f"{name} imports {module}, which students do not get. Add {module}.py to `given` in"
                f" {FILE_NAME}, or move the import into the solution."
            )


def missing_from_code(assignment: Assignment, shipped: Files) -> Iterator[str]:
    """Find what the probes and the experiments import, but a student's machine lacks."""
    installed = {
        *sys.stdlib_module_names,
        *assignment.outline.libraries,
        *assignment.manifest.given_modules,
        *assignment.parts,
        *(Requirement(line).name.replace("-", "_") for line in FOR_CHECKING),
        "rlgrade",
    }
    for name, content in shipped.items():
        modules = modules_imported(f"{IMPORT_NAME}/{name}", content)
        for top in sorted({module.partition(".")[0] for module in modules} - installed):
            yield f"{name} imports {top}. Add its package to `requires` in {FILE_NAME}."
        # `from rlgrade import NAME` names no module. A trial of the handout covers that.
        withheld = [each for each in modules if each.count(".") > 1 and _is_withheld(each)]
        if withheld:
            yield f"{name} is handed out, but imports {min(withheld)}, which is not."


def _is_withheld(module: str) -> bool:
    return module.startswith("rlgrade.") and not ships(module)
