"""Checks of part 2."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from core import Action, Outcome, State, Step
from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks import kit
from rlgrade.checks.draw import DISCOUNTS, LABELS, LONG, MOVES, Draw, event_chances, every_episode
from rlgrade.checks.kit import Drawer, Spy, TableMDP, TablePolicy
from rlgrade.judge.frequencies import FIRST_DRAWS, frequencies
from rlgrade.judge.compare import close_relatively
from rlgrade.spec.answers import Breach, spell

COUNTED_STEPS = 3  # Of a random rollout: enough for a state to come twice.


def reward_lists(draw: Draw) -> Iterator[Args]:
    for discount in DISCOUNTS:
        for steps in (1, 2, 3, 6):
            yield dict(rewards=draw.rewards(steps), discount=draw.discount(discount))
        whole = draw.rewards(3, whole=True)
        yield dict(rewards=whole, discount=draw.discount(discount))
        yield dict(rewards=np.array(draw.rewards(4, whole=True)), discount=draw.discount(discount))
        yield dict(rewards=draw.values(3), discount=draw.discount(discount))
    yield dict(rewards=[draw.value(), 0.0, draw.value(), 0.0], discount=draw.discount())
    yield dict(rewards=draw.rewards(40, sign=1), discount=0.9)
    yield dict(rewards=[*draw.rewards(11), round(1e6 * draw.value())], discount=0.25)
    yield dict(rewards=[draw.value()] * 3, discount=draw.discount())
    for discount in (0.3, 0.999, 1.0):
        yield dict(rewards=draw.costly.rewards(LONG, sign=1), discount=discount)
    yield dict(rewards=[0.0, 0.0, *draw.rewards(3, sign=-1)], discount=draw.discount())


def fine_rewards(fine: Draw) -> Args:
    return dict(rewards=fine.rewards(6, sign=1), discount=fine.discount())


def utilities(draw: Draw) -> Iterator[Args]:
    yield from reward_lists(draw)
    yield dict(rewards=[], discount=draw.discount())
    yield draw.delicate(fine_rewards, draw.ref.utility)


def returns(draw: Draw) -> Iterator[Args]:
    yield from reward_lists(draw)
    yield draw.delicate(fine_rewards, draw.ref.returns_to_go)


def transitions(
    sample_transition: Any, mdp: TableMDP, state: State, action: Action, seed: int, count: int
) -> Answer:
    """Call sample_transition(mdp, state, action, rng) `count` times, after once on another MDP."""
    other = replace(mdp, table=dict.fromkeys(mdp.table, [Outcome(1.0, 99.0, state)]))
    sample_transition(other, state, action, np.random.default_rng(0))
    del other
    mdp = replace(mdp)  # Most likely at the other's address, for code that caches by `id`.

    def start(rng: np.random.Generator) -> Drawer:
        return lambda: (None, [kit.spell_step(sample_transition(mdp, state, action, rng))])

    return kit.sample(start, seed, count)


def transition_chances(ref: Any, mdp: TableMDP, state: State, action: Action, **_: Any) -> Any:
    listed = mdp.outcomes(state, action)
    steps = [(Step(state, action, reward, to), prob) for prob, reward, to in listed]
    return event_chances(steps, lambda step: [kit.spell_step(step)])


def transition_cases(draw: Draw) -> Iterator[Args]:
    def case(labels: str, outcomes: list[tuple[float, int]]) -> Args:
        names, moves = LABELS[labels], MOVES[labels]
        rewards = draw.distinct(len(outcomes) + 1)
        listed = [Outcome(p, rewards[i], names[to]) for i, (p, to) in enumerate(outcomes)]
        if len(listed) > 4:
            listed[-1] = listed[0]._replace(prob=listed[-1].prob)
        other = [Outcome(1.0, rewards[-1], names[2])]
        table = dict.fromkeys(itertools.product(names[:2], moves[:2]), other)
        table[names[1], moves[1]] = listed
        mdp = TableMDP(names[:2], moves[:2], names[0], draw.discount(), table)
        count = 10 if any(p == 1 for p, _ in outcomes) else FIRST_DRAWS
        return dict(mdp=mdp, state=names[1], action=moves[1], seed=draw.seed(), count=count)

    for labels in ("index", "text", "tuple", "mixed"):
        yield case(labels, [(1.0, 0)])
    yield case("index", [(1.0, 2)])
    yield case("text", [(0.0, 1), (1.0, 2), (0.0, 0)]) | dict(count=300)
    rare = draw.pick([0.06, 0.08])
    split = case("index", [(0.55, 1), (rare, 0), (round(0.45 - rare, 2), 2)])
    listed = split["mdp"].table[1, 1]
    listed[1:2] = [listed[1]._replace(prob=rare / 10)] * 10  # Each too rare to be missed alone.
    yield split
    first = draw.pick([0.2, 0.25, 0.3])
    yield case("text", [(first, 0), (0.0, 1), (0.65 - first, 2), (0.15, 2), (0.2, 0)])
    # Pairs other than the last, the start among them, with rewards that must not be rounded.
    for state, action in [(1, 2), (2, 0), (3, 1)]:
        yield dict(mdp=ring(draw.fine, 0), state=state, action=action, seed=draw.seed(), count=3)
    draw = draw.costly
    alike = case("index", [(0.5, 0), (0.5, 1)])  # Neither chance nor reward tells these apart.
    listed = alike["mdp"].table[1, 1]
    listed[1] = listed[1]._replace(reward=listed[0].reward)
    yield alike


def corridor(
    draw: Draw, length: int, labels: str, discount: float | None = None, start: int = 0
) -> TableMDP:
    """Draw an MDP without chance: the first action moves on, and the second stays put."""
    names, (onward, stay) = LABELS[labels], MOVES[labels][:2]
    table = {}
    for here, there in itertools.pairwise(names[: length + 1]):
        table[here, onward] = [Outcome(1.0, draw.value(), there)]
        table[here, stay] = [Outcome(1.0, draw.value(), here)]
    return TableMDP(names[:length], [onward, stay], names[start], draw.discount(discount), table)


def ring(draw: Draw, end: State) -> TableMDP:
    """Draw an MDP without chance on the states 1, 2 and 3, in which each pair pays its own reward.

    Action 0 ends the episode, 1 goes round the ring, and 2 goes round it the other way.
    """
    table = {
        (state, action): [Outcome(1.0, draw.value(), there)]
        for state in (1, 2, 3)
        for action, there in enumerate([end, state % 3 + 1, (state - 2) % 3 + 1])
    }
    return TableMDP([1, 2, 3], [0, 1, 2], 3, draw.discount(), table)


def watched_rollout(rollout: Any, mdp: TableMDP, plan: list[Action], **limit: int) -> Answer:
    """Call rollout with an agent that plays `plan` round and round, and record its calls."""
    agent = Spy(plan)
    episode = rollout(mdp, agent, np.random.default_rng(0), *limit.values())
    calls = [f"{call[0]}{spell(call[1:])}" for call in agent.calls[:14] + agent.calls[-1:]]
    labelled = {f"call {n} to the agent": call for n, call in enumerate(calls[:-1], 1)}
    return {
        **labelled,
        **kit.episode_answer(episode),
        "last call to the agent": "".join(calls[-1:]),
        "number of calls to the agent": len(agent.calls),
    }


def finished_rollouts(draw: Draw) -> Iterator[Args]:
    for length, labels, start, plan in [
        (1, "index", 0, [0]),
        (2, "index", 0, [0]),
        (2, "text", 0, [1, 0]),
        (3, "index", 1, [0]),
        (3, "number", 0, [0, 1]),
        (3, "tuple", 1, [0, 1, 1]),
        (4, "mixed", 0, [0]),
    ]:
        mdp = corridor(draw, length, labels, 1.0 if length == 2 else None, start)
        yield dict(mdp=mdp, plan=[mdp.actions[a] for a in plan])
    # Back through the start, to an end that is false to Python.
    yield dict(mdp=ring(draw.fine, 0), plan=[1, 2, 2, 0])
    # Neither a reward of 0 nor γ = 0 ends an episode.
    unpaid = corridor(draw, 3, "index", 0.0)
    unpaid.table[1, 0] = [Outcome(1.0, 0.0, 2)]
    yield dict(mdp=unpaid, plan=[0])
    # A start that is false to Python and is not the first state, and only one action to ask for.
    lone = corridor(draw, 3, "swapped", start=1)
    lone.actions = lone.actions[:1]
    yield dict(mdp=lone, plan=lone.actions)


def limited_rollouts(draw: Draw) -> Iterator[Args]:
    for length, max_steps in [(1, 1), (2, 1), (2, 2), (3, 2), (2, 3), (2, 50), (5, 3)]:
        yield dict(mdp=corridor(draw, length, "index"), plan=[0], max_steps=max_steps)
    yield dict(mdp=corridor(draw, 1, "index"), plan=[1], max_steps=4)
    yield dict(mdp=corridor(draw.costly, 1, "index"), plan=[1])


def _first_steps(episode: Any) -> list[str]:
    """Name the events of an episode's first steps, since its length has no bound."""
    *prefixes, _length = kit.beginnings(episode)
    return prefixes[:COUNTED_STEPS]


