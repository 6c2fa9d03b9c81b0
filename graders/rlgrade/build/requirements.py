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
    "numpy>=2.0",
    "psutil>=6",
    "pytest>=8",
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


def requirements(own_needs: list[str], manifest: Manifest) -> str:
    """Write a requirements.txt. A library that both ask for gets one line, with both limits."""
    lines = {_name(line): line for line in own_needs}
    for line in manifest.requires:
        wanted = Requirement(line)
        if _name(line) in lines and not wanted.url:
            wanted.specifier &= Requirement(lines[_name(line)]).specifier
            wanted.marker = None  # The engine needs it on every system.
        lines[_name(line)] = str(wanted)
    return "".join(f"{lines[name]}\n" for name in sorted(lines))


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
