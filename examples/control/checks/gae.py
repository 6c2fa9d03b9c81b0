import numpy as np

from rlgrade import AsIf, Part, Trait, ref
from rlgrade.rl.cases.diagnosis import DISCOUNT_AS_IF, DISCOUNT_TRAITS, LENGTH_TRAITS
from rlgrade.rl.cases.draw import RLDraw

ENDS = Trait("an episode ends", "Look at both things that an end stops.", lambda ends: ends.any())
NO_LAMBDA = AsIf("λ were 1, so it is not applied", lambda lam: dict(lam=1.0))
part = Part(
    "gae",
    draw=RLDraw,
    traits=[ENDS, *DISCOUNT_TRAITS, *LENGTH_TRAITS],
    as_if=[NO_LAMBDA, *DISCOUNT_AS_IF],
)


def rollout(draw, steps, whole=False):
    """In `steps`, a "!" ends its episode and a "." does not."""
    return dict(
        rewards=np.array(draw.rewards(len(steps), whole)),
        values=draw.values(len(steps) + 1),
        ends=np.array([step == "!" for step in steps]),
        discount=draw.discount(),
        lam=draw.pick([0.55, 0.65, 0.75]),
    )


@part.value("advantages", "returns GAE(λ) for each step")
def rollouts(draw):
    for steps in [".", "!", "..", ".!", "!.", "...!", ".!!..", "." * 40]:
        yield rollout(draw, steps)
    for extreme in [dict(lam=0.0), dict(lam=1.0), dict(discount=0.0), dict(discount=1.0)]:
        yield rollout(draw, "..!..") | extreme
    yield rollout(draw, "..!.", whole=True)
    yield rollout(draw, "." * 200) | dict(discount=0.99, lam=0.99)
    yield draw.delicate(lambda fine: rollout(fine, "..."), ref.gae.advantages)
