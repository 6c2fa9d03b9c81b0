from functools import partial

import numpy as np

from rlgrade import Part, ref
from rlgrade.rl.agents import q_tables
from rlgrade.rl.cases.diagnosis import AS_IF, TRAITS
from rlgrade.rl.cases.draw import RLDraw
from rlgrade.rl.cases.scripts import BOOTSTRAPS, delicate_script, scripted, tabular_setup

from ..probes.td import TABLES, double_updates, learners

part = Part("td", draw=RLDraw, traits=TRAITS, as_if=AS_IF)
ARGUMENTS = ["actions", "epsilon", "discount", "learning_rate", "rng"]
agent = partial(tabular_setup, takes=ARGUMENTS, epsilon=0.3)
EXTREMES = [dict(discount=0.0), dict(discount=1.0), dict(learning_rate=1.0)]


@part.trace("ExpectedSarsa", "moves Q towards the expected target", probe=q_tables, weight=3)
def experience(draw):
    for script in BOOTSTRAPS:
        yield scripted(draw, agent, script)
    yield scripted(draw, agent, "1a+! | 1c-! | 1a0! | 0a+1", epsilon=draw.uniform(0.6, 0.9))
    yield scripted(draw, agent, "1c-! | 0a+1") | dict(unread=True)  # Two actions are untried.
    tied = scripted(draw, agent, "1a+! | 1c+! | 0a+1")
    [one], [other], _ = tied["episodes"]
    tied["episodes"][1] = [other._replace(reward=one.reward)]  # Two actions are best, and not 0.
    yield tied
    longer = "2c+! | 1a-2 2b-! | 0b+1 1a+2 2c-0 0b+!"
    for settings in [*EXTREMES, dict(epsilon=0.0), dict(epsilon=1.0)]:
        yield scripted(draw, agent, longer, **settings)
    yield scripted(draw, agent, longer, "mixed", whole=True) | dict(twin=True)
    yield delicate_script(draw, q_tables, ref.td.ExpectedSarsa, agent, "1a+! | 0a+1")


def from_tables(draw, script, sign=0, **settings):
    """Draw an agent, one episode, and two tables that rank the actions in opposite orders."""
    case = scripted(draw, agent, script, **settings)
    setup, [steps] = case["setup"], case["episodes"]
    first = np.array([draw.distinct(len(setup.actions), sign) for _ in setup.states])
    second = first.max() + first.min() - first + draw.values(*first.shape, size=0.5)
    return dict(setup=setup, tables=dict(first=first, second=second.round(4))), steps


@part.value(
    "DoubleQLearning",
    "one table picks the next action, and the other values it",
    probe=double_updates,
    weight=2,
)
def single_steps(draw):
    varied = [dict(sign=-1), dict(min_actions=4), dict(labels="mixed", whole=True), *EXTREMES]
    cases = [from_tables(draw, step) for step in ["0a+!", "0b-!1", "0b01", "0a+0", "1c++0"]]
    cases += [from_tables(draw, "0a-1", **settings) for settings in varied]
    cases += [from_tables(draw.fine, "1b+0")]
    for case, [step] in cases:
        yield case | dict(step=step)


def fair_tosses():
    return {f"{one}, then {two}": 1 / 4 for one in TABLES for two in TABLES}


@part.random("DoubleQLearning", "tosses a fair coin each step", probe=learners, chances=fair_tosses)
def two_steps(draw):
    case, steps = from_tables(draw, "0a++1 1b++!")  # Rewards so large that a table must change.
    yield case | dict(steps=steps)
