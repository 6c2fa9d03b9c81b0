"""Exact chances of code that draws with torch."""

import numpy as np
import pytest
import torch
from torch.distributions import Categorical

from rlgrade.probe.stand_ins import StandIns, torch_drawing_from
from samplers import COMMON, FINE, failure_of

ORDINARY = {
    "Categorical": lambda p: Categorical(logits=p.log()).sample(),
    "multinomial": lambda p: torch.multinomial(3 * p, 1)[0],
    "the method": lambda p: p[None].multinomial(num_samples=1)[0, 0],
    "rand": lambda p: (p.cumsum(0)[:-1] <= torch.rand(1)).sum(),
}
ODD = {
    "several at once": lambda p: torch.multinomial(p, 5, replacement=True)[3],
    "no replacement": lambda p: torch.multinomial(p, 3)[0],
    "Gumbel noise": lambda p: (p.log() - (-torch.rand(3).log()).log()).argmax(),
    "gumbel_softmax": lambda p: torch.nn.functional.gumbel_softmax(p.log(), hard=True).argmax(),
    "its own generator": lambda p: torch.multinomial(
        p, 1, generator=torch.Generator().manual_seed(int(torch.randint(2**31, ())))
    )[0],
}


def seeded(idiom, chances, seed=None):
    def sampler(_, rng):
        torch.default_generator.manual_seed(seed or int(rng.integers(2**31)))
        return int(idiom(torch.tensor(chances, dtype=torch.float32)))

    return sampler


@pytest.mark.parametrize("idiom", ORDINARY | ODD)
def test_right_code_passes(idiom):
    assert not any(failure_of(seeded((ORDINARY | ODD)[idiom], p), p) for p in (COMMON, FINE))
    assert not torch.overrides.has_torch_function((torch.ones(1),))  # No mode is left on.


@pytest.mark.parametrize("idiom", ORDINARY)
def test_a_small_bias_fails(idiom):
    wrong = [0.66, 0.0, 0.34]
    failure = failure_of(seeded(ORDINARY[idiom], wrong), FINE)
    assert failure.is_exact and failure.got == pytest.approx({"0": 0.66, "2": 0.34}, abs=5e-5)


def test_a_fixed_seed_fails_though_the_stand_ins_ignore_it():
    assert failure_of(seeded(ORDINARY["Categorical"], COMMON, seed=1), COMMON)


def test_each_stand_in_keeps_its_distribution():
    rng, draws = StandIns(np.random.MT19937(0)), 400_000
    with torch_drawing_from(rng):
        picks = torch.multinomial(torch.tensor([[0.0, 1, 3, 0, 4]]).expand(draws, 5), 1)
        uniforms = [torch.rand(draws, dtype=dtype) for dtype in (torch.float32, torch.float64)]
    assert rng.were_used
    near = dict(abs=2 / draws**0.5)  # Four standard errors.
    assert np.bincount(picks.ravel()) / draws == pytest.approx([0, 1 / 8, 3 / 8, 0, 1 / 2], **near)
    for each in uniforms:
        assert abs(np.sort(each) - np.arange(draws) / draws).max() < near["abs"]
