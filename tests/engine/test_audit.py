"""`rlgrade audit`, on copies of the tiny assignment with a gap planted in each."""

import re

import pytest

import support
import tiny
from rlgrade.key.opening import open_key

OVERWRITTEN = "sums.fading_sums: sums = np.zeros(len(values)) -> sums = np.ones(len(values))"


@pytest.fixture
def folder(tmp_path):
    return tiny.own_assignment(tmp_path)


def audit(folder, *args):
    return support.rlgrade("audit", "--quick", "--assignment", folder, *args)


def misses(done):
    found = re.findall(r"^    MISS (.*)", done.stdout, re.MULTILINE)
    assert done.returncode == (1 if found else 0), done.stderr
    return found


def list_as_equivalent(folder, *mutants):
    text = f'[[group]]\nreason = "It is right."\nmutants = {list(mutants)}'
    (folder / "mistakes" / "equivalent.toml").write_text(text, "utf-8")


def test_a_survivor_is_a_miss_until_the_offered_text_is_pasted_and_given_a_reason(folder):
    done = audit(folder, "--only", "sums")
    assert misses(done) == [f"{OVERWRITTEN} survives"]
    assert "add a case" in done.stdout
    offered = re.search(r"\[\[group\]\].*?\n\]\n", done.stdout, re.DOTALL)[0]
    (folder / "mistakes" / "equivalent.toml").write_text(offered, "utf-8")

    refused = audit(folder, "--only", "sums")
    assert refused.returncode == 2
    assert "equivalent.toml: each group's reason" in refused.stderr

    support.edit(folder, "mistakes/equivalent.toml", '""', '"Every entry is overwritten."')
    done = audit(folder, "--only", "sums")
    assert misses(done) == []
    assert "  named as themselves: 2 of 2" in done.stdout
    assert "Mutants listed as equivalent that pass: 1 of 1" in done.stdout


def test_each_fault_of_the_catalogue_is_a_miss(folder):
    list_as_equivalent(folder, "sums.total: result = 0.0 -> result = 1.0")
    support.append(
        folder,
        "mistakes/sums.toml",
        """
        [total.stale]
        edits = [['no such text', '']]
        hint = "it is stale."
        [total.misfiled]
        names = ["totl"]
        edits = [['0.0', '2.0']]
        hint = "it starts at 2."
        [total.harmless]
        edits = [['0.0', '0']]
        hint = "it starts at an int."
        [total.twin]
        edits = [['result += value', 'result = 0 + value']]
        hint = "it keeps the last."
        """,
    )
    found = misses(audit(folder, "--only", "total"))
    assert found[1].startswith("sums.total/misfiled: no check grades sums.totl.")
    assert [found[0], *found[2:]] == [
        "sums.total/stale: 'no such text' occurs 0 times in total",
        "sums.total/harmless is not caught",
        "sums.total/keeps-the-last is named as nothing",
        "sums.total/harmless is named as nothing",
        "sums.total/twin is named as nothing",
        "sums.total: result = 0.0 -> result = 1.0 is listed as equivalent, but fails",
    ]


def test_hidden_cases_are_tried_by_themselves_on_wrong_and_on_right_code(folder, tmp_path):
    # One edit is wrong only on a visible case, and the other is right only on those.
    (check,) = tiny.assignment().checks_of("sums.total")
    visible = [case.args["values"] for case in open_key(tiny.assignment()).cases(check)]
    support.append(
        folder,
        "mistakes/sums.toml",
        f"""
        [total.wrong-when-visible]
        edits = [['return result', 'return result + (values == {visible[-1]})']]
        hint = "it is wrong once."
        """,
    )
    memorised = tiny.right_copy(folder, "solutions/memorised")
    support.prepend(memorised, "sums.total", f"assert values in {visible}, 'unseen'")
    assert misses(audit(folder, "--only", "total")) == [
        "sums.total/wrong-when-visible passes on audit seed 0",
        "memorised, on audit seed 0: sums.total[value]: AssertionError: unseen",
        "memorised, on audit seed 1: sums.total[value]: AssertionError: unseen",
    ]

    other = tiny.right_copy(tmp_path, "other")
    support.edit(other, "sums.py", "return result", "return result + (not values)")
    found = misses(audit(folder, "--only", "total", "--solution", other))
    assert found[1] == "other, on the visible cases: sums.total[value]: the answer is 1.0, not 0.0"
    assert "memorised" not in str(found)


