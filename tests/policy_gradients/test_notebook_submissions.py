"""Solutions grade in a notebook as they do in files."""

import pytest

from notebooks import colab_export, notebook, pasted, saved_in
from rlgrade.submission.imports import libraries_for
from rlgrade.submission.reading import read_submission
from support import REFERENCE, SAMPLE, SOLUTIONS, copy_of, edit, losers


def scores(results):
    return [test["score"] for test in results["tests"]]


@pytest.mark.parametrize("solution", [REFERENCE, *SOLUTIONS], ids=lambda path: path.name)
def test_a_right_solution_among_litter_scores_100(solution, bundled, tmp_path):
    folder = saved_in(tmp_path, notebook(*pasted(solution, bundled.assignment.parts)))
    assert bundled.grade(folder)["score"] == 100


@pytest.mark.parametrize(
    ("how", "save", "name"),
    [("statements", notebook, "hw.ipynb"), ("writefile", colab_export, "hw.py")],
)
def test_the_sample_loses_what_it_loses_as_files(how, save, name, bundled, tmp_path):
    folder = saved_in(tmp_path, save(*pasted(SAMPLE, bundled.assignment.parts, how)), name)
    as_files, as_cells = bundled.grade(SAMPLE), bundled.grade(folder)
    assert scores(as_cells) == scores(as_files) and losers(as_cells)
    causes = [
        [test["extra_data"]["cause"] for test in each["tests"]] for each in (as_files, as_cells)
    ]
    assert causes[0] == causes[1]


def test_a_slip_in_the_shared_base_class_is_charged_once(bundled, tmp_path):
    files = copy_of(REFERENCE, tmp_path, "files")
    edit(files, "q_learning.py", "< self.epsilon", "> self.epsilon")
    folder = saved_in(tmp_path, notebook(*pasted(files, bundled.assignment.parts)))
    results = bundled.grade(folder, "q_learning")
    assert scores(results) == scores(bundled.grade(files, "q_learning"))
    assert len(losers(results)) == 1


def test_only_the_parts_that_use_torch_load_it(bundled, tmp_path):
    assignment = bundled.assignment
    folder = saved_in(tmp_path, notebook(*pasted(REFERENCE, assignment.parts, "files")))
    files = read_submission(folder, assignment).files
    loading = [part for part in assignment.parts if libraries_for(assignment, files, [part])]
    assert loading == ["function_approx", "reinforce"]
