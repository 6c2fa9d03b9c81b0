"""Running one's own code: with the limits and the rules of grading, but no walls."""

from rlgrade.judge.runs import Harness
from rlgrade.key.opening import open_key
from rlgrade.probe.client import Limits
from rlgrade.probe.launch import Launcher
from rlgrade.probe.reach import plan_reach
from rlgrade.result.grading import Grading
from rlgrade.result.reporting import report_on
from rlgrade.result.results import Report
from rlgrade.spec.settings import Settings


def home_harness(launcher: Launcher, settings: Settings) -> Harness:
    limits = Limits(settings.call_seconds, settings.memory_mb, plan_reach(launcher.assignment))
    return Harness(launcher, open_key(launcher.assignment), limits)


def home_report(grading: Grading, names: list[str]) -> Report:
    """Word the verdicts on these names, with as much help as the course gives."""
    return report_on(grading, names).for_students(grading.settings.hints)
