import numpy as np

from rlgrade import Part

part = Part("ppo")


def batch(draw, ratios, signs, clip, lowest=0):
    """Draw steps with these ratios, and advantages of these signs."""
    old = lowest - 1 - draw.values(len(ratios), size=3, sign=1)
    advantages = np.multiply(signs, draw.distinct(len(signs), sign=1)).round(1)
    log_probs = (old + np.log(ratios)).round(4)
    return dict(log_probs=log_probs, old_log_probs=old, advantages=advantages, clip=clip)


@part.gradient(
    "clipped_loss",
    "has the right value and gradients",
    wrt=["log_probs", "old_log_probs", "advantages"],
    autograd=True,
)
def batches(draw):
    for clip in (draw.uniform(0.1, 0.15), draw.uniform(0.3, 0.4)):
        # Either side of each kink, but never on one, where right code may take either slope.
        ratios = [0.99 - clip, 1.01 - clip, 1.0, 0.99 + clip, 1.01 + clip]
        for ratio in ratios:
            yield batch(draw, [ratio], [1], clip)
            yield batch(draw, [ratio], [-1], clip)
        yield batch(draw, [0.3, 0.3, 1.05, 2.5, 2.5, 0.95], [1, -1, 0, 1, -1, 1], clip)
    yield batch(draw, [0.9, 1.1], [1, -1], clip=0.2)
    yield batch(draw, [0.9, 1.1, 1.5], [1, -1, 1], clip=0.2, lowest=-120)
