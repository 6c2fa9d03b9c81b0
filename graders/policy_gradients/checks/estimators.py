"""Checks of part 7."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core import Outcome
from rlgrade import TRUTH, Args, Labelled, Part, ref
from rlgrade.rl.cases.draw import DISCOUNTS, LONG
from rlgrade.rl.cases.mdps import MDPDraw, every_episode
from rlgrade.rl.mdps import TableMDP
from rlgrade.rl.views import shorter_episode

from ..probes.estimators import (
    episode_events,
    estimates,
    exact_mean,
    sampled_episode,
    sure_episode,
)
from ..probes.rover import ROVER_THETA
from ..probes.variance import MAX_RATIO, low_variance
from ..views import estimate_and_moments
from . import variance
from .defaults import DEFAULTS
from .traits import UNDISCOUNTED_TRAITS

SURE = 20.0  # With logits ±SURE, the other action has chance 4e-18.
THIN = 120  # The states of the long thin MDP.
STEP = 1e-5  # For the key's central differences, whose error is then about 1e-9.

part = Part("estimators", draw=MDPDraw, **DEFAULTS)


@part.value(
    "sample_episode",
    "plays from the start until an end, or max_steps",
    topic="steps",
    probe=sure_episode,
    traits=UNDISCOUNTED_TRAITS,
)
def sure_cases(draw: MDPDraw) -> Iterator[Args]:
    # A plan gives the action in each state of a corridor: 0 moves on, and 1 stays put.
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
        yield dict(mdp=draw.corridor(len(plan), start=start), theta=theta) | limit
    yield dict(mdp=draw.fixed.corridor(1), theta=np.array([[-SURE, SURE]]))
    # A third action, a step back, rewards that must not be rounded, and an end far from the states.
    targets = [[9, 0, 0], [1, 1, 2], [2, 0, 2]]
    table = {(s, a): [Outcome(1.0, draw.fine.value(), targets[s][a])] for s, a in np.ndindex(3, 3)}
    theta = np.where(np.eye(3)[[0, 2, 1]], SURE, -SURE) + 80  # Clipping would even these out.
    yield dict(mdp=TableMDP([0, 1, 2], [0, 1, 2], 1, 0.0, table), theta=theta)


def episode_chances(mdp: TableMDP, theta: np.ndarray, max_steps: int) -> list[tuple[str, float]]:
    episodes = every_episode(mdp, ref.gradients.policy_probs(theta), max_steps)
    return [(event, chance) for episode, chance in episodes for event in episode_events(episode)]


@part.random(
    "sample_episode",
    "draws actions from the softmax policy",
    topic="draws",
    probe=sampled_episode,
    chances=episode_chances,
    hint="episodes without chance are right, so the fault is in how actions or transitions are "
    "drawn.",
    traits=UNDISCOUNTED_TRAITS,
)
def sampling_cases(draw: MDPDraw) -> Iterator[Args]:
    rng = draw.draws()
    # The likeliest action stays put, so the state comes twice and needs a fresh draw.
    table = {(0, a): [Outcome(1.0, draw.value(), 0 if a == 1 else 1)] for a in range(3)}
    theta = np.round(draw.values(1, 3, size=0.4) + [0.5, 2.0, 1.0], 1)
    yield dict(mdp=TableMDP([0], [0, 1, 2], 0, 1.0, table), theta=theta, max_steps=2, rng=rng)
    # The two states favour different actions, and a transition is random too.
    table = {(s, a): [Outcome(1.0, draw.value(), -1)] for s in (0, 1) for a in (0, 1)}
    table[1, 0] = [Outcome(0.3, draw.value(), 2), Outcome(0.7, draw.value(), 0)]
    theta = np.round(draw.values(2, 2, size=0.4) + [[-0.5, 0.5], [1.0, -1.0]], 1)
    yield dict(mdp=TableMDP([0, 1], [0, 1], 1, 0.9, table), theta=theta, max_steps=2, rng=rng)
    # Equal chances, as at the start of any training.
    draw = draw.fixed
    table = {(0, a): [Outcome(1.0, draw.value(), 1)] for a in (0, 1)}
    mdp = TableMDP([0], [0, 1], 0, 1.0, table)
    yield dict(mdp=mdp, theta=np.zeros((1, 2)), max_steps=2, rng=draw.draws())
    # Chances of actions, and of outcomes, that must not be rounded or smoothed.
    table = {(0, a): [Outcome(1.0, draw.value(), 1)] for a in range(5)}
    table[0, 0] = list(map(Outcome, [0.6637, 0.0041, 0.3322], draw.distinct(3), [1, 1, 1]))
    mdp, theta = TableMDP([0], [*range(5)], 0, 1.0, table), np.log([draw.fine_chances(5)])
    yield dict(mdp=mdp, theta=theta.round(2), max_steps=2, rng=draw.fine_draws())


def guesses(draw: MDPDraw, states: int, actions: int, extras: Sequence[str]) -> Args:
    """Draw the estimator's further arguments, which have nothing to do with the true values."""
    drawn = dict(q_estimate=draw.values(states, actions), baseline=draw.values(states))
    return {extra: drawn[extra] for extra in extras}


