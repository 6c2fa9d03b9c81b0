"""`rlgrade diff`: what it points at, how small the case is, and what it shows."""

import itertools
import os
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from rlgrade.spec.check import part_of
from rlgrade.checks import NAMES, checks_of
from rlgrade.result.selection import reference_files
from rlgrade.spec.settings import load_settings
from rlgrade.author.catalogue import load_mistakes
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.model import Cause, Code, Grids, Listing, Table, Text
from rlgrade.diff.shrink import count_steps, shorter
from rlgrade.diff.survey import survey
from rlgrade.diff.terminal import as_text
from rlgrade.result.grader import open_grader
from rlgrade.view.pages import render
from rlgrade.result.patching import reference_uses
from rlgrade.submission.reading import Submission, read_submission
from support import REFERENCE, SOLUTIONS, TEMPLATE, copy_of, edit, prepend, rlgrade


@pytest.fixture(scope="module")
def grader():
    with open_grader(load_settings(), sandbox=True) as grader:
        yield grader


@pytest.fixture(scope="module")
def impatient():
    with open_grader(replace(load_settings(), call_seconds=0.5), sandbox=True) as grader:
        yield grader


@pytest.fixture
def folder(tmp_path):
    return copy_of(REFERENCE, tmp_path)


def diff_of(grader, submission, *only):
    if not isinstance(submission, Submission):
        submission = read_submission(submission)
    return survey(*grader.run(submission, only))


def mistaken(*ids):
    """Return the reference with these catalogued mistakes made."""
    files = reference_files()
    for wanted in ids:
        (mistake,) = [m for m in load_mistakes(part_of(wanted)) if m.id == wanted]
        path = f"{mistake.part}.py"
        files[path] = mistake.apply(files[path].decode()).encode()
    return Submission(files)


def first_finding(grader, mistake):
    return diff_of(grader, mistaken(mistake), mistake.partition("/")[0]).findings[0]


def blocks(finding, kind):
    return [block for block in finding.blocks if isinstance(block, kind)]


def figures(finding, title):
    """Read the student's and the reference's number from a table's row."""
    rows = (row for table in blocks(finding, Table) for row in table.rows)
    return [float(cell) for cell in next(r for r in rows if title in r.cells[0]).cells[1:]]


def numbers(grid):
    return np.array([[float(cell.text) for cell in cells] for _, cells in grid.rows])


def inputs(finding):
    """Evaluate the case that a finding shows."""
    scope = {}
    exec("import numpy as np\nfrom core import *\nfrom rlgrade.checks.agents import *", scope)
    args = {}
    exec(blocks(finding, Code)[0].text, scope, args)
    return args


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_name_comes_first(grader, name):
    mistake = next(m for m in load_mistakes(part_of(name)) if m.names == (name,))
    callers = [other for other in NAMES if name in reference_uses().among(other, NAMES)]
    first = diff_of(grader, mistaken(mistake.id), name, *callers[:1]).findings[0]
    assert first.name == name
    assert blocks(first, Cause)
    assert any(differs for _, _, differs in blocks(first, Listing)[0].rows)


@pytest.mark.parametrize(
    "mistake",
    [
        "rollouts.utility/discounted-once",
        "rollouts.returns_to_go/divides-by-discount",
        "q_learning.MonteCarlo/counts-reset",
        "q_learning.MonteCarlo/cut-off-kept",
        "q_learning.Sarsa/greedy-target",
        "q_learning.QLearning/maximum-from-zero",
        "function_approx.ParameterizedQLearning/momentum",
        "reinforce.Reinforce/steps-never-cleared",
    ],
)
def test_the_case_has_at_most_three_steps(grader, mistake):
    assert 1 <= count_steps(inputs(first_finding(grader, mistake))) <= 3


def test_a_long_case_is_cut_as_far_as_it_fails(grader, folder):
    prepend(folder, "rollouts.utility", "rewards = rewards[:7]")
    (found,) = diff_of(grader, folder, "utility").findings
    assert len(inputs(found)["rewards"]) == 8


@pytest.mark.parametrize("name", ["q_learning.Sarsa", "planning.estimate_model"])
def test_shorter_episodes_stay_connected_and_end_as_before(grader, name):
    cases = grader.harness().key.cases(checks_of(name)[0])
    pairs = [(case.args, args) for case in cases for args, _ in shorter(case.args, 1000)]
    assert pairs
    for whole, args in pairs:
        assert 0 < count_steps(args) < count_steps(whole)
        for episode in args["episodes"]:
            assert all(a.next_state == b.state for a, b in itertools.pairwise(episode))
            assert episode[-1][3:] in [each[-1][3:] for each in whole["episodes"]]


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.name)
def test_right_sarsa_passes_shorter_scripts(grader, solution):
    grading, _ = grader.run(read_submission(solution), ["utility"])
    with Rerunner(grading, "q_learning") as rerunner:
        for check in checks_of("q_learning.Sarsa")[:2]:
            case = max(grading.harness.key.cases(check)[:-1], key=lambda c: count_steps(c.args))
            for args, _ in shorter(case.args, 2):
                assert rerunner.miss(check, rerunner.case(check, args)) is None


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.name)
def test_right_solutions_have_no_differences(grader, solution):
    found = diff_of(grader, solution)
    assert (found.findings, found.others) == ([], [])
    assert as_text(found).endswith("no differences.\x1b[0m")


