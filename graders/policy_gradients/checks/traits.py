"""What can be said of a case, and where to look if only such cases fail.

Traits are worked out while the key is made. One that asks for an argument which a case does
not have is simply not that case's.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlgrade.spec.check import Args
from rlgrade.checks.view import View


class Trait(NamedTuple):
    text: str  # Completes "cases in which …".
    advice: str
    test: Callable[[Any], Any]


def _repeats(items: list[Any]) -> bool:
    return len(set(items)) < len(items)


def _cut_off(v: View) -> bool:
    if "plan" in v.args or "max_steps" in v.args:
        return v.max_steps < len(v.states) or v.args.get("plan") == [1]
    last = [run[-1] for run in v.runs]
    return any(not s.is_end if "setup" in v.args else s.next_state in v.states for s in last)


def _horizon(v: View) -> float:
    return 1 / max(1e-9, 1 - v.discount * v.P.sum(axis=2).min())


# Where two fit equally well, the earlier one is named.
TRAITS = [
    Trait("there are no rewards", "The empty case needs an answer too.", lambda v: v.length == 0),
    Trait(
        "γ < 1", "Look at where the discount enters, and to what power.", lambda v: v.discount < 1
    ),
    Trait(
        "γ > 0",
        "The immediate reward is right, so look at the discounted part that follows it.",
        lambda v: v.discount > 0,
    ),
    Trait("0 < γ < 1", "Look at the power of γ on each term.", lambda v: 0 < v.discount < 1),
    Trait(
        "γ = 0",
        "Look for a division by γ, or a test that takes 0 for missing.",
        lambda v: v.discount == 0,
    ),
    Trait(
        "γ = 1",
        "Look for something that needs γ < 1, such as a division by 1 − γ.",
        lambda v: v.discount == 1,
    ),
    Trait(
        "an episode runs to hundreds of steps",
        "Look for a cap on a length or a size, for recursion, or for rounding that builds up.",
        lambda v: v.length > 100,
    ),
    Trait(
        "an episode runs to dozens of steps",
        "Look for a sum that stops early, or for a cap on the length.",
        lambda v: v.length > 30,
    ),
    Trait(
        "the horizon is about 100 steps",
        "An iteration or a sum stops before it has converged.",
        lambda v: _horizon(v) > 50,
    ),
    Trait(
        "an episode has more than one step",
        "One step alone is right, so look at how steps are combined: their order, their index, "
        "and sum against mean.",
        lambda v: v.length > 1,
    ),
    Trait(
        "an episode has more than two steps",
        "Two steps are right, so look at what is carried from one step to the next.",
        lambda v: v.length > 2,
    ),
    Trait(
        "an episode has a single step",
        "Look for an axis that is squeezed away, or a step that is skipped.",
        lambda v: v.length == 1,
    ),
    Trait(
        "the rewards are ints",
        "Look for an array that takes an integer type from them and cuts off fractions.",
        lambda v: v.paid and all(type(r) is int for r in v.paid),
    ),
    Trait(
        "the rewards are an array",
        "Look for code that needs a list, or that writes into its argument.",
        lambda v: isinstance(v.rewards, np.ndarray),
    ),
    Trait(
        "the rewards are a list",
        "Look for code that needs an array.",
        lambda v: isinstance(v.rewards, list) and "setup" not in v.args,
    ),
    Trait(
        "a reward is 0",
        "Look for a test that takes 0 for missing, or for the end.",
        lambda v: 0 in v.paid,
    ),
    Trait(
        "a reward is large",
        "Look for something that is clipped, or for a term that is dropped.",
        lambda v: max(map(abs, v.paid), default=0) > 5,
    ),
    Trait(
        "a second agent is learning at the same time",
        "The two share something, such as a class attribute or a default argument.",
        lambda v: v.twin,
    ),
    Trait(
        "q_value is not called until the end",
        "Look for an update that relies on entries which only `q_value` adds to the table.",
        lambda v: v.unread,
    ),
    Trait(
        "`explore` gives the greedy action",
        "Whatever `explore` gives must be played as it is.",
        lambda v: v.explore_gives == "best",
    ),
    Trait(
        "an episode is cut off", "Look at what a cut-off leaves behind: it is not an end.", _cut_off
    ),
    Trait(
        "is_end is true while next_state is a live state",
        "`is_end` alone says that the episode is over.",
        lambda v: any(s.is_end and s.next_state in v.states for s in v.steps),
    ),
    Trait(
        "a step does not end the episode",
        "Last steps are right, so look at how a step uses what comes after it.",
        lambda v: any(not s.is_end for s in v.steps),
    ),
    Trait(
        "a step leads to a state that was visited before",
        "Look at the next state's value in the target: which action's it is, and how it is "
        "discounted.",
        lambda v: v.setup and v.bootstraps(lambda s, seen: seen and not s.is_end),
    ),
    Trait(
        "every action of a step's next state has had only negative rewards",
        "Look at what the maximum starts from.",
        lambda v: (
            v.setup and v.bootstraps(lambda s, seen: len(seen) >= len(v.actions) and max(seen) < 0)
        ),
    ),
    Trait(
        "a step leads to a state whose rewards were all negative",
        "Look at what the maximum starts from, and at which actions it covers.",
        lambda v: v.setup and v.bootstraps(lambda s, seen: seen and max(seen) < 0),
    ),
    Trait(
        "a pair (state, action) comes more than once",
        "The first visit is right, so look at how a later one is combined with it.",
        lambda v: _repeats([s[:2] for s in v.steps]),
    ),
    Trait(
        "a pair comes twice in one episode",
        "Every visit counts, and later ones must add to earlier ones.",
        lambda v: any(_repeats([s[:2] for s in run]) for run in v.runs),
    ),
    Trait(
        "a state comes twice in one episode",
        "Every visit counts, and later ones must add to earlier ones.",
        lambda v: any(_repeats([s[0] for s in run]) for run in v.runs),
    ),
    Trait(
        "there is more than one episode",
        "Look at what is kept from one episode to the next.",
        lambda v: "chances" not in v.args and len(v.runs) > 1,
    ),
    Trait(
        "the agent gets more than one feedback",
        "The first update is right, so look at what it leaves behind, such as old gradients.",
        lambda v: v.setup and len(v.steps) > 1,
    ),
    Trait(
        "a step stays in its state",
        "Look at the order in which a value is read and written.",
        lambda v: any(s.state == s.next_state for s in v.steps),
    ),
    Trait(
        "a pair is never tried",
        "A pair that was never tried counts as 0.",
        lambda v: (
            len({s[:2] for s in v.steps}) < len(v.states) * len(v.actions) and "setup" not in v.args
        ),
    ),
    Trait(
        "a reward is negative",
        "Look for a maximum that starts at 0, an absolute value, or untried actions left out.",
        lambda v: min(v.paid, default=0) < 0,
    ),
    Trait(
        "every reward is negative",
        "Look for a maximum that starts at 0, or a change that is measured without its absolute "
        "value.",
        lambda v: v.R.max() < 0,
    ),
    Trait(
        "some state has only negative rewards",
        "Look for a maximum that starts at 0.",
        lambda v: v.R.max(axis=1).min() < 0,
    ),
    Trait(
        "a step cannot happen",
        "Its chance is 0, and so is the episode's.",
        lambda v: (
            v.policy
            and any(
                (s.reward, s.next_state) not in [o[1:] for o in v.table[s[:2]]] for s in v.episode
            )
        ),
    ),
    Trait(
        "two outcomes differ only in their next state",
        "An outcome must match in both reward and next state.",
        lambda v: (
            v.policy
            and any(_repeats([reward for reward, _ in {o[1:] for o in each}]) for each in v.lists)
        ),
    ),
    Trait(
        "two outcomes lead to the same state",
        "An outcome must match in both reward and next state.",
        lambda v: (
            v.policy and any(_repeats([to for _, to in {o[1:] for o in each}]) for each in v.lists)
        ),
    ),
    Trait(
        "the policy has a choice",
        "Look at the factor π(a | s).",
        lambda v: v.policy and len(v.actions) > 1,
    ),
    Trait(
        "the step is large enough for the curve to bend",
        "Look at exactly where f is evaluated: eps to each side of the original theta.",
        lambda v: v.f.frequency * v.args.get("eps", 1e-6) > 0.01,
    ),
    Trait(
        "α < 1", "Look at where the learning rate enters the update.", lambda v: v.learning_rate < 1
    ),
    Trait(
        "ε > 0",
        "Exploration gets in where it should not, or in the wrong way.",
        lambda v: v.epsilon > 0,
    ),
    Trait(
        "ε < 1", "Look at what happens when the agent does not explore.", lambda v: v.epsilon < 1
    ),
    Trait("0 < ε < 1", "Look at how the draw is compared with ε.", lambda v: 0 < v.epsilon < 1),
    Trait(
        "the model is an MLP",
        "Look for code that assumes a linear model.",
        lambda v: len(v.layers) > 1,
    ),
    Trait(
        "the model has a bias",
        "Every parameter of the model must take its step.",
        lambda v: v.layers[0][1] is not None,
    ),
    Trait(
        "the baseline is not 0",
        "Look at the baseline's term: its sign, its state, and its discount.",
        lambda v: v.baseline.any(),
    ),
    Trait(
        "Q̂ is not 0",
        "Look at the terms with Q̂: their sign, their index, and their discount.",
        lambda v: v.q_estimate.any(),
    ),
    Trait(
        "some logits are huge",
        "Look for exp overflowing, or for the log of a chance that was rounded to 0 or padded.",
        lambda v: "mdp" not in v.args and np.abs(v.scores).max() > 10,
    ),
    Trait(
        "the logits are not all 0",
        "The uniform policy is right, so look at how chances are taken from the logits.",
        lambda v: not {"f", "setup"} & set(v.args) and v.scores.any(),
    ),
    Trait(
        "the policy is not uniform",
        "Look at how each action is weighted by its chance.",
        lambda v: np.ptp(v.pi) > 0,
    ),
    Trait(
        "a next state is listed more than once",
        "Such outcomes must add up, not replace one another.",
        lambda v: any(_repeats([o.next_state for o in each if o.prob]) for each in v.lists),
    ),
    Trait(
        "an outcome has chance 0",
        "Such an outcome must count for nothing.",
        lambda v: any(o.prob == 0 for each in v.lists for o in each),
    ),
    Trait(
        "an action has several outcomes",
        "Look at how the outcomes' chances are used.",
        lambda v: any(len(each) > 1 for each in v.lists),
    ),
    Trait(
        "the start is not the first state",
        "Look for code that assumes the first state.",
        lambda v: v.start != v.states[0] if "mdp" in v.args else v.model.start != 0,
    ),
    Trait(
        "states and actions are not their own indices",
        "Look for a state or action that is used as an index, or an index that is returned in "
        "its place.",
        lambda v: v.states != list(range(len(v.states))),
    ),
    Trait(
        "states or actions are tuples",
        "Look for NumPy turning them into arrays or text.",
        lambda v: any(isinstance(each, tuple) for each in v.states + v.actions),
    ),
    Trait(
        "there are more than two actions",
        "Look for code that assumes two.",
        lambda v: (v.logits.shape if "logits" in v.args else v.shape)[1] > 2,
    ),
    Trait(
        "there is more than one state",
        "One state alone is right, so look at the axes, and at which state is indexed.",
        lambda v: "plan" not in v.args and v.shape[0] > 1,
    ),
    Trait(
        "the numbers of states and of actions differ",
        "Look for two axes that are swapped.",
        lambda v: v.shape[0] != v.shape[1],
    ),
    Trait(
        "there is only one action",
        "Look for an axis that is squeezed away, or code that assumes two actions.",
        lambda v: v.shape[1] == 1,
    ),
    Trait(
        "a policy can loop for ever",
        "At γ = 1 such a policy has no finite value, and must not be the one that is evaluated.",
        lambda v: v.discount == 1 and v.P.sum(axis=2).max() == 1,
    ),
    Trait(
        "max_steps is given",
        "Look at how the steps are counted against max_steps.",
        lambda v: v.max_steps,
    ),
    Trait(
        "max_steps is left to its default",
        "Look at that default.",
        lambda v: (
            ("plan" in v.args or "theta" in v.args)
            and v.mdp
            and not {"max_steps", "num_trials"} & set(v.args)
        ),
    ),
    Trait(
        "there is more than one trial",
        "Look at how the trials are combined.",
        lambda v: v.num_trials > 1,
    ),
    Trait(
        "the weights do not sum to 1",
        "They must be turned into chances first.",
        lambda v: "points" in v.args and not np.isclose(v.weights.sum(), 1),
    ),
    Trait(
        "the weights are unequal",
        "Look at how the weights enter.",
        lambda v: "points" in v.args and np.ptp(v.weights) > 0,
    ),
    Trait(
        "a point is listed twice",
        "Equal points are still separate entries: look for a dict, a set or a search by value.",
        lambda v: _repeats(v.points.tolist()),
    ),
    Trait(
        "there is more than one draw",
        "The draws must be independent, and averaged.",
        lambda v: v.num_samples > 1,
    ),
    Trait(
        "noise_std is not 0",
        "Look at the noise: its distribution, its mean and its scale.",
        lambda v: v.noise_std,
    ),
    Trait(
        "the offsets are not 0",
        "Look at the offset's sign, and at whether it belongs to the same draw.",
        lambda v: v.offsets.any(),
    ),
    Trait(
        "there is more than one sample",
        "Look at the variance's divisor, and at the axis of the mean.",
        lambda v: len(v.samples) > 1,
    ),
    Trait(
        "a sample has several entries",
        "Look at how the entries are combined into one number.",
        lambda v: v.samples[0].size > 1,
    ),
    Trait(
        "a sample has two axes or more",
        "All of a sample's entries count, whatever its shape.",
        lambda v: v.samples.ndim > 2,
    ),
    Trait(
        "eps is given",
        "Look at how eps is used: one step of exactly that size to each side.",
        lambda v: v.eps,
    ),
    Trait(
        "eps is left to its default", "Look at that default.", lambda v: v.f and "eps" not in v.args
    ),
    Trait(
        "theta has several entries",
        "Each entry must be moved alone, and put back.",
        lambda v: v.f and v.theta.size > 1,
    ),
    Trait(
        "theta does not have exactly two axes",
        "It may have any shape.",
        lambda v: v.f and v.theta.ndim != 2,
    ),
    Trait("theta has several axes", "It may have any shape.", lambda v: v.f and v.theta.ndim > 1),
    Trait(
        "the tram can fail",
        "Look at the failed ride: its chance, its reward, and where it leads.",
        lambda v: v.failure_prob > 0,
    ),
    Trait(
        "the rover can slip",
        "Look at the slip: its chance, its reward, and where it leads.",
        lambda v: v.args.get("slip_prob", "num_states" in v.args or not v.args),
    ),
    Trait(
        "num_locs is even",
        "Look at the tram that lands exactly on the last location.",
        lambda v: v.num_locs % 2 == 0,
    ),
    Trait(
        "some arguments are left to their defaults",
        "Look at the defaults.",
        lambda v: (
            "discount" not in v.args and (not v.args or {"num_locs", "num_states"} & set(v.args))
        ),
    ),
    Trait(
        "a discount is given",
        "The argument must be kept.",
        lambda v: "discount" in v.args and {"num_locs", "num_states"} & set(v.args),
    ),
]


# If every case with one of these traits fails, the fault is not in what such cases leave out.
SIMPLEST = {
    "an episode has a single step": "So start with one step's own term, before how steps combine.",
    "γ = 0": "Nothing later counts then, so start with how the immediate reward is used.",
}


def traits_of(args: Args) -> frozenset[str]:
    """Name all the traits of a case."""
    found = set()
    for trait in TRAITS:
        try:
            if trait.test(View(args)):
                found.add(trait.text)
        except AttributeError:
            continue
    return frozenset(found)
