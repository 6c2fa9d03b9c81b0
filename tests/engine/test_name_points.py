"""Points for single names, `skip` and `extra`: reading them, and their arithmetic."""

import re

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import tiny
from rlgrade.common.errors import CommandError
from rlgrade.result.points import assigned_names, dearest, points_by_check, total_points
from rlgrade.spec.assignment import Assignment, Outline
from rlgrade.spec.check import Check
from rlgrade.spec.settings import Settings, load_settings

DEFAULTS = {"sums": 30, "stats": 40, "dice": 30}


def load(tmp_path, text, assignment=None):
    (tmp_path / "course.toml").write_text(text, "utf-8")
    return load_settings(assignment or tiny.assignment(), tmp_path / "course.toml")


def with_checks(checks):
    return Assignment(tiny.assignment().manifest, Outline(tuple(checks), {}, frozenset(), ()))


@pytest.mark.parametrize(
    "text",
    [
        '[points]\n"stats.mean" = 6',
        "[points]\nstats.mean = 6",
        "[points]\nmean = 6",
        "[points.stats]\nmean = 6",
        '[points]\nstats = 40\n"stats.mean" = 6',
    ],
)
def test_a_names_points_may_be_written_in_several_ways(text, tmp_path):
    settings = load(tmp_path, text)
    assert settings == Settings(DEFAULTS, name_points={"stats.mean": 6})
    assert total_points(tiny.assignment(), settings) == 96


def test_a_names_line_combines_with_its_parts(tmp_path):
    settings = load(tmp_path, '[points]\nsums = 1\n"sums.total" = 6')
    points = points_by_check(tiny.assignment(), settings)
    assert [points[check.id] for check in tiny.assignment().checks_of("sums")] == [6, 0.34, 0.33]


def test_a_part_stands_for_its_names_and_is_unassigned_once_all_are_skipped(tmp_path):
    settings = load(tmp_path, 'skip = ["tally", "dice.roll", "mean"]\nextra = ["sums"]')
    extra = ["sums.total", "sums.fading_sums", "sums.weighted_total"]
    assert settings == Settings({"sums": 30, "stats": 40}, skip=["stats.mean"], extra=extra)
    assert total_points(tiny.assignment(), settings) == 30
    assert load(tmp_path, tomli_w.dumps(settings.as_table)) == settings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[points]\nstats = 40\nstats.mean = 6", 'needs quotes. Write "stats.mean".'),
        ("[points]\nstats.mean = 6\nstats = 40", 'needs quotes. Write "stats.mean".'),
        ("[points]\nstats.mean = 6\ndice = 1,5", "line 3"),
        ('"stats.mean" = 6', "belong under a line [points]"),
        ("stats.mean = 6", "belong under a line [points]"),
        ('[points]\nskip = ["mean"]', "skip stands under [points]. Move it above"),
        ('[points]\nextra = ["mean"]', "extra stands under [points]. Move it above"),
        ('[points]\n"stats.maen" = 6', "Did you mean stats.mean?"),
        ('[points]\n"stats.mean" = 1.005', "two decimals"),
        ('[points]\n"stats.mean" = "6"', "points.stats.mean must be a number"),
        ('[points]\n"stats.mean" = 6\nmean = 5', "stats.mean has two lines"),
        ('skip = "stats.mean"', "skip must be a list of names"),
        ('skip = ["taly"]', "'taly' in skip. Did you mean tally?"),
        ('extra = ["sums.mean"]', "'sums.mean' in extra"),
        ('skip = ["mean"]\nextra = ["stats"]', "stats.mean is both in skip and in extra"),
        ('skip = ["mean"]\n[points]\nmean = 2', "both in skip and under [points]"),
        ('parts = ["sums"]\nskip = ["mean"]', 'add "stats" to parts'),
        ('parts = ["sums"]\nextra = ["mean"]', 'add "stats" to parts'),
        ('parts = ["sums"]\n[points]\nmean = 2', 'add "stats" to parts'),
        ('parts = ["dice"]\nskip = ["roll", "tally"]', "nothing to grade"),
        ('parts = ["dice"]\nskip = ["roll"]\nextra = ["tally"]', "nothing in the total"),
    ],
)
def test_a_slip_is_refused_with_its_cause(text, words, tmp_path):
    with pytest.raises(CommandError) as refusal:
        load(tmp_path, text)
    assert words in refusal.value.message


