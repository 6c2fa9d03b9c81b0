"""Checks of part 1."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks.draw import Draw
from rlgrade.checks.kit import number
from rlgrade.spec.answers import spell

ROVER = "num_states start slip_prob step_reward left_reward right_reward discount".split()


def _build(mdp_class: Any, arguments: Args) -> Any:
    """Build the MDP, and then another, which must not disturb it."""
    mdp = mdp_class(*arguments.values())
    mdp_class(9, 0)
    return mdp


def attributes(mdp_class: Any, **arguments: Any) -> Answer:
    """Build the MDP from these arguments, and read its attributes."""
    mdp = _build(mdp_class, arguments)
    ends = [max(mdp.states) + 1]
    if "num_locs" not in arguments:  # The rover has a second end.
        ends.append(-1)
    return {
        "states": f"[{', '.join(map(spell, mdp.states))}]",
        "actions": f"[{', '.join(map(spell, mdp.actions))}]",
        "start": spell(mdp.start),
        "discount": mdp.discount,
        "is_end": {state: bool(mdp.is_end(state)) for state in [*mdp.states, *ends]},
    }


def outcomes(mdp_class: Any, **arguments: Any) -> Answer:
    """Build the MDP, and list each pair's outcomes by next state, with equal ones merged."""
    mdp = _build(mdp_class, arguments)
    answer: Answer = {}
    for state in mdp.states:
        for action in mdp.actions:
            merged: dict[tuple[float, float], float] = defaultdict(float)
            for prob, reward, next_state in mdp.outcomes(state, action):
                merged[number(next_state), round(number(reward), 6)] += number(prob)
            rows = sorted((*key, prob) for key, prob in merged.items() if not abs(prob) < 1e-9)
            where = (
                f"{_situation(mdp, state, action)}, in outcomes({spell(state)}, {spell(action)})"
            )
            for column, field in enumerate(["next states", "rewards", "chances"]):
                answer[f"{field} {where}"] = [row[column] for row in rows]
    return answer


def _situation(mdp: Any, state: Any, action: Any) -> str:
    """Name the line of the contract that a pair comes under, for the diagnosis."""
    if action == "tram":
        return "of a tram past the end" if 2 * state > max(mdp.states) + 1 else "of a tram"
    if action == "walk":
        return "of a walk"
    return "on the edge" if state == (max if action else min)(mdp.states) else "of an inner move"


def trams(draw: Draw) -> Iterator[Args]:
    for num_locs in (2, 3, 4, 7, 10):
        for failure_prob in (draw.pick([0.1, 0.15, 0.25, 0.3, 0.35, 0.4]), 0.0):
            yield dict(num_locs=num_locs, failure_prob=failure_prob)
    for discount in (draw.discount(), draw.value(size=0.9, sign=1), 0.0):
        yield dict(num_locs=6, failure_prob=draw.pick([0.6, 0.7, 0.85]), discount=discount)
    yield dict(num_locs=5, failure_prob=1.0, discount=draw.discount())
    yield dict(num_locs=5, failure_prob=0.5, discount=draw.discount())  # Two equal chances.
    # A longer line, and numbers that must not be rounded.
    yield dict(num_locs=17, failure_prob=draw.fine.value(sign=1), discount=draw.fine.discount())


def rovers(draw: Draw) -> Iterator[Args]:
    def rover(num_states: int, start: int, given: int = len(ROVER), **fixed: float) -> Args:
        slip_prob = draw.pick([0.1, 0.15, 0.25, 0.3, 0.35, 0.4])
        values = (
            num_states,
            start,
            slip_prob,
            *draw.distinct(3),
            draw.pick([0.3, 0.4, 0.6, 0.7, 0.8]),
        )
        return dict(list(zip(ROVER, values, strict=True))[:given]) | fixed

    for given in range(len(ROVER)):
        yield rover(4, 1, given)
    for num_states, start in [(1, 0), (2, 1), (3, 0), (5, 2), (7, 5)]:
        yield rover(num_states, start)
    yield rover(3, 1, slip_prob=0.0)
    yield rover(3, 2, slip_prob=1.0)
    yield rover(3, 1, step_reward=0.0)
    yield rover(2, 0, left_reward=0.0, right_reward=0.0, discount=0.0)
    yield rover(3, 1, discount=1.0)
    yield rover(3, 1, slip_prob=0.5)  # Two equal chances.
    # Rewards that are equal, or that cancel.
    yield rover(3, 1, step_reward=-2.0, left_reward=2.0, right_reward=2.0)
    # A longer strip, and numbers that must not be rounded.
    fine = draw.fine
    values = 12, 11, fine.value(sign=1), *fine.values(3, sign=1).tolist(), fine.discount()
    yield dict(zip(ROVER, values, strict=True))


CHECKS = [
    check
    for name, cases in [("envs.FlakyTramMDP", trams), ("envs.MarsRoverMDP", rovers)]
    for check in [
        Check(name, "attributes", "sets states, actions, start and discount", cases, attributes),
        Check(name, "outcomes", "gives each pair's outcomes", cases, outcomes, weight=3),
    ]
]
