"""Probes of part 1."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from core import Outcome
from rlgrade import Args, Label, Labelled
from rlgrade.spec.answers import number, spell, wrong_form

NEGLIGIBLE = 1e-9  # An outcome with a smaller chance may be listed or not.


def _build(mdp_class: Any, arguments: Args) -> Any:
    """Build the MDP, and then another, which must not disturb it."""
    mdp = mdp_class(*arguments.values())
    mdp_class(9, 0)
    for name in ("states", "actions"):
        listed = getattr(mdp, name)
        if not isinstance(listed, Iterable):
            raise wrong_form("a list", listed, f"self.{name}")
    return mdp


def attributes(mdp_class: Any, **arguments: Any) -> Labelled:
    """Build the MDP from these arguments, and read its attributes."""
    mdp = _build(mdp_class, arguments)
    ends = [max(mdp.states) + 1]
    if "num_locs" not in arguments:  # The rover has a second end.
        ends.append(-1)
    return Labelled(
        states=f"[{', '.join(map(spell, mdp.states))}]",
        actions=f"[{', '.join(map(spell, mdp.actions))}]",
        start=spell(mdp.start),
        discount=mdp.discount,
        is_end={state: bool(mdp.is_end(state)) for state in [*mdp.states, *ends]},
    )


def outcomes(mdp_class: Any, **arguments: Any) -> Labelled:
    """Build the MDP, and list each pair's outcomes by next state, with equal ones merged."""
    mdp = _build(mdp_class, arguments)
    answer = Labelled()
    for state in mdp.states:
        for action in mdp.actions:
            rows = _merged(mdp.outcomes(state, action))
            situation = _situation(mdp, state, action)
            call = f"outcomes({spell(state)}, {spell(action)})"
            for column, field in enumerate(["next states", "rewards", "chances"]):
                subject = f"{field} {situation}"
                answer[Label(f"{subject}, in {call}", subject)] = [row[column] for row in rows]
    return answer


def _merged(listed: Any) -> list[tuple[float, float, float]]:
    """Sort outcomes as rows of next state, reward and chance."""
    if isinstance(listed, Outcome) or not isinstance(listed, Iterable):
        raise wrong_form("a list of Outcomes", listed, "outcomes")
    chances: dict[tuple[float, float], float] = defaultdict(float)
    for outcome in listed:
        prob, reward, next_state = _fields(outcome)
        chances[next_state, round(reward, 6)] += prob
    # Written this way round, the test keeps a chance that is NaN.
    return sorted((*key, prob) for key, prob in chances.items() if not abs(prob) < NEGLIGIBLE)


def _fields(outcome: Any) -> list[float]:
    fields = list(outcome) if isinstance(outcome, Iterable) else []
    if len(fields) != len(Outcome._fields):
        raise wrong_form("an Outcome as each item of the list", outcome, "outcomes")
    named = zip(Outcome._fields, fields, strict=True)
    return [number(value, f"outcomes(…)[i].{name}") for name, value in named]


def _situation(mdp: Any, state: Any, action: Any) -> str:
    """Name the line of the handout that a pair comes under, for the diagnosis."""
    if action == "tram":
        return "of a tram past the end" if 2 * state > max(mdp.states) + 1 else "of a tram"
    if action == "walk":
        return "of a walk"
    edge = max(mdp.states) if action else min(mdp.states)
    return "on the edge" if state == edge else "of an inner move"
