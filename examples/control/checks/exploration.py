import numpy as np

from rlgrade import Part

part = Part("exploration")


def softmax(values, temperature):
    logits = values / temperature
    return np.exp(logits - np.logaddexp.reduce(logits))


@part.random("boltzmann", "draws by the softmax of values / temperature", chances=softmax)
def action_values(draw):
    gap = draw.uniform(0.5, 0.7)
    yield dict(values=np.array([draw.value()]), temperature=1.0)
    yield dict(values=np.array([0.0, gap]), temperature=0.4)
    yield dict(values=np.array([3, -3, 3, 0]) * gap, temperature=draw.uniform(2.5, 3))  # A tie.
    for offset in (-900, 900):  # Too far from 0 for exp, and so cold that the best is certain.
        yield dict(values=np.array(draw.distinct(3)) + offset, temperature=0.001)
    rare = np.log(draw.fine_chances(5)).round(2)  # Chances that must not be rounded or smoothed.
    yield dict(values=rare, temperature=1.0, rng=draw.fine_draws())
