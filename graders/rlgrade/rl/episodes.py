"""Reading the steps and episodes that students' code returns."""

import functools
import itertools
from typing import Any

from rlgrade.spec.answers import Call, Label, Labelled, spell, wrong_form

STEP_FIELDS = ("state", "action", "reward", "next_state")
SEQUENCES = (tuple, list)
PLAIN_TYPES = {int, float, str}
LABELLED_STEPS = 8
COUNTED_STEPS = 10


def read_step(step: Any) -> Call:
    """Write down a Step, so that a diagnosis can name a wrong field."""
    if not (isinstance(step, SEQUENCES) and len(step) == len(STEP_FIELDS)):
        raise wrong_form("a Step", step)
    return _remembered(*step) if PLAIN_TYPES.issuperset(map(type, step)) else _written(*step)


def _written(*step: Any) -> Call:
    return Call("Step", dict(zip(STEP_FIELDS, map(spell, step), strict=True)))


_remembered = functools.lru_cache(256)(_written)  # The same few steps come thousands of times.


def spell_episode(episode: Any) -> list[str]:
    """Write each step of an episode as text."""
    if not isinstance(episode, SEQUENCES):
        raise wrong_form("a list of Steps", episode)
    return [read_step(step).text for step in episode]


def read_episode(episode: Any) -> Labelled:
    """Label an episode's length, its first steps and its last."""
    answer = Labelled({"number of steps": len(spell_episode(episode))})
    for t, step in enumerate(episode[:LABELLED_STEPS]):
        answer[Label(f"step {t}", subject="step")] = read_step(step)
    answer["last step"] = read_step(episode[-1]) if episode else ""
    return answer


def beginnings(episode: Any, steps: int = COUNTED_STEPS) -> list[str]:
    """Write out an episode's first step, its first two, and so on, to count them as events."""
    spelt = spell_episode(episode)[:steps]
    return list(itertools.accumulate(spelt, lambda before, step: f"{before} {step}"))
