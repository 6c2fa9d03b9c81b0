import pytest
from filelock import FileLock

from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.cache import CACHE
from rlgrade.key.opening import open_assignment
from rlgrade.result.grader import open_grader
from rlgrade.spec.settings import Settings


@pytest.fixture(scope="session", autouse=True)
def whole_key():
    """Make the key once. Left to the tests, hints would be made name by name, and then again."""
    assignment = open_assignment(DEFAULT_ASSIGNMENT)
    with FileLock(CACHE.with_suffix(".lock")):
        with open_grader(
            assignment, Settings(assignment.manifest.points), confined=False
        ) as grader:
            grader.warm_up()
