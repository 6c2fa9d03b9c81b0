"""The options of Python, NumPy and torch that lie in compiled code, where no snapshot sees them."""

import gc
import locale
import os
import random
import signal
import socket
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Undo = Callable[[], object]


def undoers() -> list[Undo]:
    """Return calls that set each option back to what it is now."""
    torch = sys.modules.get("torch")
    return [*_of_python(), *_of_the_system(), *_of_numpy(), *(_of_torch(torch) if torch else [])]


def fixtures() -> list[object]:
    """Describe what cannot be set back. If this changes, the process is of no more use."""
    standard = filter(None, [sys.__stdin__, sys.__stdout__, sys.__stderr__])
    streams = [os.fstat(stream.fileno())[:3] for stream in standard]  # A closed one raises.
    torch = sys.modules.get("torch")
    if not torch:
        return [streams]
    return [
        streams,
        torch.is_inference_mode_enabled(),
        torch.get_num_interop_threads(),
        torch._C._is_any_autocast_enabled(),
        torch._C._len_torch_function_stack(),  # `set_default_device` adds to this.
        torch._C._len_torch_dispatch_stack(),
    ]


def _of_python() -> list[Undo]:
    undo: list[Undo] = [
        partial(sys.settrace, None),
        partial(sys.setprofile, None),
        partial(sys.setrecursionlimit, sys.getrecursionlimit()),
        partial(sys.setswitchinterval, sys.getswitchinterval()),
        partial(gc.set_threshold, *gc.get_threshold()),
        gc.enable,
        partial(random.setstate, random.getstate()),
        partial(socket.setdefaulttimeout, None),
        _forget_warnings,
    ]
    if hasattr(sys, "get_int_max_str_digits"):  # From Python 3.10.7.
        undo.append(partial(sys.set_int_max_str_digits, sys.get_int_max_str_digits()))
    return undo


def _forget_warnings() -> None:
    with warnings.catch_warnings():  # This makes Python forget which ones it has shown.
        pass


def _of_the_system() -> list[Undo]:
    mask = os.umask(0o077)
    os.umask(mask)
    undo: list[Undo] = [
        partial(os.chdir, os.getcwd()),
        partial(os.umask, mask),
        partial(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL)),
        partial(_set_environment, dict(os.environ)),
    ]
    if sys.platform != "win32":
        timers = signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF
        undo += [partial(signal.setitimer, timer, 0) for timer in timers]
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    return [*undo, partial(_set_handlers, handlers)]


def _set_environment(saved: dict[str, str]) -> None:
    if os.environ != saved:
        os.environ.clear()
        os.environ.update(saved)


def _set_handlers(saved: dict[Any, Any]) -> None:
    for number, handler in saved.items():
        if signal.getsignal(number) is not handler:
            signal.signal(number, handler)


def _of_numpy() -> list[Undo]:
    printing: Any = np.get_printoptions()
    printing.pop("override_repr", None)
    return [
        partial(np.seterr, **np.geterr()),
        partial(np.seterrcall, np.geterrcall()),
        partial(np.set_printoptions, **printing),
        partial(np.random.set_state, np.random.get_state()),
    ]


def _of_torch(torch: Any) -> list[Undo]:
    return [
        partial(torch.set_grad_enabled, True),
        partial(torch.set_default_dtype, torch.get_default_dtype()),
        partial(torch.set_anomaly_enabled, False),
        partial(torch.set_num_threads, 1),
        partial(torch.set_flush_denormal, False),
        partial(torch.set_printoptions, profile="default"),
        partial(torch.set_rng_state, torch.get_rng_state()),
        # The public function would import torch's compiler.
        partial(torch._C._set_deterministic_algorithms, False),
        partial(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision()),
    ]
