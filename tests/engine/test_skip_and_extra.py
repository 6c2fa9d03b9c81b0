"""A course that skips names and gives extra credit, from the build to the gradebook."""

import ast
import json
import pickle
import shutil
import textwrap

import pytest

import support
import tiny
from builds import build, contents
from courses import KNOWN, RIGHT, Course
from kernels import code_cells, hand_out, opened
from notebooks import notebook
from rlgrade.author.skipping import without_skipped
from rlgrade.build.readme import course_readme
from rlgrade.classroom import store
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import read_submission
from support import config, edit, losers, output_of, prepend

COURSE = """
skip = ["sums.total", "sums.fading_sums"]
extra = ["dice.tally"]
[points]
"stats.variance" = 6
"""
TOTAL = 10 + 36 + 15
STUBS = {part: tiny.assignment().outline.stubs[part] for part in ("sums", "dice")}


def definition(source, name):
    node = next(each for each in ast.parse(source).body if getattr(each, "name", "") == name)
    return ast.get_source_segment(source, node)


def rewrite(folder, name, state):
    """Make a name of a right solution "missing", a "stub" or "wrong"."""
    part, _, function = name.partition(".")
    if state == "wrong":
        prepend(folder, name, "return 7.5")
    else:
        right = definition((folder / f"{part}.py").read_text("utf-8"), function)
        stub = definition(STUBS[part], function) if state == "stub" else ""
        edit(folder, f"{part}.py", right, stub)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "said").write_text(build(folder, COURSE, "--assignment", tiny.TINY), "utf-8")
    return folder


@pytest.fixture
def handout(built, tmp_path):
    """An unpacked handout, with a right solution in it."""
    shutil.unpack_archive(built / "handout.zip", tmp_path / "handout")
    for part in tiny.assignment().parts:
        shutil.copy(tiny.REFERENCE / f"{part}.py", tmp_path / "handout")
    return tmp_path / "handout"


def test_build_says_what_it_did(built):
    said = (built / "said").read_text("utf-8")
    assert f"Assigned, for {TOTAL} points" in said and "for 15 more: dice.tally." in said
    assert "Skipped: sums.total and sums.fading_sums." in said and "need them: sums.total." in said


def test_a_skipped_name_leaves_the_handout_unless_it_is_needed(built):
    files, cells = contents(built / "handout.zip"), code_cells(built / "handout.ipynb")
    for text in (files["sums.py"].decode(), "\n".join(cells)):
        assert "fading_sums" not in text and "result += value" in text
    assert 'check("weighted_total")' in cells and 'check("total")' not in cells
    assert not [name for name in files if b"fade * carried" in files[name]]
    tiny.assignment()  # The cases hold its given types.
    for section in ("visible", "hints"):
        (entry,) = pickle.loads(files[f"rlgrade/bundle/key/sums.{section}.pickle"])
        assert entry.startswith("sums.weighted_total")
    readme = files["README.md"].decode()
    assert "## stats.py (36 points)" in readme and "**Not assigned:** `fading_sums`." in readme
    assert "(15 points, and 15 of extra credit)\n\n**Extra credit:** `tally`." in readme


def test_the_default_readme_lists_only_what_is_assigned():
    settings = Settings({"sums": 30, "dice": 1}, skip=["sums.fading_sums", "dice.roll"])
    readme = course_readme(None, without_skipped(tiny.assignment(), settings), settings)
    assert "## sums.py (20 points)\n\nWrite `total` and `weighted_total`." in readme
    assert "fading_sums" not in readme and "dice.roll" not in readme and "`roll`" not in readme


@pytest.mark.parametrize("state", ["missing", "stub"])
def test_extra_credit_that_is_not_started_fails_nothing(state, handout):
    rewrite(handout, "dice.tally", state)
    done = support.rlgrade("check", cwd=handout)
    assert done.returncode == 0 and "Next:" not in done.stdout
    assert f"Score: {TOTAL} / {TOTAL}, with 0 of 15 for extra credit" in done.stdout
    assert "extra credit; not started" in done.stdout
    assert "6 passed, 1 skipped" in support.run_pytest(handout)


