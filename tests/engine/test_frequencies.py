"""The sequential test's two promises: it finds a chance off by 0.05, and spares right code."""

import math
import pickle

import numpy as np
import pytest

from rlgrade.judge.chances import MAX_MAPS, PASSING_RUN, RESOLUTION, by_chance
from rlgrade.judge.frequencies import MAX_TESTS, Event, rivals
from rlgrade.judge.maps import MAX_UNCOVERED
from rlgrade.spec.check import FIRST_DRAWS, Case, Draws
from rlgrade.spec.failure import Failure

CHANCES = [0.06, 0.15, 0.3, 0.5, 0.8]
RUNS = 100


def as_draws(hits, result="hit"):
    return {"draws": [[result] if hit else [] for hit in hits]}


def case_of(chances, answer=None, seed=0):
    truth = {Event(result): chance for result, chance in chances.items()}
    return Case(pickle.dumps(dict(rng=Draws(seed))), answer or {"draws": None}, truth)


def frequencies(case, ask):
    """Judge a sampler whose exact chances cannot be found."""
    first = case.args["rng"]
    by_chance(case, lambda rng=first: ask(rng) if isinstance(rng, Draws) else {"boxes": []})


def fails(claimed, actual, seed, result="hit"):
    """Judge a sampler that turns the generator's numbers into hits just as the reference does."""

    def sampled(chance, draws):
        return as_draws(np.random.default_rng(draws.seed).random(draws.size) < chance, result)

    first = Draws(seed)
    case = case_of({result: claimed}, sampled(claimed, first), seed)
    try:
        frequencies(case, lambda rng=first: sampled(actual, rng))
    except Failure:
        return True
    return False


def judged(claimed, draw):
    """Judge a sampler with draws of its own. Return whether it failed, and all that it drew."""
    first, hits = Draws(0), []

    def ask(rng=first):
        hits.extend(draw(rng.size))
        return as_draws(hits[-rng.size :])

    try:
        frequencies(case_of({"hit": claimed}), ask)
    except Failure:
        return True, hits
    return False, hits


def chance_of_verdict(fails_it, claimed, actual, drawn_by):
    """Estimate how often the judge fails, or passes, a sampler whose chance is `actual`.

    That is too rare to count. So draw by a chance under which it is common, and weight each run
    by how much likelier its draws are under the actual one.
    """
    rng, weights = np.random.default_rng(0), []
    for _ in range(RUNS):
        failed, hits = judged(claimed, lambda size: rng.random(size) < drawn_by)
        ratios = np.where(hits, actual / drawn_by, (1 - actual) / (1 - drawn_by))
        weights.append(math.exp(np.log(ratios).sum()) if failed == fails_it else 0)
    assert np.count_nonzero(weights) > RUNS / 2
    return np.mean(weights)


@pytest.mark.parametrize("p", CHANCES)
def test_the_judges_error_rates_are_within_the_bounds(p, monkeypatch):
    # Draws that follow a verdict, only to be shown, would add noise to the weights.
    monkeypatch.setattr("rlgrade.judge.frequencies.SHOWN_DRAWS", 0)
    for rival in rivals(p):
        off = p + math.copysign(0.05, rival - p)
        equals_the_references_draws = 0.95**FIRST_DRAWS
        keeps_to_a_right_map = MAX_MAPS * (0.95 + RESOLUTION + MAX_UNCOVERED) ** PASSING_RUN
        missed = chance_of_verdict(False, p, off, drawn_by=p)
        assert missed + equals_the_references_draws + keeps_to_a_right_map < 1e-3
        assert chance_of_verdict(True, p, p, drawn_by=rival) < 1e-6 / MAX_TESTS


@pytest.mark.parametrize("p", CHANCES)
def test_a_chance_off_by_five_hundredths_is_caught(p):
    assert all(fails(p, p + sign * 0.05, 10**6 * seed) for sign in (1, -1) for seed in range(100))


def test_the_empty_text_is_judged_like_any_other_result():
    assert fails(0.5, 0.7, seed=0, result="") and not fails(0.5, 0.5, seed=0, result="")
    with pytest.raises(Failure):
        frequencies(case_of({"hit": 1.0}), lambda rng=None: {"draws": [[""]] * FIRST_DRAWS})
