"""Recording how each known mistake fares on a name's visible cases. Its code is not kept."""

import contextlib
import functools
import pickle
import sys
import types
from collections.abc import Iterator
from typing import Any

from rlgrade.author import slips
from rlgrade.author.catalogue import Mistake, StaleMistake, load_mistakes
from rlgrade.author.part import AsIf, Recipe
from rlgrade.author.recipes import reference_source
from rlgrade.author.reference import reference_folder
from rlgrade.judge.verdict import verdict
from rlgrade.key.key import Fingerprint, Hint, fingerprint
from rlgrade.spec.arguments import call_with, lacking
from rlgrade.spec.check import Answer, Args, Case, Check, part_of
from rlgrade.spec.failure import Failure
from rlgrade.spec.manifest import Manifest

Visible = dict[str, list[Case]]  # By the id of their check.


def make_hints(recipes: list[Recipe], manifest: Manifest, visible: Visible) -> list[Hint]:
    """Make the hints of the one name that these recipes check."""
    checks = [recipe.check for recipe in recipes]
    name, hints = checks[0].name, []
    for mistake in load_mistakes(manifest, part_of(name)):
        if name in mistake.names:
            # `rlgrade audit` reports the stale ones.
            with contextlib.suppress(StaleMistake), _made(mistake, manifest):
                fingerprints = _fingerprints(checks, manifest, visible)
                hints.append(Hint(mistake.id, mistake.hint, fingerprints))
    changes = dict.fromkeys(each for r in recipes for each in r.options.get("as_if", []))
    cases = [case for check in checks if _takes_changes(check) for case in visible[check.id]]
    for number, as_if in enumerate(changes):  # Class results store these numbers.
        with slips.reporting(f"{name}: trying it as if {as_if.text} failed", manifest):
            if any(_changed(as_if, case.args) for case in cases):
                text = f"the answers are those you would get if {as_if.text}."
                fingerprints = _fingerprints(checks, manifest, visible, as_if)
                hints.append(Hint(f"{name}/as-if-{number}", text, fingerprints, is_as_if=True))
    return [
        hint for hint in hints if any(each and each.kind != "skipped" for each in hint.fingerprints)
    ]


@contextlib.contextmanager
def _made(mistake: Mistake, manifest: Manifest) -> Iterator[None]:
    """Put the part with this mistake in the place of the reference's."""
    source = mistake.apply(reference_source(manifest, mistake.part))
    right = reference_folder(manifest).load(mistake.part)
    wrong = types.ModuleType(mistake.part)
    wrong.__file__ = right.__file__
    with slips.reporting(f"The mistake {mistake.id} does not import", manifest):
        exec(compile(source, right.__file__, "exec"), vars(wrong))
    sys.modules[mistake.part] = wrong
    try:
        with slips.within_time(f"The mistake {mistake.id}, which may loop for ever,"):
            yield
    finally:
        sys.modules[mistake.part] = right


def _takes_changes(check: Check) -> bool:
    """Changing an argument would change what the probe of a random function counts."""
    return not (check.probe.is_random or check.gated)


def _changed(as_if: AsIf, args: Args) -> Args:
    return {} if lacking(as_if.change, args) else call_with(as_if.change, args)


def _fingerprints(
    checks: list[Check], manifest: Manifest, visible: Visible, as_if: AsIf | None = None
) -> list[Fingerprint | None]:
    folder = reference_folder(manifest)
    found: list[Fingerprint | None] = []

    def ask(check: Check, case: Case, /, **changes: Any) -> Answer:
        return folder.ask(check.probe, check.name, case.blob, changes)[0]

    for check in checks:
        is_skipped = (check.gated and any(found)) or (as_if and not _takes_changes(check))
        for case in visible[check.id]:
            if is_skipped:
                found.append(fingerprint(Failure("skipped")))
                continue
            changes = _changed(as_if, pickle.loads(case.blob)) if as_if else {}
            outcome = verdict(check, case, functools.partial(ask, check, case, **changes))
            found.append(fingerprint(outcome if isinstance(outcome, Failure) else None))
    return found
