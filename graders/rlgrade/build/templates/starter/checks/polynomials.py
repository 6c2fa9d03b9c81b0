"""The checks of reference/polynomials.py. Nothing in checks/ is handed out.

A check's function yields cases: dicts of arguments. The reference supplies the answers. Numbers
that come from `draw` are drawn again, from a secret seed, for the hidden cases.
"""

from rlgrade import Part

part = Part("polynomials")


@part.value("evaluate", "returns the value at x")
def polynomials_and_points(draw):
    for count in (0, 1, 2, 3, 5):
        yield dict(coefficients=draw.values(count).tolist(), x=draw.value(size=3))


@part.value("derivative", "returns the derivative's coefficients")
def polynomials(draw):
    for count in (1, 2, 3, 6):
        yield dict(coefficients=draw.values(count).tolist())