def rollouts(rollout: Any, mdp: TableMDP, seed: int, count: int) -> Answer:
    """Call rollout(mdp, agent, rng) `count` times, on an MDP that has one action."""

    def start(rng: np.random.Generator) -> Drawer:
        def draw() -> tuple[None, list[str]]:
            agent = Spy(mdp.actions)
            episode = rollout(mdp, agent, rng)
            events = _first_steps(episode)
            told = [call[1:5] for call in agent.calls if call[0] == "incorporate_feedback"]
            if told != episode and kit.spell_episode(told) != kit.spell_episode(episode):
                raise Breach("The agent's feedback and the episode that was returned differ.")
            return None, events

        return draw

    return kit.sample(start, seed, count)


def rollout_chances(ref: Any, mdp: TableMDP, **_: Any) -> Any:
    return event_chances(every_episode(mdp, np.ones((2, 1)), COUNTED_STEPS), _first_steps)


def chancy_rollouts(draw: Draw) -> Iterator[Args]:
    # State 1 may come twice, and needs a fresh draw each time.
    table = {
        (0, 0): list(map(Outcome, [0.2, 0.8], draw.distinct(2), [2, 1])),
        (1, 0): list(map(Outcome, [0.4, 0.6], draw.distinct(2), [1, 2])),
    }
    yield dict(mdp=TableMDP([0, 1], [0], 0, 1.0, table), seed=draw.seed(), count=FIRST_DRAWS)


