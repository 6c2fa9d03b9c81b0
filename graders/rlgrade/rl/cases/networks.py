"""Drawing the torch models of cases."""

import contextlib
from collections.abc import Iterator

from rlgrade.key.draw import Draw
from rlgrade.rl import networks
from rlgrade.rl.networks import Layers

HIDDEN_UNITS = 3


def draw_layers(draw: Draw, inputs: int, outputs: int, kind: str = "linear") -> Layers:
    """Draw a model of the kind "linear", "bias" (linear, with a bias) or "mlp"."""
    if kind == "mlp":
        return [
            (draw.values(rows, columns, size=0.9), draw.values(rows, size=0.9))
            for rows, columns in [(HIDDEN_UNITS, inputs), (outputs, HIDDEN_UNITS)]
        ]
    bias = draw.values(outputs, size=0.9) if kind == "bias" else None
    return [(draw.values(outputs, inputs, size=1.9), bias)]


@contextlib.contextmanager
def double_precision() -> Iterator[None]:
    """As a Part's `key_context`, this makes the key in float64, with no rounding to speak of."""
    import torch

    torch.set_default_dtype(torch.float64)
    networks.precision = "float64"
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)
        networks.precision = "float32"
