"""The bundled assignment stays within what the bound on false failures allows for."""

from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.judge.chances import MAX_MAPS
from rlgrade.judge.frequencies import MAX_TESTS, rivals
from rlgrade.key.opening import open_assignment, open_key
from rlgrade.result.sharing import MAX_SEARCHES


def test_one_grading_runs_fewer_tests_than_the_bound_allows_for():
    assignment = open_assignment(DEFAULT_ASSIGNMENT)
    key = open_key(assignment)
    checks = [check for check in assignment.outline.checks if check.kind == "random"]
    cases = [case for check in checks for case in key.cases(check)]
    chances = [p for case in cases for p in case.truth.values()]
    coarse = [p for case in cases if not case.args["rng"].is_fine for p in case.truth.values()]
    maps = MAX_MAPS * sum(min(case.truth.values()) < 1 for case in cases)
    # Visible and hidden, each perhaps again on lent code, and the visible with each repair.
    assert 0 < (4 + MAX_SEARCHES) * (sum(len(rivals(p)) for p in coarse) + maps) < MAX_TESTS
    assert all(0 < p < 1 + 1e-9 for p in chances)
