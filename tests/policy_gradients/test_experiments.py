"""`rlgrade experiment`, through the real command."""

import math
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tiny
from support import REFERENCE, ROOT

SOLUTIONS = ROOT / "tests" / "solutions"
SIGMAS = 4  # A sampled figure strays this many standard errors once in 16,000 seeds.
GRADIENT = [-0.351496, -0.255451, 0.823129, 1.399920, 1.459707]
TABULATED = ["whole return", "reward to go", "baseline", "unweighted"]
UNBIASED = ["whole return", "whole return with baseline", "reward to go", "baseline"]
FIXED_FORMULAS = [*UNBIASED, "unweighted", "bootstrapped"]
TRAM_OPTIMUM = pytest.approx(-38 / 9, abs=5e-4)  # Tables have three decimals.
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


@pytest.fixture
def experiment(tmp_path):
    def run(*arguments, exit_code=0):
        command = [sys.executable, "-m", "rlgrade", "experiment", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == exit_code, done.stdout + done.stderr
        assert exit_code == 2 or done.stderr == ""
        return done.stdout + done.stderr

    return run


@pytest.fixture
def submission(tmp_path):
    """Copy the reference, and add text to the end of some of its files."""

    def make(**additions):
        folder = tmp_path / "submission"
        folder.mkdir()
        for file in REFERENCE.glob("*.py"):
            shutil.copy(file, folder)
        for part, text in additions.items():
            with open(folder / f"{part}.py", "a", encoding="utf-8") as file:
                file.write(f"\n\n{text}\n")
        return folder

    return make


def tables(output):
    """Read each table as a dict from a row's label to its numbers, standard errors included."""
    found = []
    for body in re.findall(r"^-[- ]+\n((?:.+\n)+)", output, re.MULTILINE):
        rows = [line.partition("  ") for line in body.splitlines()]
        found.append(
            {label: [float(x[0]) for x in NUMBER.finditer(rest)] for label, _, rest in rows}
        )
    return found


def stub(name):
    return f"def {name}(*arguments):\n    raise NotImplementedError"


def test_gradient_check_shows_both_methods_and_the_best_eps(experiment, tmp_path):
    gradients, errors = tables(experiment("gradient-check"))
    assert gradients == {"theorem": GRADIENT, "finite differences": GRADIENT}
    assert errors["1e-06"][0] < 1e-8
    assert min(errors["1e-12"] + errors["1e+00"]) > 1e-5
    assert (tmp_path / "plots" / "gradient-check.png").read_bytes().startswith(b"\x89PNG")


def test_plot_can_be_svg_in_any_folder(experiment, tmp_path):
    output = experiment("gradient-check", "--format", "svg", "--out", "a/b")
    assert ElementTree.parse(tmp_path / "a/b/gradient-check.svg").getroot().tag.endswith("svg")
    assert f"Saved {Path('a/b/gradient-check.svg')}" in output


def assert_samples_agree_with_exact_figures(figures):
    for label in FIXED_FORMULAS:
        bias, bias_error, exact_bias, variance, variance_error, exact_variance = figures[label]
        assert abs(bias - exact_bias) < SIGMAS * bias_error
        assert abs(variance - exact_variance) < SIGMAS * variance_error


def assert_variances_are(figures, expected):
    for label, figure in zip(TABULATED, expected, strict=True):
        *_, variance, error, exact = figures[label]
        # The assignment's figure comes from a sample of the same size, so two errors add.
        assert abs(variance - figure) < SIGMAS * math.sqrt(2) * error
        assert abs(exact - figure) < SIGMAS * error


def test_variance_agrees_with_the_assignment(experiment):
    means, figures = tables(experiment("variance"))
    assert_variances_are(figures, [229, 49.0, 34.3, 110])
    assert_samples_agree_with_exact_figures(figures)
    assert figures["unweighted"][2] == 3.069547
    assert [figures[label][2] for label in UNBIASED] == [0, 0, 0, 0]
    assert means["exact gradient"] == [round(entry, 3) for entry in GRADIENT]
    for label in [*FIXED_FORMULAS, "custom"]:
        exact = means.get(f"{label}, exact", GRADIENT)
        for mean, error, entry in zip(means[label][::2], means[label][1::2], exact, strict=True):
            assert abs(mean - entry) < SIGMAS * error


def test_gain_from_reward_to_go_vanishes_at_a_small_step_reward(experiment):
    _, figures = tables(experiment("variance", "--step-reward", "-0.2"))
    assert_variances_are(figures, [21.8, 22.1, 14.2, 43.4])
    assert_samples_agree_with_exact_figures(figures)
    assert figures["reward to go"][-1] == pytest.approx(figures["whole return"][-1], rel=0.05)


def test_mean_estimators_agree_with_the_assignment(experiment):
    (rows,) = tables(experiment("mean-estimators"))
    exact_variances = {label: row[-1] for label, row in rows.items()}
    assert exact_variances == {"one draw": 37, "two draws": 18.5, "added noise": 38, "offsets": 1}
    for mean, mean_error, true_mean, variance, variance_error, exact in rows.values():
        assert true_mean == 1
        assert abs(mean - 1) < SIGMAS * mean_error
        assert abs(variance - exact) <= SIGMAS * variance_error


def test_every_tram_learner_improves(experiment):
    (rows,) = tables(experiment("tram", "--episodes", 200))
    assert rows.pop("value iteration") == [TRAM_OPTIMUM]
    assert len(rows) == 8
    for first, *_, last, _, _ in rows.values():
        assert first < last <= -4.222
    assert rows["Q-learning"][-1] == rows["model-based"][-1] == TRAM_OPTIMUM


def test_training_climbs_towards_the_optimum(experiment):
    (rows,) = tables(experiment("training", "--episodes", 100))
    (optimum,) = rows.pop("value iteration")
    assert list(rows) == [*FIXED_FORMULAS, "custom"]
    for first, *_, last, _, _ in rows.values():
        assert first < 0 < last < optimum
    assert rows["custom"][-1] > 0.9 * optimum


@pytest.mark.parametrize("style", ["loops", "vectors", "autograd"])
def test_other_styles_of_solution_give_the_same_figures(experiment, style):
    arguments = "--submission", SOLUTIONS / style, "--episodes", 200
    _, figures = tables(experiment("variance", *arguments))
    assert len(figures) == 7
    assert figures["unweighted"][2] == 3.069547
    (rows,) = tables(experiment("tram", *arguments[:-1], 100))
    assert len(rows) == 9
    assert rows["model-based"][-1] == TRAM_OPTIMUM


def test_finished_parts_are_shown_and_the_rest_named(experiment, submission, tmp_path):
    folder = submission(planning=stub("value_iteration"))
    (folder / "function_approx.py").unlink()
    (folder / "reinforce.py").unlink()
    output = experiment("tram", "--submission", folder, "--episodes", 100, exit_code=1)
    assert list(tables(output)[0]) == ["Monte Carlo", "SARSA", "Q-learning"]
    assert "`planning.value_iteration` is not started" in output
    assert "Missing: linear Q-learning and MLP Q-learning\n" in output
    assert "function_approx.py" in output
    assert (tmp_path / "plots" / "tram.png").exists()


def test_exact_figures_need_no_estimator(experiment, submission):
    folder = submission(estimators=stub("sample_episode"))
    output = experiment("variance", "--submission", folder, exit_code=1)
    assert tables(output)[1]["unweighted"][0] == 3.069547
    assert output.count("`estimators.sample_episode` is not started") == 1


def test_no_plot_is_saved_when_nothing_is_finished(experiment, submission, tmp_path):
    folder = submission(mean_estimation=stub("true_mean"))
    output = experiment("mean-estimators", "--submission", folder, exit_code=1)
    assert "`mean_estimation.true_mean` is not started" in output
    assert not (tmp_path / "plots").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return theta[0]", "`policy_gradient` gave an answer of shape (2,), not (5, 2)."),
        ("return theta * np.nan", "`policy_gradient` gave an answer that is not finite."),
        ("raise OSError('\\x1b[2J')", "OSError: \\x1b[2J"),
    ],
)
def test_broken_function_costs_only_its_own_row(experiment, submission, body, message):
    folder = submission(gradients=f"def policy_gradient(theta, model):\n    {body}")
    output = experiment("gradient-check", "--submission", folder, exit_code=1)
    assert tables(output) == [{"finite differences": GRADIENT}]
    assert message in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["varience"], "variance"),
        (["tram", "--step-reward", "-2"], "is for gradient-check, variance, training, not tram"),
        (["variance", "--step-reward", "nan"], "--step-reward must be within"),
        (["variance", "--episodes", "5"], "--episodes"),
        (["variance", "--submission", "nowhere"], "does not exist"),
        (["gradient-check", "--out", Path(__file__) / "plots"], "Cannot write"),
    ],
)
def test_wrong_call_exits_with_two(experiment, arguments, message):
    assert message in experiment(*arguments, exit_code=2)


def test_help_lists_the_experiments_and_every_option(experiment):
    output = experiment("--help")
    for word in "mean-estimators --submission --out --format --step-reward --episodes".split():
        assert word in output


def test_trusted_process_loads_neither_torch_nor_solutions(tmp_path):
    program = (
        "import sys\n"
        "from rlgrade.cli import rlgrade\n"
        "rlgrade(['experiment', 'gradient-check'], standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    loaded = set(output.decode().splitlines()[-1].split())
    assert "matplotlib" in loaded
    assert not loaded & {"torch", "envs", "gradients", "planning", "rlgrade.assignment.checks"}


def test_the_manuals_own_experiment_runs_on_another_assignment(experiment, tmp_path):
    folder = tiny.own_assignment(tmp_path)
    assert "has no experiments" in experiment("--assignment", folder, exit_code=2)
    page = (ROOT / "docs" / "experiments.md").read_text("utf-8")
    (source,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (folder / "experiments").mkdir()
    (folder / "experiments" / "command.py").write_text(source, "utf-8")
    assert float(experiment("--assignment", folder, "--count", 5)) == 10