def test_failing_extra_credit_comes_last(handout):
    rewrite(handout, "dice.tally", "wrong")
    assert support.rlgrade("check", cwd=handout).returncode == 1
    rewrite(handout, "dice.roll", "stub")
    assert "Next: write dice.roll" in support.rlgrade("check", cwd=handout).stdout


def test_pack_counts_extra_credit_but_takes_a_given_solution_for_no_work(built, handout):
    assert f"It scores {TOTAL + 15} / {TOTAL}" in support.rlgrade("pack", cwd=handout).stdout
    shutil.unpack_archive(built / "handout.zip", handout)
    assert "nothing to pack" in support.rlgrade("pack", cwd=handout).stderr


def test_check_points_to_a_given_name_that_was_changed(handout):
    advice = "sums.total is not assigned, but is used by stats.mean. The latest handout has"
    edit(
        handout,
        "stats.py",
        "/ len(values)\n    # END SOLUTION\n\n\ndef variance(",
        "\ndef variance(",
    )
    assert advice not in support.rlgrade("check", "--only", "mean", cwd=handout).stdout
    rewrite(handout, "sums.total", "stub")
    assert advice in support.rlgrade("check", "--only", "mean", cwd=handout).stdout


def test_the_notebook_checks_with_the_given_solution(built, tmp_path):
    with opened(hand_out(built, tmp_path / "student")) as student:
        student.set_up()
        student.run_cell("def total(")
        student.run("def mean(values):\n    return total(values) / len(values)")
        said = student.run("check()")
    assert f"Score: 10 / {TOTAL}, with 0 of 15 for extra credit" in said
    assert "dice.tally" in said and "fading_sums" not in said


def test_the_autograder_grades_work_from_before_the_skip(built, tmp_path):
    shutil.unpack_archive(built / "autograder.zip", tmp_path / "source")
    folder, path = tiny.right_copy(tmp_path), tmp_path / "results.json"
    rewrite(folder, "sums.total", "stub")
    rewrite(folder, "sums.fading_sums", "wrong")
    support.rlgrade("grade", folder, "--json", path, cwd=tmp_path / "source")
    results = json.loads(path.read_text("utf-8"))
    tests = {test["tags"][0]: test for test in results["tests"]}
    assert results["score"] == TOTAL + 15 == sum(test["score"] for test in tests.values())
    assert sum(test["max_score"] for test in tests.values()) == TOTAL and "sums.total" not in tests
    extra = tests["dice.tally"]
    assert (extra["score"], extra["max_score"], extra["status"]) == (15, 0, "passed")
    assert extra["name"].endswith("(extra credit)")


