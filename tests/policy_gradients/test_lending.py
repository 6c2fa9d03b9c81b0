"""One mistake costs points once, in every style of solution and among the agents' classes."""

import pytest

from support import (
    REFERENCE,
    SOLUTIONS,
    TEMPLATE,
    append,
    copy_of,
    edit,
    losers,
    output_of,
    prepend,
)

CALLED_BY_OTHERS = [
    "rollouts.utility",
    "rollouts.returns_to_go",
    "rollouts.sample_transition",
    "rollouts.rollout",
    "planning.evaluate_policy",
    "gradients.policy_probs",
    "gradients.grad_log_pi",
    "gradients.discounted_visits",
    "reinforce.reinforce_loss",
]


@pytest.fixture
def folder(tmp_path):
    return copy_of(REFERENCE, tmp_path)


@pytest.mark.parametrize("solution", [REFERENCE, *SOLUTIONS], ids=lambda path: path.name)
def test_broken_names_cost_only_themselves_in_every_style(solution, tmp_path, bundled):
    folder = copy_of(solution, tmp_path)
    # Each is wrong by a little, in the containers that its callers expect.
    spoil = """
        _right_{0} = {0}
        def {0}(*args, **kwargs):
            answer = _right_{0}(*args, **kwargs)
            return _spoilt(answer)
        def _spoilt(x):
            if isinstance(x, (list, tuple)):
                return getattr(type(x), "_make", type(x))(map(_spoilt, x))
            return x if isinstance(x, (int, str)) else x * 1.01
    """
    for name in CALLED_BY_OTHERS:
        part, _, function = name.partition(".")
        append(folder, f"{part}.py", spoil.format(function))
    assert losers(bundled.grade(folder)) == set(CALLED_BY_OTHERS)


def test_a_subclass_does_not_pay_for_a_method_of_its_parent(folder, bundled):
    code = """
        _Sarsa = Sarsa
        class QLearning(QLearning):
            def pi(self, state):
                return self.actions[0]
        class Sarsa(QLearning):
            incorporate_feedback = _Sarsa.incorporate_feedback
    """
    append(folder, "q_learning.py", code)
    assert losers(bundled.grade(folder, "q_learning")) == {"q_learning.QLearning"}


def test_a_subclass_does_not_pay_for_the_update_that_it_delegates_to(folder, bundled):
    edit(folder, "q_learning.py", "if not is_end:\n            best", "if True:\n            best")
    edit(folder, "q_learning.py", "self.rng = rng", "self.rng, self.gamma = rng, discount")
    code = """
        class Sarsa(QLearning):
            def incorporate_feedback(self, s, a, r, to, is_end):
                later = 0 if is_end else self.q_value(to, self.get_action(to))
                super().incorporate_feedback(s, a, r + self.gamma * later, to, True)
    """
    append(folder, "q_learning.py", code)
    assert losers(bundled.grade(folder, "q_learning")) == {"q_learning.QLearning"}


def test_a_subclass_that_reads_its_parents_table_does_not_pay_for_the_parent(folder, bundled):
    code = """
        class QLearning(Agent):
            def __init__(self, actions, explore, epsilon, discount, learning_rate, rng):
                self.moves, self.ask, self.eps, self.rng = actions, explore, epsilon, rng
                self.gamma, self.alpha, self.table = discount, learning_rate, defaultdict(float)
            def q_value(self, state, action):
                return self.table[action, state]
        class Sarsa(QLearning):
            def incorporate_feedback(self, s, a, r, to, is_end):
                later = 0 if is_end else self.table[to, self.get_action(to)]
                self.table[s, a] += self.alpha * (r + self.gamma * later - self.table[s, a])
    """
    append(folder, "q_learning.py", code)
    assert losers(bundled.grade(folder, "q_learning")) == {"q_learning.QLearning"}


def test_right_code_in_a_broken_file_is_kept_for_its_callers(folder, bundled):
    source = (folder / "gradients.py").read_text("utf-8").replace("axis=1", "axis=-1")
    source = source.replace("theta: np.ndarray) ->", "theta: Later) ->")
    (folder / "gradients.py").write_text(
        f"from __future__ import annotations\n{source}def oops(:", "utf-8"
    )
    edit(
        folder, "estimators.py", "sample_index(pi[state]", "sample_index(policy_probs(theta[state])"
    )
    assert not losers(bundled.grade(folder, "sample_episode"))


SWEEPS = """
    V = np.zeros(len(pi))
    while True:
        Q = model.R + model.discount * model.P @ V
        old, V = V, (pi * Q).sum(axis=1)
        if np.abs(V - old).max() < 1e-5:
            return V, model.R + model.discount * model.P @ V
"""
ADVANTAGES = """
    pi = policy_probs(theta)
    V, Q = evaluate_policy(model, pi)
    return discounted_visits(model, pi)[:, None] * pi * (Q - V[:, None])
"""


