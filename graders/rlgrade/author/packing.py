"""Pickling a case's arguments, so that a worker on any machine can read them."""

import inspect
import io
import pickle
from collections.abc import Container
from typing import Any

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
        return NotImplemented


def packed(value: Any, solutions: Container[str] = ()) -> bytes:
    """Pickle a value. It may hold nothing that the files of `solutions` define."""
    stream = io.BytesIO()
    Packer(stream, solutions).dump(value)
    return stream.getvalue()
