"""The versions of the libraries that an autograder is built with, as constraints for pip."""

import importlib.metadata
from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version


def constraints(requirements: Iterable[str]) -> str:
    """Pin these requirements, and theirs, to what is installed here."""
    found = sorted(_installed(requirements), key=lambda each: each.name.lower())
    return "".join(f"{line}\n" for distribution in found for line in _pins(distribution))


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
