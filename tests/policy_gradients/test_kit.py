"""The RL kit on an assignment of its own: the example of docs/rl-kit.md, which has no core.py."""

import re

import pytest

from rlgrade.rl.cases.diagnosis import FACTORS, TRAITS
from support import ROOT, append, copy_of, edit, graded, output_of, rlgrade

MANIFEST = 'title = "Agents"\nrequires = ["numpy"]\n[parts]\nagents = { points = 10 }\n'
NAME = "agents.QLearner"


@pytest.fixture
def assignment(tmp_path):
    page = (ROOT / "docs" / "rl-kit.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    folder = tmp_path / "assignment"
    for name, source in zip(["reference", "checks"], blocks, strict=True):
        (folder / name).mkdir(parents=True)
        (folder / name / "agents.py").write_text(source, "utf-8")
    (folder / "assignment.toml").write_text(MANIFEST)
    return folder


def test_the_example_passes_its_reference_and_explains_a_mistake(assignment, tmp_path):
    folder = copy_of(assignment / "reference", tmp_path)
    assert graded(folder, "--assignment", assignment)["score"] == 10
    edit(folder, "agents.py", "self.discount * best", "best")
    results = graded(folder, "--assignment", assignment)
    assert results["score"] == 0
    assert "if γ were 1" in output_of(results, NAME)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import rlgrade.rl.cases.mdps", "needs types from the assignment's reference/core.py"),
        ("BOOTSTRAPS = ['0a+']", "'0a+' is not a step in shorthand"),
        ("make = partial(tabular_setup, takes=['gamma'])", "takes= names 'gamma'"),
    ],
)
def test_a_slip_in_using_the_kit_is_explained(code, message, assignment):
    append(assignment, "checks/agents.py", code)
    done = rlgrade("grade", assignment / "reference", "--assignment", assignment)
    assert done.returncode == 2 and message in done.stderr


def test_an_argument_that_only_shares_a_facts_name_is_passed_over():
    args = dict(episodes=100, theta=[0.5, 0.5], discount=0.0)
    assert [trait.text for trait in TRAITS if trait.test(**args)] == ["γ < 1", "γ = 0"]
    assert FACTORS["is multiplied by the number of steps"](**args) is None
