"""Checks of part 7."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from core import Episode, Outcome
from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks import kit, variance
from rlgrade.checks.draw import DISCOUNTS, LONG, Draw, event_chances, every_episode
from rlgrade.checks.gradients import gradient_by_differences
from rlgrade.checks.kit import TableMDP
from rlgrade.checks.rollouts import corridor
from rlgrade.judge.frequencies import FIRST_DRAWS, frequencies
from rlgrade.spec.answers import Breach

SURE = 20.0  # With logits ±SURE, the other action has chance 4e-18.
THIN = 120  # The states of the long thin MDP.


def sampled_episodes(
    sample_episode: Any, mdp: TableMDP, theta: np.ndarray, max_steps: int, seed: int, count: int
) -> Answer:
    """Call sample_episode(mdp, theta, rng, max_steps) `count` times."""

    def start(rng: np.random.Generator) -> kit.Drawer:
        return lambda: (None, kit.beginnings(sample_episode(mdp, theta, rng, max_steps)))

    return kit.sample(start, seed, count)


def episode_chances(ref: Any, mdp: TableMDP, theta: np.ndarray, max_steps: int, **_: Any) -> Any:
    return event_chances(every_episode(mdp, ref.policy_probs(theta), max_steps), kit.beginnings)


def sampling_cases(draw: Draw) -> Iterator[Args]:
    rest = dict(max_steps=2, seed=draw.seed(), count=FIRST_DRAWS)
    # The likeliest action stays put, so the state comes twice and needs a fresh draw.
    table = {(0, a): [Outcome(1.0, draw.value(), 0 if a == 1 else 1)] for a in range(3)}
    theta = np.round(draw.values(1, 3, size=0.4) + [0.5, 2.0, 1.0], 1)
    yield dict(mdp=TableMDP([0], [0, 1, 2], 0, 1.0, table), theta=theta) | rest
    table = {(s, a): [Outcome(1.0, draw.value(), -1)] for s in (0, 1) for a in (0, 1)}
    table[1, 0] = [Outcome(0.3, draw.value(), 2), Outcome(0.7, draw.value(), 0)]
    theta = np.round(draw.values(2, 2, size=0.4) + [[-0.5, 0.5], [1.0, -1.0]], 1)
    yield dict(mdp=TableMDP([0, 1], [0, 1], 1, 0.9, table), theta=theta) | rest
    # Equal chances, as at the start of any training.
    draw = draw.costly
    table = {(0, a): [Outcome(1.0, draw.value(), 1)] for a in (0, 1)}
    even = dict(mdp=TableMDP([0], [0, 1], 0, 1.0, table), theta=np.zeros((1, 2)))
    yield even | rest | dict(seed=draw.seed())


def sure_episode(sample_episode: Any, mdp: TableMDP, theta: np.ndarray, **limit: int) -> Answer:
    """Call sample_episode under a policy that is all but certain of its actions."""
    return kit.episode_answer(sample_episode(mdp, theta, np.random.default_rng(0), *limit.values()))


def sure_cases(draw: Draw) -> Iterator[Args]:
    for plan, start, limit in [
        ([0], 0, {}),
        ([0, 0], 0, {}),
        ([1, 0, 0], 1, {}),
        ([0, 0], 0, dict(max_steps=1)),
        ([0, 0], 0, dict(max_steps=2)),
        ([0, 0], 0, dict(max_steps=5)),
        ([0, 1, 0], 0, dict(max_steps=4)),
    ]:
        theta = np.array([[SURE, -SURE], [-SURE, SURE]])[plan]
        yield dict(mdp=corridor(draw, len(plan), "index", start=start), theta=theta) | limit
    yield dict(mdp=corridor(draw.costly, 1, "index"), theta=np.array([[-SURE, SURE]]))
    # A third action, a step back, rewards that must not be rounded, and an end far from the states.
    targets = [[9, 0, 0], [1, 1, 2], [2, 0, 2]]
    table = {(s, a): [Outcome(1.0, draw.fine.value(), targets[s][a])] for s, a in np.ndindex(3, 3)}
    theta = np.where(np.eye(3)[[0, 2, 1]], SURE, -SURE) + 80  # Clipping would even these out.
    yield dict(mdp=TableMDP([0, 1, 2], [0, 1, 2], 1, 0.0, table), theta=theta)


def guesses(draw: Draw, states: int, actions: int, extras: tuple[str, ...]) -> Args:
    """Draw the estimator's further arguments, which have nothing to do with the true values."""
    drawn = dict(q_estimate=draw.values(states, actions), baseline=draw.values(states))
    return {extra: drawn[extra] for extra in extras}


