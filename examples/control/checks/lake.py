import math

import numpy as np

from core import Model
from rlgrade import Part, ref

from ..probes.lake import lake_arrays, reaches_the_mark, trained_policy

part = Part("lake")
# Much exploring and small steps, so that every right learner ends far above the mark.
SETTINGS = dict(episodes=600, epsilon=0.7, discount=0.8, learning_rate=0.03)


def touches(one, other):
    return math.dist(one, other) < 2


def lake(draw, shape, goal, holes):
    """Draw a map on which no hole touches another or the goal, so every tile has a way there."""
    tiles = np.full(shape, "S")
    for place in np.ndindex(shape):
        if touches(place, goal):  # No episode starts here, so a learner has to follow its steps.
            tiles[place] = "F"
    tiles[goal] = "G"
    taken = [goal]
    for place in draw.shuffled(np.ndindex(shape)):
        if len(taken) <= holes and not any(touches(place, other) for other in taken):
            tiles[place] = "H"
            taken.append(place)
    return ["".join(row) for row in tiles]


def best_return(rows, discount):
    P, R, starts = lake_arrays(rows)
    V, _ = ref.planning.value_iteration(Model(P, R, 0, discount))
    return float(starts @ V)


@part.check(
    "train",
    "learns a policy that is nearly the best",
    probe=trained_policy,
    judge=reaches_the_mark,
    truth=best_return,
    traits=[],
)
def lakes(draw):
    # No one policy serves both of the large lakes, since their goals are in opposite corners.
    row, column = draw.pick([0, 3]), draw.pick([0, 3])
    for rows in [
        lake(draw, (3, 4), goal=(2, 3), holes=1),
        lake(draw, (4, 4), goal=(row, column), holes=2),
        lake(draw, (4, 4), goal=(3 - row, 3 - column), holes=2),
    ]:
        yield dict(rows=rows, **SETTINGS, seed=draw.seed())