@pytest.mark.parametrize("state", ["missing", "stub", "wrong"])
@pytest.mark.parametrize("role", ["skip", "extra"])
def test_no_caller_loses_points_to_an_optional_name(role, state, grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    rewrite(folder, "sums.total", state)
    assert grader.grade(folder, **{role: ["sums.total"]})["score"] == 90


def test_a_skipped_name_that_calls_its_caller_is_lent_too(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "sums.total", "return weighted_total([Reading(v, 1.0) for v in values])")
    assert grader.grade(folder, skip=["sums.total"])["score"] == 90


@pytest.mark.parametrize("cells", [[], [definition(STUBS["sums"], "total")]])
def test_a_notebook_loses_nothing_to_a_skipped_name(cells, grader, tmp_path):
    path = tmp_path / "work.ipynb"
    path.write_bytes(notebook(*cells, "def mean(values):\n    return total(values) / len(values)"))
    assert grader.grade(path, "stats.mean", skip=["sums.total"])["score"] == 10


def test_a_caller_of_a_skipped_name_pays_for_its_own_mistake(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    rewrite(folder, "sums.total", "stub")
    edit(folder, "sums.py", "reading.value * reading.weight", "reading.value")
    results = grader.grade(folder, skip=["sums.total"])
    assert losers(results) == {"sums.weighted_total"}
    assert "`sums.total`, which is not assigned" in output_of(results, "sums.weighted_total")


def test_a_skipped_name_is_not_lent_to_one_whose_answer_it_holds(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    rewrite(folder, "sums.weighted_total", "stub")
    prepend(folder, "sums.total", "return weighted_total([Reading(v, 1.0) for v in values])")
    assert losers(grader.grade(folder, skip=["sums.weighted_total"])) == {"sums.total"}


def test_diff_leaves_a_skipped_name_out(tmp_path):
    folder = tiny.right_copy(tmp_path)
    rewrite(folder, "sums.fading_sums", "wrong")
    said = tiny.rlgrade("diff", folder, *config(tmp_path, COURSE)).stdout
    assert "Compared 7 names with the reference: no differences." in said


def test_an_untouched_handout_of_either_age_never_wins_over_work(tmp_path):
    assignment = without_skipped(tiny.assignment(), Settings({"sums": 30}, skip=["sums.total"]))
    work = "def fading_sums(values, fade):\n    return 'work'"
    for age, stub in enumerate([STUBS["sums"], assignment.outline.stubs["sums"]]):
        for name, content in [("work/sums.py", work.encode()), ("work/a.ipynb", notebook(work))]:
            folder = tmp_path / f"{age}-{name[-2:]}"
            (folder / "work").mkdir(parents=True)
            (folder / "sums.py").write_text(stub, "utf-8")
            (folder / name).write_bytes(content)
            assert b"'work'" in read_submission(folder, assignment).files["sums.py"]


def test_a_solution_is_handed_out_with_its_own_helpers_and_no_others():
    source = textwrap.dedent(
        """
        from units import Reading

        # BEGIN SOLUTION
        SECRET = 1
        START = 0
        STEP = 1
        def secret_helper(): return SECRET
        # END SOLUTION

        def _add(a, b): return a + b * STEP
        def _fade(): return "secret"

        def total(values):
            return _add(START, sum(values))

        # A remark on fading.
        def fading_sums(values, fade=_fade()):
            # BEGIN SOLUTION
            return "secret"
        # END SOLUTION

        def weighted_total(readings):
            return total(readings) * secret_helper()
        """
    )
    real = tiny.assignment()
    assignment = Assignment(real.manifest, real.outline)
    assignment.reference_files["sums.py"] = source.encode()
    settings = Settings({"sums": 30}, skip=["sums.total", "sums.fading_sums"])
    outline = without_skipped(assignment, settings).outline
    assert outline.solved == ("sums.START", "sums.STEP", "sums.total")
    stub = outline.stubs["sums"]
    assert not [word for word in ("secret", "fad", "solution") if word in stub.lower()]
    exec(stub, namespace := {})
    assert namespace["total"]([1, 2]) == 3


def test_a_class_is_out_of_the_new_total_and_keeps_its_settings(tmp_path):
    course = Course(tmp_path)
    course.config.write_text(
        'parts = ["sums"]\nskip = ["total"]\nextra = ["fading_sums"]\n[points]\nweighted_total = 4'
    )
    course.hand_in(ann=RIGHT, bob=KNOWN)
    course.run()
    expected = {"ann": ("14", "4", "14"), "bob": ("4", "4", "4")}
    assert course.grades("score", "out_of", "sums") == expected
    course.config = None
    said = course.run()
    assert "graded with: 4 points" in said and "2 already graded" in said
    assert course.grades("score", "out_of", "sums") == expected
    extra = store.load(course.out / "results/bob.json").report.results[0]
    assert (extra.is_extra, extra.points, extra.claim) == (True, 10, "returns each fading sum")