def single_episodes(name: str, extras: tuple[str, ...], draw: Draw) -> Iterator[Args]:
    def case(
        states: int, actions: int, steps: int, discount: float | None = None, **kind: Any
    ) -> Args:
        args = dict(
            theta=draw.theta(states, actions), episode=draw.episode(states, actions, steps, **kind)
        )
        return (
            args | dict(discount=draw.discount(discount)) | guesses(draw, states, actions, extras)
        )

    for discount in DISCOUNTS:
        yield case(1, 2, 1, discount)
        yield case(2, 2, 2, discount, revisit=False)
        yield case(3, 2, 3, discount, revisit=False)
        yield case(2, 3, 4, discount)
    yield case(3, 4, 1)
    yield case(2, 1, 2)
    yield case(3, 2, 4, whole=True)
    yield case(1, 2, 2) | dict(theta=np.zeros((1, 2)))
    for extra in extras:
        for discount in (1.0, None):
            zeroed = case(3, 2, 3, discount)
            zeroed[extra] = np.zeros_like(zeroed[extra])
            yield zeroed
    sparse = case(2, 2, 3)
    sparse["episode"][1] = sparse["episode"][1]._replace(reward=0.0)
    yield sparse
    draw = draw.costly
    yield case(5, 2, 5, 0.9) | dict(theta=variance.ROVER_THETA)
    yield case(3, 2, 3) | dict(theta=draw.high_theta(3, 2))
    # Last steps whose return is 0 still count, and so does a large reward that comes very late.
    for steps, last_reward in [(4, 0.0), (17, 1e5)]:
        ending = case(3, 2, steps, 0.5)
        ending["episode"][-1] = ending["episode"][-1]._replace(reward=last_reward)
        yield ending

    def fine_case(fine: Draw) -> Args:
        args = dict(
            theta=fine.values(3, 3), episode=fine.episode(3, 3, 4), discount=fine.discount()
        )
        return args | guesses(fine, 3, 3, extras)

    yield draw.delicate(fine_case, getattr(draw.ref, name))
    yield case(3, 2, LONG, 0.999, sign=1)
    yield case(3, 2, 125, 0.002)  # γ^t underflows to 0, so nothing may be divided by it.


def acyclic(draw: Draw, states: int, actions: int, discount: float | None) -> TableMDP:
    """Draw an MDP in which every step ends the episode or leads to a later state."""
    table = {}
    for s, a in itertools.product(range(states), range(actions)):
        targets = [min(s + 1 + a % 2, states), -1 if a else states]
        table[s, a] = list(map(Outcome, draw.chances(2), draw.distinct(2), targets))
    return TableMDP(list(range(states)), list(range(actions)), 0, draw.discount(discount), table)


def listed(draw: Draw, mdp: TableMDP, theta: np.ndarray, extras: Args) -> Args:
    """Make a case of every episode of the MDP. Its truth is ∇J, by finite differences."""
    episodes, chances = zip(*every_episode(mdp, draw.ref.policy_probs(theta)), strict=True)
    truth = {"exact mean": gradient_by_differences(draw.ref, theta, draw.ref.build_model(mdp))[""]}
    args = dict(theta=theta, episodes=list(episodes), chances=list(chances), discount=mdp.discount)
    return args | extras | dict(truth=truth)


def exact_mean(
    estimator: Any,
    theta: np.ndarray,
    episodes: list[Episode],
    chances: list[float],
    discount: float,
    **extras: Any,
) -> Answer:
    """Average the estimator over every episode of an MDP, by their chances. This must be ∇J."""
    found = variance.estimates(estimator, theta, episodes, discount, **extras)["estimates"]
    for estimate in found:
        if np.shape(estimate) != theta.shape:
            raise Breach(f"The answer has shape {np.shape(estimate)}, but theta has {theta.shape}.")
    repeated = episodes[:3] if max(map(len, episodes)) < THIN else []
    again = variance.estimates(estimator, theta, repeated, discount, **extras)["estimates"]
    if np.any(np.abs(np.subtract(found[: len(again)], again)) > 1e-9):
        raise Breach("The same arguments gave two different answers.")
    return {"exact mean": np.tensordot(chances, found, 1)}