def watched_simulation(simulate: Any, mdp: TableMDP, plan: list[Action], num_trials: int) -> Answer:
    """Call simulate with an agent that plays `plan` round and round, across its episodes."""
    agent = Spy(plan)
    mean = simulate(mdp, agent, num_trials, np.random.default_rng(0))
    counts = {
        f"calls of {name}": agent.count(name) for name in ("begin_episode", "incorporate_feedback")
    }
    return {"mean utility": mean, **counts}


def simulations(draw: Draw) -> Iterator[Args]:
    for discount in DISCOUNTS:
        for length, num_trials, plan in [
            (1, 1, [0]),
            (2, 1, [0]),
            (1, 2, [0]),
            (2, 4, [0, 0, 1, 0, 1, 1, 0, 0, 1]),
        ]:
            yield dict(
                mdp=corridor(draw, length, "index", discount), plan=plan, num_trials=num_trials
            )
    yield dict(mdp=corridor(draw, 2, "text", start=1), plan=["go", "up", "up"], num_trials=3)
    yield dict(mdp=corridor(draw.costly, 1, "index", 1.0), plan=[1], num_trials=1)
    # A trial that is cut off counts among finished ones, and so does one that is worth 0.
    mdp = corridor(draw.costly, 1, "index", 1.0)
    yield dict(mdp=mdp, plan=[0] + [1] * LONG, num_trials=2)
    unpaid = corridor(draw, 1, "index")
    unpaid.table[0, 0] = [Outcome(1.0, 0.0, 1)]
    yield dict(mdp=unpaid, plan=[0, 1, 0], num_trials=3)
    # Many trials, of which only the last differs.
    yield dict(mdp=ring(draw.costly, -1), plan=[0] * 119 + [1, 0], num_trials=120)

    def mean_utility(*args: Any) -> float:
        return watched_simulation(draw.ref.simulate, *args)["mean utility"]

    yield draw.delicate(
        lambda fine: dict(mdp=ring(fine, 0), plan=[1, 0, 0, 2, 2, 0], num_trials=3), mean_utility
    )


