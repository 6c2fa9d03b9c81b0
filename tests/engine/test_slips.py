"""An author's slip ends in a message that names the check and the cause, and never in a grade."""

import pytest

from authoring import assignment, write
from rlgrade.common.errors import CommandError
from rlgrade.spec.manifest import read_manifest
from support import rlgrade

DOUBLE = "def double(values, times=2):\n    return [times * value for value in values]\n"
PICK = "def pick(count, rng):\n    return int(rng.integers(count))\n"
PROBES = """
    def broken(double, values):
        return double(values)[99]

    def unlabelled(double, values):
        yield double(values)

    def residual(answer):
        return 0.5

    def says_true(case, ask):
        return True
"""


def check(decorator, case="dict(values=[1, 2])"):
    return f"@part.{decorator}\ndef cases(draw):\n    yield {case}\n"


VALUE = "value('double', 'doubles')"
SLIPS = {
    "a probe that raises": (
        DOUBLE,
        check("value('double', 'doubles', probe=broken)"),
        ["work.double[value]", "its probe broken raised IndexError", "double(values)[99]"],
    ),
    "a reference that raises": (
        "def double(values):\n    return values / 2\n",
        check(VALUE),
        ["work.double[value]", "TypeError", "return values / 2"],
    ),
    "a reference that fails its own check": (
        DOUBLE,
        check("value('double', 'doubles', truth=lambda values: np.array(values) * 3)"),
        ["work.double[value]: the reference fails", "Expected: [3, 6]", "Got:      [2, 4]"],
    ),
    "an unknown argument": (DOUBLE, check(VALUE, "dict(value=[1])"), ["Did you mean values?"]),
    "a missing argument": (DOUBLE, check(VALUE, "dict(times=3)"), ["a case lacks values"]),
    "an unknown option": (
        DOUBLE,
        check("value('double', 'doubles', forbids=['sum'])"),
        ["work.double: unknown option 'forbids'. Did you mean forbid?"],
    ),
    "text for a list": (
        DOUBLE,
        check("value('double', 'doubles', forbid='sum')"),
        ["forbid must be a list"],
    ),
    "an unknown name": (DOUBLE, check("value('doubel', 'doubles')"), ["Did you mean double?"]),
    "an unknown forbidden name": (
        DOUBLE,
        check("value('double', 'doubles', forbid=['np.sum'])"),
        ["forbids 'np.sum', but there is no such thing"],
    ),
    "a reference that makes the forbidden call": (
        "def double(values):\n    return sorted(values)\n",
        check("value('double', 'doubles', forbid=['sorted'])"),
        ["work.double[value]", "rules out `sorted`"],
    ),
    "a reference that changes its argument": (
        "def double(values):\n    values *= 2\n    return values\n",
        check(VALUE),
        ['add may_change=["values"]'],
    ),
    "an answer that is not data": (
        "def double(values):\n    return (2 * value for value in values)\n",
        check(VALUE),
        ["<generator object>, which cannot be compared"],
    ),
    "an answer that does not repeat": (
        "import random\ndef double(values):\n    return random.random()\n",
        check(VALUE),
        ["work.double[value]", "two different answers"],
    ),
    "a reference without its return": (
        "def double(values):\n    [2 * value for value in values]\n",
        check(VALUE),
        ["work.double[value]", "Is a `return` missing?"],
    ),
    "answers within the tolerance of 0": (
        DOUBLE,
        check(VALUE, "dict(values=[1e-9])"),
        ["no answer is larger than 2e-09", "relative=True"],
    ),
    "a decorator without its @": (
        DOUBLE,
        check(VALUE).removeprefix("@"),
        ["work.double: the check 'doubles' has no cases"],
    ),
    "an accept that gives a number": (
        DOUBLE,
        check("value('double', 'doubles', accept=residual)"),
        ["`residual` gave 0.5, not True or False"],
    ),
    "a case that is no dict": (DOUBLE, check(VALUE, "[1, 2]"), ["must be a dict"]),
    "no cases": (DOUBLE, check(VALUE, "from []"), ["it has no cases"]),
    "cases that raise": (DOUBLE, check(VALUE, "draw.vales(2)"), ["making its cases", "vales"]),
    "a lambda in a case": (DOUBLE, check(VALUE, "dict(values=lambda: 1)"), ["in probes/"]),
    "a probe in checks/": (
        DOUBLE,
        "def own(double, values): pass\n" + check("value('double', 'doubles', probe=own)"),
        ["from ..probes.FILE import own"],
    ),
    "a probe that yields no labels": (
        DOUBLE,
        check("trace('double', 'doubles', probe=unlabelled)"),
        ["must yield pairs of a label and a value"],
    ),
    "a judge that returns a boolean": (
        DOUBLE,
        check("check('double', 'doubles', judge=says_true)"),
        ["The judge of work.double[value] returned True", "accept="],
    ),
    "an absolute import of the probes": (DOUBLE, "import probes.work", ["from ..probes.FILE"]),
    "no checks": (DOUBLE, "", ["checks/work.py has no checks"]),
    "chances that do not sum to 1": (
        PICK,
        check("random('pick', 'picks', chances=lambda: [0.5, 0.4])", "dict(count=2)"),
        ["work.pick[random]", "sum to 1, not 0.9"],
    ),
    "chances that are not the reference's": (
        PICK,
        check("random('pick', 'picks', chances=lambda: [0.7, 0.3])", "dict(count=2)"),
        ["work.pick[random]: the reference fails", "not have the right chances"],
    ),
    "a random function without rng": (
        DOUBLE,
        check("random('double', 'doubles', chances=lambda: [1])"),
        ["double has no argument 'rng'"],
    ),
    "a library that is not required": (
        "import yaml\n" + DOUBLE,
        check(VALUE),
        ["reference/work.py imports yaml", "`requires`"],
    ),
    "a syntax error in the reference": ("def double(:\n", check(VALUE), ["SyntaxError"]),
    "an unbalanced marker": (
        DOUBLE + "    # END SOLUTION\n",
        check(VALUE),
        ["reference/work.py, line 3: unbalanced"],
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_named(slip, tmp_path):
    reference, checks, words = SLIPS[slip]
    folder = assignment(tmp_path, reference, checks, PROBES)
    done = rlgrade("check", "reference", cwd=folder)
    assert done.returncode == 2, done.stdout
    assert [each for each in words if each not in done.stderr] == [], done.stderr
    assert "Traceback" not in done.stderr and "Score" not in done.stdout


PARTS = "[parts]\nwork = { points = 1 }"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PARTS, "title must be text"),
        (f'title = "A"\nrequire = []\n{PARTS}', "Did you mean requires?"),
        (f'title = "A"\nrequires = "numpy"\n{PARTS}', "requires must be a list"),
        (f'title = "A"\n{PARTS}\ngiven = []', "Move it above that line"),
        (f'title = "A"\ngiven = ["core.py"]\n{PARTS}', "the given file core.py must lie"),
        ('title = "A"', "it needs a line \\[parts\\]"),
        ('title = "A"\n[parts]\nwork = 10', "work = { points = 10 }"),
        ('title = "A"\n[parts]\nstatistics = { points = 1 }', "gives the library of that name"),
        ('title = "A"\n[parts]\npart-1 = { points = 1 }', "Python cannot import 'part-1'"),
        ("title = A", "is not valid TOML"),
    ],
)
def test_a_slip_in_the_manifest_is_named(text, words, tmp_path):
    with pytest.raises(CommandError, match=words):
        read_manifest(write(tmp_path, {"assignment.toml": text}))


def test_a_requirement_that_is_not_installed_is_named(tmp_path):
    manifest = {"assignment.toml": f'title = "A"\nrequires = ["no-such-package"]\n{PARTS}'}
    done = rlgrade("check", "reference", cwd=assignment(tmp_path, DOUBLE, check(VALUE), **manifest))
    assert "requires no-such-package, which is not installed" in done.stderr


def test_a_copy_of_even_a_short_solution_stops_the_build(tmp_path):
    source = "def double(values):\n    return values\n"
    folder = assignment(tmp_path, source, check(VALUE), **{"handout/old.py": source})
    done = rlgrade("build", "--out", tmp_path / "out", cwd=folder)
    assert "old.py holds a copy of work.py" in done.stderr
    assert not (tmp_path / "out").exists()