def test_a_short_name_in_two_parts_is_refused(tmp_path):
    assignment = with_checks(Check(name, "value", "") for name in ["sums.mean", "stats.mean"])
    with pytest.raises(CommandError, match='Write "sums.mean" or "stats.mean"'):
        load(tmp_path, 'skip = ["mean"]', assignment)


def test_what_is_stored_has_the_new_keys_only_where_they_are_used(tmp_path):
    assert load(tmp_path, "skip = []\nextra = []").public == {
        "points": DEFAULTS,
        "call_seconds": 15,
        "deadline_seconds": 480,
        "memory_mb": 256,
        "visibility": "visible",
    }
    settings = load(tmp_path, 'skip = ["mean"]\nextra = ["roll"]\n[points]\nroll = 2')
    assert Settings(**settings.public) == settings


def test_the_printed_lines_for_names_hold_their_defaults(tmp_path):
    settings = load(
        tmp_path, re.sub(r'(?m)^# (?="\w+\.\w+" =)', "", tiny.rlgrade("settings").stdout)
    )
    assignment = tiny.assignment()
    assert list(settings.name_points) == assignment.names
    assert points_by_check(assignment, settings) == points_by_check(assignment, Settings(DEFAULTS))


NAMES = ["sums.a", "sums.b", "sums.c", "dice.a", "dice.b"]
HUNDREDTHS = st.integers(0, 100_000)


@given(
    weights=st.tuples(*[st.lists(st.floats(0.001, 1000), min_size=1, max_size=4) for _ in NAMES]),
    parts=st.fixed_dictionaries({"sums": HUNDREDTHS, "dice": HUNDREDTHS}),
    own=st.dictionaries(st.sampled_from(NAMES), HUNDREDTHS),
    roles=st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["skip", "extra"])),
)
def test_neighbours_keep_their_points_and_hundredths_add_up(weights, parts, own, roles):
    assignment = with_checks(
        Check(name, str(topic), "", weight=weight)
        for name, each in zip(NAMES, weights, strict=True)
        for topic, weight in enumerate(each)
    )
    plain = Settings({part: n / 100 for part, n in parts.items()})
    settings = Settings(
        plain.points,
        name_points={name: n / 100 for name, n in own.items()},
        skip=[name for name in roles if roles[name] == "skip"],
        extra=[name for name in roles if roles[name] == "extra"],
    )
    before, after = points_by_check(assignment, plain), points_by_check(assignment, settings)

    def hundredths(points, name):
        shares = [points[check.id] for check in assignment.checks_of(name)]
        assert all(share >= 0 and share == round(share, 2) for share in shares)
        return [round(100 * share) for share in shares]

    total = sum(parts.values())
    for name in NAMES:
        if name in settings.skip:
            assert name not in assigned_names(assignment, settings)
            assert after.keys().isdisjoint(check.id for check in assignment.checks_of(name))
        elif name in own:
            assert sum(hundredths(after, name)) == own[name]
        else:
            assert hundredths(after, name) == hundredths(before, name)
        if name in roles or name in own:
            total += (0 if name in roles else own[name]) - sum(hundredths(before, name))
    assert total_points(assignment, settings) == total / 100


def test_extra_credit_pays_for_a_shared_mistake_only_if_nothing_else_does():
    points = {"a": 1, "b": 2, "c": 9}
    assert dearest({"A": {"a"}, "B": {"b"}, "C": {"c"}}, points, extra=[]) == "C"
    assert dearest({"A": {"a"}, "B": {"b"}, "C": {"c"}}, points, extra=["C"]) == "B"
    assert dearest({"A": set(), "B": {"b"}, "C": {"c"}}, points, extra=["B", "C"]) == "C"
