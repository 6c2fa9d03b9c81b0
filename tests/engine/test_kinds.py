"""What each kind of check, and each of its options, passes and fails."""

import textwrap

import pytest

from authoring import assignment, grade, write
from support import graded, losers, output_of, rlgrade

PROBES = """
    def square(x):
        return x * x

    class Counter:
        def __init__(self):
            self.calls = 0

    def is_a_divisor(answer, number):
        return 1 < answer < number and number % answer == 0

    def is_short(waiting_time, rate, rng):
        return waiting_time(rate, rng) < 1

    def each_item(count_up, limit):
        for item in count_up(limit):
            yield "an item", item
"""
# For each name: its parameters, its check's kind and options, a case, and three bodies. Those are
# the reference's, another that is right, and one that is wrong.
QUESTIONS = {
    "text": (
        "word",
        "value",
        "",
        "word='Ab'",
        "word.upper()",
        "word[0] + 'B'",
        "word.upper() + ' '",
    ),
    "boolean": ("n", "value", "", "n=4", "n % 2 == 0", "np.bool_(True)", "0.99999"),
    "nothing": ("n", "value", "", "n=1", "[None]", "(None,)", "[0]"),
    "pair": ("n", "value", "", "n=1", "1e9, 9.5", "[1e9 + 1, 9.5]", "1e9, 0.0"),
    "pairs": (
        "n",
        "value",
        "",
        "n=1",
        "[(1e9, 9.5)]",
        "np.array([[1e9 + 1, 9.5]])",
        "[(1e9, 0.0)]",
    ),
    "tiny": ("n", "value", "relative=True", "n=1", "[7e-34, 0.0]", "[7.0001e-34, 0]", "[0.0, 0.0]"),
    "alike": (
        "n, rng",
        "random",
        "chances=lambda: [(0.3, 0.5), (0.30001, 0.5)]",
        "n=0",
        "0.3",
        "0.30001",
        "0.4",
    ),
    "count": ("n", "value", "", "n=10**6", "n + 1", "n + 1.0", "n + 2"),
    "huge": ("n", "value", "", "n=70", "2**n + 1", "1 + (1 << n)", "2.0**n"),
    "ragged": (
        "n",
        "value",
        "",
        "n=1",
        "[('a', 0.3), [n]]",
        "(['a', 0.1 * 3], [n])",
        "['a', 0.3, n]",
    ),
    "table": (
        "n",
        "value",
        "",
        "n=1",
        "{n: 0.3, (1, 2): 1}",
        "{(1, 2): 1, 1: 0.1 * 3}",
        "{'1': 0.3, (1, 2): 1}",
    ),
    "empty": ("n", "value", "", "n=1", "{}", "dict()", "{'a': 1}"),
    "members": ("n", "value", "", "n=1", "{n, 'a'}", "frozenset(['a', 1])", "[1, 'a']"),
    "endless": ("n", "value", "", "n=1", "[np.inf, 0.3]", "[np.inf, 0.1 * 3]", "[np.inf, 7.0]"),
    "turn": (
        "n",
        "value",
        "",
        "n=1",
        "np.exp([1j * n])",
        "[np.cos(1) + 1j * np.sin(1)]",
        "np.exp([-1j])",
    ),
    "typed": (
        "n",
        "value",
        "same_types=True",
        "n=1",
        "[(n, True)]",
        "[(1.0, True)]",
        "[[n, True]]",
    ),
    "loose": ("n", "value", "tolerance=0.1", "n=1", "1.0", "1.05", "1.2"),
    "gap": ("a, b=2, c=3", "value", "", "c=5, a=1", "[a, b, c]", "[1, 2, 5]", "[a, c, b]"),
    "keyword": ("a, *, b", "value", "", "b=5, a=1", "a - b", "-4", "b - a"),
    "names": (
        "theta, episodes, truth",
        "value",
        "",
        "theta=np.ones(2), episodes=100, truth=1",
        "theta + truth",
        "[2, 2]",
        "theta",
    ),
    "by_truth": (
        "n",
        "value",
        "truth=lambda n: np.arange(n)",
        "n=3",
        "list(range(n))",
        "(0, 1, 2)",
        "[1, 2, 3]",
    ),
    "kept": ("items", "value", "", "items=[1, 2]", "items[-1]", "max(items)", "items.pop()"),
    "used_up": (
        "items",
        "value",
        "may_change=['items']",
        "items=[1, 2]",
        "items[-1]",
        "items.pop()",
        "items.pop(0)",
    ),
    "in_place": (
        "items",
        "value",
        "changes=['items']",
        "items=[2, 1]",
        "items.sort()",
        "items.reverse()",
        "None",
    ),
    "seeded": ("rng", "value", "", "rng=draw.rng()", "rng.random()", "rng.random(1)[0]", "0.5"),
    "opaque": (
        "counter",
        "value",
        "",
        "counter=Counter()",
        "1",
        "setattr(counter, 'calls', 1) or 1",
        "2",
    ),
    "applied": ("f", "value", "", "f=square", "f(3)", "9", "f(2)"),
    "divisor": ("number", "value", "accept=is_a_divisor", "number=12", "2", "6", "'2'"),
    "slope": ("x", "gradient", "of=lambda x: x**3, wrt='x'", "x=2.0", "3 * x * x", "12", "3 * x"),
    "jacobian": (
        "x",
        "gradient",
        "of=lambda x: [x[0] * x[1], x[0]], wrt='x'",
        "x=[2, 3]",
        "[x[::-1], [1, 0]]",
        "[[3, 2], [1, 0]]",
        "[[3, 1], [2, 0]]",
    ),
    "thirds": (
        "count, rng",
        "random",
        "chances=lambda: {0.3: 0.5, 0.6: 0.5}",
        "count=2",
        "0.3 * (1 + int(rng.integers(count)))",
        "0.1 * rng.choice([6, 3])",
        "0.3",
    ),
    "digit": (
        "seed, rng",
        "random",
        "chances=lambda: [0.5, 0.5]",
        "seed=0",
        "int(rng.random() < 0.5)",
        "rng.integers(2)",
        "str(rng.integers(2))",
    ),
    "unseeded": (
        "n, rng",
        "random",
        "chances=lambda: [0.5, 0.5]",
        "n=0",
        "int(rng.random() < 0.5)",
        "rng.integers(2)",
        "np.random.randint(2)",
    ),
    "shuffled": (
        "items, rng",
        "random",
        "chances=lambda: {(1, 2): 0.5, (2, 1): 0.5}, may_change=['items']",
        "items=[1, 2]",
        "rng.permutation(items)",
        "rng.shuffle(items) or items",
        "items",
    ),
    "waiting_time": (
        "rate, rng",
        "random",
        "probe=is_short, chances=lambda rate: {True: 1 - np.exp(-rate), False: np.exp(-rate)}",
        "rate=2.0",
        "rng.exponential(1 / rate)",
        "-np.log(rng.random()) / rate",
        "rng.exponential(rate)",
    ),
    "count_up": (
        "limit",
        "trace",
        "probe=each_item",
        "limit=2",
        "iter(range(limit))",
        "[0, 1]",
        "range(limit + 1)",
    ),
}


