def means_so_far(running_mean, values):
    """Add the values one by one, and look at what each `add` returns."""
    means = running_mean()
    for count, value in enumerate(values, 1):
        yield f"the mean after value {count}", means.add(value)
