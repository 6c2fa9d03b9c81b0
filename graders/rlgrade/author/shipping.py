"""Which modules students get. This one list decides what a handout holds and what workers load."""

from rlgrade.spec.mount import IMPORT_NAME

# Each with all that is under it. Nothing here may build a case, or work out a truth or a chance.
SHIPPED = [
    *(f"{IMPORT_NAME}.{folder}" for folder in ("probes", "experiments")),
    *(f"rlgrade.{name}" for name in ("__main__", "pytest_checks", "pytest_plugin")),
    *(f"rlgrade.{name}" for name in ("common", "spec", "submission", "key", "probe", "judge")),
    *(f"rlgrade.{name}" for name in ("search", "result", "view", "notebook", "rl", "cli")),
]
# Those within them that only staff need.
WITHHELD = [
    *("rlgrade.key.cache", "rlgrade.key.draw", "rlgrade.key.seed"),
    *("rlgrade.probe.sandbox", "rlgrade.probe.walls"),
    *(f"rlgrade.result.{name}" for name in ("adapter", "grader", "lending", "patching", "rerun")),
    *("rlgrade.result.settling", "rlgrade.result.sharing"),
    *(f"rlgrade.view.{name}" for name in ("edits", "feedback", "pages", "templates")),
    *("rlgrade.rl.cases", "rlgrade.rl.views"),
    *(f"rlgrade.cli.{name}" for name in ("audit", "build", "diff", "grade", "grade_class")),
    *(f"rlgrade.cli.{name}" for name in ("new", "settings", "staff_options")),
]


def ships(module: str) -> bool:
    if module in ("rlgrade", IMPORT_NAME):
        return True
    return _is_under(module, SHIPPED) and not _is_under(module, WITHHELD)


def _is_under(module: str, packages: list[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)