def coin_tosses(draw: Draw, extras: tuple[str, ...]) -> Iterator[Args]:
    """Make cases of one even choice between a reward and its negative. ∇J is half the reward.

    With the large reward, a slight factor shows. With the tiny one, estimates round to 0 at three
    decimals, though ∇J is over the tolerance.
    """
    for reward in (draw.pick([3.0, 5.0, 7.0]), draw.pick([0.0006, 0.0007, 0.0008])):
        mdp = acyclic(draw, 1, 2, None)
        for action, paid in enumerate([reward, -reward]):
            mdp.table[0, action] = [each._replace(reward=paid) for each in mdp.table[0, action]]
        exact = dict(q_estimate=np.array([[reward, -reward]]), baseline=np.zeros(1))
        yield listed(draw, mdp, np.ones((1, 2)), {extra: exact[extra] for extra in extras})


def half_rover(draw: Draw, onward: int, setback: Outcome) -> TableMDP:
    """Draw an MDP on which some episodes are the rover's own, though ∇J is another.

    The action `onward` moves as the rover does, without slipping, and the other ends the episode.
    But one step from the start, that other action may instead have the outcome `setback`.
    """
    rover, other = draw.ref.MarsRoverMDP(slip_prob=0.0), 1 - onward
    table = {}
    for state in rover.states:
        table[state, onward] = rover.outcomes(state, onward)
        table[state, other] = [Outcome(1.0, draw.value(), -1)]
    second = rover.start + (1 if onward else -1)
    table[second, other] = [setback, Outcome(1 - setback.prob, draw.value(), -1)]
    return TableMDP(rover.states, rover.actions, rover.start, rover.discount, table)


def small_mdps(extras: tuple[str, ...], draw: Draw) -> Iterator[Args]:
    for states, actions, discount in [(1, 2, None), (2, 2, 1.0), (2, 3, None)]:
        mdp, theta = acyclic(draw, states, actions, discount), draw.theta(states, actions)
        given = guesses(draw, states, actions, extras)
        if "q_estimate" in extras:
            model = draw.ref.build_model(mdp)
            given["q_estimate"] = draw.ref.evaluate_policy(model, draw.ref.policy_probs(theta))[1]
        yield listed(draw, mdp, theta, given)
    yield from coin_tosses(draw.costly, extras)


