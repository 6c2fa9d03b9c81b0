"""Checks of part 2."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core import Action, Outcome, State, Step
from rlgrade import Args, Part, ref
from rlgrade.judge.compare import close_relatively
from rlgrade.rl.cases.draw import ACTIONS, DISCOUNTS, LONG, STATES
from rlgrade.rl.cases.mdps import MDPDraw, every_episode
from rlgrade.rl.episodes import beginnings
from rlgrade.rl.mdps import TableMDP, TablePolicy
from rlgrade.rl.views import rollout_step, without_loops
from rlgrade.spec.answers import Call

from ..probes.rollouts import (
    COUNTED_STEPS,
    as_result,
    first_steps,
    mean_of_two,
    transitions,
    watched_rollout,
    watched_simulation,
)
from .defaults import DEFAULTS
from .models import OTHER_FAILURE_PROBS
from .traits import UNDISCOUNTED_TRAITS

part = Part("rollouts", draw=MDPDraw, **DEFAULTS)


def reward_lists(draw: MDPDraw) -> Iterator[Args]:
    for discount in DISCOUNTS:
        for steps in (1, 2, 3, 6):
            yield dict(rewards=draw.rewards(steps), discount=draw.discount(discount))
        yield dict(rewards=draw.rewards(3, whole=True), discount=draw.discount(discount))
        yield dict(rewards=np.array(draw.rewards(4, whole=True)), discount=draw.discount(discount))
        yield dict(rewards=draw.values(3), discount=draw.discount(discount))
    yield dict(rewards=[draw.value(), 0.0, draw.value(), 0.0], discount=draw.discount())
    yield dict(rewards=draw.rewards(40, sign=1), discount=0.9)
    # A reward that is large enough to count though it comes late.
    yield dict(rewards=[*draw.rewards(11), round(1e6 * draw.value())], discount=0.25)
    yield dict(rewards=[draw.value()] * 3, discount=draw.discount())
    for discount in (0.3, 0.999, 1.0):
        yield dict(rewards=draw.fixed.rewards(LONG, sign=1), discount=discount)
    yield dict(rewards=[0.0, 0.0, *draw.rewards(3, sign=-1)], discount=draw.discount())


def fine_rewards(fine: MDPDraw) -> Args:
    return dict(rewards=fine.rewards(6, sign=1), discount=fine.discount())


@part.value("utility", "returns Σ γ^t r_t", weight=3, shrink=["rewards"])
def utilities(draw: MDPDraw) -> Iterator[Args]:
    yield from reward_lists(draw)
    yield dict(rewards=[], discount=draw.discount())
    yield draw.delicate(fine_rewards, ref.rollouts.utility)


@part.value("returns_to_go", "returns G_t for each t", weight=4, shrink=["rewards"])
def returns(draw: MDPDraw) -> Iterator[Args]:
    yield from reward_lists(draw)
    yield draw.delicate(fine_rewards, ref.rollouts.returns_to_go)


def transition_chances(
    mdp: TableMDP, state: State, action: Action
) -> list[tuple[Call | str, float]]:
    outcomes = mdp.outcomes(state, action)
    return [
        (as_result(Step(state, action, reward, next_state), len(outcomes)), prob)
        for prob, reward, next_state in outcomes
    ]


@part.random(
    "sample_transition",
    "draws each outcome by its chance",
    topic="draws",
    probe=transitions,
    chances=transition_chances,
    weight=4,
    traits=UNDISCOUNTED_TRAITS,
)
def transition_cases(draw: MDPDraw) -> Iterator[Args]:
    def case(labels: str, outcomes: list[tuple[float, int]], draws: int | None = None) -> Args:
        """The last of four pairs has these outcomes: a chance, and a next state's index."""
        names, moves = STATES[labels], ACTIONS[labels]
        rewards = draw.distinct(len(outcomes) + 1)
        listed = [Outcome(p, rewards[i], names[to]) for i, (p, to) in enumerate(outcomes)]
        if len(listed) == 5:  # The first outcome comes again.
            listed[-1] = listed[0]._replace(prob=listed[-1].prob)
        other = [Outcome(1.0, rewards[-1], names[2])]
        table = dict.fromkeys(itertools.product(names[:2], moves[:2]), other)
        table[names[1], moves[1]] = listed
        mdp = TableMDP(names[:2], moves[:2], names[0], draw.discount(), table)
        return dict(mdp=mdp, state=names[1], action=moves[1], rng=draw.draws(draws))

    for labels in ("index", "text", "tuple", "mixed"):
        yield case(labels, [(1.0, 0)], draws=10)
    yield case("index", [(1.0, 2)], draws=10)
    yield case("text", [(0.0, 1), (1.0, 2), (0.0, 0)], draws=300)
    rare = draw.pick([0.06, 0.08])
    split = case("index", [(0.55, 1), (rare, 0), (round(0.45 - rare, 2), 2)])
    listed = split["mdp"].table[1, 1]
    listed[1:2] = [listed[1]._replace(prob=rare / 10)] * 10  # Each too rare to be missed alone.
    yield split
    first = draw.pick([0.2, 0.25, 0.3])
    yield case("text", [(first, 0), (0.0, 1), (0.65 - first, 2), (0.15, 2), (0.2, 0)])
    # Pairs other than the last, the start among them, with rewards that must not be rounded.
    for state, action in [(1, 2), (2, 0), (3, 1)]:
        yield dict(mdp=draw.fine.ring(end=0), state=state, action=action, rng=draw.draws(3))
    draw = draw.fixed
    alike = case("index", [(0.5, 0), (0.5, 1)])  # Neither chance nor reward tells these apart.
    listed = alike["mdp"].table[1, 1]
    listed[1] = listed[1]._replace(reward=listed[0].reward)
    yield alike
    # Chances that must not be rounded or smoothed. Two of them are 0.
    common, *rare = draw.fine_chances(5)
    for chances in ([0.6637, 0.0041, 0.3322], [*rare[:2], 0.0, common, 0.0, *rare[2:]]):
        yield case("index", [(p, i % 3) for i, p in enumerate(chances)]) | dict(
            rng=draw.fine_draws()
        )


