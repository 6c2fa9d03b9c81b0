"""Building and reading the torch models of cases. Importing this does not import torch."""

from typing import Any

import numpy as np

# Each layer's weight (out, in) and its bias (out,) or None. Tanh stands between layers: unlike
# ReLU it has no kink, at which rounding could send right code the other way.
Layers = list[tuple[np.ndarray, np.ndarray | None]]

precision = "float32"  # Or float64, while a key is made under `double_precision`.


def tensor(values: np.ndarray) -> Any:
    import torch

    return torch.tensor(values, dtype=getattr(torch, precision))


def network(layers: Layers) -> Any:
    """Build a linear model or an MLP with these parameters."""
    from torch import nn

    modules: list[nn.Module] = []
    for weight, bias in layers:
        modules += [_linear(weight, bias), nn.Tanh()]
    return modules[0] if len(layers) == 1 else nn.Sequential(*modules[:-1])


def _linear(weight: np.ndarray, bias: np.ndarray | None) -> Any:
    """Build an nn.Linear without its constructor, which spends its time on random parameters."""
    from torch import nn

    linear = nn.Linear.__new__(nn.Linear)
    nn.Module.__init__(linear)
    linear.out_features, linear.in_features = weight.shape
    linear.register_parameter("weight", nn.Parameter(tensor(weight)))
    linear.register_parameter("bias", None if bias is None else nn.Parameter(tensor(bias)))
    return linear


def parameters(model: Any) -> np.ndarray:
    """Copy all of a model's parameters into one row."""
    return np.concatenate([p.detach().numpy().ravel() for p in model.parameters()]).astype(float)


def starting_parameters(layers: Layers) -> np.ndarray:
    """Return what `parameters` finds in a new model, without the cost of building one."""
    arrays = [each.ravel() for layer in layers for each in layer if each is not None]
    return np.concatenate(arrays).astype(precision).astype(float)
