"""Only what changed runs again, and the result is that of grading afresh."""

import json
import shutil
import sys

import pytest

import tiny
from classes import read_csv
from notebooks import notebook
from regraded import SEED, Regraded
from rlgrade.classroom import store
from rlgrade.classroom.stored_text import stored_json, stored_text
from rlgrade.result.rerun.reach import modules_in_reach
from rlgrade.result.rerun.state import may_keep_state
from rlgrade.result.results import Report, Result
from rlgrade.submission import reading
from rlgrade.view.gradescope import results_json
from support import append, edit, prepend

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines a class.")
ALL = {"sums", "stats", "dice"}
WRONG_TOTAL = "sums.py", "result += value", "result = value"
WRONG_VARIANCE = "stats.py", "(value - centre) ** 2", "abs(value - centre)"
WRONG_TALLY = "dice.py", "counts.get(face, 0) + 1", "1"


@pytest.fixture
def course(tmp_path):
    return Regraded(tmp_path, tiny.own_assignment(tmp_path))


def hand_in(course, student, *edits):
    home = course.hand_in(student, tiny.REFERENCE)
    for each in edits:
        edit(home, *each)
    return home


def test_new_points_start_no_worker(course):
    hand_in(course, "ann")
    hand_in(course, "bob", WRONG_TOTAL, WRONG_TALLY)
    assert course.run() == {"ann": ALL, "bob": ALL}
    assert "0 rescored, 0 partly run, 2 fully run." in course.output
    for change in [
        lambda: course.points.update({"sums": 12, "dice.roll": 3}),
        lambda: edit(course.assignment, "assignment.toml", "points = 40", "points = 8"),
        lambda: course.settings.update(visibility="hidden", extra=["sums.total"]),
        lambda: course.settings.update(extra=["dice.tally"]),
        lambda: course.settings.update(extra=[], skip=["dice.tally", "stats.variance_gradient"]),
    ]:
        change()
        assert course.regrade() == {} and not course.has_started_workers
        assert "2 rescored, 0 partly run, 0 fully run." in course.output
    first = read_csv(course.out / "changes.csv")[0]
    assert (first["name"], first["before"], first["after"]) == ("ann", "100", "70")
    assert first["why"] == "the parts or their points changed"


def test_kept_row_is_rescored_without_its_files(course):
    hand_in(course, "ann", WRONG_TALLY)
    hand_in(course, "bob")
    course.run()
    course.export = course.folder / "late"
    hand_in(course, "cy")
    course.points["dice"] = 10
    course.settings["skip"] = ["stats.variance_gradient"]
    assert course.run() == {"cy": ALL}
    rows = read_csv(course.out / "grades.csv")
    assert [(row["score"], row["flags"]) for row in rows] == [
        ("65", "kept: from class"),
        ("70", "kept: from class"),
        ("70", ""),
    ]
    course.settings["skip"] = []
    course.run(code=2)
    assert "other points" in read_csv(course.out / "grades.csv")[0]["flags"]


def test_resubmission_runs_the_parts_that_import_what_changed(course):
    home = hand_in(course, "ann")
    (home / "tools.py").write_text("ONE = 1")
    edit(home, "dice.py", "0) + 1", "0) + tools.ONE")
    append(home, "dice.py", "import tools")
    course.run()
    for file, parts in [("stats.py", {"stats"}), ("sums.py", {"sums", "stats"})]:
        append(home, file, "# A comment.")
        assert course.regrade() == {"ann": parts}
        assert "0 rescored, 1 partly run, 0 fully run." in course.output
    (home / "tools.py").write_text("ONE = 2")
    assert course.regrade() == {"ann": {"dice"}}
    assert course.statuses("ann") == {"dice.tally": "failed"}


@pytest.mark.parametrize(
    "one, file",
    [
        ("int(np.loadtxt('one.txt'))", "one.txt"),
        ("__import__('on' + 'e').ONE", "one.py"),
    ],
)
def test_part_that_may_read_any_file_runs_when_one_changes(course, one, file):
    home = hand_in(course, "ann", ("dice.py", "0) + 1", f"0) + {one}"))
    start = "ONE = " if file.endswith(".py") else ""
    (home / file).write_text(f"{start}1")
    course.run()
    assert course.statuses("ann") == {}
    (home / file).write_text(f"{start}2")
    assert course.regrade() == {"ann": {"dice"}}
    assert course.statuses("ann") == {"dice.tally": "failed"}


