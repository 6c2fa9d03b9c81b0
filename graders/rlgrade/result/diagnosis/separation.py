"""Some trait separates the cases that fail from those that pass."""

import itertools
import math

import numpy as np

from rlgrade.result.diagnosis.relations import Outcomes
from rlgrade.spec.check import Case

MIN_SHARE = 0.7  # Of the cases with the trait, at least this share must fail.
# The chance that failures scattered at random would fit the rule as well. A rule with two traits
# or with exceptions is one of many more, and must fit better.
EXACT_ACCIDENT, LOOSE_ACCIDENT = 0.12, 0.01


def separating_traits(outcomes: Outcomes) -> str:
    """Name the trait, or else the two, that every failing case has and the fewest passing ones."""
    failing = [case.traits for case, failure in outcomes if failure]
    passing = [case.traits for case, failure in outcomes if not failure and not _trivial(case)]
    shared = [trait for trait in failing[0] if all(trait in traits for traits in failing)]
    options = [*itertools.combinations(shared, 1), *itertools.combinations(shared, 2)]
    exceptions = {
        option: sum(all(trait in traits for trait in option) for traits in passing)
        for option in options
    }
    # A second trait must explain more than one case more, or it may fit by accident.
    best = min(options, key=lambda option: exceptions[option] + 1.5 * len(option), default=None)
    if not best or exceptions[best] == len(passing):
        return ""
    failed, total = len(failing), len(failing) + exceptions[best]
    accident = math.comb(total, failed) / math.comb(failed + len(passing), failed)
    loose = exceptions[best] or len(best) > 1
    if failed < MIN_SHARE * total or accident > (LOOSE_ACCIDENT if loose else EXACT_ACCIDENT):
        return ""
    count = f"{failed} of the {total} cases in which" if exceptions[best] else "whenever"
    condition = " and ".join(trait.text for trait in best)
    advice = " ".join(dict.fromkeys(trait.advice for trait in best))
    return f"it fails {count} {condition}, and passes otherwise. {advice}".strip()


def _trivial(case: Case) -> bool:
    """Say whether a case is so degenerate that most wrong code is right on it."""
    answers = list(case.answer.values())
    return any(trait.degenerate for trait in case.traits) and all(
        isinstance(answer, float | list) and np.isin(answer, (0, 1)).all() for answer in answers
    )
