"""What is read from the line that raised, and the cause that is given for it."""

import sys
import textwrap

import pytest

from rlgrade.common.text import folded
from rlgrade.probe.calls import Folder
from rlgrade.result.diagnosis.errors import explain_error


def failure_of(body):
    """Run these lines, which `;` also separates, as the body of a student's function."""
    lines = textwrap.indent(textwrap.dedent(body).replace("; ", "\n"), "    ")
    source, namespace = f"import numpy as np\ndef f():\n{lines}\n", {}
    folder = Folder("work", {"work.py": source.encode()})
    sys.meta_path.remove(folder)
    sys.path.remove("work")
    exec(compile(source, f"{folder.path}work.py", "exec"), namespace)
    with pytest.raises(Exception) as raised:  # noqa: B017
        namespace["f"]()
    return folder.explain(raised.value)


def values_of(body):
    return {each.source: each.text for each in failure_of(body).variables if each.text}


CAUSES = {
    "xs = [1, 2, 3]; i = 2; xs[i] - xs[i + 1]": "`xs[i + 1]` asks for index 3, but `xs` has 3",
    "xs = []; xs[0]": "`xs` is empty here",
    "g = [[1], [2]]; j = 1; g[0][j]": "asks for index 1, but `g[0]` has 1 item,",
    "g = [[1]]; g[0, 0]": "`g` is a list, whose index cannot have a comma",
    "xs = [1, 2]; n = 2; xs[n / 2]": "`n / 2` is the float 1.0, but an index of `xs` must be",
    "xs = [1, 2]; n = 2; xs[: n / 2]": "a bound in `xs[:n / 2]` is not an int",
    "V = np.zeros(3); state = 'a'; V[state]": "`state` is the str 'a', but an index of the array",
    "V = np.zeros((3, 2)); s = 3; V[s, 0] = 1": "index 3 on axis 0, but `V` has shape (3, 2)",
    "V = np.zeros(3); V[0][1]": "`V[0]` is a single number",
    "V = np.zeros(3); V(0)": "`V` is an array, which cannot be called. An index goes in square",
    "S = 2; A = 3; np.zeros(S, A)": "`np.zeros((S, A))`",
    "discount = 0.5; discount ^ 2": "`^` is exclusive or",
    "discount = np.float64(0.5); discount ^ 2": "`^` is exclusive or",
    "d = {}; k = 'a'; d[k] += 1": "`d` has no key 'a' yet",
    "d = {1: 2}; e = {}; d[1] + e[1]": "`e` has no key 1",
    "d = {}; k = [1]; d[k] = 1": "`k` is a list, which cannot be a dict's key",
    "xs = [1]; xs = xs.sort(); xs[0]": "what `xs.sort()` returns. `sort` changes its object",
    "def h(): pass\nm = h(); 2 * m": "`m` is None, which `*` cannot work on. It is set to what",
    "def h(y): pass\nfor x in h([1].copy()): pass": "`h([1].copy())` gives None",
    "xs = [1.0]; xs * 0.5": "`xs` is a list, which cannot be multiplied by a float",
    "xs = [1.0]; xs.shape": "`xs` is a list, which has no `.shape`. That needs an array.",
    "s = 'a'; n = 1; s < n": "`s` is the str 'a' and `n` is the int 1, which `<` cannot compare",
    "xs = [1]; range(xs)": "`xs` is a list, but `range` needs an int",
    "sum = 0; sum([1])": "hides the function `sum`",
    "d = {}\nfor k in d.keys: pass": "`d.keys` is a function",
    "ps = [(1, 2)]\nfor a, b, c in ps: pass": "an item of `ps` has 2 values",
    "result = 1; reslut": "`reslut` is not defined, but `result` is",
    "lst": "nothing called `lst` is defined",
    "math.sqrt(2)": "does not import it",
    "np.zeroes(2)": "`np` has no `zeroes`. It has `zeros`.",
    "from os import pth": "`os` defines no `pth`, but it has `path`",
    "class C:\n def m(self): return n\nc = C(); c.n = 1; c.m()": "but `self.n` is",
    "class C:\n def m(a): pass\nC().m(1)": "`C.m` gets 1 argument more than its `def` takes",
    "n = 0; m = 2; 1 / m + 1 / n": "divides by `n`",
    "[].append(1, 2)": "`append` takes exactly one argument, but is given 2",
    "from collections import namedtuple; p = namedtuple('P', 'x')(1); p['x']": "read with a dot",
    "list.remove(1)": "called on the type `list` itself",
    "d = {'a': 1}\nfor k, v in d: pass": "a key of `d` has 1 value",
    "xs = []; max(xs)": "`xs` is empty here",
    "a = np.zeros((2, 3)); b = np.zeros(2); a @ b": "`a` has shape (2, 3) and `b` has shape (2,)",
    "a = np.zeros(3, int); a += 0.5": "`a` holds ints",
    "import collections; M = collections.namedtuple('M', 'P'); v = np.ones(1); M.P @ v": (
        "`M` is the class itself"
    ),
    "p = np.ones(2) / 2; np.random.default_rng(0).choice(len(p), p)": "takes `p` for its `size`",
    "w = np.ones(2); np.random.default_rng(0).choice(w, 3, w / 2)": "`w / 2` for its `replace`",
    "p = np.ones(2); np.reshape(p.copy(), [p[0]] * 1)": "a float64 is given where an int is needed",
    "w = 0.5; v = np.ones(2); w @ v": "`w` is the float 0.5, but `@` needs an array",
    "a = np.ones((2, 3)); a @ a": "may be on an earlier line",
    "a = np.ones((2, 3)); np.zeros(a)": "`zeros` takes a shape, but `a` is an array of floats",
    "a = 0.5; b = 1.5; np.mean(a, b)": "`np.mean` takes `b` for an axis",
    "max([1, 2], lambda x: -x)": "It needs `key=`",
    "d = {'a': 0.5}; sum(d)": "Its values are `d.values()`",
    "import collections; collections.defaultdict(0.0)": "takes a function that makes the default",
    "s = (0, {}); d = {}; d[s, 1]": "`s` is `(0, {})`. With a dict in it,",
    "class C:\n def m(self): pass\nc = C; c.m()": "`m` is called on a class",
    "raise ValueError('the shapes mismatch, so broadcast')": "the code's own `raise`",
}


