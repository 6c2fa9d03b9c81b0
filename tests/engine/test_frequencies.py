"""The sequential test's two promises: it finds a chance off by 0.05, and spares right code."""

import math
import pickle

import numpy as np
import pytest

from rlgrade.judge import frequencies
from rlgrade.spec.check import Case
from rlgrade.spec.failure import Failure
from rlgrade.checks import CHECKS
from rlgrade.judge.frequencies import ACCEPT, BATCH, FIRST_DRAWS, MAX_DRAWS, REJECT, rivals
from rlgrade.key.key import open_key

CHANCES = [0.06, 0.15, 0.3, 0.5, 0.8]


def fails(claimed, actual, seed):
    def ask(seed=seed, count=FIRST_DRAWS):
        hits = np.random.default_rng(seed).random(count) < actual
        return {"draws": [["hit"] if hit else [] for hit in hits]}

    blob = pickle.dumps(dict(seed=seed, count=FIRST_DRAWS))
    answer = {
        "draws": [
            ["hit"] if hit else []
            for hit in np.random.default_rng(seed).random(FIRST_DRAWS) < claimed
        ]
    }
    try:
        frequencies.frequencies(Case(blob, answer, {"hit": claimed}, frozenset()), ask)
    except Failure:
        return True
    return False


def binomial(count, p):
    return np.array([math.comb(count, k) * p**k * (1 - p) ** (count - k) for k in range(count + 1)])


def exact_outcomes(claimed, rival, actual):
    """Follow one one-sided test's distribution of hits. Return its chances to pass and to fail."""
    alive, total, failed = binomial(FIRST_DRAWS, actual), FIRST_DRAWS, 0.0
    batch = binomial(BATCH, actual)
    while total < MAX_DRAWS and alive.sum() > 1e-15:
        ratios = frequencies._log_ratio(np.arange(total + 1), total, claimed, rival)
        failed += alive[ratios >= REJECT].sum()
        alive = np.convolve(alive * ((ACCEPT < ratios) & (ratios < REJECT)), batch)
        total += BATCH
    return 1 - failed, failed


@pytest.mark.parametrize("p", CHANCES)
def test_exact_error_rates_are_within_the_bounds(p):
    for rival in rivals(p):
        off = p + math.copysign(0.05, rival - p)
        assert exact_outcomes(p, rival, off)[0] + 0.95**FIRST_DRAWS < 1e-3
        assert exact_outcomes(p, rival, p)[1] < 1e-6 / frequencies.MAX_TESTS


@pytest.mark.parametrize("p", CHANCES)
def test_a_chance_off_by_five_hundredths_is_caught(p):
    caught = [fails(p, p + sign * 0.05, 10**6 * seed) for sign in (1, -1) for seed in range(100)]
    assert all(caught)


def test_one_grading_runs_fewer_tests_than_the_bound_allows_for():
    key = open_key()
    sampled = [case for c in CHECKS if c.judge is frequencies.frequencies for case in key.cases(c)]
    tests = sum(len(rivals(p)) for case in sampled for p in case.truth.values())
    # Visible and hidden, each perhaps again on lent code.
    assert 0 < 4 * tests < frequencies.MAX_TESTS
    for case in sampled:
        assert all(0 < p < 1 + 1e-9 for p in case.truth.values())
