"""What a sample says about an estimator, with standard errors."""

import math
import statistics
from typing import Any

import numpy as np

from rlgrade import Breach

from .experiment import Code, checked

SUMMARY_NAME = "mean_estimation.bias_and_variance"
NUM_BATCHES = 50  # The spread of this many batches gives a standard error to about 10%.
MIN_SAMPLES = 2 * NUM_BATCHES


def summarise(code: Code, samples: np.ndarray, exact: np.ndarray | float) -> dict[str, Any]:
    """Measure `samples` (N, …) with the submission's `bias_and_variance`."""

    def measure(some: np.ndarray) -> list[float]:
        bias, variance = code.bias_and_variance(some, exact)
        return checked([bias, variance], "bias_and_variance", (2,)).tolist()

    bias, variance = measure(samples)
    if variance < 0:
        raise Breach("`bias_and_variance` gave a negative variance.")
    batches = [measure(batch)[1] for batch in np.array_split(samples, NUM_BATCHES)]
    return {
        "mean": samples.mean(axis=0).tolist(),
        "mean_error": (samples.std(axis=0) / math.sqrt(len(samples))).tolist(),
        "bias": bias,
        # The length that chance alone gives the measured bias, as a root mean square.
        "bias_error": math.sqrt(variance / len(samples)),
        "variance": variance,
        "variance_error": statistics.stdev(batches) / math.sqrt(NUM_BATCHES),
    }


def with_error(summary: dict[str, Any], key: str, decimals: int = 3) -> str:
    """Write one figure of a summary, with its standard error."""
    return f"{summary[key]:.{decimals}f} ± {summary[f'{key}_error']:.{decimals}f}"
