"""`rlgrade diff` on the bundled assignment: cut episodes, and the views of agents and gradients."""

import itertools
import re

import numpy as np
import pytest

from diffs import blocks, debugged, diff_of, graded_run, grader_of, inputs, numbers, rows
from rlgrade.author.catalogue import load_mistakes
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.diff.mismatch import VIEW_FAILED
from rlgrade.diff.model import Cause, Grids, Listing, Quote, Text
from rlgrade.diff.reference import ReferenceRunner
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.shrink import length_of, shorter
from rlgrade.result.patching import reference_uses
from rlgrade.rl.agents import Feedback, Setup
from rlgrade.spec.check import part_of
from rlgrade.spec.manifest import read_manifest
from rlgrade.submission.reading import Submission
from support import REFERENCE, SOLUTIONS, copy_of, prepend


@pytest.fixture(scope="module")
def grader():
    with grader_of(DEFAULT_ASSIGNMENT) as grader:
        yield grader


@pytest.fixture
def folder(tmp_path):
    return copy_of(REFERENCE, tmp_path)


def mistaken(grader, *ids):
    """Return the reference with these catalogued mistakes made."""
    files = dict(grader.assignment.reference_files)
    for wanted in ids:
        mistakes = load_mistakes(grader.assignment.manifest, part_of(wanted))
        (mistake,) = [each for each in mistakes if each.id == wanted]
        path = f"{mistake.part}.py"
        files[path] = mistake.apply(files[path].decode()).encode()
    return Submission(files)


def first_finding(grader, mistake):
    return diff_of(grader, mistaken(grader, mistake), mistake.partition("/")[0]).findings[0]


def figures(finding, title):
    """Read the student's and the reference's number from a table's row."""
    row = next(row for row in rows(finding) if title in row.cells[0])
    return [float(cell) for cell in row.cells[1:]]


def script_of(finding):
    return inputs(finding, Setup=Setup, Feedback=Feedback)


@pytest.mark.parametrize("part", read_manifest(DEFAULT_ASSIGNMENT).parts)
def test_each_wrong_name_comes_first_and_no_view_fails(grader, part):
    names, uses = grader.assignment.names, reference_uses(grader.assignment)
    mistakes = load_mistakes(grader.assignment.manifest, part)
    for name in [name for name in names if part_of(name) == part]:
        mistake = next(each for each in mistakes if each.names == (name,))
        callers = [other for other in names if name in uses.among(other, names)]
        first = diff_of(grader, mistaken(grader, mistake.id), name, *callers[:1]).findings[0]
        assert first.name == name
        assert blocks(first, Cause), name
        assert all(blocks(first, Listing)[0].pairs[0]), name
        assert VIEW_FAILED not in [quote.title for quote in blocks(first, Quote)], name


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.name)
def test_right_solutions_have_no_differences(grader, solution):
    found = diff_of(grader, solution)
    assert (found.findings, found.others) == ([], [])
    assert found.verdict.endswith("no differences.")


@pytest.mark.parametrize(
    "mistake",
    [
        "rollouts.utility/discounted-once",
        "rollouts.returns_to_go/divides-by-discount",
        "q_learning.MonteCarlo/counts-reset",
        "q_learning.MonteCarlo/cut-off-kept",
        "q_learning.Sarsa/greedy-target",
        "q_learning.QLearning/maximum-from-zero",
        "function_approx.ParameterizedQLearning/momentum",
        "reinforce.Reinforce/steps-never-cleared",
    ],
)
def test_the_case_has_at_most_three_steps(grader, mistake):
    args = script_of(first_finding(grader, mistake))
    steps = args["rewards"] if "rewards" in args else list(itertools.chain(*args["episodes"]))
    assert 1 <= len(steps) <= 3


def test_a_long_case_is_cut_as_far_as_it_fails(grader, folder):
    prepend(folder, "rollouts.utility", "rewards = rewards[:7]")
    (found,) = diff_of(grader, folder, "utility").findings
    assert len(inputs(found)["rewards"]) == 8


def cut_cases(grader, name):
    """Pair the arguments of each case of a name's first check with each shorter version."""
    grading, _ = graded_run(grader, REFERENCE, "utility")
    check = grader.assignment.checks_of(name)[0]
    cases = grading.harness.key.cases(check)
    pairs = [(case.args, args) for case in cases for args in shorter(check, case)]
    assert pairs
    assert all(0 < length_of(check, args) < length_of(check, whole) for whole, args in pairs)
    return pairs


@pytest.mark.parametrize("name", ["q_learning.Sarsa", "planning.estimate_model"])
def test_shorter_episodes_stay_connected_and_end_as_before(grader, name):
    for whole, args in cut_cases(grader, name):
        for episode in args["episodes"]:
            assert all(a.next_state == b.state for a, b in itertools.pairwise(episode))
            assert episode[-1][3:] in [each[-1][3:] for each in whole["episodes"]]


