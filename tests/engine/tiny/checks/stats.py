from rlgrade import Part, ref

from ..probes.stats import means_so_far

part = Part("stats")


@part.trace("RunningMean", "add returns the mean so far", probe=means_so_far)
@part.value("variance", "returns the variance")
@part.value("mean", "returns the mean")
def value_lists(draw):
    for count in (1, 2, 3, 6):
        yield dict(values=draw.distinct(count))


@part.gradient(
    "variance_gradient", "equals finite differences", of=ref.stats.variance, wrt="values"
)
def arrays(draw):
    for count in (1, 3, 5):
        yield dict(values=draw.values(count))
