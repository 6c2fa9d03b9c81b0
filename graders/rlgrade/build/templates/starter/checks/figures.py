"""Worked figures. In handout/README.md, {{ figures.NAME }} becomes what NAME() returns."""

from rlgrade import ref


def last_average():
    average = ref.averages.MovingAverage(2)
    return [average.add(value) for value in (1, 4, 9)][-1]