def _means_of_two(mdp: TableMDP) -> list[tuple[float, float]]:
    pairs = itertools.product(mdp.outcomes(0, 0), repeat=2)
    return [((a.reward + b.reward) / 2, a.prob * b.prob) for a, b in pairs]


def means_of_two(simulate: Any, mdp: TableMDP, seed: int, count: int) -> Answer:
    """Call simulate(mdp, agent, 2, rng) `count` times, on an MDP of one step."""
    possible = [mean for mean, _ in _means_of_two(mdp)]

    def start(rng: np.random.Generator) -> Drawer:
        return lambda: (None, [kit.nearest(kit.number(simulate(mdp, Spy([0]), 2, rng)), possible)])

    return kit.sample(start, seed, count)


def mean_chances(ref: Any, mdp: TableMDP, **_: Any) -> Any:
    return event_chances(_means_of_two(mdp), lambda mean: [kit.nearest(mean, [mean])])


def chancy_simulations(draw: Draw) -> Iterator[Args]:
    table = {(0, 0): list(map(Outcome, draw.chances(2), draw.distinct(2), [1, 1]))}
    yield dict(mdp=TableMDP([0], [0], 0, 1.0, table), seed=draw.seed(), count=FIRST_DRAWS)


def trajectories(draw: Draw) -> Iterator[Args]:
    def case(mdp: TableMDP, steps: int, ends: bool = True) -> Args:
        policy = {
            s: dict(zip(mdp.actions, draw.chances(len(mdp.actions)), strict=True))
            for s in mdp.states
        }
        episode, state = [], mdp.start
        for t in range(steps):
            action = mdp.actions[draw.shapes.integers(len(mdp.actions))]
            wanted = ends and t == steps - 1
            options = [
                o
                for o in mdp.outcomes(state, action)
                if o.prob and mdp.is_end(o.next_state) == wanted
            ]
            _, reward, next_state = options[draw.shapes.integers(len(options))]
            episode.append(Step(state, action, reward, next_state))
            state = next_state
        shuffled = {state: dict(reversed(chances.items())) for state, chances in policy.items()}
        return dict(mdp=mdp, policy=TablePolicy(shuffled), episode=episode)

    yield case(draw.mdp(1, 1), 1)
    for extras in ("", "repeats", "zeros"):
        for states, actions, labels, steps in [
            (1, 2, "index", 1),
            (1, 2, "text", 3),
            (2, 3, "tuple", 4),
        ]:
            yield case(draw.mdp(states, actions, None, labels, states - 1, extras), steps)
    yield case(draw.mdp(2, 1), 3)
    certain = draw.mdp(1, 2)
    certain.table = {pair: [Outcome(1.0, draw.value(), 0)] for pair in certain.table}
    yield case(certain, 1, ends=False)
    yield case(certain, 3, ends=False)
    yield case(draw.mdp(2, 2, 1.0), 2, ends=False)
    yield case(draw.mdp(2, 2), 45)
    # Two outcomes that are the same, that share only the reward, or whose rewards nearly agree.
    for gap, next_state in [(0.0, 1), (0.0, 2), (2e-6, 1)]:
        reward, (p, q) = draw.value(), draw.chances(2)
        table = {(0, 0): [Outcome(p, reward, 1), Outcome(q, reward + gap, next_state)]}
        mdp, policy = TableMDP([0], [0], 0, 1.0, table), TablePolicy({0: {0: 1.0}})
        yield dict(mdp=mdp, policy=policy, episode=[Step(0, 0, reward, 1)])
    # Two whose rewards differ only in their sign.
    table = {(0, 0): [Outcome(p, reward, 1), Outcome(q, -reward, 1)]}
    yield dict(mdp=replace(mdp, table=table), policy=policy, episode=[Step(0, 0, reward, 1)])
    impossible = case(draw.mdp(1, 2), 2)
    impossible["episode"][0] = impossible["episode"][0]._replace(reward=99.0)
    yield impossible
    unchosen = case(draw.mdp(1, 2), 1)
    unchosen["policy"].table[0] = {a: float(a != unchosen["episode"][0].action) for a in (0, 1)}
    yield unchosen
    reward, stay = draw.costly.value(), 0.81  # Its chance is then 3e-92.
    table = {(0, 0): [Outcome(stay, reward, 0), Outcome(1 - stay, reward, 1)]}
    mdp = TableMDP([0], [0], 0, 1.0, table)
    yield dict(mdp=mdp, policy=policy, episode=[Step(0, 0, reward, 0)] * LONG)
    yield case(draw.fine.mdp(2, 2), 3)  # Chances that must not be rounded.
    # The handout's walk, walk, tram under a uniform policy, but the tram fails more often.
    tram = draw.ref.FlakyTramMDP(6, draw.pick([0.2, 0.25, 0.3, 0.4]))
    table = {pair: tram.outcomes(*pair) for pair in itertools.product(tram.states, tram.actions)}
    yield dict(
        mdp=TableMDP(tram.states, tram.actions, tram.start, tram.discount, table),
        policy=TablePolicy({state: dict.fromkeys(tram.actions, 0.5) for state in tram.states}),
        episode=[Step(1, "walk", -1.0, 2), Step(2, "walk", -1.0, 3), Step(3, "tram", -2.0, 6)],
    )


