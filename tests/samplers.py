"""The real probe and judge of a random function, in this process."""

import dataclasses
import functools
import pickle

from rlgrade.judge.chances import by_chance, corners_of
from rlgrade.judge.frequencies import Event
from rlgrade.judge.verdict import verdict
from rlgrade.probe.observe import observe
from rlgrade.spec.check import Case, Check, Code, Draws, Probe
from rlgrade.spec.failure import Failure

CHECK = Check("dice.roll", "random", "", "random", Probe(is_random=True), Code.of(by_chance))
COMMON, FINE = [0.55, 0.15, 0.3], [0.6637, 0.0041, 0.3322]


def reference(p, rng):
    return rng.choice(len(p), p=p)


def asker(sampler, blob):
    def ask(**changes):
        try:
            return observe(CHECK.probe, sampler, blob, changes)
        except Exception as error:
            raise Failure("raised", error=repr(error)) from None

    return ask


def case_of(p, seed=0):
    return _case(tuple(p), seed)


@functools.cache
def _case(p, seed):
    draws = Draws(seed, 4, is_fine=True) if min(p) < 0.01 else Draws(seed, tests_repeating=True)
    blob = pickle.dumps(dict(p=list(p), rng=draws))
    ask = asker(reference, blob)
    case = Case(blob, ask(), {Event(index): chance for index, chance in enumerate(p)})
    return dataclasses.replace(case, corners=corners_of(case, ask))


def failure_of(sampler, p, seed=0):
    """Judge sampler(p, rng), which should return i with chance p[i]."""
    case = case_of(p, seed)
    return verdict(CHECK, case, asker(sampler, case.blob))