def test_another_order_of_draws_is_only_a_note(grader, folder):
    prepend(folder, "rollouts.sample_transition", "rng.random()")
    found = diff_of(grader, folder, "sample_transition")
    assert "no differences" in found.verdict
    assert "another order" in found.notes[0].text
    ours, theirs, exact = map(float, found.notes[1].rows[0].cells[1:4])
    assert ours == pytest.approx(exact, abs=0.1) and theirs == pytest.approx(exact, abs=0.1)
    assert diff_of(grader, REFERENCE, "sample_transition").notes == []


@pytest.mark.parametrize("name", ["q_learning.QLearning", "function_approx.ParameterizedQLearning"])
def test_an_agent_that_does_not_bootstrap_implies_the_reward_as_target(grader, name):
    found = first_finding(grader, f"{name}/no-bootstrap")
    ours, right = figures(found, "Implied target")
    assert ours == pytest.approx(inputs(found)["episodes"][-1][-1].reward, abs=1e-3)
    assert right != pytest.approx(ours, abs=1e-3)
    assert "Q after step" in blocks(found, Grids)[0].title


def test_reinforce_without_discount_implies_the_plain_sum(grader):
    found = first_finding(grader, "reinforce.Reinforce/no-discount")
    rewards = [step.reward for step in inputs(found)["episodes"][-1]]
    assert figures(found, "Implied G_0")[0] == pytest.approx(sum(rewards), abs=1e-3)


def test_a_rollout_parts_at_its_first_wrong_call(grader):
    found = first_finding(grader, "rollouts.rollout/end-never-reported")
    assert "call 3 to the agent. The reference's step 0 is Step(" in blocks(found, Text)[0].text


def test_a_gradient_stands_beside_finite_differences(grader):
    found = first_finding(grader, "reinforce.imitation_loss/wrong-sign")
    ours, theirs, differences = map(numbers, blocks(found, Grids)[0].grids)
    assert ours == pytest.approx(-theirs, abs=1e-5)
    assert differences == pytest.approx(theirs, abs=1e-5)
    assert "Cosine -1.0000; ratio of lengths 1 " in blocks(found, Text)[0].text


def test_a_doubled_estimator_has_a_bias_of_the_gradient_and_four_times_the_variance(grader, folder):
    doubled = "episode = [step._replace(reward=2 * step.reward) for step in episode]"
    prepend(folder, "estimators.reward_to_go_gradient", doubled)
    (found,) = diff_of(grader, folder, "reward_to_go_gradient").findings
    exact = numbers(blocks(found, Grids)[-1].grids[2])
    assert figures(found, "bias") == pytest.approx([np.linalg.norm(exact), 0], abs=1e-4)
    ours, theirs = figures(found, "variance")
    assert ours == pytest.approx(4 * theirs, rel=1e-4)


def test_the_root_cause_is_shown_though_only_its_caller_was_asked_for(grader):
    found = diff_of(grader, mistaken("rollouts.returns_to_go/no-discount"), "MonteCarlo")
    assert [each.name for each in found.findings] == ["rollouts.returns_to_go"]
    assert "discounting" in blocks(found.findings[0], Cause)[0].text
    assert found.others == [
        "Differs only because of rollouts.returns_to_go: q_learning.MonteCarlo."
    ]


def test_a_second_fault_is_shown_apart_from_the_first(grader):
    both = mistaken("rollouts.returns_to_go/no-discount", "q_learning.MonteCarlo/first-visit")
    root, second = diff_of(grader, both, "MonteCarlo").findings
    assert (root.name, second.name) == ("rollouts.returns_to_go", "q_learning.MonteCarlo")
    assert "first visit" in blocks(second, Cause)[0].text


def test_shared_state_is_shown_on_a_case_that_fails_by_itself(grader):
    found = diff_of(grader, mistaken("q_learning.TabularAgent/shared-table"), "QLearning")
    assert inputs(found.findings[0])["twin"]


def test_a_hidden_failure_is_shown_and_marked(grader, folder):
    visible = grader.harness().key.cases(checks_of("mean_estimation.true_mean")[0])
    known = [case.args["points"].tolist() for case in visible]
    prepend(folder, "mean_estimation.true_mean", f"if points.tolist() not in {known}: return 99.0")
    found = diff_of(grader, folder, "true_mean")
    assert inputs(found.findings[0])["points"].tolist() not in known
    for shown in (as_text(found), render("diff.html", diff=found, path=folder)):
        assert "Do not pass this case" in shown


