"""The assignment's checks: one file a part, and what those files share."""

import importlib

from rlgrade.spec.check import Check
from rlgrade.common.locations import PARTS, load_core

load_core()

CHECKS: list[Check] = [
    check for part in PARTS for check in importlib.import_module(f"{__name__}.{part}").CHECKS
]
NAMES = list(dict.fromkeys(check.name for check in CHECKS))


def checks_of(name: str) -> list[Check]:
    """List the checks of one name, or of one part."""
    return [check for check in CHECKS if name in (check.name, check.part)]