def test_an_episode_of_an_mdp_is_never_rewired(grader):
    for whole, args in cut_cases(grader, "rollouts.trajectory_probability"):
        assert all(step in whole["episode"] for step in args["episode"])
        assert args["episode"][0].state == whole["episode"][0].state


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.name)
def test_right_sarsa_passes_shorter_scripts(grader, solution):
    grading, _ = graded_run(grader, solution, "utility")
    with ReferenceRunner(grading.harness) as reference:
        rerunner = Rerunner(grading, reference)
        for check in grader.assignment.checks_of("q_learning.Sarsa")[:2]:
            cases = grading.harness.key.cases(check)[:-1]
            case = max(cases, key=lambda case: length_of(check, case.args))
            cut = list(shorter(check, case))
            assert cut
            for args in cut:
                assert rerunner.failure(check, rerunner.fair_case(check, args)) is None


@pytest.mark.parametrize("name", ["q_learning.QLearning", "function_approx.ParameterizedQLearning"])
def test_an_agent_that_does_not_bootstrap_implies_the_reward_as_target(grader, name):
    found = first_finding(grader, f"{name}/no-bootstrap")
    ours, right = figures(found, "Implied target")
    assert ours == pytest.approx(script_of(found)["episodes"][-1][-1].reward, abs=1e-3)
    assert right != pytest.approx(ours, abs=1e-3)
    assert "Q after step" in blocks(found, Grids)[0].title


def test_reinforce_without_discount_implies_the_plain_sum(grader):
    found = first_finding(grader, "reinforce.Reinforce/no-discount")
    rewards = [step.reward for step in script_of(found)["episodes"][-1]]
    assert figures(found, "Implied G_0")[0] == pytest.approx(sum(rewards), abs=1e-3)


def test_a_rollout_parts_at_its_first_wrong_call(grader):
    found = first_finding(grader, "rollouts.rollout/end-never-reported")
    assert "call 3 to the agent. The reference's step 0 is Step(" in blocks(found, Text)[0].text


def test_the_gradient_of_a_loss_stands_beside_finite_differences(grader):
    found = first_finding(grader, "reinforce.imitation_loss/wrong-sign")
    ours, theirs, differences = map(numbers, blocks(found, Grids)[0].grids)
    assert ours == pytest.approx(-theirs, abs=1e-5)
    assert differences == pytest.approx(theirs, abs=1e-5)
    assert "Cosine -1.0000; ratio of lengths 1 " in blocks(found, Text)[0].text


def test_a_doubled_estimator_has_a_bias_of_the_gradient_and_four_times_the_variance(grader, folder):
    doubled = "episode = [step._replace(reward=2 * step.reward) for step in episode]"
    prepend(folder, "estimators.reward_to_go_gradient", doubled)
    (found,) = diff_of(grader, folder, "reward_to_go_gradient").findings
    exact = numbers(blocks(found, Grids)[-1].grids[2])
    assert figures(found, "bias") == pytest.approx([np.linalg.norm(exact), 0], abs=1e-4)
    ours, theirs = figures(found, "variance")
    assert ours == pytest.approx(4 * theirs, rel=1e-4)


def test_a_second_fault_of_an_agent_is_shown_apart_from_the_first(grader):
    ids = "rollouts.returns_to_go/no-discount", "q_learning.MonteCarlo/first-visit"
    root, second = diff_of(grader, mistaken(grader, *ids), "MonteCarlo").findings
    assert (root.name, second.name) == ("rollouts.returns_to_go", "q_learning.MonteCarlo")
    assert "discounting" in blocks(root, Cause)[0].text
    assert "first visit" in blocks(second, Cause)[0].text


def test_shared_state_is_shown_on_a_case_that_fails_by_itself(grader):
    found = diff_of(grader, mistaken(grader, "q_learning.TabularAgent/shared-table"), "QLearning")
    assert script_of(found.findings[0])["twin"]


@pytest.mark.parametrize(
    "mistake", ["rollouts.returns_to_go/no-discount", "q_learning.Sarsa/greedy-target"]
)
def test_the_script_reproduces_the_wrong_answer(grader, tmp_path, mistake):
    found = first_finding(grader, mistake)
    for path, source in mistaken(grader, mistake).files.items():
        (tmp_path / path).write_bytes(source)
    output = debugged(found, tmp_path, method="incorporate_feedback")
    printed = [float(each) for each in re.findall(r"-?\d+\.\d*", output)]
    student = blocks(found, Grids)[0].grids[0]
    wrong = [cell for _, cells in student.rows for cell in cells if cell.differs]
    assert pytest.approx(float(wrong[0].text), abs=1e-4) in printed
