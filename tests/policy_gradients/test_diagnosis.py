"""A failure teaches: its call can be pasted, and its cause is true."""

import pickle
import subprocess
import sys

import pytest

from rlgrade.key.opening import open_key
from rlgrade.result.pasteable import call_script
from support import REFERENCE, append, copy_of, edit, output_of, prepend


def cause(grader, folder, name):
    output = output_of(grader.check(folder, name), name)
    return next((line for line in output.splitlines() if line.startswith("Likely cause:")), "")


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        # A catalogued mistake, written in another way.
        (
            "estimators.baseline_gradient",
            "return unweighted_gradient(theta, episode, discount, baseline)",
            "γ^t",
        ),
        # Relations.
        ("gradients.discounted_visits", "return -RIGHT(model, pi)", "has the wrong sign"),
        ("gradients.policy_gradient", "return 1.02 * RIGHT(theta, model)", "1.02 times"),
        ("gradients.grad_log_pi", "return RIGHT(theta, state, action).T", "is transposed"),
        ("gradients.policy_probs", "return RIGHT(theta)[:, ::-1]", "columns in reverse order"),
        ("rollouts.returns_to_go", "return np.append(0, RIGHT(rewards, discount)[:-1])", "late"),
        (
            "gradients.objective",
            "return RIGHT(theta, model._replace(discount=model.discount**2))",
            "γ were γ²",
        ),
        ("rollouts.utility", "return RIGHT(rewards, discount) * len(rewards)", "number of steps"),
        # Places.
        (
            "rollouts.rollout",
            "return [s._replace(state=9) for s in RIGHT(mdp, agent, rng, max_steps)]",
            "`Step` gets the wrong `state`",
        ),
        (
            "rollouts.sample_transition",
            "return RIGHT(mdp, state, action, rng)._replace(action=9)",
            "`Step` gets the wrong `action`",
        ),
        # Traits.
        (
            "rollouts.utility",
            "return RIGHT(rewards, discount) + (discount < 1) * len(rewards) ** 0.5 + (discount "
            "< 1)",
            "whenever γ < 1",
        ),
        (
            "gradients.objective",
            "return RIGHT(theta, model) * (1 + np.sin(theta.sum() + 1) * (theta.shape[1] > 2))",
            "more than two actions",
        ),
        # State, and exceptions.
        (
            "mean_estimation.true_mean",
            "return SEEN.setdefault(len(points), RIGHT(weights, points))",
            "earlier calls",
        ),
        ("planning.evaluate_policy", "return pi @ np.ones(7), 0", "`pi` has shape (1, 2)"),
        ("reinforce.imitation_loss", "return np.exp(logits)", "`.item()`"),
    ],
)
def test_the_cause_is_true(name, code, words, bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    part, _, function = name.partition(".")
    source = (folder / f"{part}.py").read_text("utf-8")
    prepend(folder, name, code)
    append(
        folder,
        f"{part}.py",
        f"SEEN, _copy = {{}}, {{}}\nexec({source!r}, _copy)\nRIGHT = _copy[{function!r}]",
    )
    assert words in cause(bundled, folder, name)


def test_no_cause_is_given_without_evidence(bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    edit(
        folder,
        "mean_estimation.py",
        "float(np.sum(weights * points)",
        "np.sin(99 * points[0]) + (np.sum(weights * points)",
    )
    assert cause(bundled, folder, "mean_estimation.true_mean") == ""


# A random check's call makes one draw, which is the first of the key's.
COMPARISON = """
import pickle
from rlgrade import Events, Labelled, agree, plain

def same(got, expected):
    if "draws" in expected:
        return agree(plain(got.names if isinstance(got, Events) else [got]), expected["draws"][0])
    return agree(plain(got if isinstance(got, Labelled) else {"": got}), expected)
"""


def test_every_checks_calls_can_be_pasted_and_give_the_keys_answer(bundled, tmp_path):
    key = open_key(bundled.assignment)
    script, answers = [], {}
    for check in bundled.assignment.outline.checks:
        cases = key.cases(check)
        for number in {0, len(cases) // 2, len(cases) - 1}:
            imports, _, call = call_script(check, cases[number], number)
            answers[check.id, number] = cases[number].answer
            script += [*imports, "got = " + "\n".join(call)]
            script += [f"assert same(got, ANSWERS[{check.id!r}, {number}]), {check.id!r}"]
    script[:0] = [COMPARISON, f"ANSWERS = pickle.loads({pickle.dumps(answers)})"]
    folder = copy_of(REFERENCE, tmp_path)
    done = subprocess.run(
        [sys.executable, "-"],
        input="\n".join(script),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