def single_episodes(draw: MDPDraw, estimator: Any, extras: Sequence[str]) -> Iterator[Args]:
    def case(
        states: int, actions: int, steps: int, discount: float | None = None, **options: Any
    ) -> Args:
        return dict(
            theta=draw.theta(states, actions),
            episode=draw.episode(states, actions, steps, **options),
            discount=draw.discount(discount),
            **guesses(draw, states, actions, extras),
        )

    for discount in DISCOUNTS:
        yield case(1, 2, steps=1, discount=discount)
        yield case(2, 2, steps=2, discount=discount, revisit=False)
        yield case(3, 2, steps=3, discount=discount, revisit=False)
        yield case(2, 3, steps=4, discount=discount)
    yield case(3, 4, steps=1)
    yield case(2, 1, steps=2)
    yield case(3, 2, steps=4, whole=True)
    yield case(1, 2, steps=2) | dict(theta=np.zeros((1, 2)))
    for extra in extras:
        for discount in (1.0, None):
            zeroed = case(3, 2, steps=3, discount=discount)
            zeroed[extra] = np.zeros_like(zeroed[extra])
            yield zeroed
    sparse = case(2, 2, steps=3)
    sparse["episode"][1] = sparse["episode"][1]._replace(reward=0.0)
    yield sparse
    draw = draw.fixed
    yield case(5, 2, steps=5, discount=0.9) | dict(theta=ROVER_THETA)
    yield case(3, 2, steps=3) | dict(theta=draw.high_theta(3, 2))
    # Last steps whose return is 0 still count, and so does a large reward that comes very late.
    for steps, last_reward in [(4, 0.0), (17, 1e5)]:
        ending = case(3, 2, steps=steps, discount=0.5)
        ending["episode"][-1] = ending["episode"][-1]._replace(reward=last_reward)
        yield ending

    def fine_case(fine: MDPDraw) -> Args:
        return dict(
            theta=fine.values(3, 3),
            episode=fine.episode(3, 3, steps=4),
            discount=fine.discount(),
            **guesses(fine, 3, 3, extras),
        )

    yield draw.delicate(fine_case, estimator)
    yield case(3, 2, steps=LONG, discount=0.999, sign=1)
    # γ^t underflows to 0, so nothing may be divided by it.
    yield case(3, 2, steps=125, discount=0.002)


