"""The checks of reference/averages.py. A class takes more than one call, so it needs a probe."""

from rlgrade import Part

from ..probes.averages import averages_so_far

part = Part("averages")


@part.trace("MovingAverage", "add returns the mean of the last values", probe=averages_so_far)
def streams(draw):
    for width, count in [(1, 2), (2, 2), (2, 4), (3, 7)]:
        yield dict(width=width, values=draw.distinct(count))
