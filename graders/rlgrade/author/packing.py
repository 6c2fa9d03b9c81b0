"""Pickling a case's arguments, so that a worker on any machine can read them."""

import inspect
import io
import pickle
from collections.abc import Container
from functools import partial
from typing import Any

import numpy as np

from rlgrade.author.shipping import ships
from rlgrade.probe.autograd import rebuilt_tensor

PROTOCOL = 4  # Every supported Python and NumPy reads it.


class Packer(pickle.Pickler):
    """Refuses a function or a class that students will not have."""

    def __init__(self, stream: io.BytesIO, solutions: Container[str]) -> None:
        super().__init__(stream, PROTOCOL)
        self.solutions = solutions

    def reducer_override(self, value: Any) -> Any:
        if type(value).__module__ == "torch" and type(value).__name__ == "Tensor":
            return rebuilt_tensor, (value.detach().numpy(), value.requires_grad)
        if inspect.isfunction(value) or inspect.isclass(value):
            module = value.__module__
            is_withheld = module.startswith("rlgrade.") and not ships(module)
            if is_withheld or f"{module}.py" in self.solutions or "<" in value.__qualname__:
                raise ValueError(
                    f"a case holds `{value.__qualname__}`, which students will not have. Define it"
                    " with `def` or `class` at the top level of a file in probes/, or of one"
                    " that assignment.toml lists under `given`."
                )
        return _random_state(value)


def _random_state(value: Any) -> Any:
    """Say how to build a generator from public names. NumPy 1 cannot read NumPy 2's own pickle."""
    if isinstance(value, np.random.Generator):
        return type(value), (value.bit_generator,)
    if isinstance(value, np.random.RandomState):
        return type(value), (value._bit_generator,), value.get_state(legacy=False)
    if isinstance(value, np.random.BitGenerator):
        return type(value), (value.seed_seq,), value.state
    if isinstance(value, np.random.SeedSequence):
        return partial(type(value), **value.state), ()
    return NotImplemented


def packed(value: Any, solutions: Container[str] = ()) -> bytes:
    """Pickle a value. It may hold nothing that the files of `solutions` define."""
    stream = io.BytesIO()
    Packer(stream, solutions).dump(value)
    return stream.getvalue()
