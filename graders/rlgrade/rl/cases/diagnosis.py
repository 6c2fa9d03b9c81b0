"""Traits, as-if changes and factors that suit most RL questions.

Each applies only to the cases that have what it names. facts.py says what can be named.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from rlgrade.rl.agents import Feedback
from rlgrade.rl.cases.facts import as_if, trait, with_facts

SEARCHED_STEPS = 50  # Of a script, for a step that returns to a state.


def has_repeats(items: Iterable[Any]) -> bool:
    listed = list(items)
    return len(set(listed)) < len(listed)


def _returning(steps: list[Feedback]) -> Iterator[tuple[Feedback, list[float]]]:
    """List the steps that lead to a state that was visited before, each with the rewards there."""
    for t, step in enumerate(steps[:SEARCHED_STEPS]):
        if rewards := [old.reward for old in steps[:t] if old.state == step.next_state]:
            yield step, rewards


DISCOUNT_TRAITS = [
    trait(
        "γ < 1",
        "Look at where the discount enters, and to what power.",
        lambda discount: discount < 1,
    ),
    trait(
        "γ > 0",
        "The immediate reward is right, so look at the discounted part that follows it.",
        lambda discount: discount > 0,
    ),
    trait("0 < γ < 1", "Look at the power of γ on each term.", lambda discount: 0 < discount < 1),
    trait(
        "γ = 0",
        "Look for a division by γ, or a test that takes 0 for missing.",
        lambda discount: discount == 0,
    ),
    trait(
        "γ = 1",
        "Look for something that needs γ < 1, such as a division by 1 − γ.",
        lambda discount: discount == 1,
    ),
]
LENGTH_TRAITS = [
    trait(
        "an episode has more than one step",
        "One step alone is right, so look at how steps are combined: their order, their index, "
        "and sum against mean.",
        lambda length: length > 1,
    ),
    trait(
        "an episode has more than two steps",
        "Two steps are right, so look at what is carried from one step to the next.",
        lambda length: length > 2,
    ),
    trait(
        "an episode has a single step",
        "Look for an axis that is squeezed away, or a step that is skipped.",
        lambda length: length == 1,
    ),
]
# These name `setup` so that they apply only to an agent's script.
SCRIPT_TRAITS = [
    trait(
        "is_end is true while next_state is a live state",
        "`is_end` alone says that the episode is over.",
        lambda setup, all_steps: any(s.is_end and s.next_state in setup.states for s in all_steps),
    ),
    trait(
        "a step does not end the episode",
        "Last steps are right, so look at how a step uses what comes after it.",
        lambda setup, all_steps: any(not step.is_end for step in all_steps),
    ),
    trait(
        "a step leads to a state that was visited before",
        "Look at the next state's value in the target: which action's it is, and how it is "
        "discounted.",
        lambda setup, all_steps: any(not step.is_end for step, _ in _returning(all_steps)),
    ),
    trait(
        "every action of a step's next state has had only negative rewards",
        "Look at what the maximum starts from.",
        lambda setup, all_steps: any(
            len(rewards) >= len(setup.actions) and max(rewards) < 0
            for _, rewards in _returning(all_steps)
        ),
    ),
    trait(
        "a step leads to a state whose rewards were all negative",
        "Look at what the maximum starts from, and at which actions it covers.",
        lambda setup, all_steps: any(max(rewards) < 0 for _, rewards in _returning(all_steps)),
    ),
]
REVISITED = trait(
    "a pair (state, action) comes more than once",
    "The first visit is right, so look at how a later one is combined with it.",
    lambda all_steps: has_repeats(step[:2] for step in all_steps),
)
RATE_TRAITS = [
    trait(
        "α < 1",
        "Look at where the learning rate enters the update.",
        lambda learning_rate: learning_rate < 1,
    ),
    trait(
        "ε > 0",
        "Exploration gets in where it should not, or in the wrong way.",
        lambda epsilon: epsilon > 0,
    ),
    trait(
        "ε < 1",
        "Look at what happens when the agent does not explore.",
        lambda epsilon: epsilon < 1,
    ),
    trait("0 < ε < 1", "Look at how the draw is compared with ε.", lambda epsilon: 0 < epsilon < 1),
]
SHAPE_TRAITS = [
    trait(
        "the numbers of states and of actions differ",
        "Look for two axes that are swapped.",
        lambda shape: shape[0] != shape[1],
    ),
    # With one action, a chance is 1 and a gradient 0, so most wrong code is right.
    trait(
        "there is only one action",
        "Look for an axis that is squeezed away, or code that assumes two actions.",
        lambda shape: shape[1] == 1,
        degenerate=True,
    ),
]
TRAITS = [*DISCOUNT_TRAITS, *LENGTH_TRAITS, *SCRIPT_TRAITS, REVISITED, *RATE_TRAITS, *SHAPE_TRAITS]

# A class's stored results refer to as-if changes by position, so these two lists must not change.
DISCOUNT_AS_IF = [
    as_if("γ were 1, so the discount is not applied", lambda discount: 1.0),
    as_if("γ were 0, so nothing after the immediate reward counts", lambda discount: 0.0),
    as_if("γ were γ², so the discount is applied twice", lambda discount: discount * discount),
    as_if("γ were 1 − γ", lambda discount: 1 - discount),
    as_if("γ were always 0.9", lambda discount: 0.9),
    as_if("γ were always 0.99", lambda discount: 0.99),
]
LEARNING_RATE_AS_IF = [
    as_if("the learning rate were 1, so it is not applied", lambda learning_rate: 1.0),
    as_if("the learning rate were doubled", lambda learning_rate: 2 * learning_rate),
    as_if("the learning rate were halved", lambda learning_rate: learning_rate / 2),
    as_if("the learning rate were applied twice", lambda learning_rate: learning_rate**2),
    as_if("α were 1 − α", lambda learning_rate: 1 - learning_rate),
    as_if("the learning rate were always 0.1", lambda learning_rate: 0.1),
    as_if("the learning rate were always 0.01", lambda learning_rate: 0.01),
    as_if("no update were ever made, or kept", lambda learning_rate: 0.0),
]
AS_IF = [*DISCOUNT_AS_IF, *LEARNING_RATE_AS_IF]

FACTORS: dict[str, Callable[..., Any]] = {
    "has one factor γ too many": with_facts(lambda discount: discount),
    "lacks one factor γ": with_facts(lambda discount: 1 / discount),
    "is scaled by 1 − γ": with_facts(lambda discount: 1 - discount),
    "is divided by the number of steps: a mean, not a sum": with_facts(lambda length: 1 / length),
    "is multiplied by the number of steps": with_facts(lambda length: length),
    "is divided by the number of states": with_facts(lambda shape: 1 / shape[0]),
    "is divided by the number of actions": with_facts(lambda shape: 1 / shape[1]),
    "is multiplied by the number of actions": with_facts(lambda shape: shape[1]),
}
