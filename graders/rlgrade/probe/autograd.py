"""Differentiating a student's torch function. Importing this does not import torch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlgrade.probe.unchanged import require_unchanged
from rlgrade.spec.answers import Label, wrong_form
from rlgrade.spec.check import Answer, Args, Probe


def rebuilt_tensor(values: np.ndarray, requires_grad: bool) -> Any:
    """Unpickle a tensor. Cases hold them as arrays, which any version of torch can read."""
    import torch

    return torch.tensor(values, requires_grad=requires_grad)


def gradient_label(argument: str) -> Label:
    return Label(f"gradient with respect to {argument}", subject="gradient")


def as_tensors(args: Args, precision: str = "float32") -> Args:
    """Turn each array into a tensor, with floats of that precision."""
    import torch

    tensors = {
        name: torch.as_tensor(value).detach()
        for name, value in args.items()
        if isinstance(value, np.ndarray | torch.Tensor)
    }
    return args | {
        name: tensor.to(getattr(torch, precision), copy=True)
        if tensor.is_floating_point()
        else tensor.clone()
        for name, tensor in tensors.items()
    }


def as_one_number(output: Any) -> Any:
    """Sum a tensor with weights from 1 to 2, so that errors in two entries do not cancel."""
    import torch

    return output.reshape(-1) @ torch.linspace(1, 2, output.numel(), dtype=output.dtype)


def value_and_gradients(function: Callable[[Args], Any], args: Args, probe: Probe) -> Answer:
    """Call the function on tensors, and take its gradients by `backward`."""
    import torch

    before = as_tensors(args)
    leaves = {name: before[name].clone().requires_grad_() for name in probe.autograd}
    given = as_tensors(args) | {name: leaf.clone() for name, leaf in leaves.items()}
    output = function(given)
    require_unchanged(before, given, probe.may_change)
    if not (isinstance(output, torch.Tensor) and output.is_floating_point()):
        raise wrong_form("a tensor of floats", output)
    if output.requires_grad:
        as_one_number(output).backward()
    answer = {"value": output}
    for name, leaf in leaves.items():
        answer[gradient_label(name)] = torch.zeros_like(leaf) if leaf.grad is None else leaf.grad
    return answer
