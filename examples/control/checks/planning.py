import numpy as np

from core import Model
from rlgrade import Part, ref
from rlgrade.rl.cases.diagnosis import DISCOUNT_AS_IF, DISCOUNT_TRAITS, SHAPE_TRAITS
from rlgrade.rl.cases.mdps import MDPDraw
from rlgrade.rl.sweeps import WHEN_TO_STOP, stopped_early

from ..probes.planning import policy_found, takes_best_actions, values_found

part = Part(
    "planning",
    draw=MDPDraw,
    traits=DISCOUNT_TRAITS + SHAPE_TRAITS,
    as_if=DISCOUNT_AS_IF,
    stopped_early=stopped_early,
    when_to_stop=WHEN_TO_STOP,
)
CLEAR_GAP = 0.01  # Between two actions' values. Sweeps that are accurate enough can tell that.


@part.value("evaluate_policy", "returns V^π")
def policies(draw):
    for model in [*draw.models(), *draw.patient_models()]:
        states, actions = model.R.shape
        yield dict(model=model, policy=draw.shapes.integers(actions, size=states))


def best_actions(model):
    V, _ = ref.planning.policy_iteration(model)
    gaps = V[:, None] - model.R - model.discount * model.P @ V
    return [np.flatnonzero(row < CLEAR_GAP).tolist() for row in gaps]


def corridor(draw, length, discount=1.0):
    """Action 1 walks on towards a prize, and the others quit. Each round finds one more step."""
    P, R = np.zeros((length, 3, length)), np.zeros((length, 3))
    P[:, 1] = 0.99 * np.eye(length, k=1)
    R[:, 0], R[:, 1], R[-1, 1] = 0.1, -0.1, 20 + draw.value()
    return Model(P, R, 0, discount)


@part.check(
    "policy_iteration",
    "returns an optimal policy",
    topic="policy",
    probe=policy_found,
    judge=takes_best_actions,
    truth=best_actions,
)
@part.value(
    "policy_iteration",
    "returns V*, without value iteration",
    probe=values_found,
    truth=lambda model: ref.planning.value_iteration(model)[0],
    forbid=["planning.value_iteration"],
)
def models(draw):
    corridors = [corridor(draw, 3), corridor(draw, 3, discount=0.05), corridor(draw, 24)]
    for model in [*draw.models(), *corridors]:
        # On a tie that comes by chance, rounding could keep a textbook loop from ending.
        if all(len(best) == 1 for best in best_actions(model)):
            yield dict(model=model)
    P, R, start, discount = corridor(draw, 2)
    twice = [0, 1, 1]  # A tie that rounding cannot upset: two actions are the same.
    yield dict(model=Model(P[:, twice], R[:, twice], start, discount))