CHECKS = [
    Check("rollouts.utility", "value", "returns Σ γ^t r_t", utilities, weight=3),
    Check("rollouts.returns_to_go", "value", "returns G_t for each t", returns, weight=4),
    Check(
        "rollouts.sample_transition",
        "draws",
        "draws each outcome by its chance",
        transition_cases,
        transitions,
        frequencies,
        transition_chances,
        weight=4,
    ),
    Check(
        "rollouts.rollout",
        "calls",
        "calls the agent in order, and returns the steps",
        finished_rollouts,
        watched_rollout,
        weight=3,
    ),
    Check(
        "rollouts.rollout",
        "cut-off",
        "stops after max_steps, which is not an end",
        limited_rollouts,
        watched_rollout,
        weight=2,
        hint="the fault is in how max_steps cuts an episode off.",
    ),
    Check(
        "rollouts.rollout",
        "draws",
        "draws each transition once, from rng",
        chancy_rollouts,
        rollouts,
        frequencies,
        rollout_chances,
        hint="the fault is in how transitions are drawn: each step needs one fresh draw from "
        "`rng`.",
    ),
    Check(
        "rollouts.simulate",
        "value",
        "averages the utilities of num_trials rollouts",
        simulations,
        watched_simulation,
        weight=2,
    ),
    Check(
        "rollouts.simulate",
        "draws",
        "draws its rollouts independently, from rng",
        chancy_simulations,
        means_of_two,
        frequencies,
        mean_chances,
        hint="the fault is in the randomness: every rollout needs fresh draws from `rng`.",
    ),
    Check(
        "rollouts.trajectory_probability",
        "value",
        "returns Π π(a_t | s_t) T(s_t, a_t → r_t, s_t+1)",
        trajectories,
        judge=close_relatively,
        weight=4,
    ),
]