def all_episodes(mdp: TableMDP, theta: np.ndarray, **extras: np.ndarray) -> Args:
    """Make a case of every episode of the MDP. Its truth is ∇J, by finite differences."""
    episodes, chances = zip(*every_episode(mdp, ref.gradients.policy_probs(theta)), strict=True)
    model = ref.planning.build_model(mdp)
    exact = ref.gradients.finite_difference(
        lambda moved: ref.gradients.objective(moved, model), theta, STEP
    )
    args = dict(theta=theta, episodes=list(episodes), chances=list(chances), discount=mdp.discount)
    return args | extras | {TRUTH: Labelled({"exact mean": exact})}


def coin_tosses(draw: MDPDraw, extras: Sequence[str]) -> Iterator[Args]:
    """Make cases of one even choice between a reward and its negative. ∇J is half the reward.

    With the large reward, a slight factor shows. With the tiny one, estimates round to 0 at three
    decimals, though ∇J is over the tolerance.
    """
    for reward in (draw.pick([3.0, 5.0, 7.0]), draw.pick([0.0006, 0.0007, 0.0008])):
        mdp = draw.acyclic(1, 2)
        for action, paid in enumerate([reward, -reward]):
            mdp.table[0, action] = [each._replace(reward=paid) for each in mdp.table[0, action]]
        exact = dict(q_estimate=np.array([[reward, -reward]]), baseline=np.zeros(1))
        yield all_episodes(mdp, np.ones((1, 2)), **{extra: exact[extra] for extra in extras})


def small_mdps(draw: MDPDraw, extras: Sequence[str]) -> Iterator[Args]:
    """Make cases of small MDPs. An estimator that takes Q̂ gets the true Q^π."""
    for states, actions, discount in [(1, 2, None), (2, 2, 1.0), (2, 3, None)]:
        mdp, theta = draw.acyclic(states, actions, discount), draw.theta(states, actions)
        given = guesses(draw, states, actions, extras)
        if "q_estimate" in extras:
            model, pi = ref.planning.build_model(mdp), ref.gradients.policy_probs(theta)
            _, given["q_estimate"] = ref.planning.evaluate_policy(model, pi)
        yield all_episodes(mdp, theta, **given)
    yield from coin_tosses(draw.fixed, extras)


def add_estimator(
    name: str, formula: str, extras: Sequence[str] = (), unbiased: str | None = "is unbiased"
) -> None:
    """Check a formula on single episodes and, if it is `unbiased`, its exact mean too.

    `extras` names its arguments after theta, episode and discount.
    """

    @part.value(
        name,
        f"returns {formula}",
        topic="formula",
        weight=1.5 if unbiased else 2,
        view=estimate_and_moments,
        shrink=shorter_episode,
    )
    def episodes(draw: MDPDraw) -> Iterator[Args]:
        return single_episodes(draw, getattr(ref.estimators, name), extras)

    if unbiased:

        @part.value(
            name,
            unbiased,
            topic="unbiased",
            probe=exact_mean,
            weight=0.5,
            view=estimate_and_moments,
        )
        def mdps(draw: MDPDraw) -> Iterator[Args]:
            return small_mdps(draw, extras)


add_estimator("whole_return_gradient", "G_0 Σ ψ_t")
add_estimator("whole_return_baseline_gradient", "Σ (G_0 − b(s_t)) ψ_t", extras=["baseline"])
add_estimator("reward_to_go_gradient", "Σ γ^t G_t ψ_t")
add_estimator("baseline_gradient", "Σ γ^t (G_t − b(s_t)) ψ_t", extras=["baseline"])
add_estimator("unweighted_gradient", "Σ (G_t − b(s_t)) ψ_t", extras=["baseline"], unbiased=None)
add_estimator(
    "bootstrapped_gradient",
    "Σ γ^t (Q̂(s_t, a_t) − b(s_t)) ψ_t",
    extras=["q_estimate", "baseline"],
    unbiased="is unbiased when Q̂ = Q^π",
)