@pytest.mark.parametrize("code", CAUSES)
def test_the_cause_names_what_is_wrong(code):
    assert CAUSES[code] in explain_error(failure_of(code))


def test_an_exception_that_tells_nothing_has_no_cause():
    assert explain_error(failure_of("next(iter([]))")) == ""


def test_arrays_are_shown_by_shape_and_dtype():
    values = values_of("a = np.zeros((4, 3)); b = np.arange(2, dtype='int8'); a + b")
    assert values == {
        "a": "an array of shape (4, 3), float64",
        "b": "an array of shape (2,), int8: [0, 1]",
    }


def test_a_large_or_circular_value_is_cut_short():
    values = values_of("xs = list(range(10**5)); d = {}; d[0] = d; n = 10**9999; xs + d + n")
    assert values["xs"].endswith("…] (100,000 items)")
    assert list(values) == ["xs", "d", "n"] and max(map(len, values.values())) < 150


def test_none_of_the_students_code_is_run(capsys):
    failure = failure_of("""
        class Loud(list):
            def __repr__(self): print("repr")
            def __iter__(self): print("iter")
            def __len__(self): print("len")
            def __dir__(self): print("dir")
            def __getitem__(self, index): print("getitem")
            @property
            def total(self): print("property")
        x = Loud([1])
        x.size = 2
        x.sise + x.total + x[0] + x.size + x[len(x)]
    """)
    assert capsys.readouterr().out == ""
    assert [each.text for each in failure.variables if each.text] == ["Loud([1])", "2"]
    assert (failure.missing, failure.owner, failure.suggestion) == ("sise", "Loud", "size")


def test_reading_a_defaultdict_adds_nothing_to_it():
    code = "import collections; d = collections.defaultdict(int); 1 / 0 + d[1] + len(d) + d"
    assert values_of(code) == {"d": "defaultdict()"}


def test_a_comprehensions_variable_is_not_taken_for_the_outer_one():
    assert values_of("xs = [1]; i = 7; [xs[i] for i in range(2)]").get("i", "1") == "1"


def test_repeated_lines_are_folded():
    assert folded("start\n" + "a\n" * 5 + "b\nc\n" * 3 + "d\nd\n").split("\n") == [
        *("start", "a", "… that line 4 more times"),
        *("b", "c", "… those 2 lines 2 more times", "d", "d"),
    ]
