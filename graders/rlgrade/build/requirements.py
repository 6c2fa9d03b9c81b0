"""What each zip has pip install: the engine's own needs, and what the assignment requires."""

import importlib.metadata
from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from rlgrade.spec.manifest import Manifest

# pyproject.toml has these too, with what only the assignment that comes with rlgrade requires.
FOR_CHECKING = [
    "click>=8.2",
    "gradescope-utils>=0.5",
    "numpy>=1.26.4",
    "psutil>=5.9.5",  # Colab has this one, and a kernel there has already loaded it.
    "pyflakes>=3",  # For the causes of failures.
    "pytest>=8",
    "pytest-timeout>=2.3",
    "tabulate>=0.9",  # For the tables of experiments.
    "tomli>=2",
    "watchfiles>=1",
]
FOR_GRADING = [
    *FOR_CHECKING,
    "filelock>=3.12",
    "jinja2>=3.1",
    "packaging>=22",
    "platformdirs>=4",
    "pyseccomp>=0.1.2; sys_platform == 'linux'",
    "pyyaml>=6",
    "tomli-w>=1",
]
# The last torch for an Intel Mac is 2.2.2. It cannot use NumPy 2, but does not tell pip so.
FOR_TORCH = ["numpy<2; sys_platform == 'darwin' and platform_machine == 'x86_64'"]


def requirements(own_needs: list[str], manifest: Manifest) -> str:
    """Write a requirements.txt. Lines for one library on the same systems become one."""
    lines = [*own_needs, *manifest.requires, *(FOR_TORCH if needs_torch(manifest) else [])]
    merged: dict[tuple[str, str], Requirement] = {}
    for line in lines:
        wanted = Requirement(line)
        key = _name(line), str(wanted.marker or "")
        if key in merged and not wanted.url:
            wanted.specifier &= merged[key].specifier
        merged[key] = wanted
    return "".join(f"{merged[key]}\n" for key in sorted(merged))


def needs_torch(manifest: Manifest) -> bool:
    """Say whether torch is required, directly or not. It has an index of its own."""
    return any(_name(each.name) == "torch" for each in _installed(manifest.requires))


def constraints(requirements: Iterable[str]) -> str:
    """Pin these requirements, and theirs, to what is installed here."""
    found = sorted(_installed(requirements), key=lambda each: each.name.lower())
    return "".join(f"{line}\n" for distribution in found for line in _pins(distribution))


def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def _installed(requirements: Iterable[str]) -> Iterable[importlib.metadata.Distribution]:
    found = {}
    waiting = list(requirements)
    while waiting:
        wanted = Requirement(waiting.pop())
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        try:
            distribution = importlib.metadata.distribution(wanted.name)
        except importlib.metadata.PackageNotFoundError:
            continue
        if distribution.name not in found:
            found[distribution.name] = distribution
            waiting += distribution.requires or []
    return found.values()


def _pins(distribution: importlib.metadata.Distribution) -> Iterator[str]:
    """Ask for this very version where the Python allows it, and elsewhere for no newer one."""
    name, version = distribution.name, Version(distribution.version)
    yield f"{name}<={version.public}"  # Without a build's mark, such as +cpu.
    if not version.is_prerelease:  # An index may not have such a one.
        pythons = SpecifierSet(distribution.metadata["Requires-Python"] or "")
        tests = [f'python_full_version {each.operator} "{each.version}"' for each in pythons]
        yield f"{name}=={version.public}" + (f" ; {' and '.join(sorted(tests))}" if tests else "")
