"""Polynomials as lists of coefficients, lowest power first: [5, 0, 2] is 5 + 2x²."""


def evaluate(coefficients: list[float], x: float) -> float:
    """Return the polynomial's value at x. With no coefficients, that is 0.

    >>> evaluate([5.0, 0.0, 2.0], 3.0)
    23.0
    """
    # BEGIN SOLUTION
    total = 0.0
    for power, coefficient in enumerate(coefficients):
        total += coefficient * x**power
    return total
    # END SOLUTION


def derivative(coefficients: list[float]) -> list[float]:
    """Return the coefficients of the derivative, which are one fewer. There is at least one."""
    # BEGIN SOLUTION
    return [power * coefficients[power] for power in range(1, len(coefficients))]
    # END SOLUTION
