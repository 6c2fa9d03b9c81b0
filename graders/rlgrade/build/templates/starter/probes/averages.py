"""Probes run students' code and say what they see. They are handed out, so keep answers out."""


def averages_so_far(moving_average, width, values):
    """Take the student's class and a case's arguments. Yield a label and a value at each step."""
    average = moving_average(width)
    for count, value in enumerate(values, 1):
        yield f"the average after value {count}", average.add(value)