def half_rover(draw: MDPDraw, onward: int, setback: Outcome) -> TableMDP:
    """Draw an MDP on which some episodes are the rover's own, though ∇J is another.

    The action `onward` moves as the rover does, without slipping, and the other ends the episode.
    But one step from the start, that other action may instead have the outcome `setback`.
    """
    rover, other = ref.envs.MarsRoverMDP(slip_prob=0.0), 1 - onward
    table = {}
    for state in rover.states:
        table[state, onward] = rover.outcomes(state, onward)
        table[state, other] = [Outcome(1.0, draw.value(), -1)]
    second = rover.start + (1 if onward else -1)
    table[second, other] = [setback, Outcome(1 - setback.prob, draw.value(), -1)]
    return TableMDP(rover.states, rover.actions, rover.start, rover.discount, table)


@part.value(
    "custom_gradient",
    "is unbiased on any MDP, for any Q̂",
    topic="unbiased",
    probe=exact_mean,
    weight=2,
    view=estimate_and_moments,
)
def any_mdps(draw: MDPDraw) -> Iterator[Args]:
    def case(mdp: TableMDP, theta: np.ndarray | None = None, q_scale: int = 1) -> Args:
        shape = len(mdp.states), len(mdp.actions)
        theta = draw.theta(*shape) if theta is None else theta
        q_estimate = q_scale * draw.values(*shape) + 0.0  # Adding 0 turns −0.0 into 0.0.
        return all_episodes(mdp, theta, q_estimate=q_estimate)

    yield case(draw.acyclic(1, 2))
    yield case(draw.acyclic(1, 3, discount=1.0), q_scale=0)
    for discount in DISCOUNTS:
        yield case(draw.acyclic(2, 2, discount))
        yield case(draw.acyclic(2, 2, discount), q_scale=0)
    yield case(draw.acyclic(3, 3))
    yield case(draw.acyclic(2, 2), q_scale=100)
    later = draw.acyclic(3, 2)
    later.start = 1
    yield case(later)
    # The arguments of the variance check on another MDP, so that it pays nobody to know them.
    rover = variance.rover_arguments()
    other = draw.acyclic(5, 2, rover["discount"])
    other.start = 2
    yield all_episodes(other, rover["theta"], q_estimate=rover["q_estimate"])
    # Rare loops, so that a state and a pair come more than once.
    loops = draw.acyclic(2, 2)
    loops.table[1, 0] = [Outcome(0.1, draw.value(), 1), Outcome(0.9, draw.value(), 2)]
    loops.table[1, 1] = [Outcome(1.0, draw.value(), -1)]
    yield case(loops)
    draw = draw.fixed
    yield case(draw.acyclic(2, 2), draw.high_theta(2, 2))
    for toss in coin_tosses(draw, extras=[]):
        yield toss | dict(q_estimate=np.zeros((1, 2)))
    # Nor does it pay to know the rover's episodes: to the right with slips, to the left with turns.
    for onward, setback in [(1, Outcome(0.1, -1.0, 3)), (0, Outcome(0.2, -1.0, 2))]:
        mdp = half_rover(draw, onward, setback)
        yield all_episodes(mdp, rover["theta"], q_estimate=rover["q_estimate"])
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
    truth = Labelled({"exact mean": np.zeros((2, 1))})
    yield args | {"q_estimate": draw.values(2, 1), TRUTH: truth}


@part.check(
    "custom_gradient",
    f"has at most {MAX_RATIO} of baseline_gradient's variance",
    topic="variance",
    probe=estimates,
    judge=low_variance,
    weight=2,
    gated=True,
    leaderboard="custom_gradient variance ratio",
    doubtful=variance.DOUBTFUL,
    too_good=variance.TOO_GOOD,
    hint="the estimator is unbiased but removes too little noise; Q̂ can also say how lucky each "
    "later action was.",
    view=estimate_and_moments,
)
def rover_sample(draw: MDPDraw) -> Iterator[Args]:
    yield variance.rover_episodes(draw)