@part.value(
    "rollout",
    "calls the agent in order, and returns the steps",
    topic="calls",
    probe=watched_rollout,
    weight=3,
    traits=UNDISCOUNTED_TRAITS,
    view=rollout_step,
)
def finished_rollouts(draw: MDPDraw) -> Iterator[Args]:
    for length, labels, start, plan in [
        (1, "index", 0, [0]),
        (2, "index", 0, [0]),
        (2, "text", 0, [1, 0]),
        (3, "index", 1, [0]),
        (3, "number", 0, [0, 1]),
        (3, "tuple", 1, [0, 1, 1]),
        (4, "mixed", 0, [0]),
    ]:
        mdp = draw.corridor(length, labels, discount=1.0 if length == 2 else None, start=start)
        yield dict(mdp=mdp, plan=[mdp.actions[a] for a in plan])
    # Back through the start, to an end that is false to Python.
    yield dict(mdp=draw.fine.ring(end=0), plan=[1, 2, 2, 0])
    # Neither a reward of 0 nor γ = 0 ends an episode.
    unpaid = draw.corridor(3, discount=0.0)
    unpaid.table[1, 0] = [Outcome(1.0, 0.0, 2)]
    yield dict(mdp=unpaid, plan=[0])
    # A start that is false to Python and is not the first state, and only one action to ask for.
    lone = draw.corridor(3, "swapped", start=1)
    lone.actions = lone.actions[:1]
    yield dict(mdp=lone, plan=lone.actions)


@part.value(
    "rollout",
    "stops after max_steps, which is not an end",
    topic="cut-off",
    probe=watched_rollout,
    weight=2,
    hint="the fault is in how max_steps cuts an episode off.",
    traits=UNDISCOUNTED_TRAITS,
    view=rollout_step,
)
def limited_rollouts(draw: MDPDraw) -> Iterator[Args]:
    for length, max_steps in [(1, 1), (2, 1), (2, 2), (3, 2), (2, 3), (2, 50), (5, 3)]:
        yield dict(mdp=draw.corridor(length), plan=[0], max_steps=max_steps)
    # These stay put for ever.
    yield dict(mdp=draw.corridor(1), plan=[1], max_steps=4)
    yield dict(mdp=draw.fixed.corridor(1), plan=[1])


