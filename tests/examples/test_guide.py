"""The assignment that docs/writing-an-assignment.md writes works as the page says."""

import re

import pytest

from support import ROOT, copy_of, edit, graded, losers, output_of, rlgrade

# A file's name on a line of its own, and then the code to add to it.
BLOCK = re.compile(r"^`([\w/.]+)`:\n\n(`{3,})\w*\n(.*?)^\2$", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    page = (ROOT / "docs" / "writing-an-assignment.md").read_text("utf-8")
    for name, _, code in BLOCK.findall(page):
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(code + "\n\n")
    return folder


def test_it_builds_and_its_audit_has_no_miss(guide, tmp_path):
    built = rlgrade("build", "--out", tmp_path, cwd=guide)
    assert built.returncode == 0, built.stderr
    assert "squared_error" in built.stdout
    audited = rlgrade("audit", "--quick", cwd=guide)
    assert audited.returncode == 0, audited.stdout


def test_each_kind_catches_its_mistake(guide, tmp_path):
    work = copy_of(guide / "reference", tmp_path)
    edit(work, "lists.py", "/ window for", "for")
    edit(work, "lists.py", "max(items))", "sorted(items)[-1])")
    edit(work, "lists.py", "max(words, key", "max(reversed(words), key")  # This is right too.
    edit(work, "models.py", "2 * inputs.T", "inputs.T")
    edit(work, "models.py", ", p=np.divide(weights, sum(weights))", "")
    edit(work, "models.py", "self.decay * self.velocity", "self.velocity")
    edit(work, "losses.py", ".detach()", "")
    results = graded(work, "--assignment", guide)
    expected = {
        "lists.running_means": "has one factor `window` too many",
        "lists.largest": "rules out `sorted`",
        "models.error_gradient": "brings a factor of 2",
        "models.pick_row": "not distributed as they should be",
        "models.Momentum": "First difference: the point after step 2",
        "losses.pull_loss": "First difference: gradient with respect to targets",
    }
    assert losers(results) == expected.keys()
    for name, words in expected.items():
        assert words in output_of(results, name)
