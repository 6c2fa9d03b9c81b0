"""Running one case on a name, in whichever process this is, and labelling what is seen."""

import contextlib
import copy
import inspect
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from rlgrade.probe.autograd import value_and_gradients
from rlgrade.probe.pulse import pulse
from rlgrade.probe.sampling import Unrepeatable, sample
from rlgrade.probe.unchanged import require_unchanged
from rlgrade.spec.answers import TYPE_LABEL, Label, Labelled, plain
from rlgrade.spec.check import Answer, Args, Probe
from rlgrade.spec.failure import Breach

SMALL_CASE = 450  # Bytes. A case this small is cheap enough to call three times.
STALE = 1e-4  # Two answers to the same numbers that differ by more than rounding could.


def observe(probe: Probe, target: Any, blob: bytes, changes: Args) -> Answer:
    """Run a case on fresh arguments, and see that they survive."""
    args, untouched = pickle.loads(blob), pickle.loads(blob)  # Quicker together than apart.
    changeable = probe.may_change + probe.changes
    try:
        answer = run_probe(probe, target, args | changes)
    except Unrepeatable:
        require_unchanged(untouched, args, changeable)  # That would be the reason.
        raise
    require_unchanged(untouched, args, changeable)
    if probe.call_again and list(answer) == [""] and not (probe.function or changes):
        if len(blob) < SMALL_CASE:
            _call_again(probe, target, args, answer[""])
    return answer


def run_probe(probe: Probe, target: Any, args: Args) -> Answer:
    if probe.is_random:
        return sample(lambda rng: _results(probe, target, args | {"rng": rng}), args["rng"])
    if probe.autograd:
        return value_and_gradients(lambda given: _returned(probe, target, given), args, probe)
    found = _returned(probe, target, args)
    if probe.function and inspect.isgeneratorfunction(probe.function.load()):
        answer = _snapshots(found)
    else:
        answer = dict(found) if isinstance(found, Labelled) else {"": found}
    if probe.same_types:
        answer[TYPE_LABEL] = "; ".join(map(_types, answer.values()))
    for name in probe.changes:
        answer[Label(f"{name} after the call", subject=name)] = args[name]
    return answer


def _returned(probe: Probe, target: Any, args: Args) -> Any:
    return _call_of(probe, target, args)()


def _call_of(probe: Probe, target: Any, args: Args) -> Callable[[], Any]:
    """Give its arguments to the author's probe, or else to the name itself."""
    if probe.function:
        return partial(probe.function.load(), target, **args)
    positional = [value for name, value in args.items() if name not in probe.keywords]
    keywords = {name: args[name] for name in probe.keywords if name in args}
    return lambda: target(*positional, **keywords)


def _results(probe: Probe, target: Any, args: Args) -> Iterator[Any]:
    """Yield one random result after another."""
    yields = probe.function and inspect.isgeneratorfunction(probe.function.load())
    changeable = [name for name in probe.may_change if name in args and name != "rng"]
    call = _call_of(probe, target, args)
    while True:
        if changeable:
            fresh = {name: copy.deepcopy(args[name]) for name in changeable}
            call = _call_of(probe, target, args | fresh)
        if yields:
            yield from call()
        else:
            yield call()


def _snapshots(pairs: Iterator[Any]) -> Answer:
    """Copy each value as it is yielded, since the code may go on to change it."""
    answer: Answer = {}
    for pair in pairs:
        if not (isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str)):
            raise TypeError("a probe must yield pairs of a label and a value")
        label, value = pair
        if label in answer:
            label = f"{label} (snapshot {len(answer) + 1})"
        answer[label if isinstance(label, Label) else Label(label)] = plain(value)
        pulse()
    return answer | {"number of snapshots": len(answer)}


def _types(value: Any) -> str:
    """Name a value's containers, as in "list of tuple". Numbers are alike, booleans aside."""
    for kind in (list, tuple, set, dict):
        if isinstance(value, kind):
            inner = sorted(set(map(_types, value.values() if isinstance(value, dict) else value)))
            return f"{kind.__name__} of ({' and '.join(inner)})" if inner else kind.__name__
    if isinstance(value, bool | np.bool_):
        return "bool"
    return "number" if isinstance(value, int | float | np.number) else type(value).__name__


def _call_again(probe: Probe, target: Any, args: Args, answer: Any) -> None:
    """See that the answer follows the arguments' contents, and that it is the caller's to keep."""
    arrays = [arg for arg in args.values() if isinstance(arg, np.ndarray) and arg.ndim]
    if not arrays:
        return

    def turn_over() -> None:
        for each in arrays:
            each[:] = each[::-1].copy()

    before, is_stale = plain(answer), False
    turn_over()
    with contextlib.redirect_stdout(None), contextlib.suppress(Exception):
        copies = pickle.loads(pickle.dumps(args))
        same, fresh = [plain(_returned(probe, target, given)) for given in (args, copies)]
        if _differ(same, fresh):
            is_stale = not np.abs(np.subtract(same, fresh)).max() <= STALE * np.abs(fresh).max(
                initial=1
            )
    turn_over()
    if is_stale:
        raise Breach(
            "Called again after an array had been changed in place, it gave a stale answer.",
            "an answer is cached by the identity of an argument, whose contents may change.",
        )
    if _differ(plain(answer), before):
        raise Breach(
            "A later call overwrote the answer that this one had returned.",
            "every call writes into one shared array, rather than a new one.",
        )


def _differ(first: Any, second: Any) -> bool:
    """Compare plain data. NaN is unequal to itself, but is written alike."""
    return first != second and repr(first) != repr(second)