def test_right_code_does_not_pay_for_an_error_within_the_tolerance(folder, bundled):
    prepend(folder, "planning.evaluate_policy", SWEEPS)
    prepend(folder, "gradients.policy_gradient", ADVANTAGES)
    only = "evaluate_policy", "policy_gradient"
    at_home = bundled.check(folder, *only)
    assert losers(at_home) == {"gradients.policy_gradient"}
    cause = "Likely cause: `planning.evaluate_policy` is within the tolerance but not exact"
    assert cause in output_of(at_home, "gradients.policy_gradient")
    results = bundled.grade(folder, *only)
    assert not losers(results)
    assert "`planning.evaluate_policy`, which passes" in results["tests"][-1]["output"]


BASE_SLIPS = [
    ("self.Q.get((state, action), 0.0)", "self.Q[action, state]"),
    ("< self.epsilon", "> self.epsilon"),
    ("return max(self.actions", "return min(self.actions"),
    ("return self.explore(state)", "raise NotImplementedError"),
    ("self.discount = discount", "self.discount = epsilon"),
    ("self.rng = rng", "self.rng = np.random.default_rng()"),
    ("= defaultdict(float)", "= defaultdict(lambda: 1.0)"),
    ("self.Q: dict[tuple[State, Action], float] =", "type(self).Q ="),
    ("self.actions = actions", "raise NotImplementedError"),
    ("class TabularAgent(Agent)", "class TabularAgent"),
    ("self.Q: dict[tuple[State, Action], float] =", "Q ="),
    ("self.rng = rng", "self.rng, self.epsilon, self.discount = rng, discount, epsilon"),
]
AGENTS = "q_learning"


@pytest.mark.parametrize(("old", "new"), BASE_SLIPS)
def test_a_slip_in_the_templates_base_class_costs_one_agent(old, new, folder, bundled):
    edit(folder, "q_learning.py", old, new)
    results = bundled.grade(folder, AGENTS)
    assert len(losers(results)) == 1 and 10 <= results["score"] < 15
    assert "`q_learning.TabularAgent`, whose mistake is charged once" in str(results)
    assert "The mistake is in `q_learning.TabularAgent`" in output_of(results, *losers(results))


DICTS, ROWS = (
    "defaultdict(lambda: defaultdict(float))",
    "defaultdict(lambda: np.zeros(len(actions)))",
)
ENTRIES = {DICTS: "[{}][{}]", ROWS: "[{}][self.column[{}]]"}


@pytest.mark.parametrize(
    ("table", "old", "new"),
    [
        (DICTS, "return self.table[state][action]", "return self.table[action][state]"),
        (DICTS, DICTS, "{}"),
        (DICTS, "self.table =", "table ="),
        (DICTS, "        self.table =", "    table ="),
        (ROWS, "return self.table[state][self.column[action]]", "return self.table[state][0]"),
        (ROWS, "{a: i for i, a", "{i: a for i, a"),
        (ROWS, "np.zeros(len(actions))", "np.zeros(len(actions), int)"),
    ],
)
def test_that_holds_however_the_table_is_kept(table, old, new, folder, bundled):
    path, entry = folder / "q_learning.py", "self.table" + ENTRIES[table]
    source = path.read_text("utf-8").replace("self.discount", "self.gamma")
    columns = "self.column = {a: i for i, a in enumerate(actions)}"
    source = source.replace("self.rng = rng", f"self.rng = rng; {columns}")
    source = source.replace("self.Q: dict[tuple[State, Action], float]", "self.table")
    source = source.replace("defaultdict(float)", table)
    source = source.replace("self.Q.get((state, action), 0.0)", "self.Q[state, action]")
    for pair in [("s", "a"), ("state", "action")]:
        source = source.replace(f"self.Q[{', '.join(pair)}]", entry.format(*pair))
    path.write_text(source, "utf-8")
    edit(folder, "q_learning.py", old, new)
    assert 10 <= bundled.grade(folder, AGENTS)["score"] < 15


def test_inheriting_from_a_stub_earns_nothing(tmp_path, bundled):
    folder = copy_of(TEMPLATE, tmp_path)
    append(folder, "q_learning.py", "class Sarsa(QLearning): pass")
    assert bundled.grade(folder, AGENTS)["score"] == 0


def test_a_caller_does_not_pay_for_the_container_that_a_right_name_answers_in(folder, bundled):
    code = "_probs = policy_probs\ndef policy_probs(theta): return _probs(theta).tolist()"
    append(folder, "gradients.py", code)
    assert losers(bundled.check(folder, "grad_log_pi"))
    assert not losers(bundled.grade(folder, "gradients"))


def test_a_slip_in_the_base_class_hides_no_agents_own_mistake(folder, bundled):
    edit(folder, "q_learning.py", "self.Q.get((state, action), 0.0)", "self.Q[action, state]")
    edit(folder, "q_learning.py", "best = max(", "best = min(")
    lost = losers(bundled.grade(folder, AGENTS))
    assert len(lost) == 2 and "q_learning.QLearning" in lost


def test_agents_that_each_make_the_same_mistake_each_pay(folder, bundled):
    path = folder / "q_learning.py"
    source = path.read_text("utf-8").replace("explore, epsilon, discount", "explore, 1, discount")
    path.write_text(source, "utf-8")
    assert len(losers(bundled.grade(folder, AGENTS))) == 3
