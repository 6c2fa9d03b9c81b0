"""Refusing a check that would fail right code, or pass code that does nothing."""

import dataclasses
import functools
from typing import Any

from rlgrade.author.reference import reference_folder
from rlgrade.common.errors import AuthorError
from rlgrade.judge.compare import close, largest
from rlgrade.judge.verdict import judge_of, verdict
from rlgrade.probe import forbid
from rlgrade.result.describe import describe
from rlgrade.spec.check import Answer, Case, Check
from rlgrade.spec.failure import Failure
from rlgrade.spec.manifest import Manifest

TELLING = 10  # Times the tolerance. Some answer of a check must be at least this large.
REPEATED_CASES = 3  # The smallest are answered twice, to see that the reference repeats itself.


def require_telling_answers(check: Check, cases: list[Case]) -> None:
    """Refuse a check that code which does nothing would pass."""
    if all(case.answer == {"": None} for case in cases):
        raise AuthorError(
            f"{check.id}: the reference returns None in every case, so `pass` would get full marks."
            " Is a `return` missing? If it works in place, add changes=[ARGUMENT]."
        )
    most = max(largest(case.answer) for case in cases)
    if 0 < most < TELLING * cases[0].tolerance and judge_of(check) is close and not check.accept:
        raise AuthorError(
            f"{check.id}: no answer is larger than {most:.3g}, and an error of"
            f" {cases[0].tolerance:g} is allowed, so wrong code would pass. Add relative=True, or a"
            " smaller tolerance=."
        )


def require_repeatable_answers(check: Check, manifest: Manifest, cases: list[Case]) -> None:
    """Find the slips that comparing the reference with its own stored answers cannot show."""
    folder = reference_folder(manifest)

    def ask(case: Case, /, **changes: Any) -> Answer:
        return folder.ask(check.probe, check.name, case.blob, changes)[0]

    for case in cases if check.probe.is_random else cases[:REPEATED_CASES]:
        # Without the draws that it would match, a random function is held to the chances.
        judged = dataclasses.replace(case, answer={"draws": []}) if check.probe.is_random else case
        if isinstance(failure := verdict(check, judged, functools.partial(ask, case)), Failure):
            why = "" if check.probe.is_random else ", by giving two different answers to one case"
            raise fails_its_own_check(check, case, failure, why)


def require_boxes_if_fine(check: Check, case: Case) -> None:
    """Refuse fine chances that the reference cannot be held to, since they may be wrong."""
    if case.args["rng"].is_fine and not case.corners:
        raise AuthorError(
            f"{check.id}: a case has draw.fine_draws(), but the reference's exact chances cannot be"
            " found in it. It must have several results, which the reference picks by comparing a"
            " few random numbers with thresholds. Otherwise leave `rng` out of the case."
        )


def fails_its_own_check(check: Check, case: Case, failure: Failure, why: str = "") -> AuthorError:
    details = describe(check, case, None, failure)
    return AuthorError(f"{check.id}: the reference fails its own check{why}.\n\n{details}")


def require_importable(check: Check, manifest: Manifest) -> None:
    try:
        reference_folder(manifest).load(check.name)
    except Failure as failure:
        why = f"{failure.error or failure.message}\n{failure.trace}".strip()
        raise AuthorError(f"reference/{check.part}.py does not import: {why}") from None
    for name in check.probe.forbid:
        try:
            forbid.resolve(name)
        except (ImportError, AttributeError, ValueError):
            raise AuthorError(
                f"{check.id}: it forbids {name!r}, but there is no such thing. Write a full name,"
                ' such as "sorted", "list.sort", "numpy.linalg.solve" or "PART.NAME".'
            ) from None
