"""Making the key from the reference. This runs in a process of its own, which may load torch."""

import contextlib
import faulthandler
import functools
import hashlib
import importlib
import json
import os
import pickle
import sys
import types
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rlgrade.spec.check import Args, Case, Check, Failure, part_of, short
from rlgrade.checks import NAMES, checks_of, networks
from rlgrade.checks.draw import Draw
from rlgrade.checks.traits import traits_of
from rlgrade.judge.frequencies import frequencies
from rlgrade.judge.judges import verdict
from rlgrade.key.key import AS_IF, Hint, Fingerprint, mark
from rlgrade.common.locations import REFERENCE, TORCH_PARTS
from rlgrade.common.outputs import replacing
from rlgrade.probe.calls import Folder, observe
from rlgrade.spec.answers import plain
from rlgrade.staff import as_if
from rlgrade.spec.catalogue import StaleMistake, load_mistakes

STUCK_SECONDS = 600
PROTOCOL = 4  # Every supported Python and NumPy reads it.
MAY_DIVERGE = ("planning.value_iteration",)  # With another γ, it may never settle.


@functools.cache
def reference() -> Folder:
    return Folder(str(REFERENCE), {})


class Reference:
    """The reference's names as attributes, imported when they are first used."""

    def __getattr__(self, wanted: str) -> Any:
        name = next(name for name in NAMES if short(name) == wanted)
        reference()
        setattr(self, wanted, getattr(importlib.import_module(part_of(name)), wanted))
        return getattr(self, wanted)


@contextlib.contextmanager
def float64(part: str) -> Iterator[None]:
    """Run a torch part in double precision, so that the key has no rounding to speak of."""
    if part not in TORCH_PARTS:
        yield
        return
    import torch

    torch.set_default_dtype(torch.float64)
    networks.precision = "float64"
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)
        networks.precision = "float32"


def generator(*words: str) -> np.random.Generator:
    """Seed from a hash, since a Generator gives its own seed away."""
    return np.random.default_rng(list(hashlib.sha256("\0".join(words).encode()).digest()))


def make_cases(check: Check, seed: str) -> list[Case]:
    """Draw a check's cases, smallest first, and answer them. The visible ones have no seed."""
    ref = Reference()
    target, cases = getattr(ref, short(check.name)), []
    with float64(check.part):
        for args in check.cases(
            Draw(generator("shapes", check.id), generator(seed, check.id), ref)
        ):
            truth = args.pop("truth", None)
            if check.truth:
                truth = check.truth(ref, **args)
            blob = pickle.dumps(args, PROTOCOL)
            answer = plain(observe(check.probe, target, blob, {}))
            truth = plain(truth) if isinstance(truth, dict) else truth
            cases.append(Case(blob, answer, truth, traits_of(args)))
            failure = verdict(check, cases[-1], functools.partial(_ask, check, target, blob, answer))
            if isinstance(failure, Failure):
                raise SystemExit(f"The reference fails its own check {check.id}: {failure!r:.1500}")
    return sorted(cases, key=lambda case: len(case.blob))


def _ask(check: Check, target: Any, blob: bytes, known: Any, /, **changes: Any) -> Any:
    """Answer a case in this process, unless the answer is `known` and nothing is changed."""
    if known and not changes:
        return known
    return reference().guard(lambda: plain(observe(check.probe, target, blob, changes)))


def make_hints(name: str, visible: dict[str, list[Case]]) -> list[Hint]:
    """Record how each known mistake fares on the name's visible cases."""
    part, hints = part_of(name), []
    right = getattr(Reference(), short(name))
    source = (REFERENCE / f"{part}.py").read_text(encoding="utf-8-sig")
    for mistake in load_mistakes(part):
        if name in mistake.names:
            module = types.ModuleType(part)
            with contextlib.suppress(StaleMistake):  # `rlgrade audit` reports those.
                exec(mistake.apply(source), vars(module))
                marks = _marks(name, getattr(module, short(name)), visible)
                hints.append(Hint(mistake.id, mistake.hint, marks))
    # Changing an argument would change what the probe of a random function counts.
    exact = [
        check for check in checks_of(name) if check.judge is not frequencies and not check.gated
    ]
    every = [case.args for check in exact for case in visible[check.id]]
    for number, (key, text, change) in enumerate(as_if.CHANGES):
        alter = functools.partial(as_if.altered, key=key, change=change)
        if any(map(alter, every)) and not (name in MAY_DIVERGE and key == "discount"):
            marks = _marks(name, right, visible, alter, exact)
            hints.append(
                Hint(
                    f"{name}{AS_IF}{number}",
                    f"the answers are those you would get if {text}.",
                    marks,
                )
            )
    return [hint for hint in hints if any(each and each[0] != "skipped" for each in hint.marks)]


def _marks(
    name: str,
    target: Any,
    visible: dict[str, list[Case]],
    alter: Callable[[Args], Args] = lambda args: {},
    only: list[Check] | None = None,
) -> list[Fingerprint]:
    marks: list[Fingerprint] = []
    for check in checks_of(name):
        skipped = (check.gated and any(marks)) or (only is not None and check not in only)
        for case in visible[check.id]:
            changes = alter(pickle.loads(case.blob))
            ask = functools.partial(_ask, check, target, case.blob, None, **changes)
            found = Failure("skipped") if skipped else verdict(check, case, ask)
            marks.append(mark(found if isinstance(found, Failure) else None))
    return marks


def main() -> None:
    """Write the files of the key that standard input asks for, if they are missing."""
    seed, wanted = json.load(sys.stdin)
    faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
    warnings.simplefilter("ignore")
    for scope, paths in wanted.items():
        for section, drawn_from in [("visible", ""), ("hidden", seed)]:
            if section in paths and not os.path.exists(paths[section]):
                cases = {c.id: make_cases(c, drawn_from) for c in checks_of(part_of(scope))}
                _write(Path(paths[section]), cases)
        if "hints" in paths and not os.path.exists(paths["hints"]):
            visible = pickle.loads(Path(paths["visible"]).read_bytes())
            names = {check.name for check in checks_of(scope)}
            _write(Path(paths["hints"]), {name: make_hints(name, visible) for name in names})
    os._exit(0)  # Unloading torch in good order takes a third of a second.


def _write(path: Path, contents: Any) -> None:
    with replacing(path) as file:
        pickle.dump(contents, file, PROTOCOL)
