"""Sorting a graded submission's names into root causes, their consequences and the rest."""

from collections import defaultdict
from dataclasses import replace

from rlgrade.common.text import listing
from rlgrade.diff.finding import Explainer
from rlgrade.diff.model import Block, Diff, Finding, Text
from rlgrade.diff.reference import ReferenceRunner
from rlgrade.diff.repeats import merged, with_shared_code_once
from rlgrade.diff.samplers import sampler_notes
from rlgrade.judge.runs import FINAL
from rlgrade.result.grading import Grading
from rlgrade.result.patching import Loan, patched
from rlgrade.result.reporting import report_on
from rlgrade.result.results import Report, Result
from rlgrade.spec.check import part_of

# Most telling first.
FAILED = ("failed", "failed hidden", "not started")
LEADS = (*FAILED, "not run", "lent", "passed")
BRIEF = {"not started": "Not started", "not run": "Not run, as the deadline came first"}


def survey(grading: Grading, chosen: list[str], debug_folder: str = "") -> Diff:
    """Explain the chosen names, and the others that make them fail.

    `debug_folder` says where to run the scripts, if that is not where the submission lies.
    """
    with ReferenceRunner(grading.harness) as reference:
        explainer = Explainer(grading, grading, reference, debug_folder)
        return _survey(explainer, _with_culprits(grading, chosen))


def _survey(explainer: Explainer, names: list[str]) -> Diff:
    grading, reference = explainer.grading, explainer.reference
    report = report_on(grading, names)
    leads = {name: _lead(grading, report, name) for name in names}
    roots, later, brief = [], [], defaultdict(list)
    for name, lead in leads.items():
        culprits = _culprits(grading, lead)
        if lead.status in BRIEF:
            brief[BRIEF[lead.status]].append(name)
        elif lead.status == "lent":
            brief[f"Differs only because of {culprits}"].append(name)
        elif lead.blamed and (own := _own_fault(explainer, name)):
            later.append(own)
        elif culprits:
            brief[f"Relies on {culprits}, so fix that first"].append(name)
        elif lead.status != "passed":
            roots.append(explainer.finding(_failures(grading, report, lead)))
    passed = [name for name, lead in leads.items() if lead.status == "passed"]
    notes: list[Block] = [*map(Text, report.notes), *sampler_notes(grading, reference, passed)]
    others = [f"{why}: {_in_brief(grading, which)}." for why, which in brief.items()]
    findings = with_shared_code_once([*merged(roots), *later])
    return Diff(_verdict(len(names), len(passed)), findings, others, notes)


def _with_culprits(grading: Grading, chosen: list[str]) -> list[str]:
    """Add the names that hold the chosen ones up. A diagnosis needs all their cases run."""
    failed = grading.failed()
    failing = [name for name in chosen if _failure_kinds(grading, name)]
    culprits = {other for name in failing for other in grading.blame(name)}
    added = [name for name in failed if name in culprits and name not in chosen]
    for name in added:
        if _failure_kinds(grading, name).isdisjoint(set(FINAL) - {"skipped"}):
            del grading.runs[name]
    grading.run(added)
    return [name for name in grading.assigned if name in chosen or name in added]


def _failure_kinds(grading: Grading, name: str) -> set[str]:
    """Find the kinds of failure that a name has had."""
    runs = grading.runs[name]
    return {failure.kind for run in runs for failure in [*run.failures, run.hidden] if failure}


def _lead(grading: Grading, report: Report, name: str) -> Result:
    """Choose the check that says most about a name."""
    ran = _checks_run(grading, name)
    results = [result for result in report.results if result.check in ran]
    return min(results, key=lambda result: LEADS.index(result.status))


def _failures(grading: Grading, report: Report, lead: Result) -> list[Result]:
    """List the checks that a name fails, with its `lead` first."""
    ran = _checks_run(grading, lead.name)
    failed = [each for each in report.results if each.check in ran and each.status in FAILED]
    return [lead, *(each for each in failed if each is not lead)]


def _checks_run(grading: Grading, name: str) -> list[str]:
    """Leave out the checks that were skipped, or that only carry an earlier one's failure."""
    runs = grading.runs[name]
    return [
        run.check.id
        for place, run in enumerate(runs)
        if not (run.failure and run.failure.kind == "skipped")
        if not (run.failure and any(run.failure is each.failure for each in runs[:place]))
    ]


def _culprits(grading: Grading, result: Result) -> str:
    roots = [name for name in result.blamed if not grading.blame(name)] or result.blamed
    named = [f"{part_of(n)}.py" if grading.kind(n) == "no import" else n for n in roots]
    others = [each for each in dict.fromkeys(named) if each != f"{part_of(result.name)}.py"]
    return listing(others) if others else ""


def _own_fault(explainer: Explainer, name: str) -> Finding | None:
    """Explain a name that still fails when the reference stands in for those that it calls."""
    grading = explainer.grading
    if name not in grading.loans.borrowed or "hang" in _failure_kinds(grading, name):
        return None
    lent = grading.loans.borrowed[name]
    alone = Grading(
        grading.harness, patched(grading, name, Loan(tuple(lent))), grading.settings, hidden=True
    )
    alone.top_level = grading.top_level_of(alone.submission)
    alone.run([name])
    report = report_on(alone, [name])
    lead = _lead(alone, report, name)
    if lead.blamed or lead.status not in ("failed", "failed hidden"):
        return None
    found = replace(explainer, grading=alone).finding(_failures(alone, report, lead))
    note = Text(f"A fault of its own: here it runs on the reference's {listing(lent)}.")
    return replace(found, blocks=[note, *found.blocks])


def _in_brief(grading: Grading, names: list[str]) -> str:
    """List names, with a whole part as one."""
    in_part = {part_of(name) for name in grading.assignment.names if name not in names}
    words = [name if part_of(name) in in_part else f"all of {part_of(name)}.py" for name in names]
    return ", ".join(dict.fromkeys(words))


def _verdict(total: int, passed: int) -> str:
    names = "1 name" if total == 1 else f"{total} names"
    outcome = {0: "no differences", 1: "1 differs"}.get(total - passed, f"{total - passed} differ")
    return f"Compared {names} with the reference: {outcome}."