def rollout_chances(mdp: TableMDP) -> list[tuple[str, float]]:
    episodes = every_episode(mdp, np.ones((len(mdp.states), 1)), COUNTED_STEPS)
    return [(event, chance) for episode, chance in episodes for event in beginnings(episode)]


@part.random(
    "rollout",
    "draws each transition once, from rng",
    topic="draws",
    probe=first_steps,
    chances=rollout_chances,
    hint="the fault is in how transitions are drawn: each step needs one fresh draw from `rng`.",
    traits=UNDISCOUNTED_TRAITS,
)
def chancy_rollouts(draw: MDPDraw) -> Iterator[Args]:
    # State 1 may come twice, and needs a fresh draw each time.
    table = {
        (0, 0): list(map(Outcome, [0.2, 0.8], draw.distinct(2), [2, 1])),
        (1, 0): list(map(Outcome, [0.4, 0.6], draw.distinct(2), [1, 2])),
    }
    yield dict(mdp=TableMDP([0, 1], [0], 0, 1.0, table))
    yield rare_endings(draw.fixed)


def rare_endings(draw: MDPDraw) -> Args:
    """Draw an MDP of one step, whose chances must not be rounded or smoothed."""
    table = {(0, 0): list(map(Outcome, draw.fine_chances(5), draw.distinct(5), [1] * 5))}
    return dict(mdp=TableMDP([0], [0], 0, 1.0, table), rng=draw.fine_draws())


@part.value(
    "simulate", "averages the utilities of num_trials rollouts", probe=watched_simulation, weight=2
)
def simulations(draw: MDPDraw) -> Iterator[Args]:
    for discount in DISCOUNTS:
        for length, num_trials, plan in [
            (1, 1, [0]),
            (2, 1, [0]),
            (1, 2, [0]),
            (2, 4, [0, 0, 1, 0, 1, 1, 0, 0, 1]),
        ]:
            mdp = draw.corridor(length, discount=discount)
            yield dict(mdp=mdp, plan=plan, num_trials=num_trials)
    yield dict(mdp=draw.corridor(2, "text", start=1), plan=["go", "up", "up"], num_trials=3)
    yield dict(mdp=draw.fixed.corridor(1, discount=1.0), plan=[1], num_trials=1)
    # A trial that is cut off counts among finished ones, and so does one that is worth 0.
    yield dict(mdp=draw.fixed.corridor(1, discount=1.0), plan=[0] + [1] * LONG, num_trials=2)
    unpaid = draw.corridor(1)
    unpaid.table[0, 0] = [Outcome(1.0, 0.0, 1)]
    yield dict(mdp=unpaid, plan=[0, 1, 0], num_trials=3)
    # Many trials, of which only the last differs.
    yield dict(mdp=draw.fixed.ring(end=-1), plan=[0] * 119 + [1, 0], num_trials=120)
    yield draw.delicate(
        lambda fine: dict(mdp=fine.ring(end=0), plan=[1, 0, 0, 2, 2, 0], num_trials=3),
        lambda *args: watched_simulation(ref.rollouts.simulate, *args)["mean utility"],
    )


def mean_chances(mdp: TableMDP) -> list[tuple[float, float]]:
    pairs = itertools.product(mdp.outcomes(0, 0), repeat=2)
    return [((a.reward + b.reward) / 2, a.prob * b.prob) for a, b in pairs]


@part.random(
    "simulate",
    "draws its rollouts independently, from rng",
    topic="draws",
    probe=mean_of_two,
    chances=mean_chances,
    hint="the fault is in the randomness: every rollout needs fresh draws from `rng`.",
    traits=UNDISCOUNTED_TRAITS,
)
def chancy_simulations(draw: MDPDraw) -> Iterator[Args]:
    table = {(0, 0): list(map(Outcome, draw.chances(2), draw.distinct(2), [1, 1]))}
    yield dict(mdp=TableMDP([0], [0], 0, 1.0, table))


