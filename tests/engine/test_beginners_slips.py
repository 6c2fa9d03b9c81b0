"""The slips of a first course are named, and their look-alikes in sound code are not."""

import functools
import sys
import textwrap

import pytest

import tiny
from authoring import assignment, write
from in_process import InProcess
from notebooks import notebook, saved_in
from rlgrade.result.diagnosis.slips import linted, slip_behind
from rlgrade.result.grading import Grading
from rlgrade.result.home import home_harness
from support import edit, output_of

RIGHT = """
    def total(values):
        return sum(values)

    def largest(values):
        return max(values)

    def mean(values):
        return sum(values) / len(values)

    def product(values):
        return values[0] * product(values[1:]) if values else 1

    def unique(values):
        return list(dict.fromkeys(values))

    def double(values):
        values[:] = [2 * value for value in values]

    def place(x, values):
        return len([value for value in values if value < x])

    def digits(n):
        return sum(map(int, str(n)))

    def square(n):
        return n * n

    def power(n, k):
        return n**k

    def table(n):
        return [[i * n + j for j in range(n)] for i in range(n)]

    def lengths(text):
        return {word: len(word) for word in text.lower().split()}

    def greet(name):
        return f"Hello, {name}"

    def halves(values):
        return [value / 2 for value in values]

    def positive(values):
        return bool(values[0] > 0)

    def flip(flag: bool):
        return 0 if flag else 1

    def throws(n, rng):
        return tuple(int(rng.integers(2)) for _ in range(n))

    class Account:
        def __init__(self, start) -> None:
            # BEGIN SOLUTION
            self.amounts = [start]
            # END SOLUTION

        def deposit(self, amount) -> None:
            # BEGIN SOLUTION
            self.amounts.append(amount)
            # END SOLUTION

        def balance(self) -> int:
            # BEGIN SOLUTION
            return sum(self.amounts)
            # END SOLUTION
"""
CHECKS = """
    @part.value("total", "adds")
    @part.value("largest", "finds")
    @part.value("mean", "averages")
    @part.value("product", "multiplies")
    @part.value("halves", "divides")
    @part.value("unique", "filters", may_change=["values"])
    @part.value("double", "doubles", changes=["values"])
    def lists(draw):
        yield from (dict(values=each) for each in ([3], [5, 5, 5, 2], [-4, -1]))

    @part.value("positive", "tests")
    def arrays(draw):
        yield dict(values=np.array([True, False]))

    @part.value("flip", "flips")
    def flags(draw):
        yield dict(flag=True)

    @part.value("place", "places")
    def places(draw):
        yield from (dict(x=4, values=each) for each in ([], (), [1, 2, 5, 7], [1, 2]))

    @part.value("digits", "adds")
    @part.value("square", "squares")
    def numbers(draw):
        yield from (dict(n=7), dict(n=123))

    @part.value("power", "raises")
    def exponents(draw):
        yield dict(n=3, k=4)

    @part.value("table", "counts")
    def sizes(draw):
        yield dict(n=2)

    @part.value("lengths", "measures")
    def texts(draw):
        yield dict(text="An owl")

    @part.value("greet", "greets")
    def names(draw):
        yield dict(name="you")

    def even_chances(n):
        return [((a, b), 0.25) for a in (0, 1) for b in (0, 1)]

    @part.random("throws", "throws", chances=even_chances)
    def pairs(draw):
        yield dict(n=2)

    @part.trace("Account", "keeps count", probe=balances)
    def amounts(draw):
        yield dict(start=10, amounts=[1, 2])
"""
PROBES = """
    def balances(cls, start, amounts):
        account, other = cls(start), cls(0)
        for number, amount in enumerate(amounts):
            account.deposit(amount)
            yield f"balance {number}", account.balance()
        yield "the other's balance", other.balance()
"""
GIVEN = """
    class Holder:
        def __init__(self):
            self.owner = "you"

    def add_up(amounts: list[float]):
        return sum(amounts)
"""
ACCOUNT = """
class Account:
    def __init__(self, start):
        self.money = start

    def deposit(self, amount):
        self.money += amount

    def balance(self):
        return self.money
"""
HEIR = ACCOUNT.replace("Account", "Base") + "class Account(Base):\n    def __init__(self, start):\n"


