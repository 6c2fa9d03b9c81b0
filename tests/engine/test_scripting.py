"""At a random point, a scripted generator and its stand-ins draw as an ordinary generator does."""

import itertools

import numpy as np
import pytest

from rlgrade.probe.scripting import Script, SealedBits
from rlgrade.probe.stand_ins import StandIns
from rlgrade.spec.boxes import AXES

DRAWS = 4000
METHODS = {
    "random": lambda rng: rng.random(),
    "float32": lambda rng: rng.random(dtype=np.float32),
    "uniform": lambda rng: rng.uniform(-2, 5),
    "integers": lambda rng: rng.integers(7),
    "wide integers": lambda rng: rng.integers(2**62),
    "choice": lambda rng: rng.choice(3, p=[0.2, 0.5, 0.3]),
    "binomial": lambda rng: rng.binomial(9, 0.3),
    "multinomial": lambda rng: rng.multinomial(1, [0.2, 0.5, 0.3]).argmax(),
    "permutation": lambda rng: rng.permutation(5)[0],
    "gumbel": lambda rng: rng.gumbel(),
    "exponential": lambda rng: rng.exponential(),
    "standard_normal": lambda rng: rng.standard_normal(),
    "normal": lambda rng: rng.normal(3, 0.5),
    "normals": lambda rng: rng.normal([1, 4], [2, 3]) @ [1, -1],
    "past the point": lambda rng: rng.random(AXES)[-1],
    "past the state": lambda rng: rng.random(400)[-1],
}


def drawn_at(points, method, kind=np.random.Generator):
    bits = SealedBits(0)
    source = map(method, itertools.repeat(kind(bits)))
    return list(Script(source, bits, warm_up=1).draw_at(points))


def test_the_generator_gives_the_points_words():
    points = np.random.default_rng(0).random((500, AXES))
    words = drawn_at(points, lambda rng: rng.integers(2**32, size=AXES))
    assert np.array_equal(words, np.floor(points * 2**32))


@pytest.mark.parametrize("name", METHODS)
def test_each_method_keeps_its_distribution(name):
    rng, method = np.random.default_rng(1), METHODS[name]
    scripted = np.sort(drawn_at(rng.random((DRAWS, AXES)), method, StandIns))
    ordinary = np.sort([method(rng) for _ in range(DRAWS)])
    below = [np.searchsorted(each, ordinary, "right") / DRAWS for each in (scripted, ordinary)]
    assert abs(below[0] - below[1]).max() < 2 * (2 / DRAWS) ** 0.5  # Kolmogorov and Smirnov's test.


def test_a_normal_is_the_quantile_of_its_uniform():
    points = np.tile([[0.0], [0.025], [0.5], [0.841344746]], AXES)
    normals = drawn_at(points, lambda rng: rng.normal(10, 2), StandIns)
    assert normals[1:] == pytest.approx([10 - 2 * 1.959964, 10, 12], abs=1e-5)
    assert np.isfinite(normals[0])


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.normal(),
        lambda rng: rng.normal(np.float32(1), np.array(2)),
        lambda rng: rng.normal(size=()),
        lambda rng: rng.normal(size=0),
        lambda rng: rng.normal([1, 2], 0),
        lambda rng: rng.normal([1, 2], [[1], [2], [3]]),
        lambda rng: rng.normal([1, 2], size=(3, 2)),
        lambda rng: rng.standard_normal(),
        lambda rng: rng.standard_normal((2, 1)),
        lambda rng: rng.standard_normal(2, np.float32),
        lambda rng: rng.standard_normal(out=np.zeros(3)),
        lambda rng: rng.multivariate_normal([0, 1], np.eye(2)),
    ],
)
def test_a_stand_in_answers_in_numpys_form(call):
    def form(value):
        return type(value), np.shape(value), np.asarray(value).dtype

    assert form(call(StandIns(np.random.MT19937(0)))) == form(call(np.random.default_rng(0)))
