"""Skipping names of the bundled assignment, and making them extra credit."""

import ast

import pytest

from rlgrade.author.skipping import without_skipped
from rlgrade.spec.settings import Settings
from support import REFERENCE, copy_of, edit

AGENTS = ["q_learning.MonteCarlo", "q_learning.Sarsa", "q_learning.QLearning"]


def test_whichever_name_is_skipped_the_stubs_import_only_what_is_there(bundled):
    assignment, solved = bundled.assignment, set()
    for name in assignment.names:
        settings = Settings(assignment.manifest.points, skip=[name])
        outline = without_skipped(assignment, settings).outline
        trees = {part: ast.parse(stub).body for part, stub in outline.stubs.items()}
        defined = {f"{part}.{getattr(n, 'name', '')}" for part in trees for n in trees[part]}
        imports = [n for body in trees.values() for n in body if isinstance(n, ast.ImportFrom)]
        assert defined >= {
            f"{n.module}.{a.name}" for n in imports if n.module in trees for a in n.names
        }
        assert set(outline.solved) == defined & {name}
        solved |= set(outline.solved)
    assert "rollouts.utility" in solved and "estimators.custom_gradient" not in solved


@pytest.mark.parametrize("role", ["skip", "extra"])
def test_the_base_class_is_charged_once_and_to_a_name_that_must_be_written(role, bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    edit(folder, "q_learning.py", "self.Q.get((state, action), 0.0)", "self.Q[action, state]")
    points = dict(zip(AGENTS, [2, 9, 3], strict=True))
    results = bundled.grade(folder, "q_learning", name_points=points, **{role: [AGENTS[1]]})
    assert {t["tags"][0] for t in results["tests"] if t["status"] == "failed"} == {AGENTS[2]}
