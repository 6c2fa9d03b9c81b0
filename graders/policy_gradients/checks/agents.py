"""Scripted experience, and the probes that the learning agents share."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from core import Action, State
from rlgrade.spec.check import Answer, Args, Check, short
from rlgrade.checks import kit, networks
from rlgrade.checks.draw import LABELS, LONG, MOVES, Draw
from rlgrade.checks.networks import Layers
from rlgrade.judge.frequencies import FIRST_DRAWS, frequencies
from rlgrade.spec.answers import Breach, spell
from rlgrade.probe.pulse import pulse

SHOWN_STEPS = 12  # After these, a long script is looked at only at the end of each episode.
EXPLORED, GREEDY = "the action from explore(state)", "a greedy action"
OTHER = "an action that is neither greedy nor from explore(state)"


class Feedback(NamedTuple):
    """The arguments of one `incorporate_feedback`."""

    state: State
    action: Action
    reward: float
    next_state: State
    is_end: bool


Script = list[list[Feedback]]
# What `explore` gives in each state, for now. In any other state it gives the first action.
Plan = dict[State, Action]


@dataclass
class Setup:
    """The arguments of an agent's constructor. It is given only those that are not None."""

    states: list[State]
    actions: list[Action]
    discount: float
    learning_rate: float | None = None
    epsilon: float | None = None
    layers: Layers | None = None

    def build(self, agent_class: Any, rng: Any, plan: Plan | None = None) -> tuple[Any, Any]:
        """Return an agent, and its model if it has one. Its `explore` follows the plan."""

        def explore(state: State) -> Action:
            return (plan or {}).get(state, self.actions[0])

        model = networks.network(self.layers) if self.layers else None
        args = [model, self.states] if self.layers else []
        args += [self.actions]
        if self.epsilon is not None:
            args += [explore, self.epsilon]
        args += [self.discount] + ([] if self.learning_rate is None else [self.learning_rate])
        return agent_class(*args, rng), model

    def unlike(self) -> "Setup":
        """Return the arguments of a second agent, with which this one must share nothing."""
        rate = self.learning_rate and self.learning_rate / 2
        return Setup(self.states[::-1], self.actions[::-1], 0.5, rate, self.epsilon, self.layers)

    def ranked(self, row: list[float], rank: str) -> Action:
        """Return the "worst", "middle" or "best" action, by these values."""
        order = sorted(range(len(row)), key=row.__getitem__)
        return self.actions[order[{"worst": 0, "middle": len(row) // 2, "best": -1}[rank]]]

    def table(self, agent: Any) -> np.ndarray:
        """Read q_value for each state (row) and action (column)."""
        return np.array([self.row(agent, state) for state in self.states])

    def row(self, agent: Any, state: State) -> list[float]:
        return [kit.number(agent.q_value(state, action)) for action in self.actions]


# Draws the Setup of one class of agent, for these states and actions and, if given, γ.
Maker = Callable[..., Setup]


def play(
    agent_class: Any, setup: Setup, episodes: Script, chooses: bool = False, twin: bool = False
) -> Iterator[tuple[int, Feedback | None, Any, Any]]:
    """Feed an agent a script. Yield (steps so far, last feedback, agent, model) as it goes.

    If it `chooses`, ε is 1 and `explore` leads it along the script. A `twin` is a second agent
    that is fed other rewards in between.
    """
    plan = dict.fromkeys(setup.states, setup.actions[0])
    agent, model = setup.build(agent_class, np.random.default_rng(0), plan)
    pupils = [(agent, 0)]
    if twin:
        pupils.append((setup.unlike().build(agent_class, np.random.default_rng(1), plan)[0], 3))
    steps = 0
    yield steps, None, agent, model
    for episode in episodes:
        for pupil, _ in pupils:
            pupil.begin_episode()
        for step in episode if chooses else []:
            plan[step.state] = step.action
        for step in episode:
            for pupil, extra in pupils:
                if chooses and spell(chosen := pupil.get_action(step.state)) != spell(step.action):
                    raise Breach(
                        f"With ε = 1, get_action({step.state!r}) returned {spell(chosen)}, "
                        f"but explore gives {step.action!r} there."
                    )
                pupil.incorporate_feedback(*step._replace(reward=step.reward + extra))
                pulse()
            steps += 1
            if step.is_end or (steps <= SHOWN_STEPS and not chooses):
                yield steps, step, agent, model


def q_tables(
    agent_class: Any, setup: Setup, episodes: Script, unread: bool = False, **how: bool
) -> Answer:
    """Feed an agent the episodes, and read q_value for each state (row) and action (column).

    If the agent `chooses`, `explore` gives it each step's action. A `twin` learns beside it.
    An `unread` agent is asked for no q_value until the end.
    """
    if unread:  # Reading may add entries to a table, and the update must not need them.
        start = q_tables(agent_class, setup, [])
        *_, (steps, _, agent, _) = play(agent_class, setup, episodes, **how)
        return start | {f"Q after step {steps}": setup.table(agent)}
    return {
        f"Q after step {steps}" if steps else "Q at the start": setup.table(agent)
        for steps, _, agent, _ in play(agent_class, setup, episodes, **how)
    }


def parameter_steps(agent_class: Any, setup: Setup, episodes: Script, **how: bool) -> Answer:
    """Feed an agent the episodes, and read how each step changes its model's parameters."""
    answer: Answer = {}
    before = networks.starting_parameters(setup.layers or [])
    for steps, _, _, model in play(agent_class, setup, episodes, **how):
        after = networks.parameters(model)
        answer[f"change of the parameters at step {steps}"] = after - before
        before = after
    return answer


def script(draw: Draw, setup: Setup, text: str, whole: bool = False) -> Script:
    """Write episodes from shorthand, such as "0a+1 1b-! | 0a+!1".

    A step is a state's index, an action's letter, the reward's sign (or 0, or ++ for a large
    one), and the next state's index. A "!" before that index, or in its place, is `is_end`.
    """
    episodes = []
    for words in text.split("|"):
        episode = []
        for word in words.split():
            state, action = setup.states[int(word[0])], setup.actions["abcd".index(word[1])]
            sign = {"+": 1, "-": -1, "0": 0}[word[2]]
            reward = draw.rewards(1, whole, sign)[0] * (101 if "++" in word else 1) if sign else 0.0
            next_state = setup.states[int(word[-1])] if word[-1] != "!" else "end"
            episode.append(Feedback(state, action, round(reward, 4), next_state, "!" in word))
        episodes.append(episode)
    return episodes


def case(
    draw: Draw,
    make: Maker,
    text: str,
    labels: str = "text",
    whole: bool = False,
    min_actions: int = 2,
    **fixed: Any,
) -> Args:
    """Draw an agent just large enough for a script in shorthand, and the script."""
    words = text.replace("|", " ").split()
    states = 1 + max(int(c) for word in words for c in word[0] + word[3:] if c.isdigit())
    actions = max(min_actions, 1 + max("abcd".index(word[1]) for word in words))
    setup = make(draw, LABELS[labels][:states], MOVES[labels][:actions], **fixed)
    return dict(setup=setup, episodes=script(draw, setup, text, whole))


def delicate_script(
    draw: Draw, probe: Callable[..., Answer], agent_class: Any, make: Maker, text: str, **how: bool
) -> Args:
    """Draw a case in which the probe's last look shows an error just past the tolerance."""

    def last_look(setup: Setup, episodes: Script) -> np.ndarray:
        return list(probe(agent_class, setup, episodes, **how).values())[-1]

    return draw.delicate(lambda fine: case(fine, make, text), last_look) | how


def long_script(draw: Draw, setup: Setup) -> Args:
    """Draw one episode of the greatest length, in which each state has one action."""
    names, moves = [*setup.states, "end"], setup.actions
    path = [*draw.shapes.integers(len(setup.states), size=LONG).tolist(), -1]
    rewards = draw.rewards(LONG, sign=1)
    episode = [
        Feedback(names[s], moves[s % len(moves)], rewards[t], names[path[t + 1]], t == LONG - 1)
        for t, s in enumerate(path[:-1])
    ]
    return dict(setup=setup, episodes=[episode])


def greedy_values(agent_class: Any, setup: Setup, episodes: Script, **how: bool) -> Answer:
    """Feed an agent the episodes, and after each read q_value(s, pi(s)) for every state s."""
    known = {spell(action): action for action in setup.actions}
    runs = []
    for _ in range(1 if setup.layers else 2):  # A table has ties, which one seed must break alike.
        answer, choices = {}, []
        for steps, step, agent, _ in play(agent_class, setup, episodes, **how):
            chosen = [spell(agent.pi(state)) for state in setup.states] if step else []
            for state, action in zip(setup.states, chosen, strict=False):
                if action not in known:
                    raise Breach(f"pi({state!r}) returned {action}, which is not an action.")
                value = kit.number(agent.q_value(state, known[action]))
                answer[f"q_value of pi({state!r}) after step {steps}"] = value
            choices += chosen
        choices += [spell(agent.pi(setup.states[-1])) for _ in range(0 if setup.layers else 30)]
        runs.append(choices)
    if runs[0] != runs[-1]:
        raise Breach(kit.UNREPEATABLE)
    return answer


def greedy_cases(draw: Draw, name: str, make: Maker, **how: bool) -> Iterator[Args]:
    """Use only last steps, so that a fault in bootstrapping costs nothing here."""
    for text, labels in [
        ("0a+!", "text"),
        ("0b+!", "index"),
        ("0a-!", "text"),
        ("0b-!", "number"),
        ("0a-! | 0b-! | 0c-!", "text"),
        ("0b+! | 0b-! | 0b-! | 0b-! | 0b-!", "text"),
        ("0a-! | 0c-! | 1b+! | 2a0!", "tuple"),
        ("0a+! | 1c+! | 0c++! | 1b++! | 2a0!", "mixed"),
    ]:
        yield case(draw, make, text, labels, epsilon=1.0) | how
    for text in ("0a+!", "0b+!"):  # Close, but no tie.
        close = case(draw, make, text, epsilon=1.0)
        close["episodes"] = [[close["episodes"][0][0]._replace(reward=0.002)]]
        yield close | how
    draw = draw.costly
    yield case(draw, make, "0a+! | 0d++!", epsilon=1.0) | how  # The best of four is the last.
    yield case(draw, make, "0a-! | 1a+!", min_actions=1, epsilon=1.0) | how
    tied = case(draw, make, "0c-!", epsilon=1.0)
    for weight, _ in tied["setup"].layers or []:
        weight[:] = 0  # So that a model has two best actions, as a table does.
    yield tied | how
    # The second action is the better one: by a hair, and among values far below 0.
    for rewards in [(0.0, 0.002), (-9e4, -3e4)]:
        extreme = case(draw, make, "0a+! | 0b+!", epsilon=1.0)
        for episode, reward in zip(extreme["episodes"], rewards, strict=True):
            episode[0] = episode[0]._replace(reward=reward)
        for weight, _ in extreme["setup"].layers or []:
            weight[:] = rewards
        yield extreme | how
    agent_class = getattr(draw.ref, short(name))
    yield delicate_script(draw, greedy_values, agent_class, make, "0b+! | 1a+!", **how)


def choices(
    agent_class: Any,
    setup: Setup,
    rewards: list[list[float]],
    explore_gives: str,
    tries: int,
    seed: int,
    count: int,
) -> Answer:
    """Play one-step episodes from each state in turn, and ask for `tries` actions in each.

    `explore` gives the action whose q_value is now the worst, the middle one or the best.
    """
    known = [spell(action) for action in setup.actions]

    def start(rng: np.random.Generator) -> kit.Drawer:
        rows: dict[State, list[float]] = {}
        plan: Plan = {}
        agent, _ = setup.build(agent_class, rng, plan)
        # A second agent, whose ε, `explore` and `rng` must stay its own.
        replace(setup, epsilon=0.5).build(agent_class, np.random.default_rng(0))
        turns = itertools.count()

        def read(states: list[State]) -> None:
            for state in states:
                rows[state] = setup.row(agent, state)
                plan[state] = setup.ranked(rows[state], explore_gives)

        def choose(state: State) -> tuple[int, str]:
            agent.begin_episode()
            action, row = spell(agent.get_action(state)), rows[state]
            if action not in known:
                raise Breach(f"get_action({state!r}) returned {action}, which is not an action.")
            a, low, high = known.index(action), min(row), max(row)
            if low == high:
                return a, "any action, as all q_values were equal"
            if setup.actions[a] == plan[state] and explore_gives != "best":
                return a, EXPLORED
            return a, GREEDY if row[a] == high else OTHER

        def draw(tries: int = tries) -> tuple[int, list[str]]:
            turn = next(turns)
            s = turn % len(setup.states)
            state = setup.states[s]
            chosen = [choose(state) for _ in range(tries)]
            a = chosen[-1][0]
            if not setup.layers or turn % 40 == 0:  # A model's steps are slow.
                agent.incorporate_feedback(state, setup.actions[a], rewards[s][a], "end", True)
                read(setup.states if setup.layers else [state])
            return a, sorted({kind for _, kind in chosen})

        read(setup.states)
        # So that the actions' values come apart, as a model's already are.
        for _ in range(1 if setup.layers else 2 * len(setup.states)):
            draw(1)
        return draw

    return kit.sample(start, seed, count)


def choice_chances(
    ref: Any, setup: Setup, explore_gives: str = "worst", **_: Any
) -> dict[str, float]:
    if explore_gives == "best":
        return {GREEDY: 1.0}
    epsilon = setup.epsilon or 0.0
    return {kind: p for kind, p in [(EXPLORED, epsilon), (GREEDY, 1 - epsilon)] if p}


def choice_cases(draw: Draw, make: Maker) -> Iterator[Args]:
    def one(epsilon: float, labels: str, gives: str, tries: int, count: int) -> Args:
        setup = make(draw, LABELS[labels][:2], MOVES[labels][:3], epsilon=epsilon)
        rewards = [(draw.values(3, sign=1) * signs).tolist() for signs in ([1, -1, 1], [-1, 1, -1])]
        tries = min(tries, 3) if setup.layers else tries  # A model's answers are slow too.
        args = dict(setup=setup, rewards=rewards, explore_gives=gives, tries=tries)
        return args | dict(seed=draw.seed(), count=count)

    # Action 0 is false to Python. It is the worst in one state, and the best in the other.
    yield one(0.0, "number", "worst", 15, 20)
    yield one(1.0, "number", "worst", 5, 20)
    yield one(1.0, "tuple", "worst", 1, 4)
    yield one(draw.pick([0.15, 0.2, 0.25]), "text", "worst", 1, FIRST_DRAWS)
    draw = draw.costly
    # What `explore` gives is played, however good it is.
    yield one(1.0, "text", "middle", 1, 6)
    yield one(1.0, "text", "best", 1, 4)
    yield one(0.9, "text", "best", 2, 8)
    # An ε that is neither small nor near 1 / n.
    yield one(0.7, "text", "worst", 1, FIRST_DRAWS)


def policy_checks(name: str, make: Maker, **how: bool) -> list[Check]:
    """Check `pi` and `get_action`, which are alike in all four Q agents."""
    return [
        Check(
            name,
            "pi",
            "pi returns an action with the highest q_value",
            lambda draw: greedy_cases(draw, name, make, **how),
            greedy_values,
            hint="the values are learnt correctly, so the fault is in how `pi` picks the best "
            "action.",
        ),
        Check(
            name,
            "get_action",
            "get_action explores with chance ε",
            lambda draw: choice_cases(draw, make),
            choices,
            frequencies,
            choice_chances,
            hint="the values and `pi` are right, so the fault is in how `get_action` uses ε and "
            "`explore`.",
        ),
    ]


# Each isolates one thing that an update by bootstrapping can get wrong.
BOOTSTRAPS = [
    "0a+!",
    "0b-1",
    "0a+! | 0a-!",
    "1a+! | 0a+1",
    "1b+! | 0a-1",
    "1a+! | 1b+! | 0b+1",
    "1a+! | 0b+!1",
    "1a+!1 | 0b+1",
    "1a-! | 0a+1",
    "1a-! | 1b-! | 0a+1",
    "0a+! | 0b+0 0b-0",
    "1c+! | 0a01 | 0a+1 1b+!",
    "0b++!",
]
