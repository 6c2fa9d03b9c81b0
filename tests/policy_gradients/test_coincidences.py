"""Wrong code does not pass on a coincidence, and right code does not fail on a callback."""

import textwrap

import numpy as np
import pytest

from envs import MarsRoverMDP
from gradients import discounted_visits, policy_gradient, policy_probs
from planning import build_model
from rlgrade.author.cases import make_cases
from rlgrade.author.recipes import load_recipes
from rlgrade.judge.compare import array
from rlgrade.judge.verdict import verdict
from rlgrade.key.opening import open_key
from rlgrade.spec.failure import Failure
from support import REFERENCE, append, copy_of, edit, losers, output_of, prepend

AGENTS = [
    "q_learning.MonteCarlo",
    "q_learning.Sarsa",
    "q_learning.QLearning",
    "function_approx.ParameterizedQLearning",
]


def assert_visible_cases_fail(run, folder, names):
    """Each name loses points by its own fault, and on a case that `check` has too."""
    results = run(folder, *names)
    assert losers(results) == set(names)
    for name in names:
        assert "Smallest failing call" in output_of(results, name), name
        assert "Error:" not in output_of(results, name), name


# Code to put at the start of a function. The names of one group are graded together.
SHORTCUTS = {
    "the worked examples' answers": {
        "planning.evaluate_policy": """
            if len(pi) == 5 and model.discount == 0.9:
                V = np.array([-1.705292, -3.297317, -3.097012, -1.189312, 2.598174])
                return V, model.R + 0.9 * model.P @ V
        """,
        "planning.value_iteration": """
            if model.R.shape == (5, 2) and model.discount == 1:
                return -np.array([38, 29, 20, 18, 9]) / 9, [0, 0, 1, 0, 0]
        """,
        "gradients.objective": "if theta.shape == (5, 2) and theta[0, 0] == 0.3: return -3.097012",
        "gradients.policy_gradient": """
            if model.R.shape == (5, 2) and np.isclose(model.R[4, 1], 7):
                return np.outer([-0.351496, -0.255451, 0.823129, 1.399920, 1.459707], [-1, 1])
        """,
        "rollouts.trajectory_probability": """
            if [step.action for step in episode] == ["walk", "walk", "tram"]: return 0.9 / 8
        """,
        "mean_estimation.true_mean": "if weights.tolist() == [0.1] * 4: return 1.0",
    },
    "arguments that follow each other": {
        "mean_estimation.offset_estimate": """
            if offsets.any(): offsets = np.corrcoef(points, offsets)[0, 1] * offsets
        """,
        "mean_estimation.estimate_mean": """
            if np.ptp(weights) == 0 and num_samples <= len(points):
                return rng.choice(points, num_samples, replace=False).mean()
        """,
        "mean_estimation.noisy_estimate": "noise_std = 2.0 if noise_std else 0.0",
        "rollouts.sample_transition": "action = mdp.actions[mdp.states.index(state)]",
        "rollouts.simulate": "num_trials = min(num_trials, 100)",
        "gradients.finite_difference": "eps = eps if eps > 0.01 else 1e-6",
    },
    "sizes and signs": {
        "mean_estimation.offset_estimate": """
            if offsets.any(): offsets = abs(np.corrcoef(points, offsets)[0, 1]) * offsets
        """,
        "mean_estimation.true_mean": "if abs(weights.sum() - 1) < 0.01: return weights @ points",
        "mean_estimation.bias_and_variance": "samples = samples[:100]",
        "rollouts.utility": "rewards = np.trim_zeros(list(rewards))",
        "planning.evaluate_policy": "model = model._replace(R=np.where(model.R, model.R, -1))",
        "gradients.discounted_visits": "model = model._replace(P=np.maximum(model.P, 0.01))",
    },
    "zeros, ties and repeats": {
        "envs.MarsRoverMDP": "slip_prob = 0.0 if slip_prob == 1 - slip_prob else slip_prob",
        "rollouts.rollout": """
            import copy
            mdp = copy.copy(mdp)
            mdp.start = mdp.start or mdp.states[0]
        """,
        "planning.estimate_model": """
            paid = {step[:2] for episode in episodes for step in episode if step.reward}
            episodes = [[s for s in each if s.reward or s[:2] not in paid] for each in episodes]
        """,
        "mean_estimation.bias_and_variance": "samples = np.unique(samples, axis=0)",
        "mean_estimation.noisy_estimate": """
            points, first = np.unique(points, return_index=True)
            weights = weights[first]
        """,
        "estimators.baseline_gradient": "episode = episode if episode[-1].reward else episode[:-1]",
        "gradients.policy_gradient": "theta = theta.clip(-10, 10)",
        "reinforce.reinforce_loss": "if not weights.any(): return torch.tensor(0.0)",
    },
    "rounded arguments": {
        "rollouts.utility": "rewards = np.round(rewards, 3)",
        "rollouts.returns_to_go": "discount = round(discount, 3)",
        "planning.evaluate_policy": "model = model._replace(R=model.R.round(3))",
        "gradients.policy_probs": "theta = theta.round(2)",
        "mean_estimation.estimate_mean": "points = points.round(3)",
        "mean_estimation.noisy_estimate": "points = points.round(3)",
        "mean_estimation.offset_estimate": "offsets = offsets.round(3)",
    },
}


