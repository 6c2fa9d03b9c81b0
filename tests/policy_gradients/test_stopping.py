"""Sweeps that stop too soon are told what would be enough, and that is enough."""

import re

import pytest

from rlgrade.rl.sweeps import WHEN_TO_STOP
from support import REFERENCE, TEMPLATE, append, copy_of, edit, losers, output_of

[THRESHOLD] = re.findall(r"more than (\S+),", WHEN_TO_STOP)
SWEEPS = """
import itertools

def sweep(backup, shape):
    new = np.zeros(shape)
    for count in itertools.count(1):
        old = new.copy()
        for rows in {blocks}:
            new[rows] = backup(new)[rows]
        if {stop}:
            return new

def one_step(model, V):
    return model.R + model.discount * model.P @ V
"""
PLANNING = """
def evaluate_policy(model, pi):
    V = sweep(lambda V: (pi * one_step(model, V)).sum(axis=1), len(pi))
    return V, one_step(model, V)

def value_iteration(model):
    Q = sweep(lambda Q: one_step(model, Q.max(axis=1)), model.R.shape)
    return Q.max(axis=1), Q.argmax(axis=1)
"""
# Each of these has sweeps of its own, so that none fails because of another.
GRADIENTS = """
def values(pi, model):
    return sweep(lambda V: (pi * one_step(model, V)).sum(axis=1), len(pi))

def visits(pi, model):
    first, onward = np.eye(len(pi))[model.start], np.einsum("sa,san->sn", pi, model.P)
    return sweep(lambda eta: first + model.discount * eta @ onward, len(pi))

def objective(theta, model):
    return values(policy_probs(theta), model)[model.start]

def discounted_visits(model, pi):
    return visits(pi, model)

def policy_gradient(theta, model):
    pi = policy_probs(theta)
    V = values(pi, model)
    return visits(pi, model)[:, None] * pi * (one_step(model, V) - V[:, None])
"""
NAMES = [
    *("planning.evaluate_policy", "planning.value_iteration"),
    *("gradients.objective", "gradients.discounted_visits", "gradients.policy_gradient"),
]
ENOUGH = f"abs(new - old).max() <= {THRESHOLD}"


def sweeping(tmp_path, stop, in_place=False):
    folder = copy_of(REFERENCE, tmp_path)
    sweeps = SWEEPS.format(stop=stop, blocks="range(len(new))" if in_place else "[...]")
    append(folder, "planning.py", sweeps + PLANNING)
    append(folder, "gradients.py", sweeps + GRADIENTS)
    return folder


def advised(results):
    return {name for name in NAMES if WHEN_TO_STOP in output_of(results, name)}


def test_the_stubs_and_the_handout_give_the_same_threshold():
    for file, count in [("planning.py", 2), ("gradients.py", 3), ("README.md", 2)]:
        text = (TEMPLATE / file).read_text("utf-8")
        assert re.findall(r"changes by more than (\S+)\.", text) == [THRESHOLD] * count


@pytest.mark.parametrize("stop", [ENOUGH, f"count == 3000 or {ENOUGH}"])
def test_the_advice_earns_full_marks(stop, bundled, tmp_path):
    assert not losers(bundled.grade(sweeping(tmp_path, stop), *NAMES))


def test_the_threshold_is_enough_for_finite_differences(bundled, tmp_path):
    folder = sweeping(tmp_path, ENOUGH)
    differences = "finite_difference(lambda moved: objective(moved, model), theta)"
    append(folder, "gradients.py", f"def policy_gradient(theta, model): return {differences}")
    assert not losers(bundled.check(folder, "policy_gradient"))


@pytest.mark.parametrize(
    ("stop", "in_place"),
    [
        ("abs(new - old).max() < 1e-3", False),  # This one is in the catalogue.
        ("abs(new - old).max() < 1e-4", True),
        ("abs(new - old).sum() < 1e-2", True),
        ("np.allclose(new, old)", False),
        ("count == 100", True),
        ("count == 100 or np.linalg.norm(new - old) < 1e-3", False),
    ],
)
def test_an_early_stop_is_told_the_threshold(stop, in_place, bundled, tmp_path):
    results = bundled.check(sweeping(tmp_path, stop, in_place), *NAMES)
    assert advised(results) == set(NAMES)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("model.discount * model.P @ V\n\ndef", "min(model.discount, 0.99) * model.P @ V\n\ndef"),
        ("model.discount * model.P @ V\n\ndef", "0.999 * model.discount * model.P @ V\n\ndef"),
        ("            return new", "            return new * 0.999"),
        ("            return new", "            return new.round(2)"),
        ("            return new", "            return new.clip(-30, 30)"),
        ("            return new", "            return new * np.nan"),
        ("            return new", "            return new[1:]"),
    ],
)
def test_another_mistake_is_not_taken_for_an_early_stop(old, new, bundled, tmp_path):
    folder = sweeping(tmp_path, ENOUGH)
    edit(folder, "planning.py", old, new)
    results = bundled.check(folder, "value_iteration")
    assert losers(results) == {"planning.value_iteration"} and not advised(results)


ADVANTAGES = """
def policy_gradient(theta, model):
    pi = policy_probs(theta)
    V, Q = evaluate_policy(model, pi)
    return discounted_visits(model, pi)[:, None] * pi * (Q - V[:, None])
"""


@pytest.mark.parametrize("command", ["check", "grade"])
@pytest.mark.parametrize(
    ("stop", "is_advised"),
    [
        ("abs(new - old).max() < 1e-3", True),
        ("abs(new - old).max() < 1e-5", True),  # With this, evaluate_policy itself passes.
        ("count == 1", False),
    ],
)
def test_a_name_that_relies_on_an_early_stop_is_told_too(
    command, stop, is_advised, bundled, tmp_path
):
    folder = copy_of(REFERENCE, tmp_path)
    append(folder, "planning.py", SWEEPS.format(stop=stop, blocks="[...]") + PLANNING)
    append(folder, "gradients.py", ADVANTAGES)
    results = getattr(bundled, command)(folder, "policy_gradient")
    output = output_of(results, "gradients.policy_gradient")
    assert "`planning.evaluate_policy`" in output and (WHEN_TO_STOP in output) == is_advised


@pytest.mark.parametrize("new", ["(model.P + 1e-5) @ V", "model.P @ V + 1e-4"])
def test_a_small_error_in_each_sweep_is_no_early_stop(new, bundled, tmp_path):
    folder = sweeping(tmp_path, ENOUGH)
    edit(folder, "planning.py", "model.P @ V\n\ndef", f"{new}\n\ndef")
    results = bundled.check(folder, *NAMES[:2])
    assert losers(results) == set(NAMES[:2]) and not advised(results)


def test_advice_to_a_name_that_keeps_its_points_is_a_cause_and_so_can_be_withheld(
    bundled, tmp_path
):
    folder = sweeping(tmp_path, "abs(new - old).max() < 1e-3")
    append(
        folder,
        "gradients.py",
        "def objective(theta, model):\n"
        "    return evaluate_policy(model, policy_probs(theta))[0][model.start]",
    )
    results = bundled.grade(folder, "objective")
    [facts] = [test["extra_data"] for test in results["tests"]]
    assert facts["status"] == "lent" and WHEN_TO_STOP in facts["cause"]
    assert output_of(results, "gradients.objective").count(WHEN_TO_STOP) == 1