def trajectory(draw: MDPDraw, mdp: TableMDP, steps: int, ends: bool = True) -> Args:
    """Draw a policy, and an episode that can happen. The policy lists the actions backwards."""
    policy = {}
    for state in mdp.states:
        chances = draw.chances(len(mdp.actions))
        policy[state] = dict(zip(mdp.actions[::-1], chances[::-1], strict=True))
    episode, state = [], mdp.start
    for t in range(steps):
        action = mdp.actions[draw.shapes.integers(len(mdp.actions))]
        ends_now = ends and t == steps - 1
        options = [
            outcome
            for outcome in mdp.outcomes(state, action)
            if outcome.prob and mdp.is_end(outcome.next_state) == ends_now
        ]
        _, reward, next_state = options[draw.shapes.integers(len(options))]
        episode.append(Step(state, action, reward, next_state))
        state = next_state
    return dict(mdp=mdp, policy=TablePolicy(policy), episode=episode)


@part.check(
    "trajectory_probability",
    "returns Π π(a_t | s_t) T(s_t, a_t → r_t, s_t+1)",
    judge=close_relatively,
    weight=4,
    traits=UNDISCOUNTED_TRAITS,
    shrink=without_loops,
)
def trajectories(draw: MDPDraw) -> Iterator[Args]:
    yield trajectory(draw, draw.mdp(1, 1), steps=1)
    for repeats, zeros in [(False, False), (True, False), (False, True)]:
        for states, actions, labels, steps in [
            (1, 2, "index", 1),
            (1, 2, "text", 3),
            (2, 3, "tuple", 4),
        ]:
            mdp = draw.mdp(
                states, actions, labels=labels, start=states - 1, repeats=repeats, zeros=zeros
            )
            yield trajectory(draw, mdp, steps)
    yield trajectory(draw, draw.mdp(2, 1), steps=3)
    certain = draw.mdp(1, 2)
    certain.table = {pair: [Outcome(1.0, draw.value(), 0)] for pair in certain.table}
    yield trajectory(draw, certain, steps=1, ends=False)
    yield trajectory(draw, certain, steps=3, ends=False)
    yield trajectory(draw, draw.mdp(2, 2, discount=1.0), steps=2, ends=False)
    yield trajectory(draw, draw.mdp(2, 2), steps=45)
    # Two outcomes that are the same, that share only the reward, or whose rewards nearly agree.
    no_choice = TablePolicy({0: {0: 1.0}})
    for gap, next_state in [(0.0, 1), (0.0, 2), (2e-6, 1)]:
        reward, (p, q) = draw.value(), draw.chances(2)
        table = {(0, 0): [Outcome(p, reward, 1), Outcome(q, reward + gap, next_state)]}
        mdp = TableMDP([0], [0], 0, 1.0, table)
        yield dict(mdp=mdp, policy=no_choice, episode=[Step(0, 0, reward, 1)])
    # Two whose rewards differ only in their sign.
    table = {(0, 0): [Outcome(p, reward, 1), Outcome(q, -reward, 1)]}
    yield dict(mdp=replace(mdp, table=table), policy=no_choice, episode=[Step(0, 0, reward, 1)])
    impossible = trajectory(draw, draw.mdp(1, 2), steps=2)
    impossible["episode"][0] = impossible["episode"][0]._replace(reward=99.0)
    yield impossible
    unchosen = trajectory(draw, draw.mdp(1, 2), steps=1)
    unchosen["policy"].table[0] = {a: float(a != unchosen["episode"][0].action) for a in (0, 1)}
    yield unchosen
    reward, stay = draw.fixed.value(), 0.81  # The episode's chance is then 3e-92.
    table = {(0, 0): [Outcome(stay, reward, 0), Outcome(1 - stay, reward, 1)]}
    mdp = TableMDP([0], [0], 0, 1.0, table)
    yield dict(mdp=mdp, policy=no_choice, episode=[Step(0, 0, reward, 0)] * LONG)
    yield trajectory(draw, draw.fine.mdp(2, 2), steps=3)  # Chances that must not be rounded.
    # The handout's walk, walk, tram under a uniform policy, but the tram fails more often.
    tram = ref.envs.FlakyTramMDP(6, draw.pick(OTHER_FAILURE_PROBS))
    table = {pair: tram.outcomes(*pair) for pair in itertools.product(tram.states, tram.actions)}
    yield dict(
        mdp=TableMDP(tram.states, tram.actions, tram.start, tram.discount, table),
        policy=TablePolicy({state: dict.fromkeys(tram.actions, 0.5) for state in tram.states}),
        episode=[Step(1, "walk", -1.0, 2), Step(2, "walk", -1.0, 3), Step(3, "tram", -2.0, 6)],
    )
