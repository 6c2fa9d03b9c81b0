"""Drawing a check's cases, and answering them with the reference."""

import copy
import dataclasses
import hashlib
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.author import slips
from rlgrade.author.features import factors_of, traits_of
from rlgrade.author.packing import packed
from rlgrade.author.part import TRUTH, Recipe
from rlgrade.author.reference import reference_folder
from rlgrade.author.signatures import fitted_arguments
from rlgrade.author.soundness import (
    fails_its_own_check,
    require_boxes_if_fine,
    require_importable,
    require_repeatable_answers,
    require_telling_answers,
)
from rlgrade.author.truths import stored_truth
from rlgrade.common.errors import AuthorError
from rlgrade.judge.chances import corners_of
from rlgrade.judge.verdict import verdict
from rlgrade.probe.unchanged import ChangedArgument
from rlgrade.spec.answers import Opaque, plain
from rlgrade.spec.arguments import call_with
from rlgrade.spec.check import Answer, Args, Case, Check, Draws, short
from rlgrade.spec.failure import Failure
from rlgrade.spec.manifest import Manifest

MAX_CASES = 2000  # Of one check. More than this is taken for a loop that never ends.


def make_cases(recipe: Recipe, manifest: Manifest, seed: str) -> list[Case]:
    """Draw a check's cases, smallest first. The visible ones have no seed."""
    check, cases = recipe.check, []
    tolerance = recipe.options.get("tolerance", manifest.tolerance)
    draw = recipe.part.draw(_generator("shapes", check.id), _generator(seed, check.id), tolerance)
    require_importable(check, manifest)
    _seed_global_generators(seed, check.id)
    with (
        recipe.part.key_context(),
        slips.reporting(f"{check.id}: making its cases failed", manifest),
    ):
        for args in recipe.cases(draw):
            if not isinstance(args, dict):
                raise AuthorError(
                    f"{check.id}: a case must be a dict of arguments, not {args!r:.80}."
                )
            if check.probe.is_random and not isinstance(args.get("rng"), Draws):
                args = args | {"rng": draw.draws()}
            cases.append(make_case(recipe, manifest, args))
            if len(cases) > MAX_CASES:
                raise AuthorError(f"{check.id}: it has more than {MAX_CASES:,} cases.")
    if not cases:
        raise AuthorError(
            f"{check.id}: it has no cases. Its function must yield dicts of arguments."
        )
    cases.sort(key=lambda case: len(case.blob))
    if not seed:
        require_telling_answers(check, cases)
        with recipe.part.key_context():
            require_repeatable_answers(check, manifest, cases)
    return cases


def make_case(recipe: Recipe, manifest: Manifest, drawn: Args) -> Case:
    """Answer one case. Raise AuthorError unless the reference passes it."""
    check, folder = recipe.check, reference_folder(manifest)
    solution = folder.load(check.name)
    args = fitted_arguments(recipe, solution, {key: drawn[key] for key in drawn if key != TRUTH})
    blob = packed(args, folder.files)
    truth = drawn.get(TRUTH)
    if recipe.truth:
        role = "its chances" if check.probe.is_random else "its truth"
        with slips.reporting(f"{check.id}: working out {role} failed", manifest):
            truth = call_with(recipe.truth, copy.deepcopy(args))
    answer = _reference_answer(check, manifest, solution, blob)
    tolerance = recipe.options.get("tolerance", manifest.tolerance)
    case = Case(
        blob=blob,
        answer=answer,
        truth=stored_truth(check, truth, answer, tolerance),
        tolerance=tolerance,
        traits=tuple(traits_of(recipe, args)),
        factors=factors_of(recipe, args),
    )

    def ask(**changes: Any) -> Answer:
        return folder.ask(check.probe, check.name, blob, changes)[0] if changes else answer

    if check.probe.is_random:
        case = dataclasses.replace(case, corners=corners_of(case, ask))
        require_boxes_if_fine(check, case)
    if isinstance(failure := verdict(check, case, ask), Failure):
        raise fails_its_own_check(check, case, failure)
    return case


def _generator(*words: str) -> np.random.Generator:
    """Seed from a hash, since a Generator gives its own seed away."""
    return np.random.default_rng(list(hashlib.sha256("\0".join(words).encode()).digest()))


def _seed_global_generators(*words: str) -> None:
    """Cases that come from `random`, `np.random` or torch must be the same on every machine too."""
    seed = int(_generator("global", *words).integers(2**32))
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def _reference_answer(check: Check, manifest: Manifest, solution: Any, blob: bytes) -> Answer:
    try:
        answer = plain(reference_folder(manifest).observe(check.probe, solution, blob, {}))
    except ChangedArgument as change:
        raise AuthorError(
            f"{check.id}: the reference changes its argument `{change.argument}`. If students' code"
            f' may too, add may_change=["{change.argument}"].'
        ) from None
    except Exception as error:
        who = (
            f"its probe {check.probe.function.name}" if check.probe.function else short(check.name)
        )
        raise AuthorError(
            f"{check.id}: on the reference, {who} raised {slips.describe(error, manifest)}"
        ) from None
    if opaque := next(_opaque(answer), None):
        raise AuthorError(
            f"{check.id}: the reference's answer holds a {opaque}, which cannot be compared. Give"
            " the check a probe that reads numbers, text or lists off it."
        )
    return answer


def _opaque(value: Any) -> Iterator[Opaque]:
    if isinstance(value, Opaque):
        yield value
    elif isinstance(value, dict):
        yield from _opaque([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            if type(item) not in (float, str):
                yield from _opaque(item)
