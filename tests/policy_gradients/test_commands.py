"""`check`, `grade` and pytest on the bundled assignment, which need not be named."""

import pytest

from make_sample import sample_files
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.opening import open_assignment
from support import REFERENCE, ROOT, SAMPLE, TEMPLATE, copy_of, edit, losers, rlgrade, run_pytest


def test_the_sample_is_current():
    found = {file.name: file.read_text("utf-8") for file in SAMPLE.iterdir() if file.is_file()}
    assert found == dict(sample_files()), "Run `make template`."


def test_the_samples_report_is_the_golden_one():
    done = rlgrade(
        "check", "tests/sample", "--only", "estimators", "--only", "q_learning", cwd=ROOT
    )
    assert done.returncode == 1
    # The numbers follow NumPy's random stream. If that changes, write the file afresh.
    assert done.stdout == (ROOT / "tests" / "golden" / "check.txt").read_text("utf-8")


def test_each_of_the_samples_four_failures_teaches(bundled):
    results = bundled.grade(SAMPLE)
    assert len(losers(results)) == 4
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(100)
    for test in results["tests"]:
        if test["status"] == "failed":
            assert all(word in test["output"] for word in ("Expected", "Got", "\nLikely cause:"))


@pytest.mark.parametrize("with_test_file", [True, False])
def test_pytest_finds_the_checks_by_itself(with_test_file, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    for name in ("test_assignment.py", "pytest.ini") if with_test_file else ():
        (folder / name).write_bytes((TEMPLATE / name).read_bytes())
    edit(folder, "mean_estimation.py", " / weights.sum())\n    # END", ")\n    # END")
    output = run_pytest(folder, "-k", "mean_estimation")
    others = len(open_assignment(DEFAULT_ASSIGNMENT).outline.checks) - 5
    assert f"1 failed, 4 passed, {others} deselected" in output and "Likely cause:" in output
