"""Feeding a learning agent scripted experience, and reading what it has learnt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rlgrade.probe.pulse import pulse
from rlgrade.rl import networks
from rlgrade.rl.networks import Layers
from rlgrade.spec.answers import Label, Labelled, number, spell
from rlgrade.spec.failure import Breach

SHOWN_STEPS = 12  # After these, a long script is looked at only at the end of each episode.
TWIN_BONUS = 3  # A second agent is paid this much more at each step.


class Feedback(NamedTuple):
    """The arguments of one `incorporate_feedback`."""

    state: Any
    action: Any
    reward: float
    next_state: Any
    is_end: bool


Script = list[list[Feedback]]
# What `explore` gives in each state, for now. In any other state it gives the first action.
Plan = dict[Any, Any]


@dataclass
class Setup:
    """How to build an agent and talk to it.

    `takes` names the constructor's arguments, in order. Each is a field, or else "rng", "explore",
    "model", "num_states" or "num_actions". For an agent with other methods, make a subclass in
    probes/ that overrides `begin`, `feed` or `row`.
    """

    states: list[Any]
    actions: list[Any]
    discount: float
    learning_rate: float | None = None
    epsilon: float | None = None
    layers: Layers | None = None
    takes: Sequence[str] | None = None

    def build(self, agent_class: Any, rng: Any, plan: Plan | None = None) -> tuple[Any, Any]:
        """Return an agent, and its model if it has one. Its `explore` follows the plan."""

        def explore(state: Any) -> Any:
            return (plan or {}).get(state, self.actions[0])

        model = networks.network(self.layers) if self.layers else None
        offered = vars(self) | dict(rng=rng, explore=explore, model=model)
        offered |= dict(num_states=len(self.states), num_actions=len(self.actions))
        names = self.takes or self._usual_arguments()
        if unknown := [name for name in names if name not in offered]:
            raise ValueError(f"takes= names {unknown[0]!r}, but there are only {list(offered)}")
        return agent_class(*(offered[name] for name in names)), model

    def _usual_arguments(self) -> list[str]:
        return [
            *(["model", "states"] if self.layers else []),
            "actions",
            *([] if self.epsilon is None else ["explore", "epsilon"]),
            "discount",
            *([] if self.learning_rate is None else ["learning_rate"]),
            "rng",
        ]

    def begin(self, agent: Any) -> None:
        agent.begin_episode()

    def feed(self, agent: Any, step: Feedback) -> None:
        agent.incorporate_feedback(*step)

    def row(self, agent: Any, state: Any) -> list[float]:
        return [number(agent.q_value(state, action), "q_value") for action in self.actions]

    def table(self, agent: Any) -> np.ndarray:
        """Read q_value for each state (row) and action (column)."""
        return np.array([self.row(agent, state) for state in self.states])

    def unlike(self) -> "Setup":
        """Return the arguments of a second agent, with which this one must share nothing."""
        return replace(
            self,
            states=self.states[::-1],
            actions=self.actions[::-1],
            discount=0.5,
            learning_rate=self.learning_rate and self.learning_rate / 2,
        )

    def ranked(self, row: list[float], rank: str) -> Any:
        """Return the "worst", "middle" or "best" action, by these values."""
        order = sorted(range(len(row)), key=row.__getitem__)
        return self.actions[order[{"worst": 0, "middle": len(row) // 2, "best": -1}[rank]]]


class Moment(NamedTuple):
    """A point in a script at which to look at the agent."""

    steps: int  # How many it has been fed.
    agent: Any
    model: Any


def play(
    agent_class: Any,
    setup: Setup,
    episodes: Script,
    chooses: bool = False,
    twin: bool = False,
    rng: np.random.Generator | None = None,
) -> Iterator[Moment]:
    """Feed an agent a script, and pause before it and after its steps.

    If the agent `chooses`, ε must be 1: it is asked for each action, which `explore` takes from
    the script. A `twin` is a second agent that is fed other rewards in between.
    """
    plan = dict.fromkeys(setup.states, setup.actions[0])
    agent, model = setup.build(agent_class, rng or np.random.default_rng(0), plan)
    pupils = [(agent, 0)]
    if twin:
        second, _ = setup.unlike().build(agent_class, np.random.default_rng(1), plan)
        pupils.append((second, TWIN_BONUS))
    steps = 0
    yield Moment(steps, agent, model)
    for episode in episodes:
        for pupil, _ in pupils:
            setup.begin(pupil)
        if chooses:
            plan.update((step.state, step.action) for step in episode)
        for step in episode:
            for pupil, bonus in pupils:
                if chooses:
                    _require_choice(pupil, step)
                setup.feed(pupil, step._replace(reward=step.reward + bonus) if bonus else step)
                pulse()
            steps += 1
            # An agent that chooses may put an update off until it knows its next action.
            if step.is_end or (steps <= SHOWN_STEPS and not chooses):
                yield Moment(steps, agent, model)


def _require_choice(agent: Any, step: Feedback) -> None:
    chosen = spell(agent.get_action(step.state))
    if chosen != spell(step.action):
        raise Breach(
            f"With ε = 1, get_action({step.state!r}) returned {chosen}, but explore gives "
            f"{step.action!r} there.",
            "`get_action` does not play what `explore` gives for this state, even at ε = 1.",
        )


def q_tables(
    agent_class: Any, setup: Setup, episodes: Script, unread: bool = False, **how: Any
) -> Labelled:
    """Feed an agent the episodes, and read q_value for each state (row) and action (column).

    If the agent `chooses`, `explore` gives it each step's action. A `twin` learns beside it.
    An `unread` agent is asked for no q_value until the end.
    """
    answer = Labelled()
    moments = play(agent_class, setup, episodes, **how)
    if unread:  # Reading may add entries to a table, and the update must not need them.
        answer = q_tables(agent_class, setup, [])
        moments = iter(list(moments)[-1:])
    for steps, agent, _ in moments:
        text = f"Q after step {steps}" if steps else "Q at the start"
        answer[Label(text, subject="Q", step=steps, accumulates=True)] = setup.table(agent)
    return answer


def last_q_table(
    agent_class: Any, setup: Setup, episodes: Script, rng: np.random.Generator
) -> np.ndarray:
    """Feed a new agent the episodes, and then read q_value for each state and action."""
    *_, last = play(agent_class, setup, episodes, rng=rng)
    return setup.table(last.agent)


def parameter_steps(agent_class: Any, setup: Setup, episodes: Script, **how: Any) -> Labelled:
    """Feed an agent the episodes, and read how each step changes its model's parameters."""
    answer, subject = Labelled(), "change of the parameters"
    before = networks.starting_parameters(setup.layers or [])
    for steps, _, model in play(agent_class, setup, episodes, **how):
        after = networks.parameters(model)
        answer[Label(f"{subject} at step {steps}", subject, steps)] = after - before
        before = after
    return answer