def test_changed_check_runs_its_part_and_the_failures_that_may_be_blamed_on_it(course):
    hand_in(course, "ann")
    hand_in(course, "bob", WRONG_TOTAL)
    hand_in(course, "cy", WRONG_TALLY)
    course.run()
    edit(course.assignment, "probes/stats.py", "after value", "after item")
    assert course.regrade() == {"ann": {"stats"}, "bob": {"sums", "stats"}, "cy": {"stats"}}
    edit(course.assignment, "mistakes/sums.toml", "each value replaces", "a value replaces")
    assert course.regrade() == {"bob": {"sums", "stats"}}
    assert "2 rescored, 1 partly run, 0 fully run." in course.output
    edit(course.assignment, "checks/sums.py", "(0, 1, 2, 3, 6)", "(0, 1)")  # Bob's slip passes.
    assert course.regrade() == {"ann": {"sums"}, "bob": {"sums", "stats"}, "cy": {"sums"}}


@pytest.mark.parametrize(
    "change",
    [
        lambda course: course.settings.update(seed="another secret seed"),
        lambda course: course.settings.update(call_seconds=9),
        lambda course: course.settings.update(memory_mb=300),
        lambda course: append(course.assignment, "reference/units.py", "# Given to all."),
        lambda course: append(course.assignment, "probes/stats.py", "print('on import')"),
    ],
    ids=["seed", "time", "memory", "given file", "probe that acts"],
)
def test_what_every_worker_has_runs_every_part(course, change):
    hand_in(course, "ann")
    course.run()
    change(course)
    assert course.run() == {"ann": ALL}


def test_another_engine_runs_every_part(course, monkeypatch):
    hand_in(course, "ann")
    course.run()
    monkeypatch.setattr("rlgrade.key.cache.engine_digest", lambda: "the next release")
    assert course.run() == {"ann": ALL}


def test_newly_assigned_part_runs_alone_and_borrows_in_the_forms_that_were_kept(course):
    as_a_list = "sums.py", "return result", "return [result][0] + 1e-9"
    hand_in(course, "ann", as_a_list, WRONG_VARIANCE, WRONG_TALLY)
    course.settings["parts"] = ["sums", "dice"]
    course.run()
    del course.settings["parts"]
    assert course.regrade() == {"ann": {"stats"}}


def test_part_that_ceases_to_be_assigned_is_given_to_those_that_import_it(course):
    hand_in(course, "ann", WRONG_TOTAL)
    course.run()
    course.settings["parts"] = ["stats", "dice"]
    assert course.regrade() == {"ann": {"stats"}}
    assert course.statuses("ann") == {}


def test_result_that_the_deadline_cut_short_is_kept_whole_or_not_at_all(course):
    home = hand_in(course, "ann")
    prepend(home, "dice.tally", "while True: pass")
    course.settings["deadline_seconds"] = 1
    course.run()
    assert "not run" in course.statuses("ann").values()
    course.points["sums"] = 5
    assert course.run() == {}
    append(home, "stats.py", "# A comment.")
    assert course.run() == {"ann": ALL}


def test_part_that_now_hangs_has_the_others_run_too(course):
    home = hand_in(course, "ann")
    course.settings["call_seconds"] = 1
    course.run()
    prepend(home, "dice.tally", "while True: pass")
    assert course.run() == {"ann": ALL}


def test_skip_runs_a_part_whose_names_share_state(course):
    home = hand_in(course, "ann")
    prepend(home, "dice.roll", "global ONE; ONE = 1")
    edit(home, "dice.py", "0) + 1", "0) + ONE")
    course.run()
    assert course.statuses("ann") == {}
    course.settings["skip"] = ["dice.roll"]
    assert course.regrade() == {"ann": {"dice"}}
    assert course.statuses("ann") == {"dice.tally": "failed"}