def solution(which):
    functions = [
        f"def {name}({parameters}):\n    return {bodies[which]}\n"
        for name, (parameters, _, _, _, *bodies) in QUESTIONS.items()
    ]
    return "import numpy as np\n" + "".join(functions)


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    checks = [
        f"@part.{kind}('{name}', 'is right', {options})\ndef cases(draw):\n    yield dict({case})\n"
        for name, (_, kind, options, case, *_) in QUESTIONS.items()
    ]
    return assignment(tmp_path_factory.mktemp("kinds"), solution(0), "".join(checks), PROBES)


def test_right_answers_in_another_form_pass(questions):
    assert losers(grade(questions, solution(1))) == set()


def test_every_wrong_answer_fails_and_is_shown_as_it_is(questions):
    results = grade(questions, solution(2))
    assert losers(results) == {f"work.{name}" for name in QUESTIONS}
    assert "Expected: 'AB'\nGot:      'AB '" in output_of(results, "work.text")
    assert "Expected: True" in output_of(results, "work.boolean")
    assert "Expected: 1000001\nGot:      1000002" in output_of(results, "work.count")
    assert "Expected: {1: 0.3, (1, 2): 1}" in output_of(results, "work.table")
    assert "Expected: (1e+09, 9.5)\nGot:      (1e+09, 0)" in output_of(results, "work.pair")
    assert "is a sequence, where a set is right" in output_of(results, "work.members")
    assert "the text '" in output_of(results, "work.digit")


def test_diff_shows_booleans_as_they_are(tmp_path):
    checks = "part.value('is_even', 'is right')(lambda draw: [dict(n=3)])"
    folder = assignment(tmp_path, "def is_even(n):\n    return n % 2 == 0", checks)
    work = write(tmp_path / "work", {"work.py": "def is_even(n):\n    return True"})
    assert "Answer True False" in " ".join(rlgrade("diff", work, cwd=folder).stdout.split())


def test_one_mistake_costs_once_where_no_library_is_required(tmp_path):
    source = "def double(x):\n    return 2 * x\ndef quadruple(x):\n    return double(double(x))"
    checks = """
        for name in ("double", "quadruple"):
            part.value(name, "is right")(lambda draw: [dict(x=draw.value())])
    """
    manifest = {"assignment.toml": 'title = "A"\n[parts]\nwork = { points = 2 }'}
    folder = assignment(tmp_path, source, checks, **manifest)
    assert losers(grade(folder, source.replace("2 * x", "3 * x"))) == {"work.double"}