def account(old, new):
    assert ACCOUNT.count(old) == 1
    return "Account", ACCOUNT.replace(old, new)


def function(head, *body):
    return head.partition("(")[0], "\n    ".join([f"def {head}:", *body]) + "\n"


def after(code, wrong):
    name, source = wrong
    return name, f"{code}\n{source}"


def summing(*body, start="result = 0"):
    loop = [start, "for value in values:", *(f"    {line}" for line in body)]
    return function("total(values)", *loop, "return result")


# For a few words of each cause, code that gets it. `#!` marks the line, if one is to be named.
SLIPS = {
    "Its values are `by_place.values()`": after(
        "from bank import add_up",
        function(
            "total(values)", "by_place = dict(enumerate(values))", "return add_up(by_place) #!"
        ),
    ),
    "`values` holds ints here": after(
        "import numpy as np",
        function(
            "halves(values)",
            "out = np.zeros_like(values) #!",
            "out[:] = np.divide(values, 2)",
            "return out",
        ),
    ),
    "`np.argmax` takes a generator": after(
        "import numpy as np",
        function("largest(values)", "return values[np.argmax(v for v in values)] #!"),
    ),
    "`str(parts)` writes the list": function(
        "greet(name)", "parts = ['Hello, ', name]", "return str(parts) #!"
    ),
    "Write `not flag`": function("flip(flag)", "return 1 if ~flag else 0 #!"),
    "never the very object `True`": function("positive(values)", "return values[0] is True #!"),
    "`&` is worked out before": function(
        "place(x, values)",
        "i = 0",
        "while i < len(values) & values[i] < x: #!",
        "    i += 1",
        "return i",
    ),
    "For a power, write": function("digits(n)", "while n > 10 ^ -3: n = n // 10 #!", "return 0"),
    "`abs(n * n)` is worked out, but not returned": after(
        "def times(n):\n    abs(n * n) #!", function("square(n)", "return int(times(n) == 49)")
    ),
    "`n == 0` compares": after(
        "import time\ndef wait():\n    time.sleep(0.05)",
        function("digits(n)", "while n:", "    wait()", "    n == 0 #!"),
    ),
    "`throws` prints its answer": function("throws(n, rng)", "print((0, 1)) #!"),
    "spelt `totall`, and must be `total`": ("total", "def totall(values): #!\n    return 1"),
    "`total` is defined inside `other`": (
        "total",
        "def other():\n    def total(v): #!\n        return 1",
    ),
    "`total` is defined under `if": (
        "total",
        "if __name__ == '__main__':\n    def total(v): #!\n        return 1",
    ),
    "`deposite` is a misspelling of `deposit`": account(
        "deposit(self, amount):", "deposite(self, amount): #!"
    ),
    "`_init_` is a misspelling of `__init__`": account(
        "__init__(self, start):", "_init_(self, start): #!"
    ),
    "`__int__` is a misspelling of `__init__`": account(
        "__init__(self, start):", "__int__(self, start): #!"
    ),
    "`def deposit` is not indented": account(
        "    def deposit(self, amount):\n        self.money += amount",
        "def deposit(self, amount): #!\n    self.money += amount",
    ),
    "`def balance` is indented too far": account(
        "    def balance(self):\n", "        def balance(self): #!\n    "
    ),
    "`deposit` needs `self`": account("(self, amount):", "(amount): #!"),
    "is given `self` twice": ("Account", HEIR + "        super().__init__(self, start) #!"),
    "`super` must be called": ("Account", HEIR + "        super.__init__(start) #!"),
    "is called on the class": ("Account", HEIR + "        Base.__init__(start) #!"),
    "does not call `super().__init__(…)`, so `self.money`": (
        "Account",
        HEIR[:-1] + " #!\n        self.start = start",
    ),
    "so `self.owner` is never set": (
        "Account",
        "from bank import Holder"
        + ACCOUNT.replace("Account", "Account(Holder)")
        .replace("start):", "start): #!")
        .replace("+= amount", "+= self.owner"),
    ),
    "`money = …` sets a local variable": account("self.money = start", "money = start #!"),
    "To keep it, write `self.money`": account(
        "self.money += amount", "money = self.money + amount #!"
    ),
    "the wrong way round": account("self.money = start", "start = self.start #!"),
    "`__init__` sets `self.mony`": account("self.money = start", "self.mony = start #!"),
    "`deposit` sets `self.mony`": account(
        "self.money += amount", "self.mony = self.money + amount #!"
    ),
    "must be written `self.money`": account("return self.money", "return money #!"),
    "`start` is an argument of `__init__`": account("return self.money", "return start #!"),
    "`amount` is a variable of `deposit`": account("+= amount", "+= self.amount #!"),
    "keeps `start` as `self.money`": account("return self.money", "return self.start"),
    "never keeps it as `self.start`": account("self.money = start", "self.money = self.start + 0"),
    "hides the method `balance`": account(
        "self.money = start", "self.money = self.balance = start #!"
    ),
    "`balance` is named but not called": account("+= amount", "= self.balance + amount #!"),
    "`sort` is named but not called": function(
        "largest(values)", "v = list(values)", "v.sort #!", "return v[-1]"
    ),
    "`isalpha` is named but not called": function(
        "lengths(text)", "if text.isalpha: #!", "    return {}"
    ),
    "hides the function `sum`": function("total(values)", "sum = 0 #!", "return sum(values)"),
    "`sort` changes its object in place": function(
        "largest(values)", "v = list(values).sort() #!", "return v[-1]"
    ),
    "`print` shows a value": function("total(values)", "return print(sum(values)) #!"),
    "`total` prints its answer": function("total(values)", "print(sum(values)) #!"),
    "`place` prints its answer": function(
        "place(x, values)",
        "for i, value in enumerate(values):",
        "    if x <= value:",
        "        print(i) #!",
        "return len(values)",
    ),
    "`sum(values)` is worked out, but not returned": function("total(values)", "sum(values) #!"),
    "`add` has no `return`": after(
        "def add(a, b):\n    c = a + b", summing("result = add(result, value)")
    ),
    "`digits` calls itself": function(
        "digits(n, so_far=0)",
        "if n == 0:",
        "    return so_far",
        "digits(n // 10, so_far + n % 10) #!",
    ),
    "gives None for a missing key": function("total(values)", "return {}.get(1) + 1 #!"),
    "the `return` is inside the loop": summing("result += value", "return result #!"),
    "the `break` is inside the loop": summing("result += value", "break #!"),
    "every branch leaves the loop": function(
        "place(x, values)",
        "for i, value in enumerate(values):",
        "    if x <= value:",
        "        return i",
        "    else:",
        "        return len(values) #!",
        "return 0",
    ),
    "in this case has no rounds": function(
        "place(x, values)", "for value in values:", "    return int(value < x) #!"
    ),
    "stands after a `return`": account(
        "self.money += amount", "return True #!\n        self.money += amount"
    ),
    "`^` is exclusive or": function("square(n)", "return n ^ 2 #!"),
    "For a power, write `**`": function("power(n, k)", "return n ^ k #!"),
    "`total = max` replaces": ("total", "def total(v):\n    return sum(v)\ntotal = max #!"),
    "`=+` replaces": summing("result =+ value #!"),
    "`//` rounds down": function("mean(values)", "return sum(values) // len(values) #!"),
    "`/` gives a float": function("largest(values)", "i = len(values) / 2 #!", "return values[i]"),
    "`123` stands alone": function("square(n)", "if n == 1 or 123: #!", "    return 1"),
    "`()` stands alone": function(
        "place(x, values)", "if values == [] or (): #!", "    return 0", "return values[0]"
    ),
    "is `()` in this case": function(
        "place(x, values)", "if values == []: #!", "    return 0", "return values[0]"
    ),
    "`is` asks whether": function("square(n)", "return 15129 if n * n is 15129 else 49 #!"),
    "a tuple, which is always true": function("square(n)", "if (n == 7,): #!", "    return 49"),
    "compares, and changes nothing": summing("result == result + value #!"),
    "`result + value` is worked out": summing("result + value #!"),
    "`np.append(found, values)` changes nothing": after(
        "import numpy as np",
        function("unique(values)", "found = []", "np.append(found, values) #!", "return found"),
    ),
    "`text.lower()` changes nothing": function(
        "lengths(text)", "text.lower() #!", "return {w: len(w) for w in text.split()}"
    ),
    "`twice(n)` changes nothing": after(
        "def twice(n):\n    return 2 * n", function("square(n)", "twice(n) #!", "return n")
    ),
    "changes only the loop's variable": function(
        "double(values)", "for value in values:", "    value *= 2 #!"
    ),
    "The caller's object stays": function("double(values)", "values = [2 * v for v in values] #!"),
    "`n` is overwritten before": function("square(n)", "n = 7 #!", "return n * n"),
    "are not swapped": function(
        "unique(values)", "values[0] = values[-1] #!", "values[-1] = values[0]", "return values"
    ),
    "has no `f` before it": function("greet(name)", "return 'Hello, {name}' #!"),
    "`'word'` is in quotes": function(
        "lengths(text)", "return {'word': len(word) for word in text.split()} #!"
    ),
    "a `set` does not keep": function("unique(values)", "return list(set(values)) #!"),
    "adds the parts of an item": function(
        "table(n)",
        "rows = []",
        "for i in range(n):",
        "    rows += [i * n, i * n + 1] #!",
        "return rows",
    ),
    "draws once": function("throws(n, rng)", "return tuple([int(rng.integers(2))] * n) #!"),
    "stays 0 whatever": function(
        "product(values)", "p = 0 #!", "for value in values:", "    p *= value", "return p"
    ),
    "no value is above that": function(
        "largest(values)",
        "best = 0 #!",
        "for v in values:",
        "    if v > best:",
        "        best = v",
        "return best",
    ),
    "`reslt` is set but never read": summing("reslt = result + value #!"),
    "sets `reslt`, but reads `result`": summing("result += value", start="reslt = 0 #!"),
    "The `result` outside is another": after(
        "result = 0", summing("result += value", start="pass")
    ),
    "every round starts it again": summing("result = 0 #!", "result += value"),
    "`result` is replaced in every round": summing("result = value #!"),
    "is not indented under the loop": function(
        "total(values)", "s = 0", "for v in values:", "    w = v", "s += w #!", "return s"
    ),
    "`values` is empty in this case": function(
        "place(x, values)", "for value in values:", "    i = value", "return i"
    ),
    "needs a step of -1": function(
        "total(values)", "return sum(values[i] for i in range(len(values) - 1, -1)) #!"
    ),
    "`pop` takes a position, but `v` is an item": function(
        "unique(values)",
        "values = list(values)",
        "for v in values:",
        "    if values.count(v) > 1:",
        "        values.pop(v) #!",
        "return values",
    ),
    "`values` loses items": function(
        "unique(values)",
        "kept = []",
        "for v in values:",
        "    kept.append(v)",
        "    values.remove(v) #!",
        "return kept",
    ),
    "nothing in the loop changes `n > 0`": function(
        "digits(n)", "s = 0", "while n > 0:", "    s += n % 10", "return s"
    ),
    "`continue` skips `n //= 10`": function(
        "digits(n)", "while n > 0:", "    if n % 2:", "        continue #!", "    n //= 10"
    ),
    "takes them for indices": summing("result += values[value]"),
    "is a single character": function(
        "lengths(text)", "d = {}", "for word in text: #!", "    d[word] = len(word)", "return d"
    ),
    "the inner loop reuses `i`": function(
        "table(n)",
        "t = [[0, 0], [0, 0]]",
        "for i in range(n):",
        "    for i in range(n): #!",
        "        t[i][i] = i",
        "return t",
    ),
    "one and the same object": function(
        "table(n)",
        "t = [[0] * n] * n #!",
        "for k in range(n * n):",
        "    t[k // n][k % n] = k",
        "return t",
    ),
    "appends the same `row`": function(
        "table(n)",
        "t, row = [], []",
        "for i in range(n):",
        "    row.extend([i * n, i * n + 1])",
        "    t.append(row)",
        "return t",
    ),
    "one object with two names": function(
        "table(n)", "a = b = [] #!", "a.extend([0, 1])", "b.extend([2, 3])", "return [a, b]"
    ),
    "the default of `seen`": (
        "total",
        "def total(values, seen=[]): #!\n    seen += values\n    return sum(seen)",
    ),
    "all its objects share it": (
        "Account",
        ACCOUNT.replace("Account:", "Account:\n    money = [] #!")
        .replace(" = start", ".append(start)")
        .replace(" += amount", ".append(amount)")
        .replace("return self.money", "return sum(self.money)"),
    ),
    "`seen` is made once, outside": after(
        "seen = [] #!", function("total(values)", "seen.extend(values)", "return sum(seen)")
    ),
    "`kept = values` makes no copy": function(
        "total(values)", "kept = values #!", "return kept.pop()"
    ),
    "changes the caller's `values`": function("total(values)", "values.clear()", "return 3"),
    "`balance` prints its answer": account("return self.money", "print(self.money) #!"),
    "`balance` is defined twice": account(
        "return self.money", "return self.money\n    def balance(self):\n        return 0"
    ),
    "`total` is defined twice": (
        "total",
        "def total(v):\n    return sum(v)\ndef total(v): #!\n    raise NotImplementedError",
    ),
}
# Each of these fails for another reason than the pattern that it holds.
LOOK_ALIKES = {
    "a slip in a loop that has no rounds in the failing case": function(
        "square(n)", "for v in [n][1:]:", "    n == -n", "return n + n"
    ),
    "a slip in a branch that did not run": function(
        "square(n)", "if n < 0:", "    n == -n", "return n + n"
    ),
    "a slip in a function that is not called": after(
        "def other(n):\n    n == 1", function("square(n)", "return n")
    ),
    "a slip in another name, which passes": after(
        "def total(v):\n    v == 1\n    return sum(v)",
        function("mean(values)", "return total(values)"),
    ),
    "a slip in a method that is not called": account(
        "return self.money", "return 0\n    def show(self):\n        self.money + 1"
    ),
    "a slip in a method that is overridden": (
        "Account",
        ACCOUNT.replace("Account", "Base").replace("+=", "+")
        + "class Account(Base):\n    def deposit(self, amount):\n        self.money -= amount",
    ),
    "a spare method with a near name": (
        "Account",
        HEIR + "        self.money = 0\n    def balances(self):\n        return []",
    ),
    "a constructor that does its base's work": ("Account", HEIR + "        self.money = start + 1"),
    "a property": account(
        "return self.money",
        "return 0 if self.has else 1\n    @property\n    def has(self):\n        return True",
    ),
    "a variable named like a builtin": function("total(values)", "sum = values[0]", "return sum"),
    "a print beside a return": function("total(values)", "print(sum(values))", "return 0"),
    "a search that returns from its loop": function(
        "largest(values)", "for v in values:", "    if v > 2:", "        return v", "return 7"
    ),
    "a return in a loop that has one round": function(
        "total(values)", "for v in values:", "    return v + 1"
    ),
    "a dropped result beside a crash": function("square(n)", "n + 1", "return [][0]"),
    "a conversion on trial": function(
        "square(n)", "try:", "    int(n)", "except ValueError:", "    return 0", "return n"
    ),
    "a needless sort": function("total(values)", "sorted(values)", "return 0"),
    "a negative number": summing("result =-1"),
    "real exclusive or": function("square(n)", "return (n ^ 2) & 7"),
    "rows that never change": function(
        "table(n)", "t = [[0] * n] * n", "t[0] = [0, 1]", "return t"
    ),
    "a sum that each round starts and uses": summing("part = 0", "part += value", "result -= part"),
    "a removal that ends the loop": function(
        "unique(values)",
        "for v in values:",
        "    if v == 5:",
        "        values.remove(v)",
        "        break",
        "return values",
    ),
    "a default that remembers answers": function(
        "square(n, known={})", "known[n] = n", "return known[n]"
    ),
    "an unused variable with a near name": function(
        "total(values)", "value = 0", "return values[0]"
    ),
    "an old draft below the return": function("square(n)", "return n", "m = n * n", "return m"),
    "a None that is never read": function("total(values)", "done = [].append(1)", "return None"),
    "a crash in the later of two drafts": after(
        "def square(n):\n    return n", function("square(n)", "return n / 0")
    ),
    "an inner loop's sum, collected after it": function(
        "table(n)",
        "rows = []",
        "for i, row in [(0, 0)]:",
        "    for j in range(n):",
        "        row += j",
        "    rows.append(row)",
        "return rows",
    ),
    "a key that is named after its variable": function("lengths(text)", "return {'text': text}"),
    "a result under the function's name": (
        "total",
        "def total(v):\n    return 1\ntotal = total([])",
    ),
    "a stub above the work": after(
        "def square(n):\n    raise NotImplementedError", function("square(n)", "return n")
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = assignment(tmp_path_factory.mktemp("course"), RIGHT, CHECKS, PROBES)
    write(folder, {"reference/bank.py": GIVEN})
    edit(folder, "assignment.toml", "[parts]", 'given = ["bank.py"]\n[parts]')
    with InProcess(folder) as opened:
        yield opened


def slip_in(course, folder, name, source):
    submission, settings = course._read(write(folder, {"work.py": source}), {"call_seconds": 0.3})
    grading = Grading(home_harness(course.launcher, settings), submission, settings)
    grading.run([f"work.{name}"])
    (run,) = grading.runs[f"work.{name}"]
    assert run.failure.kind != "no import"
    return slip_behind(grading, f"work.{name}", run.failure)


@pytest.mark.parametrize("cause", SLIPS)
def test_a_slip_is_named_with_its_line(cause, course, tmp_path):
    name, source = SLIPS[cause]
    marked = [number for number, line in enumerate(source.splitlines(), 1) if "#!" in line]
    slip = slip_in(course, tmp_path, name, source)
    assert cause in slip.cause
    assert slip.line == "".join(f"work.py, line {number}" for number in marked)


@pytest.mark.parametrize("pattern", LOOK_ALIKES)
def test_a_harmless_look_alike_is_no_cause(pattern, course, tmp_path):
    assert slip_in(course, tmp_path, *LOOK_ALIKES[pattern]) is None


def test_a_direct_slip_outranks_the_catalogue_and_another_gives_way(grader, tmp_path):
    for number, (wrong, cause) in enumerate(
        [("result =+ value", "`=+` replaces"), ("result = value", "each value replaces the total")]
    ):
        folder = tiny.right_copy(tmp_path, str(number))
        edit(folder, "sums.py", "result += value", wrong)
        assert f"Likely cause: {cause}" in output_of(grader.grade(folder, "total"), "sums.total")


def test_a_notebook_s_slip_is_placed_in_its_cell(grader, tmp_path):
    cell = """\
        class RunningMean:
            def __init__(self):
                self.values = []

        def add(self, value):
            self.values.append(value)
            return sum(self.values) / len(self.values)
    """
    saved = saved_in(tmp_path, notebook("x = 1", textwrap.dedent(cell)), "hw.ipynb")
    output = output_of(grader.grade(saved, "RunningMean"), "stats.RunningMean")
    assert "`def add` is not indented under `class RunningMean`" in output
    assert "Look at: cell 2, line 5" in output


def test_without_pyflakes_there_is_a_note_and_still_a_cause(course, tmp_path, monkeypatch, capsys):
    caches = linted._has_pyflakes, linted._warnings
    monkeypatch.setitem(sys.modules, "pyflakes", None)
    for cached in caches:
        monkeypatch.setattr(linted, cached.__name__, functools.cache(cached.__wrapped__))
    slip = slip_in(course, tmp_path, *summing("result = value"))
    assert "is replaced in every round" in slip.cause
    assert capsys.readouterr().err.count("pip install pyflakes") == 1
