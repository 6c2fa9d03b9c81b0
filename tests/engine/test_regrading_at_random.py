"""Whatever is edited, a regrade gives what grading afresh does."""

import random
import sys

import pytest

import tiny
from regraded import Regraded

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines a class.")
STUDENTS = ["ann", "bob", "cy"]
STEPS = 10
TOP = "import numpy as np\n"  # Every part has this line, so it marks a place at the top level.
# Each is a file, and two texts of which either may take the other's place.
SUBMISSION_EDITS = [
    ("sums.py", "result += value", "result = value"),
    ("sums.py", "return result\n", "return np.float32(result) + 2e-5\n"),
    ("sums.py", "result = 0.0", "raise NotImplementedError"),
    ("sums.py", "value + fade * carried", "fade * value + carried"),
    ("sums.py", "def weighted_total(", "def weighed_total("),
    ("sums.py", '"""Adding things up."""', "def broken(:"),
    ("sums.py", TOP, "import numpy as np  \nprint(undefined)\n"),
    ("stats.py", "(value - centre) ** 2", "abs(value - centre)"),
    ("stats.py", "total(values) / len(values)", "sum(values) / (len(values) + 1)"),
    ("stats.py", "return 2 * (", "from tools import ONE; return 2 * ONE * ("),
    ("stats.py", '"""Means and spreads."""', "def tally(faces): pass"),
    ("dice.py", "0) + 1\n", "0) + int(np.loadtxt('one.txt'))\n"),
    ("dice.py", "return counts", "import sums; return counts if sums.total([1, 0]) else {}"),
    ("dice.py", "counts: dict[str, int] = {}", "raise NotImplementedError"),
    ("dice.py", ", p=chances)", ", p=None)"),
    ("dice.py", TOP, "import numpy as np  \n!pip install dice\n"),
    ("tools.py", "ONE = 1", "ONE = 2"),
    ("one.txt", "1", "2"),
]
ASSIGNMENT_EDITS = [
    ("checks/sums.py", "(0, 1, 2, 3, 6)", "(0, 1)"),
    ("checks/sums.py", '"returns the sum",', '"adds up", weight=3,'),
    ("checks/stats.py", "(1, 3, 5)", "(2, 4)"),
    ("checks/dice.py", "(0, 1, 4, 9)", "(0, 3)"),
    ("probes/stats.py", "means.add(value)", "means.add(2 * value)"),
    ("mistakes/stats.toml", "are not squared", "lack their square"),
    ("reference/sums.py", "return result\n", "return result + 1\n"),
    ("reference/stats.py", "total(values) / len(values)", "sum(values) / len(values)"),
    ("reference/units.py", "weight: float\n", "weight: float = 1.0\n"),
    ("assignment.toml", "points = 40", "points = 7"),
    ("assignment.toml", "requires", "tolerance = 1e-6\nrequires"),
]
NAMES = ["sums.total", "sums.weighted_total", "stats.mean", "stats.variance", "dice.tally"]


def swap(folder, file, one, other):
    text = (folder / file).read_text("utf-8")
    text = text.replace(other, one, 1) if other in text else text.replace(one, other, 1)
    (folder / file).write_text(text, "utf-8")


def change_settings(course, rng):
    parts = rng.choice([["sums", "stats", "dice"]] * 3 + [["stats", "dice"], ["sums", "stats"]])
    skip, extra, own = rng.sample([name for name in NAMES if name.split(".")[0] in parts], 3)
    course.settings.update(
        parts=parts,
        skip=rng.choice([[], [skip], [skip]]),
        extra=rng.choice([[], [extra]]),
        visibility=rng.choice(["visible", "hidden"]),
    )
    course.points = {own: rng.randint(0, 9), parts[0]: rng.randint(1, 50)}
    if rng.random() < 0.1:
        course.settings["seed"] += "!"


@pytest.mark.parametrize("seed", range(2))
def test_regrade_equals_grading_afresh(tmp_path, seed):
    rng, course = random.Random(seed), Regraded(tmp_path, tiny.own_assignment(tmp_path))
    for student in STUDENTS:
        home = course.hand_in(student, tiny.REFERENCE)
        (home / "tools.py").write_text("ONE = 1")
        (home / "one.txt").write_text("1")
        for each in rng.sample(SUBMISSION_EDITS, 2):
            swap(home, *each)
    ran = [course.run()]
    for _ in range(STEPS):
        kinds = rng.sample(["submissions", "assignment", "settings"], rng.choice([1, 1, 2]))
        if "submissions" in kinds:
            for student in STUDENTS:
                swap(course.export / student, *rng.choice(SUBMISSION_EDITS))
        if "assignment" in kinds:
            swap(course.assignment, *rng.choice(ASSIGNMENT_EDITS))
        if "settings" in kinds:
            change_settings(course, rng)
        ran.append(course.regrade())
    # Running everything each time would pass the comparison too.
    assert {len(each.get(student, [])) for each in ran for student in STUDENTS} >= {0, 1, 3}