@pytest.mark.parametrize(
    "mistake", ["rollouts.returns_to_go/no-discount", "q_learning.Sarsa/greedy-target"]
)
def test_the_script_reproduces_the_wrong_answer(grader, tmp_path, mistake):
    found = first_finding(grader, mistake)
    for path, source in mistaken(mistake).files.items():
        (tmp_path / path).write_bytes(source)
    (tmp_path / "repro.py").write_text(blocks(found, Code)[-1].text, "utf-8")
    stop = re.search(r"b (\S+), then c", blocks(found, Code)[-1].text)[1]
    commands = f"b {stop.replace('METHOD', 'incorporate_feedback')}\nc\nclear 1\nc\n"
    done = subprocess.run(
        [sys.executable, "repro.py"],
        cwd=tmp_path,
        input=commands,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONBREAKPOINT": "", "PYTHONUTF8": "1"},
    )
    assert re.search(rf"> .*{part_of(mistake)}\.py\(\d+\)", done.stdout), done.stderr
    printed = [float(each) for each in re.findall(r"-?\d+\.\d*", done.stdout)]
    wrong = [c for _, row in blocks(found, Grids)[0].grids[0].rows for c in row if c.differs]
    assert pytest.approx(float(wrong[0].text), abs=1e-4) in printed


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.seen.add(tag)


def test_a_students_text_stays_text(folder, tmp_path):
    hostile = "</pre><script>alert(1)</script><img src=x>\x1b[2J"
    prepend(folder, "rollouts.utility", f"print({hostile!r})  # {hostile}\nreturn {hostile!r}")
    prepend(folder, "rollouts.returns_to_go", f"raise ValueError({hostile!r})")
    page = tmp_path / "pages" / "diff.html"
    done = rlgrade("diff", folder, "--only", "utility", "--only", "returns_to_go", "--html", page)
    html = page.read_text("utf-8")
    assert done.returncode == 0
    assert re.search(r"^ *Likely cause: ", done.stdout, re.MULTILINE)
    assert "\x1b" not in html and "\\x1b[2J" in done.stdout
    assert html.count("&lt;script&gt;") >= 4
    assert not Tags(html).seen & {"script", "img", "link"}


def counting_workers(grader, folder, monkeypatch):
    """Return the diff of `utility`, and how many workers it started once grading was over."""
    graded = grader.run(read_submission(folder), ["utility"])
    started, start = [], grader.launcher.start
    monkeypatch.setattr(grader.launcher, "start", lambda a: started.append(a) or start(a))
    return survey(*graded), len(started)


@pytest.mark.parametrize(
    "code, said", [("while True: pass", "timed out"), ("import os; os._exit(3)", "exit code 3")]
)
def test_code_that_hangs_or_crashes_is_not_run_again(impatient, folder, monkeypatch, code, said):
    prepend(folder, "rollouts.utility", f"if len(rewards) > 3:\n    {code}")
    found, workers = counting_workers(impatient, folder, monkeypatch)
    assert said in as_text(found)
    assert workers == 0


def test_shrinking_stops_at_the_first_hang(impatient, folder, monkeypatch):
    code = "while 100 < len(rewards) < 1000: pass\nrewards = rewards[:100]"
    prepend(folder, "rollouts.utility", code)
    found, workers = counting_workers(impatient, folder, monkeypatch)
    assert "1,000 steps" in found.findings[0].blocks[0].title
    assert workers == 2  # The reference's, and the one that hung.


def test_a_file_that_does_not_import_is_shown_once(grader, folder):
    edit(folder, "rollouts.py", "def utility(", "def utility((")
    (folder / "envs.py").unlink()
    found = diff_of(grader, folder, "envs", "rollouts", "q_learning")
    assert [each.name for each in found.findings] == ["envs.py", "rollouts.py"]
    assert found.others == ["Differs only because of rollouts.py: q_learning.MonteCarlo."]
    assert "SyntaxError" in as_text(found) and len(as_text(found).split("\n")) < 30


def test_the_template_is_not_started(grader):
    found = diff_of(grader, TEMPLATE)
    assert found.findings == []
    assert found.others[0].startswith("Not started: all of envs.py, all of rollouts.py")


def test_lists_that_run_alongside_the_rewards_are_cut_with_them():
    args = dict(rewards=[1.0, 2.0], values=np.array([10.0, 20.0, 30.0]), discount=0.5, n=2)
    cuts = [(each["rewards"], each["values"].tolist(), each["n"]) for each, _ in shorter(args, 2)]
    assert cuts == [([1.0], [10.0, 30.0], 2), ([2.0], [20.0, 30.0], 2)]
