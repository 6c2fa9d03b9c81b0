"""Sorting a graded submission's names into root causes, their consequences and the rest."""

from collections import defaultdict
from dataclasses import replace

from rlgrade.common.text import listing
from rlgrade.diff.finding import finding
from rlgrade.diff.model import Block, Diff, Finding, Text
from rlgrade.diff.reference import ReferenceRunner
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.samplers import sampler_notes
from rlgrade.judge.runs import FINAL
from rlgrade.result.grading import Grading
from rlgrade.result.patching import Loan, patched
from rlgrade.result.reporting import report_on
from rlgrade.result.results import Report, Result
from rlgrade.spec.check import part_of

# Most telling first.
LEADS = ("failed", "failed hidden", "not started", "not run", "lent", "passed")
BRIEF = {"not started": "Not started", "not run": "Not run, as the deadline came first"}


def survey(grading: Grading, chosen: list[str]) -> Diff:
    """Explain the chosen names, and the others that make them fail."""
    with ReferenceRunner(grading.harness) as reference:
        return _survey(grading, reference, _with_culprits(grading, chosen))


def _survey(grading: Grading, reference: ReferenceRunner, names: list[str]) -> Diff:
    report = report_on(grading, names)
    leads = {name: _lead(grading, report, name) for name in names}
    roots, later, brief = [], [], defaultdict(list)
    for name, lead in leads.items():
        culprits = _culprits(grading, lead)
        if lead.status in BRIEF:
            brief[BRIEF[lead.status]].append(name)
        elif lead.status == "lent":
            brief[f"Differs only because of {culprits}"].append(name)
        elif lead.blamed and (own := _own_fault(grading, reference, name)):
            later.append(own)
        elif culprits:
            brief[f"Relies on {culprits}, so fix that first"].append(name)
        elif lead.status != "passed":
            roots.append(finding(Rerunner(grading, reference), lead, grading))
    passed = [name for name, lead in leads.items() if lead.status == "passed"]
    notes: list[Block] = [*map(Text, report.notes), *sampler_notes(grading, reference, passed)]
    others = [f"{why}: {_in_brief(grading, which)}." for why, which in brief.items()]
    return Diff(_verdict(len(names), len(passed)), [*_merged(roots), *later], others, notes)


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
    """Choose the check that says most about a name. One that was skipped says nothing."""
    runs = grading.runs[name]
    ran = [run.check.id for run in runs if not (run.failure and run.failure.kind == "skipped")]
    results = [result for result in report.results if result.check in ran]
    return min(results, key=lambda result: LEADS.index(result.status))


def _culprits(grading: Grading, result: Result) -> str:
    roots = [name for name in result.blamed if not grading.blame(name)] or result.blamed
    named = [f"{part_of(n)}.py" if grading.kind(n) == "no import" else n for n in roots]
    others = [each for each in dict.fromkeys(named) if each != f"{part_of(result.name)}.py"]
    return listing(others) if others else ""


def _merged(findings: list[Finding]) -> list[Finding]:
    """Say a thing once, such as why a file does not import, or that no file is there."""
    groups = defaultdict(list)
    for each in findings:
        groups[repr(each.blocks)].append(each)
    return [
        replace(group[0], name=", ".join(dict.fromkeys(each.name for each in group)))
        for group in groups.values()
    ]


def _own_fault(grading: Grading, reference: ReferenceRunner, name: str) -> Finding | None:
    """Explain a name that still fails when the reference stands in for those that it calls."""
    if name not in grading.loans.borrowed or "hang" in _failure_kinds(grading, name):
        return None
    lent = grading.loans.borrowed[name]
    alone = Grading(
        grading.harness, patched(grading, name, Loan(tuple(lent))), grading.settings, hidden=True
    )
    alone.top_level = grading.top_level_of(alone.submission)
    alone.run([name])
    lead = _lead(alone, report_on(alone, [name]), name)
    if lead.blamed or lead.status not in ("failed", "failed hidden"):
        return None
    found = finding(Rerunner(alone, reference), lead, grading)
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