def test_private_helpers_are_mutated_and_given_ones_are_not(folder):
    support.edit(folder, "reference/dice.py", "face, 0) + 1", "face, 0) + _one() * unit()")
    helpers = "def _one():\n    spare = 5\n    return 1\n\ndef unit():\n    spare = 7\n    return 1"
    support.append(folder, "reference/dice.py", helpers)
    given_method = "    def describe(self):\n        return 1 + 2\n\n    def add("
    support.edit(folder, "reference/stats.py", "    def add(", given_method)
    assert misses(audit(folder, "--only", "RunningMean")) == []
    done = audit(folder, "--only", "tally")
    assert "dice._one: spare = 5 -> spare = 6 survives" in misses(done)
    assert "dice.unit" not in done.stdout
    assert "Catalogued mistakes: none" in done.stdout


def test_a_slow_mutant_is_not_taken_for_caught_and_an_endless_one_is(folder):
    (folder / "checks" / "dice.py").write_text(
        "from rlgrade import Part\npart = Part('dice')\n"
        "part.value('rest', 'returns')(lambda draw: [{}])\n"
    )
    # One mutant sleeps for 1.2 s, which is past the least limit. Another never ends.
    (folder / "reference" / "dice.py").write_text(
        "import time\n\ndef rest():\n    time.sleep(0.2)\n    while False:\n        pass\n"
        "    return 'rested'\n"
    )
    found = misses(audit(folder, "--only", "dice"))
    assert "dice.rest: time.sleep(0.2) -> time.sleep(1.2) survives" in found
    assert "while True" not in str(found)


PLANTED = """
[files]
"sums.py" = '''
def total(values):
    result = 0
    for value in values:
        result += value
    return result
'''

[[mistake]]
kind = "one place"
name = "sums.total"
file = "sums.py"
old = "result = 0"
new = "result = 1"
what = "It starts at 1."

[[mistake]]
kind = "beginner"
name = "sums.total"
file = "sums.py"
old = "result += value"
new = "result = value"
what = "It keeps the last value."
said = "what it once said"
label = "misleading"
"""


def planted(folder, text):
    (folder / "mistakes" / "planted").mkdir()
    (folder / "mistakes" / "planted" / "loops.toml").write_text(text, "utf-8")
    return ["audit", "--feedback", "--only", "total", "--assignment", folder]


def test_planted_mistakes_are_counted_and_a_label_lapses_with_its_cause(folder):
    command = planted(folder, PLANTED)
    shown = support.rlgrade(*command).stdout
    assert "in one place: 1\n  the right line: 1 of 1 (100%)" in shown
    assert "a misleading cause, or another line: 0 of 1" in shown
    said = re.search(r"It keeps the last value.\n    said: (.*)", shown)[1]
    support.edit(folder, "mistakes/planted/loops.toml", "what it once said", said)
    assert "a misleading cause, or another line: 1 of 1" in support.rlgrade(*command).stdout
    assert "no label yet: 1 of 1" in support.rlgrade(*command, "--no-catalogue").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('old = "result = 0"', 'old = "result"', "mistake 1 occurs 3 times"),
        ('kind = "beginner"', 'kind = "novice"', "novice"),
        ('what = "It starts at 1."', "", "mistake 1 needs what"),
    ],
)
def test_a_faulty_planted_mistake_is_named(folder, old, new, message):
    done = support.rlgrade(*planted(folder, PLANTED.replace(old, new)))
    assert done.returncode == 2 and "loops.toml" in done.stderr and message in done.stderr
