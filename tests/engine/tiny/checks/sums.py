from rlgrade import AsIf, Part
from units import Reading

part = Part("sums")


@part.value("total", "returns the sum", shrink=["values"])
def value_lists(draw):
    for count in (0, 1, 2, 3, 6):
        yield dict(values=draw.values(count).tolist())


NO_FADING = AsIf("fade were 1", lambda fade: dict(fade=1.0))


@part.value("fading_sums", "returns each fading sum", as_if=[NO_FADING], call_again=True)
def fading(draw):
    for count in (1, 2, 3, 7):
        for fade in (0.0, draw.pick([0.6, 0.7, 0.8]), 1.0):
            yield dict(values=draw.values(count), fade=fade)


@part.value("weighted_total", "returns the sum of value * weight")
def reading_lists(draw):
    for count in (1, 2, 4):
        yield dict(readings=[Reading(draw.value(), draw.value(sign=1)) for _ in range(count)])
