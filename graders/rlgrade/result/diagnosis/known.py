"""The answers equal a catalogued mistake's on every case."""

from rlgrade.judge.compare import agree
from rlgrade.key.key import Fingerprint, Hint
from rlgrade.spec.manifest import DEFAULT_TOLERANCE

SAME_SHARE = 0.06  # Over three standard errors of the gap between two failures' frequencies.
# Each side may be rounded in its own way, so this is wider than a verdict's tolerance.
SAME_NUMBERS = 3 * DEFAULT_TOLERANCE


def known_mistake(fingerprints: list[Fingerprint | None], hints: list[Hint]) -> Hint | None:
    """Find the one mistake that fits. If several do, the evidence cannot choose."""
    fitting = [hint for hint in hints if all(map(_same, fingerprints, hint.fingerprints))]
    written = [hint for hint in fitting if not hint.is_as_if] or fitting[:1]
    return written[0] if len(written) == 1 else None


def _same(ours: Fingerprint | None, theirs: Fingerprint | None) -> bool:
    if theirs and theirs.kind == "skipped":
        return True
    if not (ours and theirs and ours.kind == theirs.kind):
        return ours == theirs
    got, known = ours.content, theirs.content
    if ours.kind == "chance":
        return all(abs(got.get(e, 0) - known.get(e, 0)) < SAME_SHARE for e in {*got, *known})
    return agree(got, known, SAME_NUMBERS)
