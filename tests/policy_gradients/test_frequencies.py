"""The bundled assignment stays within what the sequential test's bounds allow for."""

from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.judge.frequencies import MAX_TESTS, rivals
from rlgrade.key.opening import open_assignment, open_key


def test_one_grading_runs_fewer_tests_than_the_bound_allows_for():
    assignment = open_assignment(DEFAULT_ASSIGNMENT)
    key = open_key(assignment)
    checks = [check for check in assignment.outline.checks if check.kind == "random"]
    chances = [p for check in checks for case in key.cases(check) for p in case.truth.values()]
    # Visible and hidden, each perhaps again on lent code.
    assert 0 < 4 * sum(len(rivals(p)) for p in chances) < MAX_TESTS
    assert all(0 < p < 1 + 1e-9 for p in chances)