def any_mdps(draw: Draw) -> Iterator[Args]:
    def case(mdp: TableMDP, theta: np.ndarray | None = None, scale: int = 1) -> Args:
        shape = len(mdp.states), len(mdp.actions)
        theta = draw.theta(*shape) if theta is None else theta
        return listed(draw, mdp, theta, dict(q_estimate=scale * draw.values(*shape) + 0.0))

    yield case(acyclic(draw, 1, 2, None))
    yield case(acyclic(draw, 1, 3, 1.0), scale=0)
    for discount in DISCOUNTS:
        yield case(acyclic(draw, 2, 2, discount))
        yield case(acyclic(draw, 2, 2, discount), scale=0)
    yield case(acyclic(draw, 3, 3, None))
    yield case(acyclic(draw, 2, 2, None), scale=100)
    later = acyclic(draw, 3, 2, None)
    later.start = 1
    yield case(later)
    # The arguments of the variance check on another MDP, so that it pays nobody to know them.
    rover = variance.rover_arguments(draw.ref)
    other = acyclic(draw, 5, 2, rover["discount"])
    other.start = 2
    yield listed(draw, other, rover["theta"], dict(q_estimate=rover["q_estimate"]))
    # Rare loops, so that a state and a pair come more than once.
    loops = acyclic(draw, 2, 2, None)
    loops.table[1, 0] = [Outcome(0.1, draw.value(), 1), Outcome(0.9, draw.value(), 2)]
    loops.table[1, 1] = [Outcome(1.0, draw.value(), -1)]
    yield case(loops)
    draw = draw.costly
    yield case(acyclic(draw, 2, 2, None), draw.high_theta(2, 2))
    for toss in coin_tosses(draw, ()):
        yield toss | dict(q_estimate=np.zeros((1, 2)))
    # Nor does it pay to know the rover's episodes: to the right with slips, to the left with turns.
    for onward, setback in [(1, Outcome(0.1, -1.0, 3)), (0, Outcome(0.2, -1.0, 2))]:
        mdp = half_rover(draw, onward, setback)
        yield listed(draw, mdp, rover["theta"], dict(q_estimate=rover["q_estimate"]))
    # Long and thin: the only real choices are the first and the last.
    table = {
        (s, a): [Outcome(1.0, draw.value(size=0.5), -1 if a else s + 1)]
        for s in range(THIN)
        for a in (0, 1)
    }
    table[THIN - 1, 0] = [Outcome(1.0, draw.value(size=50), THIN)]
    theta = np.tile([SURE, -SURE], (THIN, 1))
    theta[[0, -1]] = draw.theta(2, 2)
    yield case(TableMDP(list(range(THIN)), [0, 1], 0, 0.995, table), theta)
    # One action, so the gradient is 0, over the longest episode.
    theta, episode = draw.theta(2, 1), draw.episode(2, 1, LONG)
    args = dict(theta=theta, episodes=[episode], chances=[1.0], discount=0.3)
    yield args | dict(q_estimate=draw.values(2, 1), truth={"exact mean": np.zeros((2, 1))})


def estimator(name: str, formula: str, *extras: str, unbiased: str = "is unbiased") -> list[Check]:
    """Check a formula on single episodes, and its exact mean if it should be ∇J."""
    cases: Callable[[Draw], Iterator[Args]] = partial(single_episodes, name, extras)
    checks = [
        Check(
            f"estimators.{name}",
            "formula",
            f"returns {formula}",
            cases,
            weight=1.5 if unbiased else 2,
        )
    ]
    if unbiased:
        cases = partial(small_mdps, extras)
        checks.append(
            Check(f"estimators.{name}", "unbiased", unbiased, cases, exact_mean, weight=0.5)
        )
    return checks


CHECKS = [
    Check(
        "estimators.sample_episode",
        "steps",
        "plays from the start until an end, or max_steps",
        sure_cases,
        sure_episode,
    ),
    Check(
        "estimators.sample_episode",
        "draws",
        "draws actions from the softmax policy",
        sampling_cases,
        sampled_episodes,
        frequencies,
        episode_chances,
        hint="episodes without chance are right, so the fault is in how actions or transitions "
        "are drawn.",
    ),
    *estimator("whole_return_gradient", "G_0 Σ ψ_t"),
    *estimator("whole_return_baseline_gradient", "Σ (G_0 − b(s_t)) ψ_t", "baseline"),
    *estimator("reward_to_go_gradient", "Σ γ^t G_t ψ_t"),
    *estimator("baseline_gradient", "Σ γ^t (G_t − b(s_t)) ψ_t", "baseline"),
    *estimator("unweighted_gradient", "Σ (G_t − b(s_t)) ψ_t", "baseline", unbiased=""),
    *estimator(
        "bootstrapped_gradient",
        "Σ γ^t (Q̂(s_t, a_t) − b(s_t)) ψ_t",
        "q_estimate",
        "baseline",
        unbiased="is unbiased when Q̂ = Q^π",
    ),
    Check(
        "estimators.custom_gradient",
        "unbiased",
        "is unbiased on any MDP, for any Q̂",
        any_mdps,
        exact_mean,
        weight=2,
    ),
    Check(
        "estimators.custom_gradient",
        "variance",
        "has at most 0.9 of baseline_gradient's variance",
        variance.rover_episodes,
        variance.estimates,
        variance.low_variance,
        weight=2,
        gated=True,
        leaderboard="custom_gradient variance ratio",
        doubtful=variance.DOUBTFUL,
        too_good=variance.TOO_GOOD,
        hint="the estimator is unbiased but removes too little noise; Q̂ can also say how lucky "
        "each later action was.",
    ),
]
