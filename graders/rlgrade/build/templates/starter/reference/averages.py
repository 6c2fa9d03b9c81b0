"""Smoothing a stream of numbers."""


class MovingAverage:
    """The mean of the last `width` values, or of all of them while there are fewer."""

    def __init__(self, width: int) -> None:
        # BEGIN SOLUTION
        self.width = width
        self.values: list[float] = []
        # END SOLUTION

    def add(self, value: float) -> float:
        """Take one more value, and return the new average."""
        # BEGIN SOLUTION
        self.values.append(value)
        window = self.values[-self.width :]
        return sum(window) / len(window)
        # END SOLUTION