def test_file_that_is_passed_over_changes_the_flags(course):
    home = hand_in(course, "ann", WRONG_TALLY)
    course.run()
    (home / "final.rar").write_text("work")
    assert course.regrade() == {"ann": {"dice"}}
    assert "passed over" in read_csv(course.out / "grades.csv")[0]["flags"]


def test_notebook_is_cut_again_only_when_it_has_changed(course, monkeypatch):
    def save(*edits):
        home = hand_in(course, "ann", *edits)
        cells = [(home / f"{part}.py").read_text() for part in ("sums", "stats", "dice")]
        shutil.rmtree(home)
        home.mkdir()
        (home / "who.txt").write_text("ann")
        (home / "work.ipynb").write_bytes(notebook(*cells))
        return home

    home = save()
    course.run()
    course.points["sums"] = 5
    with monkeypatch.context() as patch:
        patch.delattr(reading, "with_cells")
        assert course.run() == {} and "1 rescored" in course.output
    shutil.rmtree(home)
    save(WRONG_TALLY)
    assert course.regrade() == {"ann": {"dice"}}


def test_stored_digests_depend_on_the_seed_which_is_not_stored(course):
    def digests():
        course.run()
        assert not any(SEED in path.read_text() for path in course.out.rglob("*.json"))
        return set(store.load(course.out / "results/ann.json").report.basis.digests.values())

    # With no hidden case that differs, only the seed itself can change the digests.
    edit(course.assignment, "checks/dice.py", "draw.pick(", "draw.fixed.pick(")
    edit(
        course.assignment,
        "checks/dice.py",
        "def dice(draw):",
        "def dice(draw):\n    draw = draw.fixed",
    )
    hand_in(course, "ann")
    first = digests()
    course.settings["seed"] = "another secret seed"
    assert len(first) == 3 and first.isdisjoint(digests())


def test_stored_text_is_gradescopes_results():
    results = [
        Result("sums.a[x]", "sums.a", "adds", 2.0, "failed", "Got:\n\n “1”", "why", blamed=("b",)),
        Result("sums.b[x]", "sums.b", "claim", 1.5, "passed", is_extra=True),
    ]
    report = Report(results, ["a note", "another"], {"ratio": 0.5}, 1.25)
    text = stored_text(stored_json(report, "hidden"), report)
    assert text == json.dumps(results_json(report, "hidden"), indent=1)


@pytest.mark.parametrize(
    "code, reached",
    [
        ("import numpy as np, math\nnet.eval(); getattr(x, 'size', 0)", set()),
        ("def f():\n    from tools.maths import add", {"tools", "deep"}),
        ("import stats", {"stats"}),
        ("import os", None),
        ("import not_yet_handed_in", None),
        ("open('x')", None),
        ("exec(code)", None),
        ("getattr(np, name)", None),
        ("np.genfromtxt('x')", None),
        ("torch.load('x')", None),
        ("from numpy import load as fetch", None),
        ("from numpy import *\nloadtxt('x')", None),
        ("import reads", None),
    ],
)
def test_what_a_file_can_get_at(code, reached):
    files = {"tools/maths.py": b"from . import more", "tools/more.py": b"import deep"}
    files |= {"deep.py": b"", "reads.py": b"open('x')", "sums.py": code.encode()}
    found = modules_in_reach(files, "sums", ["sums", "stats"])
    assert found == (reached if reached is None else {"sums", *reached})


@pytest.mark.parametrize(
    "code, keeps",
    [
        ("LIMIT = 1e-3\ndef f(x, size=(1, 2)):\n    y = {}; y.setdefault(x, set())", False),
        ("class A:\n    def f(self):\n        self.items = []", False),
        ("SEEN = []", True),
        ("def f(seen=[]): pass", True),
        ("class A:\n    table = {}", True),
        ("class A:\n    def f(self):\n        A.count = 1", True),
        ("class A:\n    def f(self):\n        type(self).count = 1", True),
        pytest.param("X = " + "+".join(["1"] * 900), True, id="deep"),
        ("@functools.cache\ndef f(): pass", True),
        ("def f():\n    np.random.seed(0)", True),
        ("def f():\n    torch.set_grad_enabled(False)", True),
    ],
)
def test_what_may_keep_state(code, keeps):
    assert may_keep_state(code.encode()) == keeps
