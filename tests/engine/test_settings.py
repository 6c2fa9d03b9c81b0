"""The settings file, as people type and save it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from rlgrade.common.errors import CommandError
from rlgrade.result.points import points_by_check
from rlgrade.spec.manifest import read_manifest
from rlgrade.spec.settings import Settings, load_settings
from support import config

MANIFEST = read_manifest(tiny.TINY)


def load(tmp_path, content):
    (tmp_path / "course.toml").write_bytes(content)
    return load_settings(tiny.assignment(), tmp_path / "course.toml")


def test_the_printed_file_holds_the_defaults(tmp_path):
    printed = tiny.rlgrade("settings").stdout
    assert "\nstats = 40\n" in printed
    assert load(tmp_path, printed.encode()) == Settings({"sums": 30, "stats": 40, "dice": 30})


def test_a_file_from_notepad_reads_the_same(tmp_path):
    text = 'parts = ["dice"]\r\n[points]\r\ndice = 2.5\r\n'
    assert load(tmp_path, text.encode("utf-8-sig")) == Settings({"dice": 2.5})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"call_second = 3", "Did you mean call_seconds?"),
        (b'parts = ["stat"]', "Did you mean stats?"),
        (b"parts = []", "parts must be"),
        (b'parts = "dice"', "parts must be"),
        (b"points = 100", "points must be a table"),
        (b"[points]\ndice = -1", "points.dice"),
        (b"[points]\ndice = nan", "points.dice"),
        (b"[points]\ndice = 1.005", "two decimals"),
        (b"[points]\ndice = 1,5", "line 2"),
        (b'[points]\nseed = "after the table by mistake"', "Move it above"),
        (b"call_seconds = true", "call_seconds must be a number"),
        (b'memory_mb = "256"', "memory_mb must be a number"),
        (b'visibility = "later"', "after_due_date"),
        (b"seed = 42", "seed must be text"),
        ('seed = "saved as UTF-16"'.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_setting_is_refused_by_name(content, words, tmp_path):
    with pytest.raises(CommandError) as refusal:
        load(tmp_path, content)
    assert words in refusal.value.message


@given(st.dictionaries(st.sampled_from(MANIFEST.parts), st.integers(0, 100_000), min_size=1))
def test_a_parts_checks_add_up_to_its_points(hundredths):
    assignment = tiny.assignment()
    settings = Settings({part: n / 100 for part, n in hundredths.items()})
    points = points_by_check(assignment, settings)
    for part, total in hundredths.items():
        shares = [round(100 * points[check.id]) for check in assignment.checks_of(part)]
        assert sum(shares) == total and min(shares) >= 0


def test_a_part_that_is_left_out_is_given_and_not_graded(tmp_path):
    folder = tiny.right_copy(tmp_path)
    (folder / "sums.py").write_text("raise SystemExit")
    text = 'parts = ["stats"]\nvisibility = "after_due_date"\n[points]\nstats = 30'
    results = tiny.graded(folder, *config(tmp_path, text))
    assert results["score"] == 30 and results["visibility"] == "after_due_date"
    refused = tiny.rlgrade("grade", folder, "--only", "dice", *config(tmp_path, text))
    assert refused.returncode == 2 and "not assigned" in refused.stderr
