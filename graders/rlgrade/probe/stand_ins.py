"""Samplers that rise with one uniform number, in the place of those whose results fill no boxes.

NumPy's normal reads a word's low bits, and torch has a generator of its own. The judge trusts each
stand-in to have just the distribution of what it replaces, so each has a test of that.
"""

import contextlib
import sys
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np

TINY = 2.0**-54  # In the place of a uniform 0, whose normal would be infinite.
_normal_at = np.frompyfunc(NormalDist().inv_cdf, 1, 1)


class StandIns(np.random.Generator):
    """A generator whose normals come from the inverse of the distribution function."""

    were_used = False

    def standard_normal(self, size: Any = None, dtype: Any = float, out: Any = None) -> Any:
        if out is not None or np.dtype(dtype) != float:
            return super().standard_normal(size, dtype, out)
        self.were_used = True
        normals = _normal_at(np.maximum(self.random(size), TINY))
        return normals if size is None else np.asarray(normals, float)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        loc, scale = np.asarray(loc, float), np.asarray(scale, float)
        shape = np.broadcast(loc, scale).shape if size is None else size
        normals = loc + scale * self.standard_normal(shape)
        return float(normals) if size is None and not shape else np.asarray(normals)


@contextlib.contextmanager
def torch_drawing_from(rng: StandIns) -> Iterator[None]:
    """Have torch's `rand` and `multinomial`, and so `Categorical`, draw from `rng`."""
    torch: Any = sys.modules.get("torch")
    if not torch:
        yield
        return
    multinomials = (torch.multinomial, torch.Tensor.multinomial)

    class Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            kwargs = kwargs or {}
            drawn = func(*args, **kwargs)  # This checks the arguments, and gives the result's form.
            if kwargs.get("generator") is not None:  # How that was seeded matters.
                return drawn
            if func is torch.rand and drawn.dtype in (torch.float32, torch.float64):
                values = drawn.detach().numpy()
                values[...] = rng.random(values.shape, values.dtype)
                rng.were_used = True
            elif func in multinomials and drawn.shape[-1] == 1:
                weights = args[0] if args else kwargs["input"]
                drawn.numpy()[...] = _picks(weights.detach().double().numpy(), rng)
                rng.were_used = True
            return drawn

    with Mode():
        yield


def _picks(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one index for each row of weights."""
    sums = weights.cumsum(axis=-1)
    totals = sums[..., -1:]
    return (sums / totals <= rng.random(totals.shape)).sum(axis=-1, keepdims=True)
