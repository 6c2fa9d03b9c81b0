"""Digests of what each part's checks are: their cases, their hints and the code that they run."""

import ast
import hashlib
import importlib.util
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rlgrade.common.graphs import follow
from rlgrade.key import cache
from rlgrade.key.key import Key
from rlgrade.result.rerun.reach import PLAIN_LIBRARIES, facts_of, modules_in_reach
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.mount import IMPORT_NAME
from rlgrade.submission.imports import sources
from rlgrade.submission.source import DEFINITIONS, IMPORTS, parse


def digest_of(*values: object) -> str:
    """Hash text, numbers, bytes, and lists and dicts of them."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


class Checks:
    """Each digest covers the `secret`, so that no guess at a hidden case can be tried on it."""

    def __init__(self, assignment: Assignment, key: Key, secret: str, parts: list[str]) -> None:
        self.assignment, self.key, self.secret = assignment, key, secret
        self.manifest = assignment.manifest
        self.may_open = set[str]()  # The parts whose probes may get at any file of a submission.
        self.of_running = {part: self._of_running(part) for part in parts}
        self.of_failing = {part: self._of_failing(part) for part in parts}

    def _of_running(self, part: str) -> str:
        """Digest what decides whether a part passes."""
        # Weights only share out points, and the other two are for `diff`.
        checks = [
            replace(check, weight=1, view=None, shrink=())
            for check in self.assignment.checks_of(part)
        ]
        cases = [self.key.locate(part, "visible"), self.key.locate(part, "hidden")]
        mentions = b" ".join([repr(checks).encode(), *map(Path.read_bytes, cases)])
        named = [module for module in self.code if module.encode() in mentions]
        modules = follow([*named, *self.for_all], self._leads_to)
        if modules is None:
            self.may_open.add(part)
            code: object = cache.key_digest(self.manifest)
        else:
            code = {module: self.code[module] for module in sorted(modules)}
        return digest_of(self.secret, checks, cache.digest(cases), code, self.shared)

    def _of_failing(self, part: str) -> str:
        """Digest what else words a failure, or is lent to it."""
        reference = self.assignment.reference_files
        modules = modules_in_reach(reference, part, self.manifest.given_modules)
        lent = sources(reference, modules) if modules else reference
        base = self.manifest.shared_base
        mender = base and (base.name, base.mender.read_bytes())
        return digest_of(self.secret, cache.digest([self.key.locate(part, "hints")]), lent, mender)

    @cached_property
    def shared(self) -> str:
        """Digest what every worker has."""
        data = [path for path in self.probe_files if path.suffix != ".py"]
        libraries = sorted(self.assignment.outline.libraries)
        return digest_of(self.assignment.given_files, cache.digest(data), libraries)

    @cached_property
    def probe_files(self) -> list[Path]:
        return cache.files_in(self.manifest.folder / "probes")

    @cached_property
    def code(self) -> dict[str, bytes]:
        """The assignment's modules that a worker or a judge may run, by their full names."""
        paths = {name: Path(path) for name, path in self.manifest.given_modules.items()}
        for path in [*self.probe_files, *self.manifest.folder.glob("[!.]*.py")]:
            if path.suffix == ".py":
                inner = path.relative_to(self.manifest.folder).with_suffix("").parts
                paths[".".join([IMPORT_NAME, *inner])] = path
        return {name: path.read_bytes() for name, path in paths.items()}

    @cached_property
    def for_all(self) -> list[str]:
        """Every worker imports all the probes, so one that acts on import counts for every part."""
        return [
            module
            for module, source in self.code.items()
            if module in self.manifest.given_modules
            or module.endswith(".__init__")
            or (module in self.assignment.outline.probe_modules and _acts_on_import(source))
        ]

    def _leads_to(self, module: str) -> set[str] | None:
        facts, found = facts_of(self.code[module]), set()
        for name in facts.imports:
            name = importlib.util.resolve_name(name, module.rpartition(".")[0])
            top = IMPORT_NAME if name.startswith(f"{IMPORT_NAME}.") else name.partition(".")[0]
            own = {each for each in self.code if f"{name}.".startswith(f"{each}.")}
            if not own and top not in {*PLAIN_LIBRARIES, "pickle", "rlgrade"}:
                return None
            found |= own
        return None if facts.may_open else found


def _acts_on_import(source: bytes) -> bool:
    return not all(map(_only_defines, parse(source)))


def _only_defines(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()):
            return True
        case ast.Assign([ast.Tuple(targets)]):
            return all(isinstance(target, ast.Name) for target in targets)
    return isinstance(statement, (*DEFINITIONS, *IMPORTS))
