"""A failure teaches: its call can be pasted, and its cause is true."""

import subprocess
import sys

import pytest

from rlgrade.checks import CHECKS
from rlgrade.key.key import open_key
from rlgrade.result.pasteable import call_source
from support import REFERENCE, append, copy_of, edit, graded, output_of, prepend


def cause(folder, name):
    output = output_of(graded(folder, "--only", name, command="check"), name)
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
        ("gradients.grad_log_pi", "return RIGHT(theta, state, action).T", "shape"),
        ("gradients.policy_probs", "return RIGHT(theta)[:, ::-1]", "actions in reverse order"),
        ("rollouts.returns_to_go", "return np.append(0, RIGHT(rewards, discount)[:-1])", "late"),
        (
            "gradients.objective",
            "return RIGHT(theta, model._replace(discount=model.discount**2))",
            "γ were γ²",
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
        ("planning.evaluate_policy", "return pi @ np.ones(7), 0", "shapes do not fit"),
        ("reinforce.imitation_loss", "return np.exp(logits)", "`.item()`"),
    ],
)
def test_the_cause_is_true(name, code, words, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    part, _, function = name.partition(".")
    source = (folder / f"{part}.py").read_text("utf-8")
    prepend(folder, name, code)
    append(
        folder,
        f"{part}.py",
        f"SEEN, _copy = {{}}, {{}}\nexec({source!r}, _copy)\nRIGHT = _copy[{function!r}]",
    )
    assert words in cause(folder, name)


def test_no_cause_is_given_without_evidence(tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    edit(
        folder,
        "mean_estimation.py",
        "float(np.sum(weights * points)",
        "np.sin(99 * points[0]) + (np.sum(weights * points)",
    )
    assert cause(folder, "mean_estimation.true_mean") == ""


def test_every_checks_calls_can_be_pasted_and_give_the_keys_answer(tmp_path):
    key = open_key()
    script = ["from rlgrade.judge.compare import compare", "from rlgrade.spec.answers import plain"]
    for check in CHECKS:
        cases = key.cases(check)
        for number in {0, len(cases) // 2, len(cases) - 1}:
            source = call_source(check, cases[number], number)
            head, call, rest = source.rpartition(
                f"\n{check.probe.__name__ if check.probe else check.name.split('.')[1]}(\n"
            )
            script += [head, f"got = {call.strip()}{rest}"]
            script += [
                f"compare(plain(got if {bool(check.probe)} else {{'': got}}), "
                f"{cases[number].answer!r})"
            ]
    folder = copy_of(REFERENCE, tmp_path)
    done = subprocess.run(
        [sys.executable, "-"],
        input="\n".join(script),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