def test_a_helper_cannot_pass_for_lent_code(tmp_path):
    checks = "part.value('least', 'is right', forbid=['sorted'])(lambda draw: [dict(xs=[2, 1])])"
    folder = assignment(tmp_path, "def least(xs):\n    return min(xs)", checks)
    files = {
        "work.py": "from _lent_a import least",
        "_lent_a.py": "least = lambda xs: sorted(xs)[0]",
    }
    assert losers(graded(write(tmp_path / "work", files), "--assignment", folder)) == {"work.least"}


def test_the_reference_opens_a_given_file_as_a_submission_does(tmp_path):
    others = {
        "assignment.toml": 'title = "A"\ngiven = ["base.txt"]\n[parts]\nwork = { points = 2 }',
        "reference/base.txt": "7",
    }
    checks = "part.value('add', 'is right')(lambda draw: [dict(x=draw.value())])"
    source = "def add(x):\n    return x + int(open('base.txt').read())"
    audited = rlgrade("audit", "--quick", cwd=assignment(tmp_path, source, checks, **others))
    assert audited.returncode == 0, audited.stdout + audited.stderr


def test_a_part_that_is_assigned_over_keeps_its_checks(tmp_path):
    checks = """
        part.value("one", "is right")(lambda draw: [{}])
        part = Part("work")
        part.value("two", "is right")(lambda draw: [{}])
    """
    folder = assignment(tmp_path, "def one(): return 1\ndef two(): return 2", checks)
    assert losers(grade(folder, "one = two = lambda: 3")) == {"work.one", "work.two"}


def test_two_parts_may_share_a_short_name(tmp_path):
    checks = """
        from rlgrade import Part
        part = Part("{0}")
        part.value("size", "is right")(lambda draw: [dict(x=draw.value(sign=1))])
    """
    files = {
        "assignment.toml": 'title = "A"\n[parts]\none = { points = 1 }\ntwo = { points = 1 }',
        "reference/one.py": "def size(x):\n    return x",
        "reference/two.py": "def size(x):\n    return -x",
        **{f"checks/{part}.py": checks.format(part) for part in ("one", "two")},
    }
    folder = write(tmp_path / "assignment", files)
    work = write(tmp_path / "work", dict.fromkeys(["one.py", "two.py"], files["reference/two.py"]))
    assert losers(graded(work, "--assignment", folder)) == {"one.size"}


FORBID = "['sorted', 'list.sort', 'heapq', 'numpy.sort', 'set', 'work.shortcut']"
CALLS = {
    "built_in": "return sorted(items)[0]",
    "method": "items = items[:]; items.sort(); return items[0]",
    "unbound": "items = items[:]; list.sort(items); return items[0]",
    "mapped": "return next(map(sorted, [items]))[0]",
    "module": "import heapq; return heapq.nsmallest(1, items)[0]",
    "library": "return np.sort(items)[0]",
    "alias": "return arrange(items)[0]",
    "a_class": "return min(set(items))",
    "own_name": "return shortcut(items)",
    "in_a_helper": "return helper(items)",
    "swallowed": "try:\n    sorted(items); 1 / 0\nexcept Exception:\n    return min(items)",
}
NO_CALLS = {
    "never_reached": "return min(items) if items else sorted(items)",
    "local_name": "sorted = [min(items)]; return sorted[0]",
    "own_method": "return Pile().sort(items)",
    "by_a_library": "import statistics; statistics.median(items); return min(items)",
    "type_test": "seen: set[int] | None = None; return isinstance(items, set) or min(items)",
    "decorated_alike": "return timed(min)(items)",
}
HELPERS = """
import numpy as np
from numpy import sort as arrange

def timed(function):
    return lambda items: function(items)

@timed
def shortcut(items):
    return min(items)

def helper(items):
    return sorted(items)[0]

class Pile:
    def sort(self, items):
        return min(items)
"""


def test_a_forbidden_call_fails_by_any_route_and_nothing_else_does(tmp_path):
    def functions(bodies):
        return "".join(
            f"def {name}(items):\n{textwrap.indent(bodies[name], '    ')}\n" for name in bodies
        )

    names = [*CALLS, *NO_CALLS, "renamed"]
    reference = functions(dict.fromkeys([*names, "shortcut"], "return min(items)"))
    checks = f"""
        for name in {names}:
            part.value(name, "is the least", forbid={FORBID})(lambda draw: [dict(items=[3, 1])])
    """
    source = HELPERS + functions(CALLS | NO_CALLS) + "renamed = shortcut\n"
    results = grade(assignment(tmp_path, reference, checks), source)
    assert losers(results) == {f"work.{name}" for name in [*CALLS, "renamed"]}
    assert all("rules out" in output_of(results, name) for name in losers(results))
