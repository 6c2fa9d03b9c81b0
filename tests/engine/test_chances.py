"""Exact chances: small biases fail, and right code passes whatever its idiom or the map says."""

import copy
import math
import pickle
import random

import numpy as np
import pytest

from rlgrade.judge import chances
from rlgrade.judge.frequencies import REJECT, SHOWN_DRAWS
from rlgrade.judge.maps import read_map
from rlgrade.judge.verdict import verdict
from rlgrade.result.diagnosis.chances import chance_relation
from rlgrade.spec.boxes import AXES, BoxesWanted, DrawsAt
from rlgrade.spec.check import Draws
from samplers import CHECK, COMMON, FINE, asker, case_of, failure_of, reference

SEEDS = range(2)


def pick(p, u):
    return int(np.searchsorted(np.cumsum(p)[:-1], u, "right"))


def coin_by_coin(p, is_heads):
    return next((i for i in range(len(p) - 1) if is_heads(p[i] / sum(p[i:]))), len(p) - 1)


def rejection(p, rng):
    while rng.random() >= p[index := rng.integers(len(p))]:
        pass
    return index


def copied(duplicate):
    def sampler(p, rng):
        twin = duplicate(rng)
        rng.random()
        return pick(p, twin.random())

    return sampler


def kept(make):
    """Make a sampler that keeps an iterator of uniforms for the generator that it last saw."""
    last = [None, None]

    def sampler(p, rng):
        if last[0] is not rng:
            last[:] = rng, make(rng)
        return pick(p, next(last[1]))

    return sampler


def in_blocks(size):
    def uniforms(rng):
        while True:
            yield from rng.random(size)

    return kept(uniforms)


def one_ahead(rng):
    ahead = rng.random()
    while True:
        now, ahead = ahead, rng.random()
        yield now


def only_pcg(p, rng):
    rng.bit_generator.advance(1)
    return reference(p, rng)


def by_state(p, rng):
    rng.random()
    return pick(p, rng.bit_generator.state["state"].get("state", 0) / 2**128)


def only_the_real_type(p, rng):
    return pick(p, 1 - rng.random()) if type(rng) is np.random.Generator else 0


ORDINARY = {
    "the reference's stream": lambda p, rng: pick(p, rng.random()),
    "from the top": lambda p, rng: pick(p, 1 - rng.random()),
    "uniform": lambda p, rng: pick(np.multiply(p, 7), rng.uniform(0, 7)),
    "float32": lambda p, rng: pick(p, rng.random(dtype=np.float32)),
    "integers": lambda p, rng: pick(p, rng.integers(10**6) / 10**6),
    "choice of one": lambda p, rng: rng.choice(len(p), size=1, p=p)[0],
    "multinomial": lambda p, rng: rng.multinomial(1, p).argmax(),
    "coins": lambda p, rng: coin_by_coin(p, lambda q: rng.random() < q),
    "binomials": lambda p, rng: coin_by_coin(p, lambda q: rng.binomial(1, q)),
    "a wasted draw": lambda p, rng: pick(p, rng.random(3)[2]),
    "a normal": lambda p, rng: pick(p, (1 + math.erf(rng.normal() / 2**0.5)) / 2),
    "an exponential by hand": lambda p, rng: pick(p, math.exp(math.log(rng.random()))),
    "default_rng(rng)": lambda p, rng: reference(p, np.random.default_rng(rng)),
    "a new Generator": lambda p, rng: reference(p, type(rng)(rng.bit_generator)),
    "RandomState": lambda p, rng: reference(p, np.random.RandomState(rng.bit_generator)),
}
ODD = {
    "Gumbel noise": lambda p, rng: np.argmax(np.log(p) + rng.gumbel(size=len(p))),
    "a race": lambda p, rng: np.argmin(rng.exponential(size=len(p)) / p),
    "powers": lambda p, rng: np.argmax(np.log(rng.random(len(p))) / p),
    "rejection": rejection,
    "a sum modulo 1": lambda p, rng: pick(p, rng.random(2).sum() % 1),
    "low digits": lambda p, rng: pick(p, rng.integers(10**12) % 10**4 / 10**4),
    "a shuffle": lambda p, rng: rng.choice(i := rng.permutation(len(p)), p=np.take(p, i)),
    "bytes": lambda p, rng: pick(p, int.from_bytes(rng.bytes(4), "little") / 2**32),
    "raw words": lambda p, rng: pick(p, rng.bit_generator.random_raw() / 2**64),
    "a test of the type": only_the_real_type,
    "the state": by_state,
    "a child's raw words": lambda p, rng: pick(
        p, rng.bit_generator.spawn(1)[0].random_raw() / 2**64
    ),
    "spawn": lambda p, rng: reference(p, rng.spawn(1)[0]),
    "reseeding": lambda p, rng: reference(p, np.random.default_rng(rng.integers(2**32))),
    "Python's random": lambda p, rng: random.Random(rng.random()).choices(range(3), p)[0],
    "a late draw": lambda p, rng: pick(p, rng.random(500)[-1]),
    "PCG64's own methods": only_pcg,
    "a deep copy": copied(copy.deepcopy),
    "a pickle": copied(lambda rng: pickle.loads(pickle.dumps(rng))),
    "blocks of 2": in_blocks(2),
    "blocks of 1000": in_blocks(1000),
    "one ahead": kept(one_ahead),
    "a stored child": kept(lambda rng: iter(rng.spawn(1)[0].random, None)),
    "a stored copy": kept(lambda rng: iter(copy.deepcopy(rng).random, None)),
}