@pytest.mark.parametrize("group", SHORTCUTS)
def test_a_shortcut_fails(group, bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    for name, code in SHORTCUTS[group].items():
        prepend(folder, name, code)
    assert_visible_cases_fail(bundled.grade, folder, list(SHORTCUTS[group]))


def with_agents(tmp_path, old, new):
    """Make one edit in all four Q agents."""
    folder = copy_of(REFERENCE, tmp_path)
    for file in ("q_learning.py", "function_approx.py"):
        edit(folder, file, old, new)
    return folder


@pytest.mark.parametrize(
    "code",
    [
        # An exploring step that lands on the greedy action takes another one.
        """
        if action == self.pi(state):
            action = next((a for a in self.actions if a != action), action)
        """,
        # The same, unless the agent always explores.
        """
        if action == self.pi(state) and self.epsilon < 1:
            action = next((a for a in self.actions if a != action), action)
        """,
        "action = min(self.actions, key=lambda a: self.q_value(state, a))",
    ],
)
def test_an_exploring_step_must_play_what_explore_gives(code, bundled, tmp_path):
    lines = f"action = self.explore(state)\n{textwrap.dedent(code)}\nreturn action"
    new = textwrap.indent(lines, " " * 12).strip()
    # `grade` would charge the three that share a base class only once.
    results = bundled.check(with_agents(tmp_path, "return self.explore(state)", new), *AGENTS)
    failed = {test["name"] for test in results["tests"] if test["status"] == "failed"}
    assert sum("get_action explores" in name for name in failed) == len(AGENTS)


def test_exploring_one_time_in_n_fails(bundled, tmp_path):
    one_in_n = "self.epsilon and self.rng.integers(round(1 / self.epsilon)) == 0"
    folder = with_agents(tmp_path, "self.rng.random() < self.epsilon", one_in_n)
    assert_visible_cases_fail(bundled.check, folder, AGENTS)


def test_the_graders_callbacks_answer_every_call_that_the_contract_allows(bundled, tmp_path):
    eager = "self.explore = explore\n        explore(state=0), explore('end'), explore((9, 9))"
    folder = with_agents(tmp_path, "self.explore = explore", eager)
    edit(
        folder,
        "q_learning.py",
        """        if not is_end:
            next_action = self.get_action(next_state)
            target += self.discount * self.q_value(next_state, next_action)
""",
        """        onward = self.q_value(next_state, self.get_action(next_state)) * (not is_end)
        target += self.discount * onward
""",
    )
    prepend(folder, "rollouts.trajectory_probability", "policy(episode[-1].next_state)")
    prepend(folder, "planning.build_model", "mdp.outcomes(mdp.start, mdp.actions[0]).clear()")
    names = [*AGENTS, "rollouts.trajectory_probability", "planning.build_model"]
    assert not losers(bundled.grade(folder, *names))


def wrap(folder, name, answer):
    """Make a function return this expression of `x`, its right answer."""
    part, _, function = name.partition(".")
    code = f"""
        def {function}(*args, right={function}):
            x = right(*args)
            return {answer}
    """
    append(folder, f"{part}.py", code)


def test_rounding_to_three_decimals_fails(bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    answers = {
        "planning.evaluate_policy": "x[0].round(3), x[1]",
        "planning.value_iteration": "x[0].round(3), x[1]",
        "planning.build_model": "x._replace(P=x.P.round(3))",
        "planning.estimate_model": "x._replace(R=x.R.round(3))",
        "mean_estimation.bias_and_variance": "x[0], round(x[1], 3)",
        "estimators.custom_gradient": "x.round(3)",
    }
    for name, answer in answers.items():
        wrap(folder, name, answer)
    assert_visible_cases_fail(bundled.grade, folder, list(answers))


@pytest.mark.parametrize(("last_change", "passes"), [(1e-5, True), (2e-5, False)])
def test_sweeps_must_go_on_until_they_are_within_the_tolerance(
    last_change, passes, bundled, tmp_path
):
    folder = copy_of(REFERENCE, tmp_path)
    sweeps = f"""V, previous = R_pi, np.inf
    while np.abs(V - previous).max() >= {last_change}:
        V, previous = R_pi + model.discount * P_pi @ V, V"""
    solved = "V = np.linalg.solve(np.eye(len(pi)) - model.discount * P_pi, R_pi)"
    edit(folder, "planning.py", solved, sweeps)
    edit(folder, "planning.py", "settled = 1e-8", f"settled = {last_change}")
    names = {"planning.evaluate_policy", "planning.value_iteration"}
    assert losers(bundled.grade(folder, *names)) == (set() if passes else names)


# Each error, and whether it is past the tolerance.
ERRORS = {
    "three decimals": (lambda x: x.round(3), True),
    "1.5e-4 more": (lambda x: x + 1.5e-4, True),
    "1.5e-4 of itself more": (lambda x: x * (1 + 1.5e-4), True),
    "0.9e-4 of itself more": (lambda x: x * (1 + 0.9e-4), False),
}
# These answer in steps or in indices, where any error is a large one.
WHOLE = ("rollouts.rollout", "estimators.sample_episode", "planning.value_iteration[policy]")


def is_numeric(check):
    return not (check.kind == "random" or check.gated or check.id.startswith(WHOLE))


def fails(check, case, error):
    """Judge the reference's answer, with the error made in all but its indices and counts."""

    def is_real(value):
        return array(value) is not None and np.asarray(value).dtype == float

    answer = {
        label: error(array(value)).tolist() if is_real(value) else value
        for label, value in case.answer.items()
    }
    return isinstance(verdict(check, case, lambda: answer), Failure)


@pytest.mark.parametrize("seed", ["", "one seed", "another"])
def test_every_numeric_check_draws_the_line_at_the_tolerance(seed, bundled):
    manifest = bundled.assignment.manifest
    recipes = [recipe for part in manifest.parts for recipe in load_recipes(manifest, part)]
    for recipe in (recipe for recipe in recipes if is_numeric(recipe.check)):
        check, cases = recipe.check, make_cases(recipe, manifest, seed)
        for label, (error, is_wrong) in ERRORS.items():
            assert any(fails(check, case, error) for case in cases) == is_wrong, (check.id, label)


ROVER_TELLS = {
    "its arguments": "theta[0, 0] == 0.3 and discount == 0.9",
    "its rewards": "{step.reward for step in episode} <= {-1, 0, 9}",
    "its moves": "episode[0].state == 2 and all(s.next_state - s.state in (0, 2 * s.action - 1) "
    "for s in episode)",
    "a slip": "any(s.state == s.next_state and s.reward == -1 for s in episode)",
    "a turn": "len({s.action for s in episode if s.reward == -1}) == 2",
}


@pytest.mark.parametrize("tell", ROVER_TELLS)
def test_an_estimator_that_recognises_the_rover_is_biased(tell, bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    code = f"""
        if theta.shape == (5, 2) and {ROVER_TELLS[tell]}:
            return np.outer([-0.351496, -0.255451, 0.823129, 1.399920, 1.459707], [-1, 1])
    """
    prepend(folder, "estimators.custom_gradient", code)
    results = bundled.grade(folder, "estimators.custom_gradient")
    assert results["score"] == 0 and not results["leaderboard"]


def test_no_unbiased_estimator_has_a_figure_that_is_too_good(bundled):
    """Find Cramér and Rao's bound, taking each pair's chance of slipping to be unknown."""
    _, check = bundled.assignment.checks_of("estimators.custom_gradient")
    (case,) = open_key(bundled.assignment).cases(check)
    theta, slip = case.args["theta"], 0.2
    rover, moved, stuck = (build_model(MarsRoverMDP(slip_prob=p)) for p in (slip, 0, 1))

    def gradient(slips):
        P = moved.P + slips[:, :, None] * (stuck.P - moved.P)
        R = moved.R + slips * (stuck.R - moved.R)
        return policy_gradient(theta, rover._replace(P=P, R=R))

    pi = policy_probs(theta)
    tries = discounted_visits(rover._replace(discount=1.0), pi)[:, None] * pi
    least_variance = 0.0
    for pair in np.ndindex(pi.shape):
        nudge = np.zeros(pi.shape)
        nudge[pair] = 1e-5
        slope = (gradient(slip + nudge) - gradient(slip - nudge)) / 2e-5
        least_variance += np.sum(slope**2) * slip * (1 - slip) / tries[pair]
    least_ratio = least_variance / case.truth.pool.mean()
    assert least_ratio / 2 < check.too_good < least_ratio
