"""One slip in a student's own helper costs points once, as one in a graded name does.

The search sees only visible cases. The hidden ones are then run with its edit, for pass or fail.
"""

import dataclasses

from rlgrade.common.errors import Trouble
from rlgrade.result.grading import Grading
from rlgrade.result.lending import Lender
from rlgrade.result.patching import Loan, patched
from rlgrade.result.points import dearest, points_by_check
from rlgrade.spec.check import part_of
from rlgrade.spec.failure import Failure
from rlgrade.spec.repair import Repair
from rlgrade.submission.effects import defined
from rlgrade.submission.imports import module_at
from rlgrade.submission.source import parse
from rlgrade.submission.splitting import SHARED
from rlgrade.submission.uses import Node

MAX_SEARCHES = 6  # For one submission.


def charge_helpers_once(lender: Lender) -> None:
    """If one edit of a helper mends several names, only the dearest of them pays."""
    grading, settled = lender.grading, set[str]()
    searches = 0
    for name in grading.failed():
        if name in settled or name not in grading.assigned or searches == MAX_SEARCHES:
            continue
        if shared := _shared_helpers(grading, name):
            searches += 1
            if repair := _search(lender, name, shared):
                settled |= _charge_once(lender, repair)


def _shared_helpers(grading: Grading, name: str) -> set[Node]:
    """List the helpers that a name has in common with another that loses points."""
    others = [other for other in grading.failed() if other != name and other in grading.assigned]
    shared = {node for other in others for node in grading.helpers(other)} & grading.helpers(name)
    if not shared:
        return shared
    from rlgrade.result.searches import can_be_searched

    return shared if can_be_searched(grading, name) else set()


def _search(lender: Lender, name: str, helpers: set[Node]) -> Repair | None:
    from rlgrade.result.searches import search_among

    try:
        return search_among(lender.grading, name, dict.fromkeys(helpers, 0))
    except Failure as failure:
        if failure.kind == "deadline":
            lender.loans.unsettled[name] = failure.kind
    except Trouble:
        if not lender.grading.usage.clock.real:  # The whole grading will be tried again.
            raise
        lender.loans.unsettled[name] = "trouble"
    return None


def _charge_once(lender: Lender, repair: Repair) -> set[str]:
    """Try a repair on all who use the helper. Return the names that it has settled."""
    grading = lender.grading
    helper = _helper_at(grading, repair)
    users = [name for name in grading.assigned if helper in grading.helpers(name)]
    if _breaks_any(grading, repair, [name for name in users if name in grading.passed()]):
        return set()
    mended = {name: _mended(lender, name, repair) for name in users if name in grading.failed()}
    mended = {name: checks for name, checks in mended.items() if checks}
    if len(mended) < 2:
        return set()
    points = points_by_check(grading.assignment, grading.settings)
    payer = dearest(mended, points, grading.settings.extra)
    title = helper[1] if helper[0].startswith(SHARED) else ".".join(helper)
    for name, checks in mended.items():
        if name == payer:
            lender.loans.charged.update(dict.fromkeys(checks, title))
        else:
            lender.loans.restored.update(dict.fromkeys(checks, (title,)))
            for check in checks:
                lender.loans.charged.pop(check, None)
        if not grading.unearned(name) - checks:
            grading.repairs[name] = repair
            lender.loans.borrowed.pop(name, None)
    lender.loans.shared.append(mended)
    return set(mended)


def _mended(lender: Lender, name: str, repair: Repair) -> set[str]:
    """Find the checks that pass with a repair, and then with a loan of what still fails."""
    passed = lender.try_loan(name, Loan((), repair=repair))
    if lender.grading.unearned(name) - passed and lender.grading.blame(name):
        passed |= lender.try_loan(name, Loan(lender.lendable(name), repair=repair))
    return passed


def _breaks_any(grading: Grading, repair: Repair, names: list[str]) -> bool:
    """An edit that another name cannot live with only makes up for a mistake elsewhere."""
    for name in names:
        checks = [check.id for check in grading.assignment.checks_of(name)]
        repaired = patched(grading, name, Loan((), repair=repair))
        with grading.runner(part_of(name), repaired, dataclasses.replace(grading.usage)) as runner:
            runs = runner.retry(name, checks, hidden=False)
        if not all(run.passed or run.was_not_run for run in runs):
            return True
    return False


def _helper_at(grading: Grading, repair: Repair) -> Node:
    statements = parse(grading.submission.files[repair.path])
    around = [each for each in statements if each.lineno <= repair.line <= (each.end_lineno or 0)]
    names = sorted(name for each in around for name in defined(each))
    return module_at(repair.path), names[0] if names else ""
