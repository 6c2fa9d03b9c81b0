"""The setting `hints`: how much students are told, and what a handout holds."""

import ast
import json
import sys
import zipfile

import pytest

import tiny
from builds import build, run
from rlgrade.build.hintless import hintless_code
from rlgrade.common.errors import CommandError
from rlgrade.spec.assignment import Outline
from rlgrade.spec.settings import Settings, load_settings
from support import config, edit, output_of, run_pytest

HINT = "each value replaces the total"


def wrong_total(folder):
    edit(folder, "sums.py", "result += value", "result = value")
    return folder


def test_the_default_is_not_stored_and_another_value_is(tmp_path):
    assignment = tiny.assignment()
    assert "hints" not in Settings(assignment.manifest.points).public
    settings = load_settings(assignment, config(tmp_path, 'hints = "none"')[1])
    assert Settings(**settings.public).hints == "none"


@pytest.mark.parametrize("value", ['"all"', "false", '["line"]'])
def test_another_value_is_refused(value, tmp_path):
    with pytest.raises(CommandError, match="hints must be one of line, cause, none"):
        load_settings(tiny.assignment(), config(tmp_path, f"hints = {value}")[1])


def test_gradescope_gets_no_cause_and_the_same_score_while_staff_see_the_cause(tmp_path):
    folder = wrong_total(tiny.right_copy(tmp_path))
    usual = tiny.graded(folder)
    path = tmp_path / "results.json"
    done = tiny.rlgrade("grade", folder, "--json", path, *config(tmp_path, 'hints = "none"'))
    assert HINT in output_of(usual, "sums.total") and HINT in done.stdout
    text = path.read_text("utf-8")
    assert not [word for word in (HINT, "keeps-the-last", "Likely", "Look at") if word in text]
    assert json.loads(text)["score"] == usual["score"] and "Expected" in text


def test_a_class_s_feedback_follows_each_change_and_only_a_line_needs_a_run(tmp_path):
    wrong_total(tiny.right_copy(tmp_path / "export", "ann"))
    out, scores = tmp_path / "out", set()
    for hints, ending in [
        ("none", "1 fully run"),
        ("cause", "1 rescored"),
        ("line", "1 partly run"),
        ("none", "1 rescored"),
    ]:
        settings = config(tmp_path, f'hints = "{hints}"')
        done = tiny.rlgrade("grade-class", tmp_path / "export", "--out", out, *settings)
        page = (out / "feedback" / "ann.html").read_text("utf-8")
        assert ending in done.stdout, done.stdout + done.stderr
        assert (HINT in page) == (hints != "none") and ("Look at" in page) == (hints == "line")
        assert HINT in (out / "report.html").read_text("utf-8")
        scores.add(json.loads((out / "results" / "ann.json").read_bytes())["score"])
    assert len(scores) == 1


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(folder, 'hints = "none"', "--assignment", tiny.TINY)
    with zipfile.ZipFile(folder / "handout.zip") as archive:
        archive.extractall(folder / "unpacked")
    return next((folder / "unpacked").rglob("sums.py")).parent


def test_a_handout_without_hints_shows_the_case_and_no_more(handout):
    source = (tiny.REFERENCE / "sums.py").read_text("utf-8")
    (handout / "sums.py").write_text(source, "utf-8")
    wrong_total(handout)
    checked = run(sys.executable, "-m", "rlgrade", "check", "--only", "total", cwd=handout)
    for output in (checked.stdout, run_pytest(handout, "-k", "sums.total")):
        assert "Expected:" in output and "Likely" not in output and "Look at" not in output


@pytest.mark.parametrize(
    "code",
    [
        'raise Breach("Kept.", "γ secret")',
        'raise Breach(\n    f"Kept, é {x}.",\n    "secret, "\n    f"and secret {x}",\n)',
        'raise rlgrade.Breach("Kept.", cause="secret" if x else "secret" + y)',
        'raise Failure("breach", "Kept.", cause="secret")',
        'def f(x):\n    why = "secret" if x else "secret"\n    raise Breach("Kept.", why)',
        'BOTH = "Kept."\nraise Breach(BOTH, BOTH)',
    ],
)
def test_a_probe_s_causes_are_emptied_and_its_messages_kept(code):
    stripped = hintless_code(code.encode(), Outline((), {}, frozenset(), ())).decode()
    assert ast.parse(stripped) and "Kept" in stripped and "secret" not in stripped
