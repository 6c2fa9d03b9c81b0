"""One mistake costs points once, and borrowed code earns nothing for the borrower's own."""

import pytest

from rlgrade.submission.uses import Uses
from support import (
    REFERENCE,
    SOLUTIONS,
    TEMPLATE,
    append,
    config,
    copy_of,
    edit,
    graded,
    losers,
    output_of,
    prepend,
    rlgrade,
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
def test_broken_names_cost_only_themselves_in_every_style(solution, tmp_path):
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
    assert losers(graded(folder)) == set(CALLED_BY_OTHERS)


def test_the_report_says_which_name_was_at_fault(folder):
    edit(folder, "rollouts.py", "rewards[t] + discount * following", "rewards[t] + following")
    only = "--only", "estimators.baseline_gradient"
    results = graded(folder, *only)
    assert not losers(results)
    assert "`rollouts.returns_to_go`, which fails" in results["tests"][0]["output"]
    at_home = graded(folder, *only, command="check")
    assert at_home["score"] == 0
    assert "`rollouts.returns_to_go`, which fails. Fix that first." in at_home["tests"][0]["output"]


def test_a_name_with_a_mistake_of_its_own_stays_failed(folder):
    prepend(folder, "rollouts.utility", "return 0.0")
    edit(folder, "rollouts.py", "total / num_trials", "total")
    results = graded(folder, "--only", "rollouts")
    assert losers(results) == {"rollouts.utility", "rollouts.simulate"}
    assert "expect a mistake here too" in output_of(results, "rollouts.simulate")


def test_two_stubs_cannot_vouch_for_each_other(folder):
    prepend(folder, "rollouts.utility", "return returns_to_go(list(rewards) + [0], discount)[0]")
    code = "return [utility(rewards[t:], discount) for t in range(len(rewards))]"
    prepend(folder, "rollouts.returns_to_go", code)
    assert losers(graded(folder, "--only", "rollouts")) == {
        "rollouts.utility",
        "rollouts.returns_to_go",
    }


def test_a_name_cannot_borrow_itself_through_lent_code(folder):
    prepend(folder, "gradients.grad_log_pi", "raise NotImplementedError")
    code = (
        "return [np.eye(len(row))[0] - grad_log_pi(theta, s, 0)[s] for s, row in enumerate(theta)]"
    )
    prepend(folder, "gradients.policy_probs", code)
    results = graded(folder, "--only", "gradients")
    assert losers(results) == {"gradients.policy_probs", "gradients.grad_log_pi"}


def test_lent_code_holds_nothing_but_itself_and_its_run_shows_nothing(folder):
    prepend(folder, "rollouts.utility", "raise NotImplementedError")
    code = """
        utility([], 1.0)
        import _lent_rollouts
        print(open(_lent_rollouts.__file__).read())
        return _lent_rollouts.simulate(mdp, agent, num_trials, rng)
    """
    prepend(folder, "rollouts.simulate", code)
    results = graded(folder, "--only", "rollouts")
    assert losers(results) == {"rollouts.utility", "rollouts.simulate"}
    assert "discount**t" not in str(results).replace(" ", "")


def test_a_helper_in_a_file_that_does_not_import_still_serves_others(folder):
    append(folder, "planning.py", "SIZE = 1\ndef same(x):\n    return x * SIZE\ndef broken(:")
    edit(folder, "gradients.py", "import evaluate_policy", "import evaluate_policy, same")
    edit(folder, "gradients.py", "float(V[model.start])", "same(V[model.start])")
    assert not losers(graded(folder, "--only", "gradients"))


@pytest.mark.parametrize(
    ("code", "only", "also"),
    [
        # A default that has taken hold of the wrong function.
        (
            "def simulate(m, a, n, rng, f=utility):\n    return np.mean([f([s[2] for s in "
            "rollout(m, a, rng)], m.discount) for _ in range(n)])",
            "rollouts",
            set(),
        ),
        # The student's own names and defaults.
        (
            "def utility(xs, gamma=1.0): return 0\ndef returns_to_go(r, d):\n    return "
            "[utility(xs=[x * d**k for k, x in enumerate(r[t:])]) for t in range(len(r))]",
            "rollouts",
            set(),
        ),
        # A call that is wrong whatever is called.
        (
            "def returns_to_go(r, d):\n    return [utility(r[t:], d, t) for t in range(len(r))]",
            "rollouts",
            {"rollouts.returns_to_go"},
        ),
    ],
)
def test_lent_code_meets_its_callers_as_they_are(code, only, also, folder):
    prepend(folder, "rollouts.utility", "return 0.0")
    append(folder, "rollouts.py", code)
    assert losers(graded(folder, "--only", only)) == {"rollouts.utility"} | also


def test_a_stub_that_another_file_calls_on_import_costs_only_itself(folder):
    prepend(folder, "rollouts.utility", "raise NotImplementedError")
    append(folder, "estimators.py", "print(utility([1, 2], 0.5))")
    assert not losers(graded(folder, "--only", "estimators"))


def test_a_subclass_does_not_pay_for_a_method_of_its_parent(folder):
    code = """
        _Sarsa = Sarsa
        class QLearning(QLearning):
            def pi(self, state):
                return self.actions[0]
        class Sarsa(QLearning):
            incorporate_feedback = _Sarsa.incorporate_feedback
    """
    append(folder, "q_learning.py", code)
    assert losers(graded(folder, "--only", "q_learning")) == {"q_learning.QLearning"}


def test_a_subclass_does_not_pay_for_the_update_that_it_delegates_to(folder):
    edit(folder, "q_learning.py", "if not is_end:\n            best", "if True:\n            best")
    edit(folder, "q_learning.py", "self.rng = rng", "self.rng, self.gamma = rng, discount")
    code = """
        class Sarsa(QLearning):
            def incorporate_feedback(self, s, a, r, to, is_end):
                later = 0 if is_end else self.q_value(to, self.get_action(to))
                super().incorporate_feedback(s, a, r + self.gamma * later, to, True)
    """
    append(folder, "q_learning.py", code)
    assert losers(graded(folder, "--only", "q_learning")) == {"q_learning.QLearning"}


def test_a_subclass_that_reads_its_parents_table_does_not_pay_for_the_parent(folder):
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
    assert losers(graded(folder, "--only", "q_learning")) == {"q_learning.QLearning"}


@pytest.mark.parametrize("script", ["", "print('a script')"])
def test_a_second_try_does_not_make_up_for_what_is_kept_between_calls(script, folder):
    append(folder, "rollouts.py", f"CALLED = []\n{script}")
    prepend(folder, "rollouts.utility", "CALLED[:] = [len(rewards) == 0 or any(CALLED)]")
    prepend(folder, "rollouts.simulate", "if any(CALLED): return 0.0")
    assert losers(graded(folder, "--only", "rollouts")) == {"rollouts.simulate"}


def test_a_second_try_that_the_deadline_cuts_short_is_reported(folder, tmp_path):
    prepend(folder, "rollouts.utility", "raise NotImplementedError")
    prepend(folder, "rollouts.simulate", "utility([], 1); import time; time.sleep(100)")
    done = rlgrade("grade", folder, "--only", "simulate", *config(tmp_path, "deadline_seconds = 1"))
    assert "not tried on the reference's code: rollouts.simulate" in done.stderr
    assert "deadline. Not run in full: rollouts.simulate" in done.stdout


def test_right_code_in_a_broken_file_is_kept_for_its_callers(folder):
    source = (folder / "gradients.py").read_text("utf-8").replace("axis=1", "axis=-1")
    source = source.replace("theta: np.ndarray) ->", "theta: Later) ->")
    (folder / "gradients.py").write_text(
        f"from __future__ import annotations\n{source}def oops(:", "utf-8"
    )
    edit(
        folder, "estimators.py", "sample_index(pi[state]", "sample_index(policy_probs(theta[state])"
    )
    assert not losers(graded(folder, "--only", "sample_episode"))


def test_how_much_a_run_on_lent_code_prints_is_not_reported(folder):
    prepend(folder, "rollouts.utility", "raise NotImplementedError")
    prepend(folder, "rollouts.simulate", "utility([], 1.0); print('x' * 10**7)")
    results = graded(folder, "--only", "simulate")
    assert not losers(results) and not results["output"]


def test_a_mistake_in_a_private_helper_costs_the_names_that_use_it(folder):
    append(folder, "rollouts.py", "def _tidy(rewards): return rewards[1:]")
    for name in ("rollouts.utility", "rollouts.returns_to_go"):
        prepend(folder, name, "rewards = _tidy(rewards)")
    assert len(losers(graded(folder, "--only", "rollouts"))) == 2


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


def test_right_code_does_not_pay_for_an_error_within_the_tolerance(folder):
    prepend(folder, "planning.evaluate_policy", SWEEPS)
    prepend(folder, "gradients.policy_gradient", ADVANTAGES)
    only = "--only", "evaluate_policy", "--only", "policy_gradient"
    at_home = graded(folder, *only, command="check")
    assert losers(at_home) == {"gradients.policy_gradient"}
    cause = "Likely cause: `planning.evaluate_policy` is within the tolerance but not exact"
    assert cause in output_of(at_home, "gradients.policy_gradient")
    results = graded(folder, *only)
    assert not losers(results)
    assert "`planning.evaluate_policy`, which passes" in results["tests"][-1]["output"]


def test_a_small_error_of_its_own_is_not_laid_on_an_exact_callee(folder):
    code = "def policy_gradient(theta, model, right=policy_gradient):\n"
    append(folder, "gradients.py", code + "    return 1.001 * right(theta, model)")
    for command in ("check", "grade"):
        results = graded(folder, "--only", "policy_gradient", command=command)
        assert results["score"] == 0 and "evaluate_policy" not in str(results)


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
AGENTS = "--only", "q_learning"


@pytest.mark.parametrize(("old", "new"), BASE_SLIPS)
def test_a_slip_in_the_templates_base_class_costs_one_agent(old, new, folder):
    edit(folder, "q_learning.py", old, new)
    results = graded(folder, *AGENTS)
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
def test_that_holds_however_the_table_is_kept(table, old, new, folder):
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
    assert 10 <= graded(folder, *AGENTS)["score"] < 15


def test_inheriting_from_a_stub_earns_nothing(tmp_path):
    folder = copy_of(TEMPLATE, tmp_path)
    append(folder, "q_learning.py", "class Sarsa(QLearning): pass")
    assert graded(folder, *AGENTS)["score"] == 0


def test_a_caller_does_not_pay_for_the_container_that_a_right_name_answers_in(folder):
    code = "_probs = policy_probs\ndef policy_probs(theta): return _probs(theta).tolist()"
    append(folder, "gradients.py", code)
    assert losers(graded(folder, "--only", "grad_log_pi", command="check"))
    assert not losers(graded(folder, "--only", "gradients"))


def test_a_slip_in_the_base_class_hides_no_agents_own_mistake(folder):
    edit(folder, "q_learning.py", "self.Q.get((state, action), 0.0)", "self.Q[action, state]")
    edit(folder, "q_learning.py", "best = max(", "best = min(")
    lost = losers(graded(folder, *AGENTS))
    assert len(lost) == 2 and "q_learning.QLearning" in lost


def test_agents_that_each_make_the_same_mistake_each_pay(folder):
    path = folder / "q_learning.py"
    source = path.read_text("utf-8").replace("explore, epsilon, discount", "explore, 1, discount")
    path.write_text(source, "utf-8")
    assert len(losers(graded(folder, *AGENTS))) == 3


@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("from a import f\ndef g(): return f()", True),
        ("from a import f as h\ndef g(): return h()", True),
        ("import a as b\ndef g(): return b.f()", True),
        ("from a import *\ndef g(): return f()", True),
        ("def g():\n    from a import f\n    return f()", True),
        ("from a import f\nh = f\nclass g:\n    def m(self): return h()", True),
        ("from a import f\ndef g(): return f() + sum(f for f in [1])", True),
        ("from a import f\ndef g(f): return f", False),
        ("from a import f\ndef g():\n    f = 1\n    return f", False),
        ("from a import f\ndef g(x): return x.f", False),
    ],
)
def test_reliance_is_read_from_the_source(source, used):
    uses = Uses({"a.py": b"def f(): pass", "b.py": source.encode()})
    assert uses.among("b.g", ["a.f"]) == ["a.f"] * used
