"""Sorting a graded submission's names into root causes, their consequences and the rest."""

from collections import defaultdict
from dataclasses import replace

from rlgrade.spec.check import part_of
from rlgrade.checks import checks_of
from rlgrade.result.grading import Grading
from rlgrade.result.reporting import report_on
from rlgrade.result.results import Report, Result
from rlgrade.diff.finding import finding
from rlgrade.diff.model import Block, Diff, Finding, Text
from rlgrade.diff.samplers import sampler_notes
from rlgrade.result.patching import Loan, patched
from rlgrade.common.text import listing
from rlgrade.judge.runs import FINAL

# Most telling first.
LEADS = ("failed", "failed hidden", "not started", "not run", "lent", "passed")
BRIEF = {"not started": "Not started", "not run": "Not run, as the deadline came first"}


def survey(grading: Grading, chosen: list[str]) -> Diff:
    """Explain the chosen names, and the others that make them fail."""
    names = _with_culprits(grading, chosen)
    report = report_on(grading, names)
    leads = {name: _lead(grading, report, name) for name in names}
    roots, later, brief = [], [], defaultdict(list)
    for name, lead in leads.items():
        culprits = _culprits(grading, lead)
        if lead.status in BRIEF:
            brief[BRIEF[lead.status]].append(name)
        elif lead.status == "lent":
            brief[f"Differs only because of {culprits}"].append(name)
        elif lead.blamed and (own := _own_fault(grading, name)):
            later.append(own)
        elif culprits:
            brief[f"Relies on {culprits}, so fix that first"].append(name)
        elif lead.status != "passed":
            roots.append(finding(grading, lead, grading))
    passed = [name for name, lead in leads.items() if lead.status == "passed"]
    notes: list[Block] = [*map(Text, report.notes), *sampler_notes(grading, passed)]
    others = [f"{why}: {_some(which)}." for why, which in brief.items()]
    return Diff(_verdict(len(names), len(passed)), [*_merged(roots), *later], others, notes)


def _with_culprits(grading: Grading, chosen: list[str]) -> list[str]:
    """Add the names that hold the chosen ones up. A diagnosis needs all their cases run."""
    failed = grading.failed()
    culprits = {other for name in chosen for other in grading.blame(name) if _missed(grading, name)}
    added = [name for name in failed if name in culprits and name not in chosen]
    for name in added:
        if not _missed(grading, name) & set(FINAL) - {"skipped"}:
            del grading.trials[name]
    grading.run(added)
    return [name for name in grading.assigned if name in chosen or name in added]


def _missed(grading: Grading, name: str) -> set[str]:
    """Find the kinds of failure that a name has had."""
    trials = grading.trials[name]
    visible = {miss.kind for trial in trials for miss in trial.misses if miss}
    return visible | {trial.hidden[0] for trial in trials if trial.hidden}


def _lead(grading: Grading, report: Report, name: str) -> Result:
    """Choose the check that says most about a name. One that was skipped says nothing."""
    ran = [t.check.id for t in grading.trials[name] if not (t.miss and t.miss.kind == "skipped")]
    return min((r for r in report.results if r.check in ran), key=lambda r: LEADS.index(r.status))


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


def _own_fault(grading: Grading, name: str) -> Finding | None:
    """Explain a name that still fails when the reference stands in for those that it calls."""
    if name not in grading.borrowed or "hang" in _missed(grading, name):
        return None
    lent = grading.borrowed[name]
    alone = Grading(
        grading.harness, patched(grading, name, Loan(tuple(lent))), grading.settings, hidden=True
    )
    alone.top_level = grading.top_level_of(alone.submission)
    alone.run([name])
    lead = _lead(alone, report_on(alone, [name]), name)
    if lead.blamed or lead.status not in ("failed", "failed hidden"):
        return None
    found = finding(alone, lead, grading)
    note = Text(f"A fault of its own: here it runs on the reference's {listing(lent)}.")
    return replace(found, blocks=[note, *found.blocks])


def _some(names: list[str]) -> str:
    """List names, with a whole part as one."""
    whole = {p for p in map(part_of, names) if {c.name for c in checks_of(p)} <= set(names)}
    words = [f"all of {part_of(n)}.py" if part_of(n) in whole else n for n in names]
    return ", ".join(dict.fromkeys(words))


def _verdict(total: int, passed: int) -> str:
    names = f"{total} name{'s' * (total != 1)}"
    if passed == total:
        return f"Compared {names} with the reference: no differences."
    differ = total - passed
    return f"Compared {names} with the reference: {differ} differ{'s' * (differ == 1)}."