@pytest.mark.parametrize("idiom", ORDINARY | ODD)
def test_right_code_passes(idiom):
    sampler = (ORDINARY | ODD)[idiom]
    assert not any(failure_of(sampler, p, seed) for p in (COMMON, FINE) for seed in SEEDS)


@pytest.mark.parametrize("idiom", ORDINARY)
def test_a_chance_off_by_two_thousandths_fails_with_its_exact_chances(idiom):
    p, shift = (COMMON, 0.002) if len(idiom) % 2 else (FINE, -0.002)
    wrong = np.add(p, [shift, -shift, 0])
    failure = failure_of(lambda _, rng: ORDINARY[idiom](wrong, rng), p)
    assert failure.is_exact
    assert [failure.got[str(index)] for index in range(3)] == pytest.approx(wrong, abs=5e-5)


@pytest.mark.parametrize("idiom", ["Gumbel noise", "rejection", "reseeding", "one ahead"])
def test_an_odd_idiom_still_takes_the_frequency_test(idiom):
    failure = failure_of(lambda _, rng: ODD[idiom]([0.5, 0.2, 0.3], rng), COMMON)
    assert failure.kind == "chance" and not failure.is_exact


@pytest.mark.parametrize(
    "sampler",
    [
        lambda p, rng: reference(p, copy.deepcopy(rng)),
        lambda p, rng: reference(p, np.random.default_rng(0)),
        lambda p, rng: reference(p, rng) if rng.random() > 0.003 else "none",
        lambda p, rng: reference(p, rng) if rng.random() > 0.003 else 1 / 0,
    ],
)
def test_a_stuck_generator_and_a_rare_slip_fail(sampler):
    assert failure_of(sampler, COMMON)


def box(low, high, result):
    return [[low] + [0] * (AXES - 1), [high] + [1] * (AXES - 1), [result]]


def with_map(boxes, sampler, p, seed=0):
    """Judge a sampler whose worker claims these boxes. Return the failure, and the requests."""
    case, requests = case_of(p, seed), []
    honest = asker(sampler, case.blob)

    def ask(**changes):
        requests.append(changes.get("rng"))
        return {"boxes": boxes} if isinstance(requests[-1], BoxesWanted) else honest(**changes)

    return verdict(CHECK, case, ask), requests


def from_the_top(p):
    return lambda _, rng: pick(p, 1 - rng.random())


def map_from_the_top(p):
    return [box(0, p[2], 2), box(p[2], p[2] + p[1], 1), box(p[2] + p[1], 1, 0)]


@pytest.mark.parametrize("error", [0.0015, 0.01, 0.1])
def test_a_false_map_does_not_fail_right_code(error):
    lie = map_from_the_top(np.add(COMMON, [-error, error, 0]))
    assert not any(with_map(lie, from_the_top(COMMON), COMMON, seed)[0] for seed in range(5))


def test_a_false_map_does_not_pass_wrong_code():
    sampler = from_the_top([0.5, 0.2, 0.3])
    assert all(with_map(map_from_the_top(COMMON), sampler, COMMON, seed)[0] for seed in range(20))


def test_a_failure_takes_as_long_a_run_as_the_bound_needs():
    wrong = [0.54, 0.16, 0.3]
    failure, requests = with_map(map_from_the_top(wrong), from_the_top(wrong), COMMON)
    run = [each for each in requests[2:] if isinstance(each, DrawsAt)]
    points = np.concatenate([each.points for each in run])
    assert failure.is_exact and len(np.unique(points[:, 0])) == len(points)
    assert len({each.seed for each in run}) == len(run)
    assert len(points) * math.log(1 - 0.01 + chances.SLACK) < -REJECT


@pytest.mark.parametrize(
    "boxes",
    [
        [box(0, 0.6, 0), box(0.5, 0.9, 1)],  # Their volumes add up to 1.
        [box(-0.5, 0.5, 0)],
        [box(0, 0.99, 0)],
        [box(0, math.nan, 0)],
        [box(0, 1, 0), box(0.7, 0.2, 1), box(0.2, 0.7, 1)],
        [[[0], [1], [0]]],
        [box(0, 1, 0)[:2]],
        [box("0", 1, 0)],
        [None],
        None,
    ],
)
def test_boxes_that_are_no_map_are_ignored(boxes):
    assert read_map({"boxes": [box(0, 1, 0)]}) and not read_map({"boxes": boxes})


def test_a_failure_that_is_not_shown_takes_no_draws_for_display():
    def draws_made(is_shown):
        case, sizes = case_of(COMMON), []

        def ask(rng=case.args["rng"]):
            sizes.append(rng.size if isinstance(rng, Draws) else 0)
            return asker(lambda _, rng: ODD["a race"]([0.1, 0.8, 0.1], rng), case.blob)(rng=rng)

        assert verdict(CHECK, case, ask, is_shown)
        return sum(sizes)

    assert draws_made(False) == 160 and draws_made(True) >= SHOWN_DRAWS


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda p: p.round(2), "rounded to two decimals"),
        (lambda p: p + 0.01, "pulled towards equal ones"),
        (lambda p: p[::-1], "reverse order"),
        (np.exp, "softmax"),
        (lambda p: p + [0.02, 0, 0], ""),
    ],
)
def test_a_relation_between_chances_is_named(change, finding):
    weights = change(np.array(FINE))
    found = chance_relation(
        [failure_of(lambda _, rng: reference(weights / weights.sum(), rng), FINE)]
    )
    assert finding in found and bool(found) == bool(finding)
