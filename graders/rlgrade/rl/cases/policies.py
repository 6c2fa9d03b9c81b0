"""Ready-made checks of `pi` and of an ε-greedy `get_action`, for any agent with Q-values."""

from collections.abc import Iterator
from typing import Any

from rlgrade.author.part import Part
from rlgrade.author.reference import ref
from rlgrade.rl.agents import Setup
from rlgrade.rl.cases.draw import RLDraw, named
from rlgrade.rl.cases.scripts import Maker, delicate_script, scripted
from rlgrade.rl.policies import EXPLORED, GREEDY, choices, greedy_values
from rlgrade.rl.views import shorter_episodes
from rlgrade.spec.check import Args


def add_policy_checks(part: Part, name: str, make: Maker, **how: bool) -> None:
    """Add the checks NAME[pi] and NAME[get_action]. `how` is passed on to `play`."""

    @part.value(
        name,
        "pi returns an action with the highest q_value",
        topic="pi",
        probe=greedy_values,
        hint="the values are learnt correctly, so the fault is in how `pi` picks the best action.",
        shrink=shorter_episodes,
    )
    def greedy(draw: RLDraw) -> Iterator[Args]:
        return greedy_cases(draw, getattr(getattr(ref, part.name), name), make, **how)

    @part.random(
        name,
        "get_action explores with chance ε",
        topic="get_action",
        probe=choices,
        chances=choice_chances,
        hint="the values and `pi` are right, so the fault is in how `get_action` uses ε and "
        "`explore`.",
    )
    def exploring(draw: RLDraw) -> Iterator[Args]:
        return choice_cases(draw, make)


def greedy_cases(draw: RLDraw, agent_class: Any, make: Maker, **how: bool) -> Iterator[Args]:
    """Use only last steps, so that a fault in bootstrapping costs nothing here."""
    for text, labels in [
        ("0a+!", "text"),
        ("0b+!", "index"),
        ("0a-!", "text"),  # The best action was never tried.
        ("0b-!", "number"),
        ("0a-! | 0b-! | 0c-!", "text"),  # The best value is below 0.
        ("0b+! | 0b-! | 0b-! | 0b-! | 0b-!", "text"),  # The best action stops being so.
        ("0a-! | 0c-! | 1b+! | 2a0!", "tuple"),
        ("0a+! | 1c+! | 0c++! | 1b++! | 2a0!", "mixed"),  # Another action overtakes it.
    ]:
        yield scripted(draw, make, text, labels, epsilon=1.0) | how
    for text in ("0a+!", "0b+!"):  # Close, but no tie.
        close = scripted(draw, make, text, epsilon=1.0)
        close["episodes"] = [[close["episodes"][0][0]._replace(reward=0.002)]]
        yield close | how
    draw = draw.fixed
    yield scripted(draw, make, "0a+! | 0d++!", epsilon=1.0) | how  # The best of four is the last.
    yield scripted(draw, make, "0a-! | 1a+!", min_actions=1, epsilon=1.0) | how
    tied = scripted(draw, make, "0c-!", epsilon=1.0)
    for weight, _ in tied["setup"].layers or []:
        weight[:] = 0  # So that a model has two best actions, as a table does.
    yield tied | how
    # The second action is the better one: by a hair, and among values far below 0.
    for rewards in [(0.0, 0.002), (-9e4, -3e4)]:
        extreme = scripted(draw, make, "0a+! | 0b+!", epsilon=1.0)
        for episode, reward in zip(extreme["episodes"], rewards, strict=True):
            episode[0] = episode[0]._replace(reward=reward)
        for weight, _ in extreme["setup"].layers or []:
            weight[:] = rewards
        yield extreme | how
    yield delicate_script(draw, greedy_values, agent_class, make, "0b+! | 1a+!", **how)


def choice_chances(setup: Setup, explore_gives: str = "worst") -> dict[str, float]:
    if explore_gives == "best":
        return {GREEDY: 1.0}
    epsilon = setup.epsilon or 0.0
    return {EXPLORED: epsilon, GREEDY: 1 - epsilon}


def choice_cases(draw: RLDraw, make: Maker) -> Iterator[Args]:
    def case(
        epsilon: float, labels: str, gives: str = "worst", tries: int = 1, draws: int | None = None
    ) -> Args:
        setup = make(draw, *named(2, 3, labels), epsilon=epsilon)
        rewards = [(draw.values(3, sign=1) * signs).tolist() for signs in ([1, -1, 1], [-1, 1, -1])]
        tries = min(tries, 3) if setup.layers else tries  # A model's answers are slow.
        args = dict(setup=setup, rewards=rewards, explore_gives=gives, tries=tries)
        return args | dict(rng=draw.draws(draws))

    # Action 0 is false to Python. It is the worst in one state, and the best in the other.
    yield case(0.0, "number", tries=15, draws=20)
    yield case(1.0, "number", tries=5, draws=20)
    yield case(1.0, "tuple", draws=4)
    yield case(draw.pick([0.15, 0.2, 0.25]), "text")
    draw = draw.fixed
    # What `explore` gives is played, however good it is.
    yield case(1.0, "text", gives="middle", draws=6)
    yield case(1.0, "text", gives="best", draws=4)
    yield case(0.9, "text", gives="best", tries=2, draws=8)
    yield case(0.7, "text")  # An ε that is neither small nor near 1 / n.
    for epsilon in (0.0045, 0.9955):  # These must not be rounded or clipped.
        yield case(epsilon, "text") | dict(rng=draw.fine_draws())
