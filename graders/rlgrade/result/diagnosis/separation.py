"""Some trait separates the cases that fail from those that pass."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from rlgrade.judge.compare import array
from rlgrade.result.diagnosis.relations import Outcomes
from rlgrade.spec.check import Case, Trait

MIN_SHARE = 0.7  # Of the cases with the trait, at least this share must fail.
MIN_CONTRAST = 2  # Cases that pass without the trait. Code that is all wrong may well pass one.
# The chance that failures scattered at random would fit the rule as well. A rule with two traits
# or with exceptions is one of many more, and must fit better.
EXACT_ACCIDENT, LOOSE_ACCIDENT = 0.12, 0.01


def separating_traits(outcomes: Outcomes, may_advise: bool) -> str:
    """Name the trait, or else the two, that every failing case has and the fewest passing ones."""
    failing = [case for case, failure in outcomes if failure]
    passing = [case for case, failure in outcomes if not failure]
    telling = [case for case in passing if not _trivial(case)]
    shared = [trait for trait in failing[0].traits if _count(failing, [trait]) == len(failing)]
    options = [*itertools.combinations(shared, 1), *itertools.combinations(shared, 2)]
    # A second trait must explain more than one case more, or it may fit by accident.
    best = min(options, key=lambda option: _count(telling, option) + 1.5 * len(option), default=())
    failed, exceptions = len(failing), _count(telling, best)
    if len(telling) - exceptions < MIN_CONTRAST:
        return ""
    accident = math.comb(failed + exceptions, failed) / math.comb(failed + len(telling), failed)
    if accident > (LOOSE_ACCIDENT if exceptions or len(best) > 1 else EXACT_ACCIDENT):
        return ""
    total = failed + _count(passing, best)
    if failed < MIN_SHARE * total:
        return ""
    count = f"{failed} of the {total} cases in which" if failed < total else "whenever"
    condition = " and ".join(trait.text for trait in best)
    # A trait's advice is written for when that trait alone makes the difference.
    advice = best[0].advice if may_advise and len(best) == 1 else ""
    return f"it fails {count} {condition}, and passes otherwise. {advice}".strip()


def _count(cases: list[Case], traits: Sequence[Trait]) -> int:
    return sum(all(trait in case.traits for trait in traits) for case in cases)


def _trivial(case: Case) -> bool:
    """Say whether a case is so degenerate that most wrong code is right on it."""
    answers = list(case.answer.values())
    if any(trait.degenerate for trait in case.traits) and all(
        isinstance(answer, float | list) and np.isin(answer, (0, 1)).all() for answer in answers
    ):
        return True
    return all(map(_is_nothing, answers))


def _is_nothing(answer: object) -> bool:
    """Say whether an answer is empty or all 0. False is as telling as True."""
    numbers = array(answer)
    return not answer if numbers is None else not (isinstance(answer, bool) or numbers.any())
