"""The answers equal a catalogued mistake's."""

from collections.abc import Iterator

from rlgrade.judge.compare import agree
from rlgrade.judge.runs import CheckRun
from rlgrade.key.key import Fingerprint, Hint, Key, fingerprint
from rlgrade.result.diagnosis.chances import SAME_CHANCE
from rlgrade.result.diagnosis.relations import are_varied
from rlgrade.spec.manifest import DEFAULT_TOLERANCE

SAME_SHARE = 0.06  # Over three standard errors of the gap between two failures' frequencies.
# Each side may be rounded in its own way, so this is wider than a verdict's tolerance.
SAME_NUMBERS = 3 * DEFAULT_TOLERANCE
# For each visible case of a name: its check's run, and how the code and a known mistake fare.
Comparison = Iterator[tuple[CheckRun, Fingerprint | None, Fingerprint | None]]


def known_mistake(runs: list[CheckRun], run: CheckRun, key: Key) -> Hint | None:
    """Find the one mistake that explains one of a name's `runs`. Of several, none is chosen."""
    assert run.failure
    hints = key.hints(run.check.name) if run.check.has_known_mistakes else []
    if run.failure.kind != "value":  # An altered argument is no reason for an exception.
        hints = [hint for hint in hints if not hint.is_as_if]
    fitting = [hint for hint in hints if _fits_all(_compared(runs, hint, key))]
    if not fitting and run.failure.kind == "raised":
        fitting = [hint for hint in hints if _raises_alike(_compared(runs, hint, key), run)]
    elif not fitting and are_varied(run.failures):
        fitting = [hint for hint in hints if _fits_check(_compared(runs, hint, key), run)]
    written = [hint for hint in fitting if not hint.is_as_if] or fitting[:1]
    return written[0] if len(written) == 1 else None


def _fits_all(cases: Comparison) -> bool:
    return all(_same(ours, theirs) for _, ours, theirs in cases)


def _fits_check(cases: Comparison, run: CheckRun) -> bool:
    """Say whether one check's answers are the same. A second mistake may spoil the others'."""
    return all(
        _same(ours, theirs) and not _is_skipped(theirs)
        if other is run
        else ours or not theirs or _is_skipped(theirs)
        for other, ours, theirs in cases
    )


def _raises_alike(cases: Comparison, run: CheckRun) -> bool:
    """Say whether the same cases pass, and the same ones raise the exception that is shown.

    What the code does where it gets past that exception depends on its style.
    """
    shown = fingerprint(run.failure)
    return all(
        (bool(ours), ours == shown) == (bool(theirs), theirs == shown)
        or (_is_skipped(theirs) and other is not run)
        for other, ours, theirs in cases
    )


def _compared(runs: list[CheckRun], hint: Hint, key: Key) -> Comparison:
    known = iter(hint.fingerprints)
    for run in runs:
        is_sampled = run.kind == "chance" and not any(f and f.is_exact for f in run.failures)
        for number, case in enumerate(key.cases(run.check)):
            # A run that ended early stands for the rest of its cases by its last failure.
            ours, theirs = (
                fingerprint(run.failures[min(number, len(run.failures) - 1)]),
                next(known),
            )
            # Fine chances say nothing of code whose exact chances cannot be found.
            if not (is_sampled and case.args["rng"].is_fine):
                yield run, ours, theirs


def _is_skipped(known: Fingerprint | None) -> bool:
    return bool(known and known.kind == "skipped")


def _same(ours: Fingerprint | None, theirs: Fingerprint | None) -> bool:
    if _is_skipped(theirs):
        return True
    if not (ours and theirs and ours.kind == theirs.kind):
        return ours == theirs
    got, known = ours.content, theirs.content
    if ours.kind == "chance":
        near = SAME_CHANCE if ours.is_exact and theirs.is_exact else SAME_SHARE
        return all(abs(got.get(e, 0) - known.get(e, 0)) < near for e in {*got, *known})
    return agree(got, known, SAME_NUMBERS)
