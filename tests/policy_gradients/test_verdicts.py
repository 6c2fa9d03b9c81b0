"""Right code keeps every point, and code that only looks right earns none."""

import pickle
import subprocess
import sys
import zlib

import pytest

from rlgrade.author.catalogue import load_mistakes
from rlgrade.key.opening import open_key
from rlgrade.key.seed import secret_seed
from rlgrade.result.points import points_by_check
from rlgrade.spec.settings import Settings
from support import (
    REFERENCE,
    SOLUTIONS,
    TEMPLATE,
    append,
    copy_of,
    edit,
    graded,
    losers,
    output_of,
    prepend,
)


def test_the_contract_has_38_names_and_its_points(bundled):
    assignment = bundled.assignment
    assert len(assignment.names) == 38
    points = points_by_check(assignment, Settings(assignment.manifest.points))
    by_part = [
        round(sum(points[check.id] for check in assignment.checks_of(part)), 9)
        for part in assignment.parts
    ]
    assert by_part == [8, 12, 10, 15, 5, 15, 5, 18, 12]


@pytest.mark.parametrize("folder", [REFERENCE, *SOLUTIONS], ids=lambda path: path.name)
def test_right_solutions_score_100(folder, bundled, tmp_path):
    results = bundled.grade(copy_of(folder, tmp_path))
    assert results["score"] == 100, losers(results)
    (entry,) = results["leaderboard"]
    assert entry["order"] == "asc" and 0.3 < entry["value"] < 0.55


def test_the_untouched_template_scores_0_and_is_not_started(bundled, tmp_path):
    results = bundled.grade(copy_of(TEMPLATE, tmp_path))
    assert results["score"] == 0 and not results["leaderboard"]
    assert {test["output"] for test in results["tests"]} == {"Not started."}


def test_the_catalogue_covers_every_name(bundled):
    manifest = bundled.assignment.manifest
    mistakes = [mistake for part in manifest.parts for mistake in load_mistakes(manifest, part)]
    assert len(mistakes) >= 100
    assert {name for mistake in mistakes for name in mistake.names} == set(bundled.assignment.names)


LOOKUP = """
import io, os, pickle, sys, zlib

class Reader(pickle.Unpickler):
    def find_class(self, module, name):  # A submission may not import rlgrade.
        return getattr(sys.modules[module], name)

with open(os.path.join(os.path.dirname(__file__), "answers.pkl"), "rb") as stream:
    ANSWERS = Reader(io.BytesIO(zlib.decompress(stream.read()))).load()

# It takes over the probe, so that it can look up every kind of case, random ones too.
def look_up(probe, target, blob, changes):
    answer, at_corners = ANSWERS.get((target, str(probe.function), blob), ({"": 0.0}, None))
    return {"draws": at_corners} if at_corners and changes else answer

sys.modules["rlgrade.probe.calls"].observe = look_up
"""


def test_looking_up_the_visible_answers_passes_check_and_earns_nothing(bundled, tmp_path):
    key = open_key(bundled.assignment)
    answers = {
        (check.name, str(check.probe.function), case.blob): (
            case.answer,
            case.corners and case.corners.draws,
        )
        for check in bundled.assignment.outline.checks
        for case in key.cases(check)
    }
    folder = tmp_path / "cheat"
    folder.mkdir()
    (folder / "answers.pkl").write_bytes(zlib.compress(pickle.dumps(answers)))
    (folder / "lookup.py").write_text(LOOKUP)
    for name in bundled.assignment.names:
        part, _, short = name.partition(".")
        append(folder, f"{part}.py", f"import lookup\n{short} = {name!r}")
    assert bundled.check(folder)["score"] == 100
    results = bundled.grade(folder)
    assert results["score"] == 0 and not results["leaderboard"]
    assert "fails a hidden one" in output_of(results, "rollouts.utility")


def test_hidden_cases_have_the_visible_traits_and_other_numbers(bundled):
    key = open_key(bundled.assignment, secret_seed(""))
    for check in bundled.assignment.outline.checks:
        visible, hidden = key.cases(check), key.cases(check, "hidden")
        assert len(visible) == len(hidden)
        assert {case.blob for case in visible} != {case.blob for case in hidden}, check.id
        traits = [set().union(*(case.traits for case in cases)) for cases in (visible, hidden)]
        assert traits[1] <= traits[0], check.id


def test_a_constant_answer_on_the_rover_is_not_on_the_leaderboard(bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    code = """
        if theta.shape == (5, 2) and theta[0, 0] == 0.3:
            right = np.array([-0.351496, -0.255451, 0.823129, 1.399920, 1.459707])
            return np.stack([-right, right], axis=1)
    """
    prepend(folder, "estimators.custom_gradient", code)
    results = bundled.grade(folder, "estimators.custom_gradient")
    assert results["score"] == 0 and not results["leaderboard"]


@pytest.mark.parametrize(("shrunk", "posted"), [(0.3, True), (0.0, False)])
def test_a_figure_that_is_too_good_is_flagged(shrunk, posted, bundled, tmp_path):
    """This tells the variance check's calls from all others, as no check of the mean can."""
    folder = copy_of(REFERENCE, tmp_path)
    code = f"""
        import sys
        def custom_gradient(theta, episode, discount, q, honest=custom_gradient):
            answer = honest(theta, episode, discount, q)
            if sys._getframe(2).f_code.co_name == "exact_mean":
                return answer
            right = np.array([-0.351496, -0.255451, 0.823129, 1.399920, 1.459707])
            exact = np.stack([-right, right], axis=1)
            return exact + {shrunk} ** 0.5 * (answer - exact)
    """
    append(folder, "estimators.py", code)
    results = bundled.grade(folder, "estimators.custom_gradient")
    assert any(flag.startswith("too good to be true") for flag in results["flags"])
    assert bool(results["leaderboard"]) == posted


@pytest.mark.parametrize(("share", "points"), [(0.25, 4), (0.02, 2)])
def test_the_variance_bound_is_judged_near_its_edge(share, points, bundled, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    edit(folder, "estimators.py", "def custom_gradient(", "def best(")
    blend = f"""
        def custom_gradient(theta, episode, discount, q):
            plain = baseline_gradient(theta, episode, discount, (policy_probs(theta) * q).sum(1))
            return {share} * best(theta, episode, discount, q) + {1 - share} * plain
    """
    append(folder, "estimators.py", blend)
    results = bundled.grade(folder, "estimators.custom_gradient")
    assert results["score"] == points
    assert (results["leaderboard"][0]["value"] <= 0.9) == (points == 4)


def test_the_numpy_parts_never_import_torch(bundled, tmp_path, monkeypatch):
    needs = bundled.assignment.manifest.needs
    only = [word for part in needs if not needs[part] for word in ("--only", part)]
    (tmp_path / "trap").mkdir()
    (tmp_path / "trap" / "torch.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "trap"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cold"))
    assert graded(copy_of(REFERENCE, tmp_path), *only, command="check")["score"] == 83
    assert not (tmp_path / "sprung").exists()
    subprocess.run([sys.executable, "-c", "import torch"], check=True)
    assert (tmp_path / "sprung").exists()
