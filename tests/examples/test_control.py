"""examples/control, used as an instructor would: from a copy outside the checkout."""

import json
import runpy
import shutil
import sys
import types

import numpy as np
import pytest

import builds
import kernels
import support
from classes import read_csv

EXAMPLE = support.ROOT / "examples" / "control"


@pytest.fixture(scope="module")
def control(tmp_path_factory):
    return support.copy_of(EXAMPLE, tmp_path_factory.mktemp("course"), "control")


@pytest.fixture
def submission(control, tmp_path):
    return support.copy_of(control / "reference", tmp_path)


@pytest.fixture
def borrowing(submission):
    """A submission whose policy iteration is value iteration."""
    support.prepend(submission, "planning.policy_iteration", "return value_iteration(model)")
    return submission


def test_a_class_gets_full_marks_but_for_calling_value_iteration(control, borrowing, tmp_path):
    export, out = tmp_path / "export", tmp_path / "out"
    shutil.copytree(borrowing, export / "borrowing")
    for right in [control / "reference", *(control / "solutions").iterdir()]:
        shutil.copytree(right, export / right.name)
    done = support.rlgrade("grade-class", export, "--out", out, "--assignment", control)
    assert done.returncode == 0, done.stderr
    assert len(read_csv(out / "grades.csv")) == 4
    results = {path.stem: json.loads(path.read_text("utf-8")) for path in out.glob("results/*")}
    assert {name: each["score"] for name, each in results.items()} == {
        "reference": 100,
        "loops": 100,
        "arrays": 100,
        "borrowing": 86.67,
    }
    said = support.output_of(results["borrowing"], "planning.policy_iteration")
    assert "rules out `planning.value_iteration`" in said


def test_training_costs_nothing_for_a_wrong_agent_and_diff_shows_that_agent(control, submission):
    support.edit(
        submission, "td.py", "+= self.learning_rate * (target - self.Q", "-= (target - self.Q"
    )
    results = support.graded(submission, "--assignment", control, "--only", "td", "--only", "lake")
    assert support.losers(results) == {"td.ExpectedSarsa"}
    shown = support.rlgrade("diff", submission, "--assignment", control, "--only", "td").stdout
    assert "DIFF  td.ExpectedSarsa" in shown and "Q after step 1" in shown


@pytest.mark.parametrize(
    "code, said",
    [
        ("return [2, 2, 2, 1] * (env.observation_space.n // 4)", "of the best return"),
        ("env.unwrapped.P", "no attribute 'P'"),
    ],
)
def test_a_lake_cannot_be_crossed_by_heart_or_by_its_table(control, submission, code, said):
    support.prepend(submission, "lake.train", code)
    results = support.graded(submission, "--assignment", control, "--only", "lake")
    assert results["score"] == 0
    assert said in support.output_of(results, "lake.train")


def test_the_zips_require_gymnasium_and_the_handout_checks_work(control, borrowing, tmp_path):
    built = support.rlgrade("build", "--out", tmp_path, "--assignment", control)
    assert built.returncode == 0, built.stderr
    for name in ("handout.zip", "autograder.zip"):
        assert b"gymnasium>=1.4\n" in builds.contents(tmp_path / name)["requirements.txt"]
    handout = tmp_path / "handout"
    shutil.unpack_archive(tmp_path / "handout.zip", handout)
    shutil.copytree(borrowing, handout, dirs_exist_ok=True)
    python = builds.python_for(tmp_path / "handout.zip")
    done = builds.run(python, "-m", "rlgrade", "check", cwd=handout)
    assert done.returncode == 1, done.stderr
    assert "Score: 86.67 / 100" in done.stdout
    with kernels.opened(kernels.hand_out(tmp_path, tmp_path / "notebook")) as student:
        assert student.run_all() == []
        assert "todo  lake.train" in student.run_cell('check("train")')


@pytest.fixture
def solution(monkeypatch):
    """Load a name of the reference, without mixing its modules with the bundled assignment's."""
    core = types.ModuleType("core")
    vars(core).update(runpy.run_path(str(EXAMPLE / "reference" / "core.py")))
    monkeypatch.setitem(sys.modules, "core", core)
    return lambda part, name: runpy.run_path(str(EXAMPLE / "reference" / f"{part}.py"))[name]


def test_policy_iteration_finds_frozen_lake_s_well_known_value(solution):
    import gymnasium as gym

    table = gym.make("FrozenLake-v1").unwrapped.P
    P, R = np.zeros((16, 4, 16)), np.zeros((16, 4))
    for s, a in np.ndindex(16, 4):
        for chance, there, reward, ends in table[s][a]:
            P[s, a, there] += chance * (not ends)
            R[s, a] += chance * reward
    model = sys.modules["core"].Model(P, R, 0, 1 - 1e-9)
    V, _ = solution("planning", "policy_iteration")(model)
    assert V[0] == pytest.approx(14 / 17, abs=1e-6)  # The best chance of ever reaching the goal.


def test_gae_is_the_td_error_at_lambda_0_and_the_return_less_the_value_at_1(solution):
    advantages = solution("gae", "advantages")
    rollout = np.array([1, 2, 4]), np.array([1.0, 6.0, 2.0, 8.0]), np.array([False, True, False])
    assert advantages(*rollout, 0.5, 0.0).tolist() == [1 + 3 - 1, 2 - 6, 4 + 4 - 2]
    assert advantages(*rollout, 0.5, 1.0).tolist() == [1 + 1 - 1, 2 - 6, 4 + 4 - 2]


def test_double_q_learning_is_free_of_the_bias_of_a_maximum(solution):
    """Every action in B pays noise of mean 0. A greedy Expected SARSA is plain Q-learning."""
    estimates = {}
    for name in ("ExpectedSarsa", "DoubleQLearning"):
        rng, seen = np.random.default_rng(0), []
        agent = solution("td", name)(list(range(8)), 0.0, 1.0, 0.5, rng)
        for _ in range(3000):
            for action in range(8):
                agent.incorporate_feedback("B", action, rng.normal(), "end", True)
            agent.incorporate_feedback("A", 0, 0.0, "B", False)
            seen.append(agent.q_value("A", 0))
        estimates[name] = np.mean(seen)
    # Each Q(B, a) has a variance of α / (2 − α), and the largest of 8 normals is 1.42 deviations.
    assert estimates["ExpectedSarsa"] == pytest.approx(1.42 / 3**0.5, abs=0.05)
    assert estimates["DoubleQLearning"] == pytest.approx(0, abs=0.1)
