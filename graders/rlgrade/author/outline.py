"""Reading an assignment's code into the Outline that every command works from."""

import importlib
import importlib.metadata
import sys
from dataclasses import replace

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from rlgrade.author import slips
from rlgrade.author.catalogue import load_mistakes
from rlgrade.author.recipes import load_recipes, reference_source
from rlgrade.author.shipping import ships
from rlgrade.author.stubs import Cut, cut_solutions
from rlgrade.common.errors import AuthorError
from rlgrade.spec.assignment import Outline, solution_files
from rlgrade.spec.check import Check, short
from rlgrade.spec.manifest import FILE_NAME, Manifest
from rlgrade.spec.mount import IMPORT_NAME
from rlgrade.submission.imports import imported

KIT = "rlgrade.rl"


def make_outline(manifest: Manifest) -> Outline:
    libraries = _libraries(manifest)
    checks = [check for part in manifest.parts for check in _checks(manifest, part)]
    _check_imports(manifest, libraries)
    stubs = {part: cut_part(manifest, part, checks).stub for part in manifest.parts}
    return Outline(tuple(checks), stubs, libraries, _probe_modules(manifest))


def _checks(manifest: Manifest, part: str) -> list[Check]:
    recipes = load_recipes(manifest, part)
    known = {name for mistake in load_mistakes(manifest, part) for name in mistake.names}
    known |= {recipe.check.name for recipe in recipes if recipe.options.get("as_if")}
    return [
        replace(recipe.check, has_known_mistakes=recipe.check.name in known) for recipe in recipes
    ]


def cut_part(manifest: Manifest, part: str, checks: list[Check] | tuple[Check, ...]) -> Cut:
    graded = {short(check.name) for check in checks if check.part == part}
    return cut_solutions(reference_source(manifest, part), f"reference/{part}.py", graded)


def _libraries(manifest: Manifest) -> frozenset[str]:
    """Find the modules that the requirements install, such as sklearn for scikit-learn."""
    modules = set()
    for line in manifest.requires:
        try:
            name = Requirement(line).name
            distribution = importlib.metadata.distribution(name)
        except InvalidRequirement:
            raise AuthorError(f"{FILE_NAME}: pip would not understand {line!r}.") from None
        except importlib.metadata.PackageNotFoundError:
            if name in sys.stdlib_module_names:
                raise AuthorError(f"{FILE_NAME}: {name} comes with Python. Leave it out.") from None
            raise AuthorError(
                f"This assignment requires {name}, which is not installed. Run: {sys.executable} -m"
                f' pip install "{line}"'
            ) from None
        paths = (distribution.read_text("RECORD") or "").splitlines()
        tops = {path.partition("/")[0].partition(".")[0] for path in paths if ".py," in path}
        modules |= tops | set((distribution.read_text("top_level.txt") or "").split())
        modules.add(canonicalize_name(name).replace("-", "_"))
    return frozenset(module for module in modules if module.isidentifier())


def _check_imports(manifest: Manifest, libraries: frozenset[str]) -> None:
    """Refuse now what would fail only in a worker, where it would look like the student's fault."""
    for part, needs in manifest.needs.items():
        for module in needs:
            if module.partition(".")[0] not in libraries:
                raise AuthorError(f"{FILE_NAME}: {part} needs {module}, which `requires` lacks.")
    solutions = solution_files(manifest)
    files = solutions | {name: (manifest.reference / name).read_bytes() for name in manifest.given}
    own = {name.removesuffix(".py") for name in files}
    for module in [*manifest.parts, *manifest.given_modules]:
        if module in libraries:
            raise AuthorError(f"`import {module}` gives the library of that name. Rename the file.")
        modules = imported(files, module)
        for other in sorted(modules - own - libraries - sys.stdlib_module_names):
            raise AuthorError(
                f"reference/{module}.py imports {other}, which students could not. Add its package"
                f" to `requires` in {FILE_NAME}."
            )
        if (
            module in manifest.given_modules
            and {f"{each}.py" for each in modules} & solutions.keys()
        ):
            raise AuthorError(f"The given file {module}.py may import only other given files.")


def _probe_modules(manifest: Manifest) -> tuple[str, ...]:
    """List the assignment's probes, and what its checks have loaded of the kit."""
    modules = list(manifest.given_modules)
    for path in sorted(manifest.folder.glob("probes/**/[!.]*.py")):
        names = path.relative_to(manifest.folder).with_suffix("").parts
        modules.append(".".join([IMPORT_NAME, *names]).removesuffix(".__init__"))
    for module in modules:
        with slips.reporting(f"{module.removeprefix(IMPORT_NAME + '.')} does not import", manifest):
            importlib.import_module(module)
    kit = [name for name in sys.modules if f"{name}.".startswith(f"{KIT}.") and ships(name)]
    return (*modules, *sorted(kit))
